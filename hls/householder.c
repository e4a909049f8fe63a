/* Householder QR of one block, after Dass, Narawane, Mahapatra and Sarin, "FPGA-based Distributed
 * Edge Training of SVM". The reflector stays on chip. Each later column is read once, for its inner
 * product with the reflector, and written once, less that multiple of it. */
#include <math.h>

#include "design.h"
#include "meter.h"

enum {
    MAX_WORDS = QR_MAX_ROWS / QR_LANES,
    TURNS = 16, /* partial sums in each lane: above the 12 cycles that a floating add may take */
    ADD_CYCLES = 12,
    STAGE = 0, /* nothing here overlaps */
};

/* The words of a column from its diagonal down. */
typedef struct {
    uint32_t diagonal; /* row */
    uint32_t first, end;
} Span;

static double reflector[MAX_WORDS][QR_LANES];
static double held[MAX_WORDS][QR_LANES];

static double add_up(double partial[TURNS][QR_LANES])
{
    double sum = 0;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
#pragma HLS PIPELINE II = 12
        const double *p = partial[turn];
        sum += ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
        METER_TRIP(STAGE, ADD_CYCLES);
    }
    METER_DRAIN(3 * ADD_CYCLES);
    return sum;
}

/* Brings a column on chip. Returns its inner product, from the diagonal down, with the reflector or
 * with itself. */
static double load(const double *column, Span span, int with_itself)
{
    double partial[TURNS][QR_LANES] = {{0}};
#pragma HLS ARRAY_PARTITION variable = partial complete dim = 2
    for (uint32_t word = span.first; word < span.end; word++) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = partial inter RAW distance = 16 true
        for (uint32_t lane = 0; lane < QR_LANES; lane++) {
            uint32_t row = word * QR_LANES + lane;
            double value = column[row];
            double own = row >= span.diagonal ? value : 0;
            held[word][lane] = value;
            partial[word % TURNS][lane] += value * (with_itself ? own : reflector[word][lane]);
        }
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
    return add_up(partial);
}

/* Writes the held column back, less a multiple of the reflector. */
static void update(double *column, Span span, double multiple)
{
    for (uint32_t word = span.first; word < span.end; word++) {
#pragma HLS PIPELINE II = 1
        for (uint32_t lane = 0; lane < QR_LANES; lane++)
            column[word * QR_LANES + lane] = held[word][lane] - multiple * reflector[word][lane];
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(DEPTH_MEMORY);
}

/* Makes the reflector that clears a column below its diagonal, stores it there, and returns its
 * tau. The sign is the one that adds magnitudes, so nothing cancels. */
static double aim(double *column, Span span)
{
    double length = sqrt(load(column, span, 1));
    if (length == 0)
        return 0;
    double head = held[span.first][span.diagonal % QR_LANES];
    double image = head < 0 ? length : -length;
    double scale = 1 / (head - image);
    for (uint32_t word = span.first; word < span.end; word++) {
#pragma HLS PIPELINE II = 1
        for (uint32_t lane = 0; lane < QR_LANES; lane++) {
            uint32_t row = word * QR_LANES + lane;
            double value = held[word][lane];
            double upper = row == span.diagonal ? image : value;
            reflector[word][lane] = row > span.diagonal ? scale * value : row == span.diagonal;
            column[row] = row > span.diagonal ? scale * value : upper;
        }
        METER_BYTES(WORD_BYTES);
        METER_TRIP(STAGE, 1);
    }
    METER_DRAIN(2 * DEPTH_MEMORY);
    return (image - head) / image;
}

void svm_householder_v1(double *block, double *taus, uint32_t words, uint32_t columns)
{
#pragma HLS INTERFACE m_axi port = block bundle = gmem0 max_widen_bitwidth = 512
#pragma HLS INTERFACE m_axi port = taus bundle = gmem1
#pragma HLS ARRAY_RESHAPE variable = reflector complete dim = 2
#pragma HLS BIND_STORAGE variable = reflector type = ram_s2p impl = uram
#pragma HLS ARRAY_RESHAPE variable = held complete dim = 2
#pragma HLS BIND_STORAGE variable = held type = ram_s2p impl = uram
    uint32_t stride = words * QR_LANES;
    for (uint32_t j = 0; j < columns; j++) {
        Span span = {j, j / QR_LANES, words};
        double tau = aim(block + j * stride, span);
        taus[j] = tau;
        for (uint32_t later = j + 1; tau != 0 && later < columns; later++)
            update(block + later * stride, span, tau * load(block + later * stride, span, 0));
    }
}
