#include "core/solver/qr/slab.h"

#include <string.h>

#include "core/base/memory.h"

bool slab_init(Slab *slab, const Trainer *trainer, const AccelMatrix *vectors, const AccelMatrix *x,
               const uint32_t *rows, size_t count, Fault *fault)
{
    size_t total = vectors->rows + count;
    *slab = (Slab){.vectors = vectors->rows, .numbers = TRY_ARRAY(uint32_t, total, fault)};
    if (!slab->numbers)
        return false;
    for (size_t row = 0; row < total; row++)
        slab->numbers[row] = row;
    if (!rows)
        rows = slab->numbers;

    size_t entries = matrix_length(vectors) + matrix_entries_in(x, rows, count);
    if (!matrix_restart(&slab->x, x->columns, total, entries, fault))
        return false;
    for (size_t row = 0; row < total; row++) {
        if (row < vectors->rows)
            matrix_append_entries(&slab->x, vectors, row);
        else
            matrix_append_entries(&slab->x, x, rows[row - vectors->rows]);
        matrix_end_row(&slab->x);
    }
    AccelMatrix view = matrix_view(&slab->x);
    Precision precision =
        trainer->precision == ACCEL_FLOAT32 ? PRECISION_FLOAT32 : PRECISION_FLOAT64;
    slab->gram = gram_new(trainer->accel, &view, &trainer->settings->kernel, precision, fault);
    return slab->gram;
}

void slab_clear(Slab *slab)
{
    gram_free(slab->gram);
    matrix_clear(&slab->x);
    g_free(slab->numbers);
    *slab = (Slab){0};
}

/* Each column begins with floats. Going backwards overwrites only those that have been read. */
static void widen(const Dense *out)
{
    for (size_t j = 0; j < out->columns; j++) {
        double *column = dense_at(out, 0, j);
        for (size_t i = out->rows; i-- > 0;) {
            float value;
            memcpy(&value, (char *)column + i * sizeof value, sizeof value);
            column[i] = value;
        }
    }
}

bool slab_kernel(const Trainer *trainer, const AccelMatrix *vectors, const AccelMatrix *x,
                 const uint32_t *rows, const Dense *out, Fault *fault)
{
    g_auto(Slab) slab = {0};
    if (!slab_init(&slab, trainer, vectors, x, rows, out->rows, fault))
        return false;
    AccelData *data = gram_data(slab.gram, trainer->precision, fault);
    if (!data)
        return false;

    const AccelPlugin *plugin = trainer->accel->plugin;
    bool floats = trainer->precision == ACCEL_FLOAT32;
    AccelError error;
    AccelProblem *problem = plugin->problem(data, slab.numbers + slab.vectors, out->rows, &error);
    bool computed = problem && plugin->activate(problem, slab.numbers, out->rows, &error) &&
                    plugin->rows(problem, slab.numbers, slab.vectors, out->values,
                                 out->stride * (floats ? 2 : 1), &error);
    if (problem)
        plugin->release(problem);
    if (computed && floats)
        widen(out);
    return computed || fault_from_accel(fault, &error);
}
