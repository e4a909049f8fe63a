#include "core/data/leaks.h"

#include <math.h>

#include "core/base/compare.h"
#include "core/base/warning.h"
#include "core/data/table.h"

#define MOST_ROWS 4000
#define MOST_CELLS (1 << 20)

typedef struct {
    double value; /* infinite if it is missing, which sorts it last */
    double label;
    uint32_t row;
    uint32_t tiebreak; /* orders equal values at random, since a file may be sorted by its label */
} Cell;

static int by_value(const void *a, const void *b)
{
    const Cell *left = a, *right = b;
    return left->value != right->value ? COMPARE(left->value, right->value)
                                       : COMPARE(left->tiebreak, right->tiebreak);
}

/* Rows spread evenly over the dataset. */
typedef struct {
    size_t rows;
    double *label;
    double *value; /* [feature * rows + row] */
    Cell *cells;   /* one column, sorted */
} RowSample;

static RowSample take_sample(const Dataset *dataset)
{
    const AccelMatrix *x = &dataset->x;
    size_t rows = MIN(x->rows, MIN(MOST_ROWS, MOST_CELLS / dataset->features));
    size_t values = rows * dataset->features;
    RowSample sample = {rows, g_new0(double, rows), g_new0(double, values), g_new(Cell, rows)};
    for (size_t row = 0, taken = 0; taken < rows; row++) {
        dataset_pass_row(dataset, row);
        if (row != taken * x->rows / rows)
            continue;
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            sample.value[(entry.column - 1) * rows + taken] = entry.value;
        sample.label[taken++] = dataset->y[row];
    }
    return sample;
}

static void sort_column(const RowSample *sample, const double *value)
{
    for (uint32_t row = 0; row < sample->rows; row++)
        sample->cells[row] = (Cell){isnan(value[row]) ? INFINITY : value[row], sample->label[row],
                                    row, row * UINT32_C(2654435761)};
    qsort(sample->cells, sample->rows, sizeof(Cell), by_value);
}

/* Ranks the sorted column by row, from -1/2 to 1/2. Ties share their mean rank. Returns the chance
 * that two different rows have the same value. */
static double rank_column(const RowSample *sample, double *rank)
{
    double rows = (double)sample->rows, chance = 0;
    for (size_t first = 0, end = 0; first < sample->rows; first = end) {
        while (end < sample->rows && sample->cells[end].value == sample->cells[first].value)
            end++;
        for (size_t i = first; i < end; i++)
            rank[sample->cells[i].row] = (double)(first + end) / 2 / rows - 0.5;
        chance += (double)(end - first) * (double)(end - first - 1) / rows / (rows - 1);
    }
    return chance;
}

/* How often neighbours in the sorted column share their label, from 0 (chance) to 1 (always). */
static double separation(const RowSample *sample, bool is_category, double chance)
{
    double neighbours = 0, agreeing = 0;
    for (const Cell *cell = sample->cells + 1; cell < sample->cells + sample->rows; cell++) {
        bool related = !is_category || cell->value == cell[-1].value;
        neighbours += related;
        agreeing += related && cell->label == cell[-1].label;
    }
    return (agreeing / neighbours - chance) / (1 - chance);
}

static double correlation(const double *a, const double *b, size_t count)
{
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < count; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    return fabs(ab) / sqrt(aa * bb);
}

Leaks leaks_find(const Dataset *dataset)
{
    Leaks leaks = {0};
    if (!dataset->table || !dataset->y || dataset->features < 2 || dataset->x.rows < LEAK_ROWS)
        return leaks;
    RowSample sample = take_sample(dataset);
    g_autofree double *label_rank = g_new0(double, sample.rows),
                      *rank = g_new0(double, sample.rows);
    sort_column(&sample, sample.label);
    double chance = rank_column(&sample, label_rank);

    for (size_t f = 0; f < dataset->features && leaks.count < MOST_LEAKS; f++) {
        const TableFeature *feature = &dataset->table->features[f];
        if (feature->kind == FEATURE_TEXT)
            continue;
        bool is_category = feature->category_count;
        sort_column(&sample, sample.value + f * sample.rows);
        rank_column(&sample, rank);
        bool ordered = feature->kind == FEATURE_NUMBER && /* a trend over dates is no leak */
                       dataset->labels == LABELS_NUMBER;
        if (separation(&sample, is_category, chance) >= LEAK_SEPARATION ||
            (ordered && correlation(rank, label_rank, sample.rows) >= LEAK_CORRELATION))
            leaks.column[leaks.count++] = f + 1;
    }
    g_free(sample.label);
    g_free(sample.value);
    g_free(sample.cells);
    return leaks;
}

void warn_of_leak(json_t *warnings, const char *column)
{
    warning_add(warnings, WARN_LABEL_LEAK,
                "column \"%s\" gives the label away: leave it out, unless it is known before the "
                "label is",
                column);
}
