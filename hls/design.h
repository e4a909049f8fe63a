/* What the kernels and their host agree on: sizes, memory layouts and arguments. docs/fpga.md
 * describes the design. Like the kernels, this is both C and C++.
 *
 * For bursts, each pipelined loop over a port is flat, counts in 64 bits, and reads or writes one
 * array in every trip. It has a label, by which check_synthesis.py finds it in Vitis's report.
 *
 * A kernel's name ends in the version of this contract. Change one and change the other, so that
 * a host refuses an xclbin that was built for another. */
#pragma once

#include "word.h"

enum {
    WORD_BYTES = 64, /* what a bank delivers in a cycle */
    DOUBLE_LANES = 8,
    BANKS = 4,
    MAX_UNITS = 8, /* of one kernel: a card with HBM has room for more than BANKS */
};

/* The row kernels.
 *
 * A row is its squared norm, then its features, then zeros up to a whole number of words. `rows`
 * holds groups of GROUP_ROWS rows: the first word of each, then the second of each, and so on.
 * `vectors` holds plain rows, one after another.
 *
 * Each pass over the rows serves PASS_BYTES / sizeof(real) vectors. If `fused`, the passes add
 * coef[v] K(v, row) to a sum for each row, and only `sums` is written. Otherwise each pass writes
 * PASS_BYTES to `values` for every row: its K with each of the pass's vectors. */
enum {
    ROWS_MAX_FEATURES = 8000,
    ROWS_MAX_VECTORS = 256,
    ROWS_DEGREE_BITS = 5,
    GROUP_ROWS = 16, /* above the 12 cycles that a floating add may take */
    CHUNK_ROWS = 16384,
    PASS_BYTES = 32,
};

enum {
    ROWS_ROWS,
    ROWS_VECTORS,
    ROWS_VALUES,
    ROWS_WEIGHTS,
    ROWS_SUMS,
    ROWS_BUFFERS
};
enum {
    ROWS_GROUPS,
    ROWS_WORDS,
    ROWS_COUNT,
    ROWS_FUNCTION,
    ROWS_DEGREE,
    ROWS_FUSED,
    ROWS_SCALARS
};
enum {
    WEIGHT_GAMMA,
    WEIGHT_COEF0,
    WEIGHT_FIRST_COEF
};
enum {
    FUNCTION_LINEAR,
    FUNCTION_POLY,
    FUNCTION_RBF,
    FUNCTION_SIGMOID
};

/* The 16-bit row kernel, which is SystemVerilog. rtl/contract.h states its layouts and arithmetic.
 */
enum {
    ROWS16_MATRIX,
    ROWS16_HELD,
    ROWS16_STREAMED,
    ROWS16_RESULTS,
    ROWS16_BUFFERS
};
enum {
    ROWS16_WORDS,
    ROWS16_HELD_COUNT,
    ROWS16_STREAMED_COUNT,
    ROWS16_MODE,
    ROWS16_SCALARS
};

/* Gilbert's array. accel/gilbert.h states its arithmetic.
 *
 * `points` holds the rows, positives first, each padded to whole cells of CELL_FEATURES. `state`
 * is the cache and then ww, and is updated. `steps` receives how many steps were taken, which is
 * below `limit` only if the array stopped, and then STEP_FIELDS numbers for each. */
enum {
    ELEMENTS = 64,
    ELEMENT_ROWS = 512,
    ELEMENT_CELLS = 8192,
    CELL_FEATURES = 4,
    ARRAY_MAX_FEATURES = 1024,
    LAMBDA_BITS = 18,
};

enum {
    ARRAY_POINTS,
    ARRAY_DIAGONAL,
    ARRAY_STATE,
    ARRAY_STEPS,
    ARRAY_BUFFERS
};
enum {
    ARRAY_ROWS,
    ARRAY_POSITIVES,
    ARRAY_CELLS,
    ARRAY_TOLERANCE,
    ARRAY_LIMIT,
    ARRAY_SCALARS
};
enum {
    STEP_POSITIVE,
    STEP_NEGATIVE,
    STEP_LAMBDA,
    STEP_FIELDS
};

/* Householder QR, in float64. `block` holds the columns one after another, each padded with zeros
 * to so many words. It and `taus` end as LAPACK's dgeqrf would leave them. */
enum {
    QR_MAX_ROWS = 32768,
};

enum {
    QR_BLOCK,
    QR_TAUS,
    QR_BUFFERS
};
enum {
    QR_WORDS,
    QR_COLUMNS,
    QR_SCALARS
};

/* One iteration of dual ascent, in float64. accel/qr.h states its arithmetic.
 *
 * A row is its e, then its part of Q, then zeros up to a whole number of words. `q` holds groups of
 * GROUP_ROWS rows, as the row kernels' `rows` does. `direction` is a plain row: the step's size,
 * then R w. `multipliers` has each row's beta, and is updated. `sums` receives one group, whose
 * rows add up to the sum of (e + beta) times each row. */
enum {
    ASCENT_MAX_COLUMNS = 4097
};

enum {
    ASCENT_Q,
    ASCENT_MULTIPLIERS,
    ASCENT_DIRECTION,
    ASCENT_SUMS,
    ASCENT_BUFFERS
};
enum {
    ASCENT_GROUPS,
    ASCENT_WORDS,
    ASCENT_SCALARS
};

/* Every kernel takes its buffers, then its scalars, which are all 32-bit integers. It reaches the
 * buffers through the port m_axi_gmem0, and rows16 through m_axi_gmem1 too. */
typedef struct {
    const char *name;
    unsigned units;
    unsigned port_bits;
    unsigned buffers;
    unsigned scalars;
} KernelSignature;

typedef enum {
    KERNEL_ROWS32,
    KERNEL_ROWS64,
    KERNEL_GILBERT,
    KERNEL_HOUSEHOLDER,
    KERNEL_ASCENT,
    KERNEL_ROWS16,
    KERNEL_KINDS
} KernelKind;

/* The plug-in, the simulated card and build-xclbin all read this table. */
static const KernelSignature KERNELS[KERNEL_KINDS] = {
    {"svm_rows32_v1", BANKS, 512, ROWS_BUFFERS, ROWS_SCALARS},
    {"svm_rows64_v1", BANKS, 512, ROWS_BUFFERS, ROWS_SCALARS},
    {"svm_gilbert_v1", 1, 64, ARRAY_BUFFERS, ARRAY_SCALARS},
    {"svm_householder_v1", 1, 512, QR_BUFFERS, QR_SCALARS},
    {"svm_ascent_v1", BANKS, 512, ASCENT_BUFFERS, ASCENT_SCALARS},
    {"svm_rows16_v2", BANKS, 512, ROWS16_BUFFERS, ROWS16_SCALARS},
};

#ifdef __cplusplus
extern "C" {
#endif

void svm_rows32_v1(const FloatWord *rows, const FloatWord *vectors, FloatWord *values,
                   const DoubleWord *weights, DoubleWord *sums, uint32_t groups, uint32_t words,
                   uint32_t count, uint32_t function, uint32_t degree, uint32_t fused);
void svm_rows64_v1(const DoubleWord *rows, const DoubleWord *vectors, DoubleWord *values,
                   const DoubleWord *weights, DoubleWord *sums, uint32_t groups, uint32_t words,
                   uint32_t count, uint32_t function, uint32_t degree, uint32_t fused);
void svm_gilbert_v1(const Cell *points, const int64_t *diagonal, int64_t *state, uint32_t *steps,
                    uint32_t rows, uint32_t positives, uint32_t cells, uint32_t tolerance,
                    uint32_t limit);
void svm_householder_v1(DoubleWord *block, double *taus, uint32_t words, uint32_t columns);
void svm_ascent_v1(const DoubleWord *q, DoubleWord *multipliers, const DoubleWord *direction,
                   DoubleWord *sums, uint32_t groups, uint32_t words);

#ifdef __cplusplus
}
#endif
