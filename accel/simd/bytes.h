/* Sums of products of bytes, four to a lane, for float32 variants with AVX2 or AVX-512.
 *
 * AVX2 keeps two 16-bit sums in a lane: one of the first two bytes' products, and one of the last
 * two's. They may wrap round on the way, but each must end within 16 bits, and so must the sum of
 * any two products that are added together. */
#pragma once

#include "accel/simd/simd.h"

#if SIMD_BYTES == 64

typedef uint32_t ByteSums __attribute__((vector_size(SIMD_BYTES)));

static inline ByteSums bytes_dot(ByteSums sums, Bits unsigned_bytes, Bits signed_bytes)
{
    return (ByteSums)words_dot((Bits)sums, unsigned_bytes, signed_bytes);
}

static inline Bits bytes_total(ByteSums sums)
{
    return (Bits)sums;
}

#else

typedef uint16_t ByteSums __attribute__((vector_size(SIMD_BYTES)));

/* If GCC sees the addition, it reorders a loop's sums and runs out of registers. */
static inline ByteSums bytes_dot(ByteSums sums, Bits unsigned_bytes, Bits signed_bytes)
{
    __m256i products = _mm256_maddubs_epi16((__m256i)unsigned_bytes, (__m256i)signed_bytes);
    __asm__("vpaddw %1, %0, %0" : "+x"(sums) : "x"(products));
    return sums;
}

static inline Bits bytes_total(ByteSums sums)
{
    return (Bits)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1));
}

#endif
