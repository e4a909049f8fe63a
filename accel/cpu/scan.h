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

/* Reads every so many rows. If data->feature has room, it marks their columns there with a 1. */
MatrixScan scan_rows(const AccelData *data, size_t stride);

/* The factor that makes those rows' values whole numbers up to LARGEST_INTEGER, or 0 if there is
 * none. */
double find_lattice(const AccelData *data, const MatrixScan *scan, size_t stride);

/* Whether a row that was not there when the layout was chosen has values that it can hold. */
bool row_suits_layout(const AccelData *data, size_t row);

/* The mean squared distance of a sample of rows from `centre`, or with NULL from the origin. */
double typical_square(const AccelMatrix *x, const double *centre);

/* For real rows, given their largest squared distance from the data's centre, if it has one. */
Measure choose_rbf_measure(const AccelData *data, double gamma, double largest_square);

/* Every so many rows make a sample that is large enough for a choice of layout. */
static inline size_t sample_stride(const AccelMatrix *x)
{
    return 1 + x->rows / 1024;
}
