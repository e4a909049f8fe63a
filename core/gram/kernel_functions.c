#include "core/gram/kernel_functions.h"

#include <math.h>

#include "accel/matrix.h"

static double linear(const AccelKernel *kernel, double dot, double distance)
{
    (void)kernel, (void)distance;
    return dot;
}

static double poly(const AccelKernel *kernel, double dot, double distance)
{
    (void)distance;
    return pow(kernel->gamma * dot + kernel->coef0, kernel->degree);
}

static double rbf(const AccelKernel *kernel, double dot, double distance)
{
    (void)dot;
    return exp(-kernel->gamma * distance);
}

static double sigmoid(const AccelKernel *kernel, double dot, double distance)
{
    (void)distance;
    return tanh(kernel->gamma * dot + kernel->coef0);
}

const KernelFunction KERNEL_FUNCTIONS[] = {
    [ACCEL_LINEAR] = {"linear", "linear", 0, linear, .positive_definite = true},
    [ACCEL_POLY] = {"poly", "polynomial", TAKES_GAMMA | TAKES_DEGREE | TAKES_COEF0, poly,
                    .positive_definite = true},
    [ACCEL_RBF] = {"rbf", "rbf", TAKES_GAMMA, rbf, .positive_definite = true,
                   .shift_invariant = true},
    [ACCEL_SIGMOID] = {"sigmoid", "sigmoid", TAKES_GAMMA | TAKES_COEF0, .value = sigmoid},
    [ACCEL_PRECOMPUTED] = {"precomputed", "precomputed", .positive_definite = true},
    {0},
};
const unsigned KERNEL_FUNCTION_COUNT = sizeof KERNEL_FUNCTIONS / sizeof *KERNEL_FUNCTIONS - 1;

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
    return KERNEL_FUNCTIONS[kernel->type].value(kernel, dot, distance);
}
