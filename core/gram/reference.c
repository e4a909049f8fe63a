#include "core/gram/reference.h"

#include <math.h>

#include "accel/matrix.h"

double reference_kernel(const AccelKernel *kernel, const AccelMatrix *x, size_t i,
                        const AccelMatrix *z, size_t j)
{
    if (kernel->type == ACCEL_PRECOMPUTED)
        return row_value(x, i, (uint64_t)row_value(z, j, 0));

    double dot = 0, distance = 0;
    uint64_t p = x->start[i], q = z->start[j];
    while (p < x->start[i + 1] || q < z->start[j + 1]) {
        uint64_t in_x = p < x->start[i + 1] ? x->column[p] : UINT64_MAX;
        uint64_t in_z = q < z->start[j + 1] ? z->column[q] : UINT64_MAX;
        double a = in_x <= in_z ? x->value[p++] : 0;
        double b = in_z <= in_x ? z->value[q++] : 0;
        dot += a * b;
        distance += (a - b) * (a - b);
    }
    switch (kernel->type) {
    case ACCEL_POLY:
        return pow(kernel->gamma * dot + kernel->coef0, kernel->degree);
    case ACCEL_RBF:
        return exp(-kernel->gamma * distance);
    case ACCEL_SIGMOID:
        return tanh(kernel->gamma * dot + kernel->coef0);
    default:
        return dot;
    }
}
