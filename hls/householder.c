/* Householder QR of one block, after Dass, Narawane, Mahapatra and Sarin, "FPGA-based Distributed
 * Edge Training of SVM". The reflector stays on chip. Each later column is read once, for its inner
 * product with the reflector, and written once, less that multiple of it. */
#include <math.h>

#include "design.h"
#include "meter.h"

enum {
    MAX_WORDS = QR_MAX_ROWS / DOUBLE_LANES,
    TURNS = 16, /* partial sums in each lane: above the 12 cycles that a floating add may take */
    ADD_CYCLES = 12,
    STAGE = 0, /* nothing here overlaps */
};

/* The words of a column from its diagonal down. */
typedef struct {
    uint64_t diagonal; /* row */
    uint64_t first, end;
} Span;

static DoubleWord reflector[MAX_WORDS];
static DoubleWord held[MAX_WORDS];

static double add_up(double partial[TURNS][DOUBLE_LANES])
{
    double sum = 0;
add_up:
    for (uint32_t turn = 0; turn < TURNS; turn++) {
#pragma HLS PIPELINE II = ADD_CYCLES
        const double *p = partial[turn];
        sum += ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
        METER_TRIP(STAGE, ADD_CYCLES);
    }
    METER_DRAIN(3 * ADD_CYCLES);
    return sum;
}

/* Brings a column on chip. Returns its inner product, from the diagonal down, with the reflector or
 * with itself. */
static double load(const DoubleWord *column, Span span, int with_itself)
{
    double partial[TURNS][DOUBLE_LANES] = {{0}};
#pragma HLS ARRAY_PARTITION variable = partial complete dim = 2
load_column:
    for (uint64_t at = span.first; at < span.end; at++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = partial inter RAW distance = TURNS true
        DoubleWord word = column[at], other = reflector[at];
        held[at] = word;
        for (uint32_t lane = 0; lane < DOUBLE_LANES; lane++) {
            double own = at * DOUBLE_LANES + lane >= span.diagonal ? word[lane] : 0;
            partial[at % TURNS][lane] += word[lane] * (with_itself ? own : other[lane]);
        }
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
    return add_up(partial);
}

/* Writes the held column back, less a multiple of the reflector. */
static void update(DoubleWord *column, Span span, double multiple)
{
update_column:
    for (uint64_t at = span.first; at < span.end; at++) {
#pragma HLS PIPELINE II = 1
        DoubleWord word = held[at], other = reflector[at];
        for (uint32_t lane = 0; lane < DOUBLE_LANES; lane++)
            word[lane] -= multiple * other[lane];
        column[at] = word;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* Makes the reflector that clears a column below its diagonal, stores it there, and returns its
 * tau. The sign is the one that adds magnitudes, so nothing cancels. */
static double aim(DoubleWord *column, Span span)
{
    double length = sqrt(load(column, span, 1));
    if (length == 0)
        return 0;
    double head = held[span.first][span.diagonal % DOUBLE_LANES];
    double image = head < 0 ? length : -length;
    double scale = 1 / (head - image);
make_reflector:
    for (uint64_t at = span.first; at < span.end; at++) {
#pragma HLS PIPELINE II = 1
        DoubleWord word = held[at], made;
        for (uint32_t lane = 0; lane < DOUBLE_LANES; lane++) {
            uint64_t row = at * DOUBLE_LANES + lane;
            double scaled = scale * word[lane], upper = row == span.diagonal ? image : word[lane];
            made[lane] = row > span.diagonal ? scaled : row == span.diagonal;
            word[lane] = row > span.diagonal ? scaled : upper;
        }
        reflector[at] = made;
        column[at] = word;
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(2 * DEPTH_MEMORY);
    return (image - head) / image;
}

void svm_householder_v1(DoubleWord *block, double *taus, uint32_t words, uint32_t columns)
{
#pragma HLS INTERFACE m_axi port = block bundle = gmem0
#pragma HLS INTERFACE m_axi port = taus bundle = gmem0
#pragma HLS BIND_STORAGE variable = reflector type = ram_s2p impl = uram
#pragma HLS BIND_STORAGE variable = held type = ram_s2p impl = uram
    for (uint64_t j = 0; j < columns; j++) {
        Span span = {j, j / DOUBLE_LANES, words};
        double tau = aim(block + j * words, span);
        taus[j] = tau;
        for (uint64_t later = j + 1; tau != 0 && later < columns; later++)
            update(block + later * words, span, tau * load(block + later * words, span, 0));
    }
}
