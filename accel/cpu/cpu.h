/* The CPU plug-in's objects, and the engines that compute kernel values on them. */
#pragma once

#include "accel/cpu/buffer.h"
#include "accel/cpu/kernels.h"
#include "accel/matrix.h"
#include "accel/simd/isa.h"
#include "accel/sizes.h"

/* From so many cycles, a kernel value is dear: it costs more than picking it out of a stored row.
 */
#define DEAR_COST 4.0

/* Rows of up to so many bytes are encoded ahead: they cost little room, and encoding one is mostly
 * overhead. */
#define SHORT_ROW_BYTES 256

struct AccelDevice {
    unsigned threads;
    Isa isa;
    Budget budget;
};

/* For each rare feature, the listed rows that have it. */
typedef struct {
    Buffer first;   /* uint64_t, by feature: where its postings begin, and the last one's end */
    Buffer entries; /* two words each: a row's place in the list, and its value */
    bool current;
} Postings;

/* Rows of the matrix, against which vectors are measured. */
typedef struct {
    AccelData *data;
    size_t count;
    Buffer rows; /* uint32_t */
    Buffer sums; /* double, in whole lines: what a call of apply has added so far */

    /* Each engine fills its own on first use. */
    Buffer tiles;
    size_t packed; /* how many tiles hold their rows */
    Buffer panels;
    Postings postings;
} RowList;

/* Makes the list these rows, with sums of zero. Row r is rows[picks[r]], and either array may be
 * NULL to count from 0. */
MUST_CHECK bool row_list_fill(RowList *list, const uint32_t *rows, const uint32_t *picks,
                              size_t count, AccelError *error);
void row_list_clear(RowList *list);

/* Writes vector v's kernel values at out[v], as CpuKernels stores them. */
typedef bool RowsEngine(RowList *list, const uint32_t *vectors, size_t count, char *const *out,
                        AccelError *error);
/* Adds to the list's sums, and stores no kernel value. */
typedef bool SumsEngine(RowList *list, const uint32_t *vectors, const double *coef, size_t count,
                        AccelError *error);
typedef bool ApplyEngine(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                         size_t count, AccelError *error);
/* Fills a tile or a panel of kernels.h. With too few rows, the rest are rows of zeros. */
typedef void Packer(const AccelData *data, const uint32_t *rows, size_t count, void *packed);

typedef struct RowCache RowCache;

/* The kernel values within each of some groups of rows: see square.h. */
typedef struct {
    Buffer member; /* GroupMember, by row of the matrix */
    Buffer values;
} SharedValues;

struct AccelData {
    AccelDevice *device;
    AccelMatrix x;
    const CpuKernels *kernels;
    RowsEngine *rows;
    ApplyEngine *apply;
    double value_cost; /* about how many cycles one kernel value takes */

    TileShape shape;
    Packer *pack_tile, *pack_panel;
    double per_step; /* for integers: turns a value into one */
    Buffer encoded;  /* if not empty, every row as words */

    /* In the dense layout, the features are all columns from the first that is used. */
    size_t first_column;
    Buffer centre;            /* double, by column: it is subtracted */
    WinogradKernels winograd; /* or zeros */

    /* Otherwise the columns in use are the features. The common ones come first, and lie in tiles;
     * the rare ones lie in postings. */
    Buffer feature; /* uint32_t, by column */
    size_t common, rare;
    double row_nonzeros; /* on average */

    SharedValues shared;
    RowCache *_Atomic spare_cache; /* which one problem leaves for the next */
};

enum {
    WITNESSES = 64
};

/* See small_changes.h. */
typedef struct {
    RowList witnesses;
    double error[WITNESSES]; /* that looked-up values have put into their sums */
    double limit;            /* for those errors; with 0, nothing is looked up */
    Buffer sorted;           /* one call's changes, the small apart from the large */
} SmallChanges;

struct AccelProblem {
    AccelData *data;
    size_t count;
    Buffer rows; /* uint32_t, by position */
    Buffer f;    /* double, by position; out of date for the active rows */

    RowList active;
    Buffer positions; /* uint32_t */
    Buffer active_f;  /* double */

    RowCache *cache;
    RowCache *excerpt;    /* NULL, or the active rows' small part of it */
    AccelProblem *lender; /* whose cache this problem may read */
    RowList strangers;    /* the active rows that are not vectors in that cache */
    /* A borrower has asked for values since these rows became active. So they are not just catching
     * up, and their vectors will come again. */
    bool in_rounds;
    bool square_expected;
    bool followed;  /* the cache holds the places of these active rows */
    Buffer weights; /* of the linear kernel */
    SmallChanges small_changes;
};

/* The plug-in's `load` and `unload`. */
AccelData *data_load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                     AccelPrecision precision, AccelError *error);
void data_unload(AccelData *data);

/* Chooses the engines and layout from the data's properties. */
MUST_CHECK bool plan_data(AccelData *data, const AccelKernel *kernel, AccelPrecision precision,
                          AccelError *error);

/* Tiles alone. */
RowsEngine tiles_rows;
/* The same for only the list's first rows, up to `end`. */
MUST_CHECK bool tiles_rows_before(RowList *list, size_t end, const uint32_t *vectors, size_t count,
                                  char *const *out, AccelError *error);
SumsEngine tiles_apply;
/* For RBF on flags, with values of 16 bits. */
SumsEngine tiles_look_up;
/* Sums the other way: adds to sums[v] vector v's kernel values, each times its row's weight. The
 * weights are words, in whole lines. It is for a device of one thread. */
MUST_CHECK bool tiles_weigh(RowList *list, const uint32_t *vectors, size_t count,
                            const void *weights, LaneSums *sums, AccelError *error);

/* Postings and then tiles, for text and its like. */
RowsEngine postings_rows;

/* For the problem's active rows. It reads what the problem's lender has kept. */
MUST_CHECK bool borrowed_rows(AccelProblem *problem, const uint32_t *vectors, size_t count,
                              char *const *out, AccelError *error);

/* Sums the vectors first, and so computes no kernel value. */
ApplyEngine linear_apply;

RowsEngine precomputed_rows;

extern const AccelResident CPU_RESIDENT;

/* In analytics/, which stands on this folder. */
extern const AccelAnalytics CPU_ANALYTICS;

/* How many threads are worth starting for work of so many cycles. */
static inline unsigned threads_for(const AccelData *data, double cycles)
{
    return cycles < 30000 ? 1 : data->device->threads;
}

/* The same for a pass that moves a number or two for each row. */
static inline unsigned threads_for_rows(const AccelData *data, size_t rows)
{
    return threads_for(data, 6 * (double)rows);
}

/* The same for rows that lie anywhere. */
static inline unsigned threads_for_picks(const AccelData *data, size_t rows)
{
    return data->x.rows < LEAST_UNCACHED_ROWS ? 1 : threads_for(data, 100 * (double)rows);
}

static inline size_t line_words(const AccelData *data)
{
    return LINE_BYTES / data->kernels->word_bytes;
}

static inline size_t list_lines(const RowList *list)
{
    return divide_up(list->count, line_words(list->data));
}

static inline size_t features_per_word(const AccelData *data)
{
    size_t integers = data->kernels->integers_per_word;
    return integers > 0 && data->shape.measure == MEASURE_INTEGER ? integers : 1;
}

/* The column of the value stored at `at`, in the row that starts at `first`. With stored_value() it
 * walks a row without a test for zeros, for loops in which they do no harm. */
static inline size_t stored_column(const AccelMatrix *x, uint64_t at, uint64_t first)
{
    return matrix_is_dense(x) ? x->first_column + at - first : x->column[at];
}

/* For a value that is not negative. Unlike lround(), it is two instructions. */
static inline int32_t nearest_step(double steps)
{
    return (int32_t)(steps + 0.5); // NOLINT(bugprone-incorrect-roundings)
}
