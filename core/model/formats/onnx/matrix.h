/* Matrices that go into an ONNX file a row at a time, and are never held whole. */
#pragma once

#include <stdio.h>

typedef struct OnnxMatrix OnnxMatrix;

struct OnnxMatrix {
    size_t rows;
    size_t columns;
    /* Sets those of the row's values that are not 0. It may be asked for a row several times. */
    void (*fill)(const OnnxMatrix *matrix, size_t row, double *values);
    const void *source; /* for `fill`; it must outlive the graph */
};

/* What a tensor holds of a matrix. */
typedef enum {
    ALL_VALUES,
    NONZERO_VALUES,
    NONZERO_PLACES, /* as int32, counted row after row */
} MatrixPart;

size_t onnx_matrix_nonzeros(const OnnxMatrix *matrix);
void onnx_matrix_print(FILE *out, const OnnxMatrix *matrix, MatrixPart part);
