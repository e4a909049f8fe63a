#include "core/data/borrowed.h"

#include <math.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/data/class_counter.h"
#include "core/data/spread.h"

bool matrix_check_finite(const AccelMatrix *x, Fault *fault)
{
    for (size_t row = 0; row < x->rows; row++) {
        if (isfinite(row_norm(x, row)))
            continue;
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            if (!isfinite(entry.value))
                return fault_set(fault, ERR_NOT_FINITE, "row %zu has the value %g", row + 1,
                                 entry.value);
    }
    return true;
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

static bool measure_spread(const AccelMatrix *x, Summary *summary, Fault *fault)
{
    size_t longest = 0;
    for (size_t row = 0; row < x->rows; row++)
        longest = MAX(longest, row_length(x, row));
    g_autofree uint32_t *column = TRY_ARRAY(uint32_t, longest, fault);
    g_autofree double *value = TRY_ARRAY(double, longest, fault);
    if (!column || !value)
        return false;
    Spread spread = {0};
    for (size_t row = 0; row < x->rows; row++) {
        size_t count = 0;
        for (RowEntry entry = row_entries(x, row); next_entry(&entry); count++) {
            column[count] = entry.column;
            value[count] = entry.value;
        }
        spread_add(&spread, column, value, count);
    }
    spread_summarise(&spread, summary);
    spread_clear(&spread);
    return true;
}

Dataset *dataset_borrow(const Dataset *arrays, size_t max_classes, Fault *fault)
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
    ClassCounter counter = {.max_classes = max_classes};
    Spool sections[SECTION_COUNT];
    sections_init(sections, NULL);
    bool sound = (x->rows || fault_set(fault, ERR_NO_ROWS, "there are no rows")) &&
                 matrix_check_finite(x, fault) && check_weights(arrays->weight, x->rows, fault) &&
                 count_classes(&counter, arrays->y, x->rows, fault) &&
                 class_counter_write(&counter, sections, fault) &&
                 measure_spread(x, &summary, fault);
    Dataset *dataset = sound ? dataset_from_sections(&summary, sections, NULL, fault) : NULL;
    class_counter_clear(&counter);
    spool_clear(&sections[SECTION_CLASS]);
    if (dataset) {
        dataset->x = *x;
        dataset->nonzeros = matrix_nonzeros(x);
        dataset->y = arrays->y;
        dataset->weight = arrays->weight;
    }
    return dataset;
}
