#include "core/data/date_encoding.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/data/date.h"
#include "core/data/moments.h"

/* Each part of a date has the variance of a standardised number, times the square of its weight. A
 * date has five parts, and those that are noise would drown a table's few other columns. */
#define FAINT 0.1
#define SIGNIFICANT 3  /* standard deviations, or about one chance in a thousand */
#define SEEN_SHARE 0.9 /* of a cycle; with less, it is only another measure of the time elapsed */

#define MOST_BINS 31
#define ELAPSED_BINS 6
#define MOST_CLASSES 16

const CycleTraits CYCLES[DATE_CYCLES] = {
    [CYCLE_DAY] = {"time of day", DAY_SECONDS, DAY_SECONDS, 12},
    [CYCLE_WEEK] = {"weekday", 7, 7.0 * DAY_SECONDS, 7},
    [CYCLE_MONTH] = {"day of month", 31, 31.0 * DAY_SECONDS, 31},
    [CYCLE_YEAR] = {"time of year", 366, 366.0 * DAY_SECONDS, 12},
};

/* From 0 up to each cycle's length. This is the calendar in whole numbers alone, as Howard Hinnant
 * gives it, so that an ONNX graph can do the same. */
static void find_places(double seconds, int64_t places[DATE_CYCLES])
{
    int64_t since = (int64_t)(seconds + (double)DAYS_BEFORE_1970 * DAY_SECONDS);
    int64_t days = since / DAY_SECONDS, of_era = days % 146097;
    int64_t years = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    places[CYCLE_DAY] = since % DAY_SECONDS;
    places[CYCLE_WEEK] = days % 7;
    places[CYCLE_YEAR] = of_era - (365 * years + years / 4 - years / 100);
    places[CYCLE_MONTH] = (5 * places[CYCLE_YEAR] + 2) % 153 / 5;
}

/* The sums of the labels of some rows: of a number, or of a flag for each class. */
typedef struct {
    double weight;
    double sums[MOST_CLASSES];
} Bin;

typedef struct {
    const DateRows *rows;
    size_t column;
    double weight; /* of all rows */
    size_t dated;
    Moments time, label;
    Bin all, elapsed[MOST_BINS], cycles[DATE_CYCLES][MOST_BINS];
    double squares; /* of the labels of all dated rows */
} Survey;

typedef void RowVisitor(Survey *survey, size_t row, double weight);

static void visit_rows(Survey *survey, RowVisitor *visit)
{
    const DateRows *rows = survey->rows;
    for (size_t i = 0; i < rows->count; i++) {
        size_t row = rows->rows ? rows->rows[i] : i;
        double weight = row_weight(rows->dataset, row);
        if (!rows->rows)
            dataset_pass_row(rows->dataset, row);
        if (weight > 0)
            visit(survey, row, weight);
    }
}

static double seconds_of(const Survey *survey, size_t row)
{
    return row_value(&survey->rows->dataset->x, row, survey->column);
}

static void add_weight(Survey *survey, size_t row G_GNUC_UNUSED, double weight)
{
    survey->weight += weight;
}

static void add_ranges(Survey *survey, size_t row, double weight)
{
    const double *y = survey->rows->dataset->y;
    moments_add(&survey->time, seconds_of(survey, row), weight / survey->weight);
    moments_add(&survey->label, y ? y[row] : 0, weight / survey->weight);
}

/* Returns which of a bin's sums the row adds `value` to. */
static size_t read_label(const Survey *survey, size_t row, double *value)
{
    const Dataset *dataset = survey->rows->dataset;
    double label = dataset->y ? dataset->y[row] : 0, range = moments_range(&survey->label);
    *value = 1;
    if (dataset->labels == LABELS_TEXT)
        return (size_t)label % MOST_CLASSES;
    for (size_t c = 0; dataset->class_count <= MOST_CLASSES && c < dataset->class_count; c++)
        if (dataset->classes[c].label == label)
            return c;
    *value = range > 0 ? (label - survey->label.mean) / range : 0;
    return 0;
}

static void add_to_bin(Bin *bin, size_t sum, double value, double weight)
{
    bin->weight += weight;
    bin->sums[sum] += weight * value;
}

static void add_to_bins(Survey *survey, size_t row, double weight)
{
    double seconds = seconds_of(survey, row), value;
    if (isnan(seconds))
        return;
    moments_add_spread(&survey->time, seconds, weight / survey->weight);
    size_t sum = read_label(survey, row, &value);
    survey->dated++;
    survey->squares += weight * value * value;
    add_to_bin(&survey->all, sum, value, weight);

    double range = moments_range(&survey->time);
    size_t bin = range > 0 ? (size_t)(ELAPSED_BINS * (seconds - survey->time.least) / range) : 0;
    add_to_bin(&survey->elapsed[MIN(bin, ELAPSED_BINS - 1)], sum, value, weight);
    int64_t places[DATE_CYCLES];
    find_places(seconds, places);
    for (DateCycle c = 0; c < DATE_CYCLES; c++) {
        bin = (size_t)places[c] * CYCLES[c].bins / (size_t)CYCLES[c].length;
        add_to_bin(&survey->cycles[c][bin], sum, value, weight);
    }
}

/* The part of the labels' squares that the bin's mean accounts for. */
static double explained(const Bin *bin)
{
    double squares = 0;
    for (size_t s = 0; bin->weight > 0 && s < MOST_CLASSES; s++)
        squares += bin->sums[s] * bin->sums[s] / bin->weight;
    return squares;
}

/* By an analysis of variance between the bins. Without an effect, `ratio` is about a chi-squared
 * variable over its degrees of freedom, whose cube root is nearly normal. */
static double weight_of(const Survey *survey, const Bin bins[MOST_BINS])
{
    double overall = explained(&survey->all), between = -overall, filled = 0;
    for (const Bin *bin = bins; bin < bins + MOST_BINS; bin++) {
        between += explained(bin);
        filled += bin->weight > 0;
    }
    if (filled < 2)
        return 0;
    if (!survey->rows->follows_label || !survey->rows->dataset->y)
        return 1;
    double ratio =
        between / (survey->squares - overall) * (double)(survey->dated - 1) / (filled - 1);
    double classes = survey->all.sums[1] > 0 ? survey->all.weight / overall : 0;
    double variance = 2 / (9 * (filled - 1) * fmax(classes - 1, 1));
    return cbrt(ratio) > 1 - variance + SIGNIFICANT * sqrt(variance) ? 1 : FAINT;
}

DateEncoding date_encoding_fit(const DateRows *rows, size_t feature)
{
    g_autofree Survey *survey = g_new0(Survey, 1);
    survey->rows = rows;
    survey->column = feature + 1;
    Moments *time = &survey->time;
    visit_rows(survey, add_weight);
    visit_rows(survey, add_ranges);
    moments_add_zeros(time, 0);
    visit_rows(survey, add_to_bins);

    double deviation = moments_deviation(time);
    DateEncoding encoding = {
        .first = rows->extrapolates ? -DBL_MAX : time->least,
        .last = rows->extrapolates ? DBL_MAX : time->greatest,
        .mean = time->mean,
        .factor = deviation > 0 ? weight_of(survey, survey->elapsed) / deviation : 0,
        .missing = time->missing > 0,
    };
    for (DateCycle c = 0; c < DATE_CYCLES; c++) {
        double last_bin = CYCLES[c].seconds / (double)CYCLES[c].bins;
        if (moments_range(time) + last_bin >= SEEN_SHARE * CYCLES[c].seconds)
            encoding.radius[c] = weight_of(survey, survey->cycles[c]);
    }
    encoding.variance =
        pow(encoding.factor * deviation, 2) + time->missing_share * (1 - time->missing_share);
    for (DateCycle c = 0; c < DATE_CYCLES; c++)
        encoding.variance += pow(encoding.radius[c], 2) * (1 - time->missing_share);
    return encoding;
}

bool date_encoding_equal(const DateEncoding *a, const DateEncoding *b)
{
    for (DateCycle c = 0; c < DATE_CYCLES; c++)
        if (a->radius[c] != b->radius[c])
            return false;
    return a->first == b->first && a->last == b->last && a->mean == b->mean &&
           a->factor == b->factor && a->missing == b->missing;
}

void date_encode(const DateEncoding *encoding, double seconds, double columns[DATE_COLUMNS])
{
    memset(columns, 0, DATE_COLUMNS * sizeof *columns);
    if (isnan(seconds)) {
        columns[DATE_COLUMNS - 1] = encoding->missing;
        return;
    }
    *columns++ =
        (CLAMP(seconds, encoding->first, encoding->last) - encoding->mean) * encoding->factor;
    int64_t places[DATE_CYCLES];
    find_places(seconds, places);
    for (DateCycle c = 0; c < DATE_CYCLES; c++) {
        double angle = (double)places[c] * (2 * G_PI / CYCLES[c].length);
        *columns++ = encoding->radius[c] * sin(angle);
        *columns++ = encoding->radius[c] * cos(angle);
    }
}

void date_column_names(const char *name, char *names[DATE_COLUMNS])
{
    *names++ = g_strconcat(name, ": time elapsed", NULL);
    for (DateCycle c = 0; c < DATE_CYCLES; c++) {
        *names++ = g_strdup_printf("%s: %s (sine)", name, CYCLES[c].name);
        *names++ = g_strdup_printf("%s: %s (cosine)", name, CYCLES[c].name);
    }
    *names = g_strconcat(name, " missing", NULL);
}
