/* The kernel functions, a vector at a time. */
#pragma once

#include "accel/simd/curve.h"
#include "accel/simd/simd.h"

/* 2^(scale x), for a product up to about 0 and a positive scale. No result is subnormal, as those
 * are slow: in float32 tiny ones stop at a floor, which is quickest, and in float64 they become 0.
 */
static inline Vec vec_exp2(Vec x, real scale)
{
#if REAL_BITS == 32
    /* A minimax fit on [-1/2, 1/2], with a relative error under 1e-7. */
    static const real TERMS[] = {0.00132647272F, 0.00967151281F, 0.0555073374F,
                                 0.240222421F,   0.693146978F,   1};
#else
    /* An interpolation at Chebyshev's nodes, with a relative error under 4e-16. */
    static const real TERMS[] = {7.072585949269224e-09,
                                 1.0208690299958306e-07,
                                 1.321544258792169e-06,
                                 1.5252657260200837e-05,
                                 1.540353044173605e-04,
                                 1.3333558230164974e-03,
                                 9.618129107606888e-03,
                                 5.550410866444772e-02,
                                 0.24022650695910097,
                                 0.69314718055995,
                                 1};
#endif
    const Vec floor = vec_all(BY_PRECISION(-64, -1021) / scale);
    x = vec_max(x, floor);
    Vec rounded = x * scale + ROUNDER, fraction = x * scale - (rounded - ROUNDER);
    Vec power = vec_all(TERMS[0]);
    UNROLLED
    for (size_t k = 1; k < sizeof TERMS / sizeof *TERMS; k++)
        power = power * fraction + TERMS[k];
    power = vec_times_exp2(power, rounded);
    return BY_PRECISION(power, (Vec)((Bits)power & (x > floor)));
}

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
