/* The body of both row kernels. The file that includes it defines `real`, Word, REAL_EXP and
 * ROWS_KERNEL.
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
    WEIGHT_WORDS = (WEIGHT_FIRST_COEF + ROWS_MAX_VECTORS + DOUBLE_LANES - 1) / DOUBLE_LANES,
    WORD_ROWS = WORD_BYTES / PASS_BYTES, /* whose values fill a word */
    ROW_INTERVAL = 4, /* a row's HELD values share the function units over this many cycles */
};

enum {
    MULTIPLY,
    EVALUATE,
    DELIVER
};

typedef struct {
    uint64_t rows;
    uint32_t words, function, degree, fused;
    uint32_t live; /* how many vectors this pass has */
    real gamma, coef0;
} RowsSettings;

typedef struct {
    real norm;
    real dot[HELD];
} Dots;

typedef struct {
    real k[HELD];
} Values;

static void load_weights(const DoubleWord *from, uint32_t count, DoubleWord weights[WEIGHT_WORDS])
{
    uint64_t words = (WEIGHT_FIRST_COEF + count + DOUBLE_LANES - 1) / DOUBLE_LANES;
load_weights:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        weights[at] = from[at];
        METER_BYTES(WORD_BYTES);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

static double weight(const DoubleWord weights[WEIGHT_WORDS], uint32_t index)
{
#pragma HLS INLINE
    return weights[index / DOUBLE_LANES][index % DOUBLE_LANES];
}

/* Brings a pass's vectors on chip. Their norms make way for zeros, which cancel the rows' norms.
 * Each vector also fills the places after its own, so those that no vector takes hold numbers. */
static void hold(const Word *vectors, const DoubleWord weights[WEIGHT_WORDS], uint32_t first,
                 RowsSettings settings, real held[MAX_WORDS][LANES][HELD], real norms[HELD],
                 double coefs[HELD])
{
    uint64_t length = (uint64_t)settings.live * settings.words;
    uint32_t v = 0, w = 0;
hold_vectors:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
        Word word = vectors[at];
        double coef = weight(weights, WEIGHT_FIRST_COEF + first + v);
        for (uint32_t place = 0; place < HELD; place++) {
            if (place < v)
                continue;
            for (uint32_t l = 0; l < LANES; l++)
                held[w][l][place] = w + l > 0 ? word[l] : 0;
            if (w == 0) {
                norms[place] = word[0];
                coefs[place] = coef;
            }
        }
        v += w == settings.words - 1;
        w = w == settings.words - 1 ? 0 : w + 1;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(MULTIPLY, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* A multiplier for each lane and vector, and an adder tree for each vector. */
static void multiply_word(const Word *word, real held[LANES][HELD], real dot[HELD])
{
#pragma HLS INLINE
    real node[2 * LANES][HELD];
#pragma HLS ARRAY_PARTITION variable = node complete dim = 0
    for (uint32_t l = 0; l < LANES; l++)
        for (uint32_t v = 0; v < HELD; v++)
            node[LANES + l][v] = (*word)[l] * held[l][v];
    for (uint32_t n = LANES - 1; n > 0; n--)
        for (uint32_t v = 0; v < HELD; v++)
            node[n][v] = node[2 * n][v] + node[2 * n + 1][v];
    for (uint32_t v = 0; v < HELD; v++)
        dot[v] = node[1][v];
}

/* One word a cycle. A row's turn comes every GROUP_ROWS cycles, by when its last add is done. */
static void multiply(const Word *rows, real held[MAX_WORDS][LANES][HELD], RowsSettings settings,
                     Dots dots[CHUNK_ROWS])
{
    Dots partial[GROUP_ROWS];
#pragma HLS AGGREGATE variable = partial
    uint64_t length = settings.rows * settings.words;
    uint32_t w = 0, done = 0;
multiply_rows:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = partial inter RAW distance = GROUP_ROWS true
        uint32_t r = at % GROUP_ROWS;
        Word word = rows[at];
        real dot[HELD];
        multiply_word(&word, held[w], dot);

        Dots sum = {word[0], {0}};
        if (w > 0)
            sum = partial[r];
        for (uint32_t v = 0; v < HELD; v++)
            sum.dot[v] += dot[v];
        partial[r] = sum;
        if (w == settings.words - 1)
            dots[done++] = sum;
        if (r == GROUP_ROWS - 1)
            w = w == settings.words - 1 ? 0 : w + 1;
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

static void evaluate(const Dots dots[CHUNK_ROWS], RowsSettings settings, const real norms[HELD],
                     Values results[CHUNK_ROWS])
{
evaluate_rows:
    for (uint64_t row = 0; row < settings.rows; row++) {
#pragma HLS PIPELINE II = ROW_INTERVAL
        Dots in = dots[row];
        Values out;
        for (uint32_t v = 0; v < HELD; v++)
            out.k[v] =
                v < settings.live ? kernel_function(settings, in.dot[v], in.norm + norms[v]) : 0;
        results[row] = out;
        METER_TRIP(EVALUATE, ROW_INTERVAL);
    }
}

static void write_values(const Values results[CHUNK_ROWS], uint64_t rows, Word *values)
{
write_values:
    for (uint64_t at = 0; at < rows / WORD_ROWS; at++) {
#pragma HLS PIPELINE II = WORD_ROWS
        Word word;
        for (uint32_t r = 0; r < WORD_ROWS; r++) {
            Values in = results[at * WORD_ROWS + r];
            for (uint32_t v = 0; v < HELD; v++)
                word[r * HELD + v] = in.k[v];
        }
        values[at] = word;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(DELIVER, WORD_ROWS);
    }
}

static void add_values(const Values results[CHUNK_ROWS], uint64_t rows, const double coefs[HELD],
                       double totals[CHUNK_ROWS])
{
add_values:
    for (uint64_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = ROW_INTERVAL
        Values in = results[row];
        double total = totals[row];
        for (uint32_t v = 0; v < HELD; v++)
            total += coefs[v] * in.k[v];
        totals[row] = total;
        METER_TRIP(DELIVER, ROW_INTERVAL);
    }
}

static void deliver(const Values results[CHUNK_ROWS], RowsSettings settings,
                    const double coefs[HELD], Word *values, double totals[CHUNK_ROWS])
{
    if (settings.fused)
        add_values(results, settings.rows, coefs, totals);
    else
        write_values(results, settings.rows, values);
}

/* Each array has one reader and one writer, as a dataflow region needs. */
static void stream_rows(const Word *rows, real held[MAX_WORDS][LANES][HELD], RowsSettings settings,
                        const real norms[HELD], const double coefs[HELD], Word *values,
                        double totals[CHUNK_ROWS])
{
#pragma HLS DATAFLOW
    Dots dots[CHUNK_ROWS];
    Values results[CHUNK_ROWS];
#pragma HLS AGGREGATE variable = dots
#pragma HLS AGGREGATE variable = results
#pragma HLS STREAM variable = dots depth = 32
#pragma HLS STREAM variable = results depth = 32
    multiply(rows, held, settings, dots);
    evaluate(dots, settings, norms, results);
    deliver(results, settings, coefs, values, totals);
}

static void clear_totals(double totals[CHUNK_ROWS], uint64_t rows)
{
clear_totals:
    for (uint64_t row = 0; row < rows; row++) {
#pragma HLS PIPELINE II = 1
        totals[row] = 0;
        METER_TRIP(DELIVER, 1);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
}

static void write_totals(const double totals[CHUNK_ROWS], uint64_t rows, DoubleWord *sums)
{
write_totals:
    for (uint64_t at = 0; at < rows / DOUBLE_LANES; at++) {
#pragma HLS PIPELINE II = DOUBLE_LANES
        DoubleWord word;
        for (uint32_t l = 0; l < DOUBLE_LANES; l++)
            word[l] = totals[at * DOUBLE_LANES + l];
        sums[at] = word;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(DELIVER, DOUBLE_LANES);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

void ROWS_KERNEL(const Word *rows, const Word *vectors, Word *values, const DoubleWord *weights,
                 DoubleWord *sums, uint32_t groups, uint32_t words, uint32_t count,
                 uint32_t function, uint32_t degree, uint32_t fused)
{
#pragma HLS INTERFACE m_axi port = rows bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = vectors bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = values bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = weights bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = sums bundle = gmem0 max_read_burst_length = 64
    real held[MAX_WORDS][LANES][HELD], norms[HELD] = {0};
    double coefs[HELD] = {0};
#pragma HLS ARRAY_PARTITION variable = held complete dim = 2
#pragma HLS ARRAY_PARTITION variable = held complete dim = 3
#ifdef HELD_IN_URAM
#pragma HLS BIND_STORAGE variable = held type = ram_s2p impl = uram
#endif
#pragma HLS ARRAY_PARTITION variable = norms complete
#pragma HLS ARRAY_PARTITION variable = coefs complete
    double totals[CHUNK_ROWS];
#pragma HLS BIND_STORAGE variable = totals type = ram_s2p impl = uram
    DoubleWord held_weights[WEIGHT_WORDS];

    load_weights(weights, count, held_weights);
    real gamma = (real)weight(held_weights, WEIGHT_GAMMA);
    real coef0 = function == FUNCTION_RBF ? 0 : (real)weight(held_weights, WEIGHT_COEF0);
    uint64_t row_count = (uint64_t)groups * GROUP_ROWS;

    if (fused)
        clear_totals(totals, row_count);
    for (uint64_t first = 0; first < count; first += HELD) {
        uint32_t live = count - first < HELD ? count - first : (uint64_t)HELD;
        RowsSettings settings = {row_count, words, function, degree, fused, live, gamma, coef0};
        hold(vectors + first * words, held_weights, first, settings, held, norms, coefs);
        stream_rows(rows, held, settings, norms, coefs,
                    values + (fused ? 0 : first * row_count / LANES), totals);
        METER_DRAIN(DEPTH_DATAFLOW);
    }
    if (fused)
        write_totals(totals, row_count, sums);
}
