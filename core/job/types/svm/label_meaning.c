#include "core/job/types/svm/label_meaning.h"

#include "core/base/compare.h"

#include <math.h>

#define HANDFUL 5
#define FEW_VALUES 10
#define MOST_CODES 20 /* that pass for classes on weak evidence */
#define FILLED_ROWS 5 /* that a value needs to pass for a class */

/* How a label's distinct values are spread. */
typedef struct {
    size_t values;
    double rows_each; /* on average */
    bool whole;
    bool contiguous;  /* they leave few gaps in their range, in steps of the least gap */
    bool numbered;    /* and are 0 or 1 and the whole numbers after it */
    bool filled;      /* nine in ten have FILLED_ROWS */
    bool even;        /* all have the same rows, more nearly than chance would make them */
    bool peaked;      /* rows thin out smoothly away from the commonest value, as measurements do */
    bool peaks_early; /* the commonest is in the first tenth of the values */
    bool thins_out;   /* some value is too rare for a class */
} Histogram;

static bool is_peaked(const DatasetClass *sorted, size_t count, double rows)
{
    /* Rows that are spread evenly have a deviation of 0.29 of their range. */
    static const double MOST_DEVIATION = 0.24, MOST_STEP = 0.25;
    double mean = 0, variance = 0, steps = 0;
    for (size_t c = 0; c < count; c++)
        mean += sorted[c].label * (double)sorted[c].rows / rows;
    for (size_t c = 0; c < count; c++)
        variance += pow(sorted[c].label - mean, 2) * (double)sorted[c].rows / rows;
    for (size_t c = 1; c < count; c++)
        steps += fabs((double)sorted[c].rows - (double)sorted[c - 1].rows) / (2 * rows);
    return sqrt(variance) < MOST_DEVIATION * (sorted[count - 1].label - sorted[0].label) &&
           steps < MOST_STEP;
}

static Histogram histogram_of(const Dataset *dataset)
{
    size_t count = dataset->class_count, filled = 0;
    g_autofree DatasetClass *sorted = g_memdup2(dataset->classes, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    double rows = (double)dataset->x.rows, least = sorted[0].label;
    Histogram histogram = {count, rows / (double)count, .whole = true};
    double step = INFINITY;
    uint64_t fewest = UINT64_MAX;
    size_t commonest = 0;
    for (size_t c = 0; c < count; c++) {
        histogram.whole &= sorted[c].label == trunc(sorted[c].label);
        filled += sorted[c].rows >= FILLED_ROWS;
        fewest = MIN(fewest, sorted[c].rows);
        commonest = sorted[c].rows > sorted[commonest].rows ? c : commonest;
        step = c ? fmin(step, sorted[c].label - sorted[c - 1].label) : step;
    }
    histogram.contiguous = (double)count >= 0.8 * ((sorted[count - 1].label - least) / step + 1);
    histogram.numbered = histogram.contiguous && step == 1 && (least == 0 || least == 1);
    histogram.filled = 10 * filled >= 9 * count;
    histogram.even = fewest > 1 && sorted[commonest].rows <= fewest + 1;
    histogram.peaked = is_peaked(sorted, count, rows);
    histogram.peaks_early = 10 * commonest < count;
    histogram.thins_out = fewest < FILLED_ROWS;
    return histogram;
}

static LabelMeaning meaning_of_few(const Histogram *histogram)
{
    if (histogram->values <= HANDFUL || histogram->numbered || histogram->filled ||
        (histogram->contiguous && histogram->rows_each >= 2))
        return LABEL_NAMES_CLASSES;
    return histogram->rows_each >= FILLED_ROWS ? LABEL_IS_UNCLEAR : LABEL_IS_QUANTITY;
}

static LabelMeaning meaning_of_many(const Histogram *histogram)
{
    /* Counts from 0 look just like classes that are numbered from the commonest down, except that
     * counts have a tail of rare values. */
    if (histogram->peaked && histogram->numbered && histogram->peaks_early)
        return histogram->thins_out ? LABEL_IS_UNCLEAR : LABEL_NAMES_CLASSES;
    if (histogram->peaked)
        return LABEL_IS_QUANTITY;
    if (histogram->even && (histogram->contiguous || histogram->filled))
        return LABEL_NAMES_CLASSES;
    if (histogram->numbered && histogram->values <= MOST_CODES)
        return LABEL_NAMES_CLASSES;
    if (histogram->filled)
        return histogram->numbered ? LABEL_NAMES_CLASSES : LABEL_IS_UNCLEAR;
    return histogram->numbered && histogram->rows_each >= 2 ? LABEL_IS_UNCLEAR : LABEL_IS_QUANTITY;
}

/* Ratings in half steps are a quantity, but a few scattered fractions may be codes. */
static LabelMeaning meaning_of_fractions(const Histogram *histogram)
{
    if (histogram->values <= HANDFUL && histogram->rows_each >= 2)
        return LABEL_NAMES_CLASSES;
    return histogram->values <= MOST_CODES && histogram->filled && !histogram->contiguous
               ? LABEL_IS_UNCLEAR
               : LABEL_IS_QUANTITY;
}

bool label_is_free_text(const Dataset *dataset)
{
    return dataset->labels == LABELS_TEXT && dataset->class_count > MOST_CODES &&
           2 * dataset->class_count > dataset->x.rows;
}

LabelMeaning label_meaning(const Dataset *dataset)
{
    if (dataset->labels != LABELS_NUMBER)
        return LABEL_NAMES_CLASSES;
    if (!dataset->class_count) /* more values than the limit on classes */
        return LABEL_IS_QUANTITY;
    if (dataset->class_count <= 2)
        return LABEL_NAMES_CLASSES;
    Histogram histogram = histogram_of(dataset);
    if (!histogram.whole)
        return meaning_of_fractions(&histogram);
    return histogram.values <= FEW_VALUES ? meaning_of_few(&histogram)
                                          : meaning_of_many(&histogram);
}
