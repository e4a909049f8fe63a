#include "core/solver/qr/dense.h"

#include <string.h>
#include <sys/mman.h>

#include "core/solver/qr/blas.h"

enum {
    LINE_VALUES = 8
};

static size_t dense_bytes(const Dense *dense)
{
    return dense->stride * dense->columns * sizeof *dense->values;
}

bool dense_init(Dense *dense, size_t rows, size_t columns, Fault *fault)
{
    /* An odd number of cache lines, or a row's values would all compete for one set. */
    *dense = (Dense){NULL, rows, columns,
                     (rows / LINE_VALUES + 1 + rows / LINE_VALUES % 2) * LINE_VALUES};
    void *memory =
        mmap(NULL, dense_bytes(dense), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fault_no_memory(fault);
    madvise(memory, dense_bytes(dense), MADV_HUGEPAGE);
    dense->values = memory;
    return true;
}

void dense_clear(Dense *dense)
{
    if (dense->values)
        munmap(dense->values, dense_bytes(dense));
    *dense = (Dense){0};
}

void dense_copy(const Dense *to, const Dense *from)
{
    for (size_t j = 0; j < from->columns; j++)
        memcpy(dense_at(to, 0, j), dense_at(from, 0, j), from->rows * sizeof *from->values);
}

void dense_times(const Dense *a, double scale, const double *x, double *y)
{
    memset(y, 0, a->rows * sizeof *y);
    blas.gemv(CblasColMajor, CblasNoTrans, a->rows, a->columns, scale, a->values, a->stride, x, 1,
              1, y, 1);
}

void dense_transposed_times(const Dense *a, const double *x, double *y)
{
    memset(y, 0, a->columns * sizeof *y);
    blas.gemv(CblasColMajor, CblasTrans, a->rows, a->columns, 1, a->values, a->stride, x, 1, 1, y,
              1);
}
