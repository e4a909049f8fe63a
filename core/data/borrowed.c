#include "core/data/borrowed.h"

#include <math.h>

#include "core/base/matrix.h"
#include "core/data/class_counter.h"
#include "core/data/spread.h"
#include "core/data/statistics.h"

/* A few rows at a time, so that the second look finds them in the cache. */
static bool all_finite(const AccelMatrix *x, size_t *nonzeros)
{
    const size_t step = 32;
    for (size_t row = 0; row < x->rows; row += step) {
        AccelMatrix some = matrix_slice(x, row, MIN(step, x->rows - row));
        if (!matrix_is_finite(&some))
            return false;
        *nonzeros += matrix_nonzeros(&some);
    }
    return true;
}

static bool refuse_not_finite(const AccelMatrix *x, Fault *fault)
{
    for (size_t row = 0; row < x->rows; row++)
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            if (!isfinite(entry.value))
                return fault_set(fault, ERR_NOT_FINITE, "row %zu has the value %g", row + 1,
                                 entry.value);
    return false;
}

bool matrix_check_finite(const AccelMatrix *x, Fault *fault)
{
    return matrix_is_finite(x) || refuse_not_finite(x, fault);
}

static bool check_weights(const double *weight, size_t rows, Fault *fault)
{
    bool any_positive = !weight;
    for (size_t row = 0; weight && row < rows; row++) {
        if (!isfinite(weight[row]) || weight[row] < 0)
            return fault_set(fault, isfinite(weight[row]) ? ERR_NEGATIVE_WEIGHT : ERR_NOT_FINITE,
                             "row %zu has the weight %g", row + 1, weight[row]);
        any_positive |= weight[row] > 0;
    }
    return any_positive || fault_set(fault, ERR_NO_ROWS, "every weight is 0, which leaves no rows");
}

static bool count_classes(ClassCounter *counter, const double *y, size_t rows, Fault *fault)
{
    const char *unwritten = "";
    for (size_t row = 0; y && row < rows; row++) {
        if (!isfinite(y[row]))
            return fault_set(fault, ERR_NOT_FINITE, "row %zu has the label %g", row + 1, y[row]);
        if (!class_counter_add(counter, &(Label){LABELS_NUMBER, unwritten, unwritten, y[row]},
                               fault))
            return false;
    }
    return true;
}

static void measure_spread(const AccelMatrix *x, Summary *summary)
{
    Spread spread = {0};
    spread_add(&spread, x);
    spread_summarise(&spread, summary);
    spread_clear(&spread);
}

Dataset *dataset_borrow(const Dataset *arrays, size_t max_classes, bool measures_columns,
                        Fault *fault)
{
    const AccelMatrix *x = &arrays->x;
    Summary summary = {
        .rows = x->rows,
        .features = x->columns - arrays->base,
        .format = arrays->positional ? DATASET_JSON : DATASET_LIBSVM,
        .labels = arrays->y ? LABELS_NUMBER : LABELS_NONE,
        .base = arrays->base,
        .positional = arrays->positional,
        .dense = arrays->dense,
    };
    size_t nonzeros = 0;
    ClassCounter counter = {.max_classes = max_classes};
    Spool sections[SECTION_COUNT];
    const DatasetOptions in_memory = {0};
    sections_init(sections, &in_memory);
    bool sound = (x->rows || fault_set(fault, ERR_NO_ROWS, "there are no rows")) &&
                 (all_finite(x, &nonzeros) || refuse_not_finite(x, fault)) &&
                 check_weights(arrays->weight, x->rows, fault) &&
                 count_classes(&counter, arrays->y, x->rows, fault) &&
                 class_counter_write(&counter, sections, fault);
    if (sound && measures_columns)
        measure_spread(x, &summary);
    Dataset *dataset = sound ? dataset_from_sections(&summary, sections, NULL, fault) : NULL;
    class_counter_clear(&counter);
    spool_clear(&sections[SECTION_CLASS]);
    if (!dataset)
        return NULL;
    dataset->x = measures_columns ? *x : (AccelMatrix){.rows = x->rows};
    dataset->y = arrays->y;
    dataset->weight = arrays->weight;
    dataset_statistics(dataset, fault); /* which cannot fail without a file */
    dataset->x = *x;
    dataset->nonzeros = nonzeros;
    return dataset;
}
