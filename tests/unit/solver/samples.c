#include "tests/unit/solver/samples.h"

#include <math.h>
#include <stdlib.h>

#include "accel/matrix.h"
#include "core/base/random.h"

enum {
    UNUSED_ENTRIES = 3
};

void *sample_alloc(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

static double sample_value(SampleValues values, size_t row, size_t column, Random *random)
{
    switch (values) {
    case VALUES_BINARY:
        return 1;
    case VALUES_BYTES:
        return 1.0 + random_below(random, 255);
    case VALUES_PIXELS:
        return round((1.0 + random_below(random, 255)) / 255 * 1e8) / 1e8;
    case VALUES_KERNEL:
        return column == 0 ? row + 1.0 : exp(-fabs(row + 1.0 - column) / 7);
    default:
        return 2 * random_unit(random) - 1;
    }
}

static double column_density(const SampleShape *shape, size_t column)
{
    return shape->skewed ? shape->density * shape->columns / (8.0 * (column + 1)) : shape->density;
}

AccelMatrix sample_matrix(const SampleShape *shape, uint64_t seed)
{
    Random random = {seed};
    size_t most = UNUSED_ENTRIES + shape->rows * shape->columns;
    uint64_t *start = sample_alloc(shape->rows + 1, sizeof *start);
    uint32_t *column = sample_alloc(most, sizeof *column);
    double *value = sample_alloc(most, sizeof *value);
    uint64_t end = start[0] = UNUSED_ENTRIES;
    for (size_t r = 0; r < shape->rows; r++) {
        bool empty = shape->density < 1 && r % 37 == 5;
        for (size_t c = 0; c < shape->columns && !empty; c++) {
            if (random_unit(&random) < column_density(shape, c)) {
                column[end] = c;
                value[end++] = sample_value(shape->values, r, c, &random);
            }
        }
        start[r + 1] = end;
    }
    return (AccelMatrix){shape->rows, shape->columns, start, column, .value = value};
}

AccelMatrix sample_dense(const AccelMatrix *x, bool floats)
{
    AccelMatrix dense = {x->rows, x->columns, .first_column = x->columns};
    for (size_t r = 0; r < x->rows; r++)
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            dense.first_column = smaller(dense.first_column, entry.column);
    size_t width = dense_width(&dense);
    void *values = sample_alloc(x->rows * width, sizeof(double));
    for (size_t r = 0; r < x->rows; r++) {
        if (floats)
            row_to_floats(x, r, dense.first_column, width, (float *)values + r * width);
        else
            row_to_doubles(x, r, dense.first_column, width, (double *)values + r * width);
    }
    dense.value = floats ? NULL : values;
    dense.value32 = floats ? values : NULL;
    return dense;
}

void sample_free(AccelMatrix *x)
{
    free((void *)x->start);
    free((void *)x->column);
    free((void *)x->value);
    free((void *)x->value32);
}

static double mean_norm(const AccelMatrix *x)
{
    double sum = 0;
    for (size_t r = 0; r < x->rows; r++)
        sum += row_norm(x, r);
    return sum > 0 ? sum / x->rows : 1;
}

AccelKernel sample_kernel(AccelKernelType type, const AccelMatrix *x)
{
    return (AccelKernel){type, .degree = 3, .gamma = 0.8 / mean_norm(x), .coef0 = 0.25};
}

double *sample_labels(const AccelMatrix *x, uint64_t seed)
{
    Random random = {seed};
    double *y = sample_alloc(x->rows, sizeof *y), size = sqrt(mean_norm(x));
    for (size_t r = 0; r < x->rows; r++) {
        double along = 0;
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            along += entry.column % 2 ? entry.value : -entry.value;
        y[r] = sin(2 * along / size) + random_unit(&random) > 0.5 ? 1 : -1;
    }
    return y;
}
