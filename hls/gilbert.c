/* Gilbert's algorithm on a chain of processing elements, after Papadonikolakis and Bouganis.
 * Row r lives in element r % ELEMENTS, with its inner product with w. A step touches no memory but
 * the chip's own, except to record itself. */
#include "design.h"
#include "meter.h"

enum {
    MAX_ROWS = ELEMENTS * ELEMENT_ROWS,
    MAX_CELLS = ARRAY_MAX_FEATURES / CELL_FEATURES,
    ONE = 1 << LAMBDA_BITS,
    STAGE = 0, /* nothing here overlaps */
};

typedef struct {
    uint32_t rows, positives, cells;
} Shape;

typedef struct {
    int64_t c;
    uint32_t row;
} Candidate;

/* The positive row of least c, and the negative row of greatest. */
typedef struct {
    Candidate p, q;
} ExtremeRows;

typedef struct {
    uint32_t p, q, lambda;
    int64_t diagonal_p, diagonal_q;
} Step;

static int16_t features[ELEMENT_CELLS][ELEMENTS][CELL_FEATURES];
static int64_t cache[ELEMENT_ROWS][ELEMENTS];
static int64_t diagonals[MAX_ROWS];
static int16_t direction[MAX_CELLS][CELL_FEATURES]; /* x_p - x_q */

/* lambda * value, to nearest. Multiplying the halves apart keeps both products within 64 bits. */
static int64_t scale(uint32_t lambda, int64_t value)
{
#pragma HLS INLINE
    int64_t whole = value >> LAMBDA_BITS, fraction = value & (ONE - 1);
    return lambda * whole + ((lambda * fraction + ONE / 2) >> LAMBDA_BITS);
}

/* The lambda unit: min(1, top / bottom) by restoring division, a bit a trip. */
static uint32_t divide(int64_t top, int64_t bottom)
{
    if (top >= bottom)
        return ONE;
    uint32_t quotient = 0;
divide_bits:
    for (uint32_t bit = 0; bit < LAMBDA_BITS; bit++) {
#pragma HLS PIPELINE II = 2
        top *= 2;
        uint32_t fits = top >= bottom;
        top -= fits ? bottom : 0;
        quotient = 2 * quotient + fits;
        METER_TRIP(STAGE, 2);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
    return quotient;
}

static void load_points(const Cell *points, Shape shape)
{
    uint64_t length = (uint64_t)shape.rows * shape.cells;
    uint32_t row = 0, cell = 0;
load_points:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
        Cell in = points[at];
        for (uint32_t f = 0; f < CELL_FEATURES; f++)
            features[row / ELEMENTS * shape.cells + cell][row % ELEMENTS][f] = in[f];
        row += cell == shape.cells - 1;
        cell = cell == shape.cells - 1 ? 0 : cell + 1;
        METER_BYTES(sizeof in);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

static void load_state(const int64_t *diagonal, const int64_t *state, uint64_t rows)
{
load_diagonal:
    for (uint64_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        diagonals[row] = diagonal[row];
        METER_BYTES(sizeof *diagonal);
        METER_TRIP(STAGE, 1);
    }
load_cache:
    for (uint64_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        cache[row / ELEMENTS][row % ELEMENTS] = state[row];
        METER_BYTES(sizeof *state);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(2 * DEPTH_MEMORY);
}

static void store_state(int64_t *state, uint64_t rows)
{
store_cache:
    for (uint64_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        state[row] = cache[row / ELEMENTS][row % ELEMENTS];
        METER_BYTES(sizeof *state);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* Broadcasts x_p - x_q to the elements, and returns its squared length. */
static int64_t aim(Step step, Shape shape)
{
    int64_t length = 0;
aim_cells:
    for (uint32_t cell = 0; cell < shape.cells; cell++) {
#pragma HLS PIPELINE II = 2
        for (uint32_t f = 0; f < CELL_FEATURES; f++) {
            int32_t d = features[step.p / ELEMENTS * shape.cells + cell][step.p % ELEMENTS][f] -
                        features[step.q / ELEMENTS * shape.cells + cell][step.q % ELEMENTS][f];
            direction[cell][f] = (int16_t)d;
            length += d * d;
        }
        METER_TRIP(STAGE, 2);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
    return length;
}

/* One element's work at the end of a row: it moves c towards `dot`, and keeps its extremes. */
static void settle(uint32_t row, int64_t dot, Step step, Shape shape, int64_t *c, ExtremeRows *own)
{
#pragma HLS INLINE
    if (row >= shape.rows)
        return;
    dot += row == step.p ? step.diagonal_p : 0;
    dot -= row == step.q ? step.diagonal_q : 0;
    Candidate moved = {*c + scale(step.lambda, dot * ONE - *c), row};
    *c = moved.c;
    if (row < shape.positives && moved.c < own->p.c)
        own->p = moved;
    if (row >= shape.positives && moved.c > own->q.c)
        own->q = moved;
}

/* Each element compares its neighbour's extremes with its own, and passes on the better. Ties go
 * to the lower row, so the answer does not depend on the length of the chain. */
static ExtremeRows pass_along(const ExtremeRows own[ELEMENTS])
{
    ExtremeRows best = own[0];
pass_along:
    for (uint32_t e = 1; e < ELEMENTS; e++) {
#pragma HLS PIPELINE II = 1
        Candidate p = own[e].p, q = own[e].q;
        if (p.c < best.p.c || (p.c == best.p.c && p.row < best.p.row))
            best.p = p;
        if (q.c > best.q.c || (q.c == best.q.c && q.row < best.q.row))
            best.q = q;
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
    return best;
}

/* All elements take a step together, each through one cell of its own rows a cycle. */
static ExtremeRows sweep(Step step, Shape shape)
{
    const ExtremeRows none = {{INT64_MAX, 0}, {INT64_MIN, 0}};
    ExtremeRows own[ELEMENTS];
    int64_t dot[ELEMENTS];
#pragma HLS ARRAY_PARTITION variable = own complete
#pragma HLS ARRAY_PARTITION variable = dot complete
    for (uint32_t e = 0; e < ELEMENTS; e++) {
#pragma HLS UNROLL
        own[e] = none;
        dot[e] = 0;
    }

    uint64_t length = (uint64_t)((shape.rows + ELEMENTS - 1) / ELEMENTS) * shape.cells;
    uint32_t slot = 0, cell = 0;
sweep_rows:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = cache inter false
        for (uint32_t e = 0; e < ELEMENTS; e++) {
            int32_t sum = 0;
            for (uint32_t f = 0; f < CELL_FEATURES; f++)
                sum += features[at][e][f] * direction[cell][f];
            dot[e] = sum + (cell == 0 ? 0 : dot[e]);
        }
        if (cell == shape.cells - 1)
            for (uint32_t e = 0; e < ELEMENTS; e++)
                settle(slot * ELEMENTS + e, dot[e], step, shape, &cache[slot][e], &own[e]);
        slot += cell == shape.cells - 1;
        cell = cell == shape.cells - 1 ? 0 : cell + 1;
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
    return pass_along(own);
}

void svm_gilbert_v1(const Cell *points, const int64_t *diagonal, int64_t *state, uint32_t *steps,
                    uint32_t rows, uint32_t positives, uint32_t cells, uint32_t tolerance,
                    uint32_t limit)
{
#pragma HLS INTERFACE m_axi port = points bundle = gmem0 max_widen_bitwidth = 64
#pragma HLS INTERFACE m_axi port = diagonal bundle = gmem0 max_widen_bitwidth = 64
#pragma HLS INTERFACE m_axi port = state bundle = gmem0 max_widen_bitwidth = 64
#pragma HLS INTERFACE m_axi port = steps bundle = gmem0 max_widen_bitwidth = 64
#pragma HLS ARRAY_PARTITION variable = features complete dim = 2
#pragma HLS ARRAY_RESHAPE variable = features complete dim = 3
#pragma HLS BIND_STORAGE variable = features type = ram_s2p impl = uram
#pragma HLS ARRAY_PARTITION variable = cache complete dim = 2
#pragma HLS BIND_STORAGE variable = diagonals type = ram_s2p impl = uram
#pragma HLS ARRAY_RESHAPE variable = direction complete dim = 2
    Shape shape = {rows, positives, cells};
    load_points(points, shape);
    load_state(diagonal, state, rows);
    int64_t ww = state[rows];

    /* A first step of length zero finds the extremes, and moves nothing. */
    Step step = {0, 0, 0, 0, 0};
    uint32_t taken = 0;
    for (;; taken++) {
        ExtremeRows best = sweep(step, shape);
        int64_t wg = best.p.c - best.q.c, top = ww - wg;
        if (taken == limit || top <= scale(tolerance, ww))
            break;

        step.p = best.p.row;
        step.q = best.q.row;
        step.diagonal_p = diagonals[step.p];
        step.diagonal_q = diagonals[step.q];
        int64_t bottom = top - wg + (aim(step, shape) + step.diagonal_p + step.diagonal_q) * ONE;
        step.lambda = divide(top, bottom);
        if (step.lambda == 0)
            break;
        ww -= scale(step.lambda, 2 * top - scale(step.lambda, bottom));

        steps[1 + taken * STEP_FIELDS + STEP_POSITIVE] = step.p;
        steps[1 + taken * STEP_FIELDS + STEP_NEGATIVE] = step.q;
        steps[1 + taken * STEP_FIELDS + STEP_LAMBDA] = step.lambda;
        METER_BYTES(STEP_FIELDS * sizeof *steps);
        METER_DRAIN(DEPTH_MEMORY);
    }
    store_state(state, rows);
    state[rows] = ww;
    steps[0] = taken;
}
