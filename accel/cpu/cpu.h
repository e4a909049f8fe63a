/* The CPU plug-in's objects, and the engines that compute kernel values on them. */
#pragma once

#include "accel/cpu/buffer.h"
#include "accel/cpu/kernels.h"
#include "accel/simd/isa.h"

struct AccelDevice {
    unsigned threads;
    Isa isa;
    Budget budget;
};

typedef bool RowsEngine(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                        size_t stride, AccelError *error);
typedef bool ApplyEngine(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                         size_t count, AccelError *error);

struct AccelData {
    AccelDevice *device;
    AccelMatrix x;
    const CpuKernels *kernels;
    RowsEngine *rows;
    ApplyEngine *apply;
    TileShape shape; /* every engine reads its curve */
    double row_cost; /* about how many cycles one kernel value takes */

    /* For tiles: */
    Buffer feature;  /* uint32_t: each column's place among those in use */
    size_t words;    /* in a row */
    double per_step; /* turns a value into its integer */
};

struct AccelProblem {
    AccelData *data;
    size_t count;
    Buffer rows; /* uint32_t, by position */
    Buffer f;    /* double, by position; out of date for the active rows */

    size_t active;
    Buffer positions;   /* uint32_t */
    Buffer active_rows; /* uint32_t */
    Buffer active_f;    /* double, in whole lines */

    /* Each engine fills its own on first use. */
    Buffer tiles;
    bool tiles_current; /* they hold the active rows */
    Buffer sheaves;
    Buffer panel_columns;
    Buffer panel_common;
    Buffer panel_postings;
    Buffer weights;
};

/* Chooses the engines and layout from the data's properties. */
MUST_CHECK bool plan_data(AccelData *data, const AccelKernel *kernel, AccelError *error);

/* The active rows lie densely in tiles, and the vectors pass by: for all but very sparse data. */
RowsEngine tiles_rows;
ApplyEngine tiles_apply;

/* The vectors lie indexed in a panel, and the active rows pass by: for text and its like. */
RowsEngine panel_rows;
ApplyEngine panel_apply;

/* Sums the vectors first, and so computes no kernel value. */
ApplyEngine linear_apply;

RowsEngine precomputed_rows;
ApplyEngine precomputed_apply;

/* How many threads pay their way on work of so many cycles. */
static inline unsigned threads_for(const AccelData *data, double cycles)
{
    return cycles < 30000 ? 1 : data->device->threads;
}

static inline size_t line_words(const AccelData *data)
{
    return LINE_BYTES / data->kernels->word_bytes;
}

static inline size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline double mean_entries(const AccelMatrix *x)
{
    return x->rows ? (double)(x->start[x->rows] - x->start[0]) / (double)x->rows : 0;
}
