/* The kernel functions, a vector at a time. */
#pragma once

#include "accel/simd/curve.h"
#include "accel/simd/exp2.h"

static inline Vec vec_tanh(Vec u)
{
    Bits sign = (Bits)u & (Bits)vec_all(-0.0F);
    Vec decay = vec_exp2(-(Vec)((Bits)u ^ sign), (real)(2 * M_LOG2E));
    return (Vec)((Bits)((1 - decay) / (1 + decay)) | sign);
}

static inline Vec vec_power(Vec base, unsigned degree)
{
    Vec power = degree % 2 ? base : vec_all(1);
    while (degree /= 2) {
        base *= base;
        if (degree % 2)
            power *= base;
    }
    return power;
}

/* `type` repeats curve.type, so that a caller can make it a constant. */
SPECIALISED Vec vec_curve(AccelKernelType type, Curve curve, Vec measure)
{
    Vec u = measure * (real)curve.scale;
    switch (type) {
    case ACCEL_RBF:
        return vec_exp2(measure, (real)curve.scale);
    case ACCEL_POLY:
        return vec_power(u + (real)curve.shift, curve.degree);
    case ACCEL_SIGMOID:
        return vec_tanh(u + (real)curve.shift);
    case ACCEL_LINEAR:
    case ACCEL_PRECOMPUTED: /* which has no curve, and never comes here */
        break;
    }
    return u;
}
