/* The body of both row kernels. The file that includes it defines `real`, REAL_EXP and ROWS_KERNEL.
 *
 *     bank --> multiply --> evaluate --> deliver --> bank, or the sums on chip
 *
 * All three stages run at once, joined by FIFOs. */
#pragma once

#include <math.h>

#include "design.h"
#include "meter.h"

enum {
    LANES = WORD_BYTES / sizeof(real),
    HELD = PASS_BYTES / sizeof(real),
    MAX_WORDS = (1 + ROWS_MAX_FEATURES + LANES - 1) / LANES,
    ROW_INTERVAL = 4, /* a row's HELD values share the function units over this many cycles */
};

enum {
    MULTIPLY,
    EVALUATE,
    DELIVER
};

typedef struct {
    uint32_t groups, words, function, degree, fused;
    real gamma, coef0;
} RowsSettings;

/* What a pass knows of its vectors, apart from their features. */
typedef struct {
    uint32_t live;
    real norm[HELD];
    double coef[HELD];
} Pass;

typedef struct {
    real norm;
    real dot[HELD];
} Dots;

typedef struct {
    real k[HELD];
} Values;

/* Brings a pass's vectors on chip. Their norms make way for zeros, which cancel the rows' norms. */
static void hold(const real *vectors, const double *coef, uint32_t words,
                 real held[MAX_WORDS][LANES][HELD], Pass *pass)
{
    for (uint32_t v = 0; v < HELD; v++) {
        int live = v < pass->live;
        pass->norm[v] = live ? vectors[v * words * LANES] : 0;
        pass->coef[v] = live ? coef[v] : 0;
        for (uint32_t w = 0; w < words; w++) {
#pragma HLS PIPELINE II = 1
            for (uint32_t l = 0; l < LANES; l++)
                held[w][l][v] = live && w + l > 0 ? vectors[(v * words + w) * LANES + l] : 0;
            METER_BYTES(live ? WORD_BYTES : 0);
            METER_TRIP(MULTIPLY, 1);
        }
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* A multiplier for each lane and vector, and an adder tree for each vector. */
static void multiply_word(const real word[LANES], real held[LANES][HELD], real dot[HELD])
{
#pragma HLS INLINE
    real node[2 * LANES][HELD];
#pragma HLS ARRAY_PARTITION variable = node complete dim = 0
    for (uint32_t l = 0; l < LANES; l++)
        for (uint32_t v = 0; v < HELD; v++)
            node[LANES + l][v] = word[l] * held[l][v];
    for (uint32_t n = LANES - 1; n > 0; n--)
        for (uint32_t v = 0; v < HELD; v++)
            node[n][v] = node[2 * n][v] + node[2 * n + 1][v];
    for (uint32_t v = 0; v < HELD; v++)
        dot[v] = node[1][v];
}

/* One word a cycle. A row's turn comes every GROUP_ROWS cycles, by when its last add is done. */
static void multiply(const real *rows, real held[MAX_WORDS][LANES][HELD], RowsSettings settings,
                     Dots dots[CHUNK_ROWS])
{
    Dots partial[GROUP_ROWS];
#pragma HLS AGGREGATE variable = partial
#pragma HLS DEPENDENCE variable = partial inter RAW distance = GROUP_ROWS true
    uint32_t at = 0, done = 0;
    for (uint32_t g = 0; g < settings.groups; g++)
        for (uint32_t w = 0; w < settings.words; w++)
            for (uint32_t r = 0; r < GROUP_ROWS; r++) {
#pragma HLS LOOP_FLATTEN
#pragma HLS PIPELINE II = 1
                real word[LANES], dot[HELD];
                for (uint32_t l = 0; l < LANES; l++)
                    word[l] = rows[at * LANES + l];
                at++;
                multiply_word(word, held[w], dot);

                Dots sum = {word[0], {0}};
                if (w > 0)
                    sum = partial[r];
                for (uint32_t v = 0; v < HELD; v++)
                    sum.dot[v] += dot[v];
                partial[r] = sum;
                if (w == settings.words - 1)
                    dots[done++] = sum;
                METER_BYTES(WORD_BYTES);
                METER_TRIP(MULTIPLY, 1);
            }
}

static real power(real base, uint32_t degree)
{
#pragma HLS INLINE
    real result = degree & 1 ? base : 1;
    for (uint32_t bit = 1; bit < ROWS_DEGREE_BITS; bit++) {
        base *= base;
        if (degree >> bit & 1)
            result *= base;
    }
    return result;
}

/* tanh is built from exp, so that the two functions share one exponential unit. */
static real kernel_function(RowsSettings settings, real dot, real norms)
{
#pragma HLS INLINE
    if (settings.function == FUNCTION_LINEAR)
        return dot;
    int rbf = settings.function == FUNCTION_RBF;
    real t = settings.gamma * (rbf ? norms - (dot + dot) : dot) + settings.coef0;
    if (settings.function == FUNCTION_POLY)
        return power(t, settings.degree);

    real size = t < 0 ? -t : t;
    real distance = t < 0 ? 0 : t;
    real e = REAL_EXP(rbf ? -distance : -(size + size));
    if (rbf)
        return e;
    return (t < 0 ? e - 1 : 1 - e) / (1 + e);
}

static void evaluate(const Dots dots[CHUNK_ROWS], RowsSettings settings, Pass pass,
                     Values results[CHUNK_ROWS])
{
    for (uint32_t row = 0; row < settings.groups * GROUP_ROWS; row++) {
#pragma HLS PIPELINE II = ROW_INTERVAL
        Dots in = dots[row];
        Values out;
        for (uint32_t v = 0; v < HELD; v++)
            out.k[v] =
                v < pass.live ? kernel_function(settings, in.dot[v], in.norm + pass.norm[v]) : 0;
        results[row] = out;
        METER_TRIP(EVALUATE, ROW_INTERVAL);
    }
}

static void write_values(const Values results[CHUNK_ROWS], uint32_t rows, real *values)
{
    for (uint32_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        Values in = results[row];
        for (uint32_t v = 0; v < HELD; v++)
            values[row * HELD + v] = in.k[v];
        METER_BYTES(PASS_BYTES);
        METER_TRIP(DELIVER, 1);
    }
}

static void add_values(const Values results[CHUNK_ROWS], uint32_t rows, Pass pass,
                       double totals[CHUNK_ROWS])
{
    for (uint32_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = ROW_INTERVAL
        Values in = results[row];
        double total = totals[row];
        for (uint32_t v = 0; v < HELD; v++)
            total += pass.coef[v] * in.k[v];
        totals[row] = total;
        METER_TRIP(DELIVER, ROW_INTERVAL);
    }
}

static void deliver(const Values results[CHUNK_ROWS], RowsSettings settings, Pass pass,
                    real *values, double totals[CHUNK_ROWS])
{
    if (settings.fused)
        add_values(results, settings.groups * GROUP_ROWS, pass, totals);
    else
        write_values(results, settings.groups * GROUP_ROWS, values);
}

static void stream_rows(const real *rows, real held[MAX_WORDS][LANES][HELD], RowsSettings settings,
                        Pass pass, real *values, double totals[CHUNK_ROWS])
{
#pragma HLS DATAFLOW
    Dots dots[CHUNK_ROWS];
    Values results[CHUNK_ROWS];
#pragma HLS AGGREGATE variable = dots
#pragma HLS AGGREGATE variable = results
#pragma HLS STREAM variable = dots depth = 32
#pragma HLS STREAM variable = results depth = 32
    multiply(rows, held, settings, dots);
    evaluate(dots, settings, pass, results);
    deliver(results, settings, pass, values, totals);
}

static void clear_totals(double totals[CHUNK_ROWS], uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        totals[row] = 0;
        METER_TRIP(DELIVER, 1);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
}

static void write_totals(const double totals[CHUNK_ROWS], uint32_t rows, double *sums)
{
    for (uint32_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        sums[row] = totals[row];
        METER_BYTES(sizeof *sums);
        METER_TRIP(DELIVER, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

void ROWS_KERNEL(const real *rows, const real *vectors, real *values, const double *weights,
                 double *sums, uint32_t groups, uint32_t words, uint32_t count, uint32_t function,
                 uint32_t degree, uint32_t fused)
{
#pragma HLS INTERFACE m_axi port = rows bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = vectors bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = values bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = weights bundle = gmem1 max_widen_bitwidth = 64
#pragma HLS INTERFACE m_axi port = sums bundle = gmem1 max_widen_bitwidth = 64
    real held[MAX_WORDS][LANES][HELD];
#pragma HLS ARRAY_PARTITION variable = held complete dim = 2
#pragma HLS ARRAY_PARTITION variable = held complete dim = 3
#ifdef HELD_IN_URAM
#pragma HLS BIND_STORAGE variable = held type = ram_s2p impl = uram
#endif
    double totals[CHUNK_ROWS];
#pragma HLS BIND_STORAGE variable = totals type = ram_s2p impl = uram

    real gamma = (real)weights[WEIGHT_GAMMA];
    real coef0 = function == FUNCTION_RBF ? 0 : (real)weights[WEIGHT_COEF0];
    RowsSettings settings = {groups, words, function, degree, fused, gamma, coef0};
    uint32_t row_count = groups * GROUP_ROWS;

    if (fused)
        clear_totals(totals, row_count);
    for (uint32_t first = 0; first < count; first += HELD) {
        Pass pass;
        pass.live = count - first < HELD ? count - first : (uint32_t)HELD;
        hold(vectors + first * words * LANES, weights + WEIGHT_FIRST_COEF + first, words, held,
             &pass);
        stream_rows(rows, held, settings, pass, values + (fused ? 0 : first * row_count), totals);
        METER_DRAIN(DEPTH_DATAFLOW);
    }
    if (fused)
        write_totals(totals, row_count, sums);
}
