/* The CPU plug-in's objects, and the engines that compute kernel values on them. */
#pragma once

#include "accel/cpu/buffer.h"
#include "accel/cpu/kernels.h"
#include "accel/matrix.h"
#include "accel/simd/isa.h"
#include "accel/sizes.h"

struct AccelDevice {
    unsigned threads;
    Isa isa;
    Budget budget;
};

/* Writes vector v's kernel values at out[v]. */
typedef bool RowsEngine(AccelProblem *problem, const uint32_t *vectors, size_t count,
                        char *const *out, AccelError *error);
typedef bool ApplyEngine(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                         size_t count, AccelError *error);

struct AccelData {
    AccelDevice *device;
    AccelMatrix x;
    const CpuKernels *kernels;
    RowsEngine *rows;
    ApplyEngine *apply;
    double row_nonzeros; /* on average */
    double value_cost; /* about how many cycles one kernel value takes */

    /* The columns in use are the features. The common ones come first, and lie in tiles; the rare
     * ones lie in postings. */
    Buffer feature; /* uint32_t, by column */
    size_t common, rare;
    TileShape shape;
    size_t words;    /* in a row of a tile */
    double per_step; /* for integers: turns a value into one */
    Buffer centre;   /* if not empty, a double for each feature: it is subtracted */
    Buffer encoded;  /* if not empty, every row as words */
};

/* For each rare feature, the active rows that have it. */
typedef struct {
    Buffer first;   /* uint64_t, by feature: where its postings begin, and the last one's end */
    Buffer entries; /* two words each: an active row's number, and its value */
    bool current;
} Postings;

/* Kernel rows of the active rows, kept for later calls of apply. */
typedef struct {
    Buffer values;
    Buffer slots;   /* CacheSlot */
    Buffer slot_of; /* uint32_t, by row of the matrix; valid only if that slot holds the row */
    size_t capacity, filled, hand;
    uint64_t batches;
    bool in_use; /* these active rows have seen an apply already */
} RowCache;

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
    bool tiles_current;
    Buffer panels;
    Postings postings;
    RowCache cache;
    Buffer weights;
};

/* Chooses the engines and layout from the data's properties. */
MUST_CHECK bool plan_data(AccelData *data, const AccelKernel *kernel, AccelError *error);

/* Tiles alone. Apply is fused: it stores no kernel value. */
RowsEngine tiles_rows;
ApplyEngine tiles_apply;

/* Postings and then tiles, for text and its like. */
RowsEngine postings_rows;

/* Goes through the data's RowsEngine, and keeps the rows if that pays. */
ApplyEngine cached_apply;

/* Call it before these become the active positions. It keeps what it can of the cached rows. */
void cache_follow(AccelProblem *problem, const uint32_t *positions, size_t count);

/* Sums the vectors first, and so computes no kernel value. */
ApplyEngine linear_apply;

RowsEngine precomputed_rows;

/* In analytics/, which stands on this folder. */
extern const AccelAnalytics CPU_ANALYTICS;

/* How many threads are worth starting for work of so many cycles. */
static inline unsigned threads_for(const AccelData *data, double cycles)
{
    return cycles < 30000 ? 1 : data->device->threads;
}

static inline size_t line_words(const AccelData *data)
{
    return LINE_BYTES / data->kernels->word_bytes;
}

static inline size_t active_lines(const AccelProblem *problem)
{
    return divide_up(problem->active, line_words(problem->data));
}

static inline size_t features_per_word(const AccelData *data)
{
    size_t integers = data->kernels->integers_per_word;
    return integers > 0 && data->shape.measure == MEASURE_INTEGER ? integers : 1;
}

/* For a value that is not negative. Unlike lround(), it is two instructions. */
static inline int32_t nearest_step(double steps)
{
    return (int32_t)(steps + 0.5); // NOLINT(bugprone-incorrect-roundings)
}
