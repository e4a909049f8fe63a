/* The properties of a matrix on which its layout depends. */
#pragma once

#include "accel/cpu/cpu.h"

enum {
    LARGEST_INTEGER = 255
};

typedef struct {
    double smallest, largest; /* of the values but zero */
    double largest_norm;
    size_t nonzeros, longest_row;
} MatrixScan;

/* Reads every entry, and marks its column with a 1 in data->feature. */
MatrixScan scan_matrix(const AccelData *data);

/* The factor that makes every value a whole number up to LARGEST_INTEGER, or 0 if there is none. */
double find_lattice(const AccelData *data, const MatrixScan *scan);

/* Every so many rows make a sample that is large enough for a choice of layout. */
static inline size_t sample_stride(const AccelMatrix *x)
{
    return 1 + x->rows / 1024;
}
