#include <math.h>

#include "accel/simd/isa.h"
#include "core/base/memory.h"
#include "core/solver/linear/slices.h"

static const LinearKernels *const BY_ISA[ISA_COUNT] = {
    [ISA_PORTABLE] = &linear_portable_f64,
#ifdef __x86_64__
    [ISA_AVX2] = &linear_avx2_f64,
    [ISA_AVX512] = &linear_avx512_f64,
#endif
};

bool linear_rows_measure(LinearRows *rows, unsigned threads, Fault *fault)
{
    const AccelMatrix *x = &rows->x;
    rows->width = x->columns + 1;
    rows->kernels = BY_ISA[isa_chosen()];
    rows->row = &rows->kernels->rows[matrix_is_dense(x)][x->value32 != NULL];
    rows->norm = TRY_ARRAY(double, x->rows, fault);
    if (!rows->norm)
        return false;

#pragma omp parallel for num_threads(matrix_length(x) > SLICE_WORK ? threads : 1)
    for (size_t i = 0; i < rows->count; i++)
        rows->norm[rows->listed[i]] = row_norm(x, rows->listed[i]);

    double all = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double length = (double)row_length(x, rows->listed[i]) + 1;
        rows->entries += length;
        rows->products += length * (length + 1) / 2;
        all += rows->norm[rows->listed[i]];
    }
    rows->mean_norm = all / (double)rows->count;
    if (isfinite(all * all + pow(rows->bias, 4)))
        return true;
    fault_set(fault, ERR_OVERFLOW_IN_FIT, "the features are too large to compute with");
    return fault_advise(fault, "Scale the features.");
}

void linear_rows_clear(LinearRows *rows)
{
    free(rows->norm);
}
