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
    RowEntry p = row_entries(x, i), q = row_entries(z, j);
    bool more_x = next_entry(&p), more_z = next_entry(&q);
    while (more_x || more_z) {
        bool in_x = more_x && (!more_z || p.column <= q.column);
        bool in_z = more_z && (!more_x || q.column <= p.column);
        double a = in_x ? p.value : 0, b = in_z ? q.value : 0;
        more_x = in_x ? next_entry(&p) : more_x;
        more_z = in_z ? next_entry(&q) : more_z;
        dot += a * b;
        distance += (a - b) * (a - b);
    }
    return KERNEL_FUNCTIONS[kernel->type].value(kernel, dot, distance);
}
