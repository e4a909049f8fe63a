#include "core/solver/linear/kernels.h"

#include "accel/matrix.h"
#include "accel/simd/simd.h"

enum {
    SUMS = 4, /* so that an addition need not wait for the one before */
    TILE_ROWS = 4,
    TILE_VECS = 2,
};

SPECIALISED double value_at(const void *values, bool floats, size_t at)
{
    return floats ? ((const float *)values)[at] : ((const double *)values)[at];
}

SPECIALISED Vec vec_at(const void *values, bool floats, size_t at)
{
    Vec vec;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        vec[lane] = value_at(values, floats, at + lane);
    return vec;
}

SPECIALISED double dot_values(const void *values, bool floats, const double *w, size_t count)
{
    Vec sums[SUMS] = {0};
    size_t at = 0;
    while (at + SUMS * LANES <= count) {
        UNROLLED
        for (size_t s = 0; s < SUMS; s++, at += LANES)
            sums[s] += vec_at(values, floats, at) * *(const UnalignedVec *)(w + at);
    }
    for (; at + LANES <= count; at += LANES)
        sums[0] += vec_at(values, floats, at) * *(const UnalignedVec *)(w + at);
    double rest = 0;
    for (; at < count; at++)
        rest += value_at(values, floats, at) * w[at];
    return vec_sum((sums[0] + sums[1]) + (sums[2] + sums[3])) + rest;
}

SPECIALISED void add_dense(const AccelMatrix *x, size_t row, bool floats, double coef, double *w)
{
    const void *values = dense_row(x, row);
    size_t at = 0, count = dense_width(x);
    w += x->first_column;
#pragma GCC unroll 4
    for (; at + LANES <= count; at += LANES)
        *(UnalignedVec *)(w + at) += coef * vec_at(values, floats, at);
    for (; at < count; at++)
        w[at] += coef * value_at(values, floats, at);
}

SPECIALISED double dot_sparse(const AccelMatrix *x, size_t row, bool floats, const double *w)
{
    const void *values = floats ? (const void *)x->value32 : x->value;
    const uint32_t *column = x->column;
    double sums[SUMS] = {0};
    uint64_t at = x->start[row], end = x->start[row + 1];
    while (at + SUMS <= end) {
        UNROLLED
        for (size_t s = 0; s < SUMS; s++, at++)
            sums[s] += value_at(values, floats, at) * w[column[at]];
    }
    for (; at < end; at++)
        sums[0] += value_at(values, floats, at) * w[column[at]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

SPECIALISED void add_sparse(const AccelMatrix *x, size_t row, bool floats, double coef, double *w)
{
    const void *values = floats ? (const void *)x->value32 : x->value;
    const uint32_t *column = x->column;
#pragma GCC unroll 4
    for (uint64_t at = x->start[row], end = x->start[row + 1]; at < end; at++)
        w[column[at]] += coef * value_at(values, floats, at);
}

static double dot_sparse64(const AccelMatrix *x, size_t row, const double *w)
{
    return dot_sparse(x, row, false, w);
}

static double dot_sparse32(const AccelMatrix *x, size_t row, const double *w)
{
    return dot_sparse(x, row, true, w);
}

static double dot_dense64(const AccelMatrix *x, size_t row, const double *w)
{
    return dot_values(dense_row(x, row), false, w + x->first_column, dense_width(x));
}

static double dot_dense32(const AccelMatrix *x, size_t row, const double *w)
{
    return dot_values(dense_row(x, row), true, w + x->first_column, dense_width(x));
}

static void add_sparse64(const AccelMatrix *x, size_t row, double coef, double *w)
{
    add_sparse(x, row, false, coef, w);
}

static void add_sparse32(const AccelMatrix *x, size_t row, double coef, double *w)
{
    add_sparse(x, row, true, coef, w);
}

static void add_dense64(const AccelMatrix *x, size_t row, double coef, double *w)
{
    add_dense(x, row, false, coef, w);
}

static void add_dense32(const AccelMatrix *x, size_t row, double coef, double *w)
{
    add_dense(x, row, true, coef, w);
}

static double dot(const double *a, const double *b, size_t count)
{
    return dot_values(a, false, b, count);
}

SPECIALISED void add_tile(const double *left, const double *right, size_t count, size_t columns,
                          double *tile)
{
    Vec sums[TILE_ROWS][TILE_VECS] = {0};
    for (size_t at = 0; at < count * columns; at += columns) {
        UNROLLED
        for (size_t s = 0; s < (size_t)TILE_ROWS * TILE_VECS; s++)
            sums[s / TILE_VECS][s % TILE_VECS] +=
                left[at + s / TILE_VECS] * ((const UnalignedVec *)(right + at))[s % TILE_VECS];
    }
    UNROLLED
    for (size_t s = 0; s < (size_t)TILE_ROWS * TILE_VECS; s++)
        ((UnalignedVec *)(tile + s / TILE_VECS * columns))[s % TILE_VECS] +=
            sums[s / TILE_VECS][s % TILE_VECS];
}

static void add_products(const double *left, const double *right, size_t count, size_t columns,
                         double *square)
{
    for (size_t j = 0; j < columns; j += (size_t)TILE_VECS * LANES)
        for (size_t i = j; i < columns; i += TILE_ROWS)
            add_tile(left + i, right + j, count, columns, square + i * columns + j);
}

const LinearKernels VARIANT = {
    {{{dot_sparse64, add_sparse64}, {dot_sparse32, add_sparse32}},
     {{dot_dense64, add_dense64}, {dot_dense32, add_dense32}}},
    dot,
    add_products,
};
