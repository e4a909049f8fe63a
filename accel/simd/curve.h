/* A kernel function, split in two. A pair of rows has a measure: x.z, or for RBF
 * x.z - |x|^2/2 - |z|^2/2. The kernel's value is a curve of that measure. */
#pragma once

#include <math.h>

#include "accel/accel.h"

typedef struct {
    AccelKernelType type;
    unsigned degree;
    double scale; /* the curve's argument is scale * measure + shift */
    double shift;
} Curve;

/* For rows whose values are counted in units of `step`. */
static inline Curve curve_of(const AccelKernel *kernel, double step)
{
    Curve curve = {kernel->type, kernel->degree, step * step, 0};
    switch (kernel->type) {
    case ACCEL_RBF:
        curve.scale *= 2 * kernel->gamma * M_LOG2E;
        break;
    case ACCEL_POLY:
    case ACCEL_SIGMOID:
        curve.scale *= kernel->gamma;
        curve.shift = kernel->coef0;
        break;
    case ACCEL_LINEAR:
    case ACCEL_PRECOMPUTED:
        break;
    }
    return curve;
}

/* What a row of this squared norm adds to each of its measures. */
static inline double curve_term(const Curve *curve, double norm)
{
    return curve->type == ACCEL_RBF ? -norm / 2 : 0;
}
