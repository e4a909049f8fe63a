#include "core/model/formats/onnx/matrix.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

static void read_row(const OnnxMatrix *matrix, size_t row, double *values)
{
    memset(values, 0, matrix->columns * sizeof *values);
    matrix->fill(matrix, row, values);
}

size_t onnx_matrix_nonzeros(const OnnxMatrix *matrix)
{
    g_autofree double *values = g_new(double, matrix->columns);
    size_t count = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        read_row(matrix, row, values);
        for (size_t c = 0; c < matrix->columns; c++)
            count += values[c] != 0;
    }
    return count;
}

void onnx_matrix_print(FILE *out, const OnnxMatrix *matrix, MatrixPart part)
{
    g_autofree double *values = g_new(double, matrix->columns);
    for (size_t row = 0; row < matrix->rows && !ferror(out); row++) {
        read_row(matrix, row, values);
        if (part == ALL_VALUES) {
            fwrite(values, sizeof *values, matrix->columns, out);
            continue;
        }
        for (size_t c = 0; c < matrix->columns; c++) {
            if (values[c] == 0)
                continue;
            if (part == NONZERO_VALUES)
                fwrite(&values[c], sizeof *values, 1, out);
            else
                fwrite(&(int32_t){row * matrix->columns + c}, sizeof(int32_t), 1, out);
        }
    }
}
