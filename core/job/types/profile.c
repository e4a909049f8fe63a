#include <math.h>

#include "core/analytics/profile.h"
#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/data/csv_cell.h"
#include "core/data/leaks.h"
#include "core/data/table.h"
#include "core/job/types/analysis.h"
#include "core/solver/top.h"

#define MOST_LISTED 200
#define MOST_IN_MATRIX 64
#define STRONGEST_PAIRS 50
#define SORT_STEPS 1000 /* multiply-adds that sorting one value is worth */

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, profile_clear)

typedef struct {
    const Dataset *dataset;
    const Profile *profile;
} Report;

/* Column 0 is no feature of rows that are numbered from 1. */
static bool is_feature(const Report *report, const ColumnProfile *column)
{
    return column->column >= report->dataset->base;
}

/* The text may lie in `buffer`. */
static const char *column_name(const Report *report, const ColumnProfile *column,
                               NumberText *buffer)
{
    const Table *table = report->dataset->table;
    if (column == report->profile->label)
        return table && table->label ? table->label : "label";
    *buffer = number_text(column->column);
    return table ? table->features[column->column - 1].name : buffer->text;
}

static json_t *name_json(const Report *report, const ColumnProfile *column)
{
    NumberText buffer;
    return json_string(column_name(report, column, &buffer));
}

static const char *type_name(const Report *report, const ColumnProfile *column)
{
    const Table *table = report->dataset->table;
    if (table && column != report->profile->label)
        return FEATURE_KIND_NAMES[table->features[column->column - 1].kind];
    return column->is_category ? "category" : "number";
}

/* Places in a column's figures. Those from FIRST_OF_NUMBERS on do not apply to a category. */
enum {
    FIRST_OF_NUMBERS = 4,
    FIRST_QUANTILE = 11,
    FIGURES = FIRST_QUANTILE + PROFILE_QUANTILES,
};

typedef struct {
    Figure at[FIGURES];
} Figures;

static Figures figures_of(const ColumnProfile *column)
{
    const AccelMoments *moments = &column->moments;
    bool any = moments->count > 0;
    Figures figures = {{
        {"count", moments->count},
        {"missing", column->missing},
        {"distinct", column->distinct},
        {"separation", column->separation},
        {"nonzeros", column->nonzeros},
        {"min", any ? moments->min : NAN},
        {"max", any ? moments->max : NAN},
        {"mean", any ? moments->mean : NAN},
        {"variance", any ? moments->squares / moments->count : NAN},
        {"pearson", column->with_label[PEARSON]},
        {"spearman", column->with_label[SPEARMAN]},
    }};
    for (size_t q = 0; q < PROFILE_QUANTILES; q++)
        figures.at[FIRST_QUANTILE + q] = (Figure){PROFILE_QUANTILE_NAMES[q], column->quantile[q]};
    for (size_t f = FIRST_OF_NUMBERS; column->is_category && f < FIGURES; f++)
        figures.at[f].value = NAN;
    return figures;
}

static GString *columns_csv(const Report *report)
{
    const Profile *profile = report->profile;
    GString *csv = g_string_new("name,type");
    figures_to_heading(figures_of(&(ColumnProfile){0}).at, FIGURES, csv);
    for (const ColumnProfile *column = profile->columns; column < profile->columns + profile->count;
         column++) {
        if (!is_feature(report, column))
            continue;
        NumberText buffer;
        csv_append_text(csv, column_name(report, column, &buffer));
        g_string_append_printf(csv, ",%s", type_name(report, column));
        figures_to_row(figures_of(column).at, FIGURES, csv);
    }
    return csv;
}

static json_t *histogram_json(const ColumnProfile *column)
{
    if (column->bins == 0)
        return json_null();
    json_t *edges = json_array(), *counts = json_array();
    for (size_t bin = 0; bin <= column->bins; bin++)
        json_array_append_new(edges, number_json(histogram_edge(column, bin)));
    for (size_t bin = 0; bin < column->bins; bin++)
        json_array_append_new(counts, json_integer(column->bin_rows[bin]));
    return json_pack("{so so}", "edges", edges, "counts", counts);
}

static json_t *categories_json(const Report *report, const ColumnProfile *column)
{
    const Dataset *dataset = report->dataset;
    json_t *categories = json_array();
    for (size_t bin = 0; bin < column->bins; bin++) {
        size_t code = column->bin_category[bin];
        const char *name = !dataset->table || column == report->profile->label
                               ? dataset->label_names[code]
                               : category_name(&dataset->table->features[column->column - 1], code);
        json_array_append_new(categories, json_pack("{ss sI}", "value", name, "count",
                                                    (json_int_t)column->bin_rows[bin]));
    }
    return categories;
}

static json_t *column_json(const Report *report, const ColumnProfile *column)
{
    Figures figures = figures_of(column);
    json_t *json =
        json_pack("{so ss}", "name", name_json(report, column), "type", type_name(report, column));
    figures_to_json(figures.at, column->is_category ? FIRST_OF_NUMBERS : FIRST_QUANTILE, json);
    if (column->is_category) {
        json_object_set_new(json, "categories", categories_json(report, column));
        return json;
    }
    json_t *quantiles = json_object();
    figures_to_json(figures.at + FIRST_QUANTILE, PROFILE_QUANTILES, quantiles);
    json_object_set_new(json, "quantiles", quantiles);
    json_object_set_new(json, "histogram", histogram_json(column));
    return json;
}

static int by_index(const void *a, const void *b)
{
    return COMPARE(((const Scored *)a)->item, ((const Scored *)b)->item);
}

/* fmax() passes over a NAN. */
static double strength_of(double pearson, double spearman)
{
    return fmax(0, fmax(fabs(pearson), fabs(spearman)));
}

static double correlation_with_label(const ColumnProfile *column)
{
    return strength_of(column->with_label[PEARSON], column->with_label[SPEARMAN]);
}

static double tie_to_label(const ColumnProfile *column)
{
    return fmax(correlation_with_label(column), column->separation);
}

static json_t *columns_json(const Report *report)
{
    const Profile *profile = report->profile;
    Top picks = TOP(MOST_LISTED);
    for (size_t c = 0; c < profile->count; c++) {
        const ColumnProfile *column = &profile->columns[c];
        if (is_feature(report, column))
            top_offer(&picks, profile->label ? tie_to_label(column) : column->nonzeros, c);
    }
    qsort(picks.at, picks.count, sizeof *picks.at, by_index);
    json_t *columns = json_array();
    for (size_t p = 0; p < picks.count; p++)
        json_array_append_new(columns, column_json(report, &profile->columns[picks.at[p].item]));
    return columns;
}

static json_t *compared_name(const Report *report, size_t place)
{
    return name_json(report, &report->profile->columns[report->profile->compared_columns[place]]);
}

static json_t *strongest_json(const Report *report)
{
    size_t width = report->profile->compared;
    const double *pearson = report->profile->correlation[PEARSON];
    const double *spearman = report->profile->correlation[SPEARMAN];
    Top picks = TOP(STRONGEST_PAIRS);
    for (size_t i = 0; i < width; i++)
        for (size_t cell = i * width + i + 1; cell < (i + 1) * width; cell++)
            if (!isnan(spearman[cell]))
                top_offer(&picks, strength_of(pearson[cell], spearman[cell]), cell);

    json_t *pairs = json_array();
    for (size_t p = 0; p < picks.count; p++) {
        size_t cell = picks.at[p].item;
        json_array_append_new(pairs, json_pack("{s[oo] so so}", "columns",            //
                                               compared_name(report, cell / width),   //
                                               compared_name(report, cell % width),   //
                                               "pearson", number_json(pearson[cell]), //
                                               "spearman", number_json(spearman[cell])));
    }
    return pairs;
}

static json_t *square_json(const double *values, size_t width)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < width; i++) {
        json_t *row = json_array();
        for (size_t j = 0; j < width; j++)
            json_array_append_new(row, number_json(values[i * width + j]));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *matrix_json(const Report *report)
{
    const Profile *profile = report->profile;
    if (profile->compared > MOST_IN_MATRIX)
        return json_null();
    json_t *names = json_array();
    for (size_t c = 0; c < profile->compared; c++)
        json_array_append_new(names, compared_name(report, c));
    return json_pack("{so so so}", "columns", names,                                           //
                     "pearson", square_json(profile->correlation[PEARSON], profile->compared), //
                     "spearman", square_json(profile->correlation[SPEARMAN], profile->compared));
}

static json_t *result_json(const Report *report)
{
    const Profile *profile = report->profile;
    json_t *columns = columns_json(report);
    size_t features = report->dataset->features;
    return json_pack("{sI sI so sI so s{sI so so}}",                                              //
                     "rows", (json_int_t)report->dataset->x.rows,                                 //
                     "features", (json_int_t)features,                                            //
                     "columns", columns,                                                          //
                     "unlisted", (json_int_t)(features - json_array_size(columns)),               //
                     "label", profile->label ? column_json(report, profile->label) : json_null(), //
                     "correlation", "compared", (json_int_t)profile->compared,                    //
                     "strongest", strongest_json(report),                                         //
                     "matrix", matrix_json(report));
}

static bool gives_label_away(const Report *report, const ColumnProfile *column)
{
    return (report->dataset->x.rows >= LEAK_ROWS && column->separation >= LEAK_SEPARATION) ||
           (column->moments.count >= LEAK_ROWS &&
            correlation_with_label(column) >= LEAK_CORRELATION);
}

static void add_warnings(const Report *report, json_t *warnings)
{
    const Profile *profile = report->profile;
    Top leaks = TOP(MOST_LEAKS);
    for (size_t c = 0; c < profile->count; c++)
        if (gives_label_away(report, &profile->columns[c]))
            top_offer(&leaks, tie_to_label(&profile->columns[c]), c);
    for (size_t p = 0; p < leaks.count; p++) {
        NumberText buffer;
        warn_of_leak(warnings, column_name(report, &profile->columns[leaks.at[p].item], &buffer));
    }
    if (profile->compared < profile->comparable)
        warning_add(warnings, WARN_SOME_PAIRS,
                    "only the %zu fullest of %zu columns were compared with each other",
                    profile->compared, profile->comparable);
}

static uint32_t *classes_of_rows(const Dataset *dataset, Fault *fault)
{
    g_autofree double *labels = g_new(double, dataset->class_count);
    for (size_t c = 0; c < dataset->class_count; c++)
        labels[c] = dataset->classes[c].label;
    g_autoptr(LabelIndex) index = label_index_new(labels, dataset->class_count);
    uint32_t *class = TRY_ARRAY(uint32_t, dataset->x.rows, fault);
    for (size_t row = 0; class && row < dataset->x.rows; row++)
        class[row] = label_index_find(index, dataset->y[row]);
    return class;
}

static bool *category_flags(const Table *table)
{
    bool *is_category = g_new0(bool, table->count + 1);
    for (size_t f = 0; f < table->count; f++)
        is_category[f + 1] = table->features[f].category_count > 0;
    return is_category;
}

/* A text is profiled by its length in characters. */
static bool measure_texts(const Dataset *dataset, Matrix *measured, Fault *fault)
{
    const AccelMatrix *x = &dataset->x;
    matrix_borrow(measured, x);
    if (!table_texts(dataset->table))
        return true;
    if (!matrix_restart(measured, x->columns, x->rows, matrix_length(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
            double value = entry.value;
            if (dataset->table->features[entry.column - 1].kind == FEATURE_TEXT && !isnan(value))
                value = (double)g_utf8_strlen(text_of_cell(dataset->cells, value), -1);
            matrix_append(measured, entry.column, value);
        }
        matrix_end_row(measured);
    }
    return true;
}

/* Of two text labels the positive one counts as 1, whichever came first in the file. */
static bool orient_to_positive(Profile *profile, JobRun *run, Fault *fault)
{
    if (run->train->labels != LABELS_TEXT || run->train->class_count != 2)
        return true;
    if (!classes_find(&run->classes, run->spec, run->train, fault))
        return false;
    for (size_t c = 0; run->classes.value[0] == 0 && c < profile->count; c++)
        for (Coefficient k = 0; k < COEFFICIENTS; k++)
            profile->columns[c].with_label[k] *= -1;
    return true;
}

static bool describe_columns(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    const Dataset *dataset = run->train;
    g_autofree uint32_t *class = dataset->class_count ? classes_of_rows(dataset, fault) : NULL;
    g_auto(Matrix) measured = {0};
    if ((dataset->class_count && !class) || !measure_texts(dataset, &measured, fault))
        return false;
    g_autofree bool *is_category = dataset->table ? category_flags(dataset->table) : NULL;
    ProfileInput input = {
        .x = matrix_view(&measured),
        .is_category = is_category,
        .label = dataset->y,
        .label_is_category = dataset->labels == LABELS_TEXT,
        .classes = dataset->class_count,
        .class = class,
    };
    run->done.total = dataset->x.columns + (dataset->y != NULL);
    FitMonitor monitor = run_monitor(run);
    g_auto(Profile) profile = {0};
    if (!profile_make(run->workspace->accel, &input, &monitor, &profile, fault))
        return false;

    if (!orient_to_positive(&profile, run, fault))
        return false;

    Report report = {dataset, &profile};
    add_warnings(&report, run->warnings);
    outcome->result = result_json(&report);
    return analysis_output(run, columns_csv(&report), fault);
}

static bool resolve(JobSpec *spec G_GNUC_UNUSED, const Dataset *dataset,
                    const Dataset *test G_GNUC_UNUSED, json_t *warnings, Fault *fault G_GNUC_UNUSED)
{
    json_auto_t *of_dataset = dataset_warnings(dataset);
    json_array_extend(warnings, of_dataset);
    return true;
}

static JobNeeds needs(const JobSpec *spec, const Dataset *dataset)
{
    double entries = dataset->nonzeros;
    return analysis_needs(spec, BYTES_PER_ITEM * (entries + dataset->x.rows),
                          (JobWork){.products = entries * SORT_STEPS, .loaded = entries});
}

const JobFunctions PROFILE_JOB = {analysis_check, resolve, needs, describe_columns,
                                  .stage = "analysing"};
