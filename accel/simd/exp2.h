/* Powers of two, a vector at a time. On narrow rows they are most of the RBF kernel's work. */
#pragma once

#include "accel/simd/simd.h"

/* Both versions of exp2_unguarded() give 2^(scale x), where that is a normal number. */

#if SIMD_BYTES == 64 && REAL_BITS == 32

/* Two registers hold a table of one doubling, and a quadratic goes on from its nearest entry. The
 * relative error is under 2.2e-7, and 2^0 is exactly 1. */
static inline Vec exp2_unguarded(Vec x, real scale)
{
    /* The table has the quadratic's leading coefficient, which saves a multiplication. */
    static const union {
        real entries[2 * LANES];
        Vec halves[2];
    } TABLE = {{0.2402265F,  0.2454868F,  0.25086224F, 0.2563554F,  0.26196888F, 0.26770523F,
                0.27356723F, 0.27955756F, 0.28567907F, 0.29193464F, 0.29832718F, 0.3048597F,
                0.31153524F, 0.318357F,   0.32532808F, 0.33245185F, 0.3397316F,  0.34717074F,
                0.3547728F,  0.36254132F, 0.37047994F, 0.37859237F, 0.38688248F, 0.3953541F,
                0.40401122F, 0.41285792F, 0.42189834F, 0.4311367F,  0.44057736F, 0.45022476F,
                0.4600834F,  0.47015792F}};
    const real rounder = ROUNDER / (2 * LANES);
    Vec rounded = x * scale + rounder, exponent = rounded - rounder, rest = x * scale - exponent;
    Vec entry = _mm512_permutex2var_ps(TABLE.halves[0], (__m512i)rounded, TABLE.halves[1]);
    return _mm512_scalef_ps(entry, exponent) * ((rest + 2.8854322F) * rest + 4.162738F);
}

#else

static inline Vec exp2_unguarded(Vec x, real scale)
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
    Vec rounded = x * scale + ROUNDER, fraction = x * scale - (rounded - ROUNDER);
    Vec power = vec_all(TERMS[0]);
    UNROLLED
    for (size_t k = 1; k < sizeof TERMS / sizeof *TERMS; k++)
        power = power * fraction + TERMS[k];
    return vec_times_exp2(power, rounded);
}

#endif

/* 2^(scale x), for a product up to about 0 and a positive scale. No result is subnormal, as those
 * are slow: in float32 tiny ones stop at a floor, which is quickest, and in float64 they become 0.
 */
static inline Vec vec_exp2(Vec x, real scale)
{
    const Vec floor = vec_all(BY_PRECISION(-64, -1021) / scale);
    Vec power = exp2_unguarded(vec_max(x, floor), scale);
    return BY_PRECISION(power, (Vec)((Bits)power & (x > floor)));
}
