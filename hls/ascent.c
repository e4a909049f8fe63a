/* One iteration of dual ascent over some rows of Q, after Dass, Narawane, Mahapatra and Sarin,
 * "FPGA-based Distributed Edge Training of SVM". It needs each row twice, before and after that
 * row's step, and reads it once: the row waits on chip.
 *
 *     bank --> step --> accumulate --> the sums on chip */
#include "design.h"
#include "meter.h"

enum {
    MAX_WORDS = (1 + ASCENT_MAX_COLUMNS + DOUBLE_LANES - 1) / DOUBLE_LANES,
    MAX_GROUP_WORDS = GROUP_ROWS * MAX_WORDS,
    BAND_WORDS = 32768, /* of Q, between two exchanges of multipliers with the bank */
    /* A group's words wait for its factors, which first have to pass through `step`. */
    WAITING_WORDS = MAX_GROUP_WORDS + DEPTH_DATAFLOW,
};

enum {
    STEP,
    ACCUMULATE
};

static double dot_word(const DoubleWord *a, const DoubleWord *b)
{
#pragma HLS INLINE
    double p[DOUBLE_LANES];
    for (int l = 0; l < DOUBLE_LANES; l++)
        p[l] = (*a)[l] * (*b)[l];
    return ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
}

/* Moves each row's multiplier, and passes on the row with its factor, e + beta. */
static void step(const DoubleWord *q, uint64_t length, uint32_t words,
                 const DoubleWord direction[MAX_WORDS], double size, double beta[BAND_WORDS],
                 DoubleWord waiting[BAND_WORDS], double factors[BAND_WORDS])
{
    double dots[GROUP_ROWS], roots[GROUP_ROWS];
    uint32_t w = 0, row = 0;
step_rows:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = dots inter RAW distance = GROUP_ROWS true
#pragma HLS DEPENDENCE variable = beta inter false
        uint32_t r = at % GROUP_ROWS;
        DoubleWord word = q[at];
        waiting[at] = word;
        double e = w == 0 ? word[0] : roots[r];
        double dot = dot_word(&word, &direction[w]) + (w == 0 ? 0 : dots[r]);
        roots[r] = e;
        dots[r] = dot;
        if (w == words - 1) {
            double before = beta[row], moved = before - size * (e + before - dot);
            double after = moved < 0 ? 0 : moved;
            beta[row] = after;
            factors[row++] = e + after;
        }
        if (r == GROUP_ROWS - 1)
            w = w == words - 1 ? 0 : w + 1;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STEP, 1);
    }
}

/* Each word of a group has a sum of its own, which it meets again no sooner than a group later. */
static void accumulate(const DoubleWord waiting[BAND_WORDS], const double factors[BAND_WORDS],
                       uint64_t length, uint32_t words, DoubleWord totals[MAX_GROUP_WORDS])
{
    double held[GROUP_ROWS] = {0};
    uint32_t place = 0, row = 0;
accumulate_rows:
    for (uint64_t at = 0; at < length; at++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = totals inter RAW distance = GROUP_ROWS true
        uint32_t r = at % GROUP_ROWS;
        double factor = place < GROUP_ROWS ? factors[row++] : held[r];
        held[r] = factor;
        DoubleWord word = waiting[at], total = totals[place];
        for (int l = 0; l < DOUBLE_LANES; l++)
            total[l] += factor * word[l];
        totals[place] = total;
        place = place == GROUP_ROWS * words - 1 ? 0 : place + 1;
        METER_TRIP(ACCUMULATE, 1);
    }
}

static void stream_band(const DoubleWord *q, uint64_t length, uint32_t words,
                        const DoubleWord direction[MAX_WORDS], double size, double beta[BAND_WORDS],
                        DoubleWord totals[MAX_GROUP_WORDS])
{
#pragma HLS DATAFLOW
    LARGE_ARRAY DoubleWord waiting[BAND_WORDS];
    LARGE_ARRAY double factors[BAND_WORDS];
#pragma HLS STREAM variable = waiting depth = WAITING_WORDS
#pragma HLS BIND_STORAGE variable = waiting type = fifo impl = uram
#pragma HLS STREAM variable = factors depth = 32
    step(q, length, words, direction, size, beta, waiting, factors);
    accumulate(waiting, factors, length, words, totals);
}

static void load_multipliers(const DoubleWord *from, uint64_t words, double beta[BAND_WORDS])
{
load_multipliers:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        DoubleWord word = from[at];
        for (int l = 0; l < DOUBLE_LANES; l++)
            beta[at * DOUBLE_LANES + l] = word[l];
        METER_BYTES(WORD_BYTES);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

static void store_multipliers(const double beta[BAND_WORDS], uint64_t words, DoubleWord *to)
{
store_multipliers:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        DoubleWord word;
        for (int l = 0; l < DOUBLE_LANES; l++)
            word[l] = beta[at * DOUBLE_LANES + l];
        to[at] = word;
        METER_BYTES(WORD_BYTES);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* Returns the step's size. That makes way for a zero, which cancels each row's e. */
static double load_direction(const DoubleWord *from, uint64_t words,
                             DoubleWord direction[MAX_WORDS])
{
    double size = 0;
load_direction:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        DoubleWord word = from[at];
        size = at == 0 ? word[0] : size;
        word[0] = at == 0 ? 0 : word[0];
        direction[at] = word;
        METER_BYTES(WORD_BYTES);
    }
    METER_DRAIN(DEPTH_MEMORY);
    return size;
}

static void clear_totals(DoubleWord totals[MAX_GROUP_WORDS], uint64_t words)
{
    const DoubleWord zeros = {0, 0, 0, 0, 0, 0, 0, 0};
clear_totals:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        totals[at] = zeros;
        METER_TRIP(ACCUMULATE, 1);
    }
    METER_DRAIN(DEPTH_ON_CHIP);
}

static void write_totals(const DoubleWord totals[MAX_GROUP_WORDS], uint64_t words, DoubleWord *sums)
{
write_totals:
    for (uint64_t at = 0; at < words; at++) {
#pragma HLS PIPELINE II = 1
        sums[at] = totals[at];
        METER_BYTES(WORD_BYTES);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

void svm_ascent_v1(const DoubleWord *q, DoubleWord *multipliers, const DoubleWord *direction,
                   DoubleWord *sums, uint32_t groups, uint32_t words)
{
#pragma HLS INTERFACE m_axi port = q bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = multipliers bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = direction bundle = gmem0 max_read_burst_length = 64
#pragma HLS INTERFACE m_axi port = sums bundle = gmem0 max_read_burst_length = 64
    DoubleWord held[MAX_WORDS], totals[MAX_GROUP_WORDS];
    double beta[BAND_WORDS];
#pragma HLS BIND_STORAGE variable = totals type = ram_s2p impl = uram
#pragma HLS ARRAY_PARTITION variable = beta cyclic factor = DOUBLE_LANES
#pragma HLS BIND_STORAGE variable = beta type = ram_s2p impl = uram

    const uint64_t group_words = (uint64_t)GROUP_ROWS * words;
    const uint64_t beta_words = GROUP_ROWS / DOUBLE_LANES;
    const uint32_t band_groups = BAND_WORDS / (uint32_t)group_words;
    double size = load_direction(direction, words, held);
    clear_totals(totals, group_words);
    for (uint64_t first = 0; first < groups; first += band_groups) {
        uint64_t count = groups - first < band_groups ? groups - first : band_groups;
        load_multipliers(multipliers + first * beta_words, count * beta_words, beta);
        stream_band(q + first * group_words, count * group_words, words, held, size, beta, totals);
        METER_DRAIN(group_words + DEPTH_DATAFLOW);
        store_multipliers(beta, count * beta_words, multipliers + first * beta_words);
    }
    write_totals(totals, group_words, sums);
}
