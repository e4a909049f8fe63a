/* The loop of Winograd's products, for AVX-512 alone. A triple is three words, each as wide as a
 * lane. */
#pragma once

#include "accel/simd/simd.h"
#include "accel/simd/winograd.h"
#include "accel/sizes.h"

/* These add x z, and (x0 + z1) (x1 + z0), to a sum. Reals travel as their bits too. */
typedef struct {
    Bits (*plain)(Bits sum, Bits x, Bits z);
    Bits (*paired)(Bits sum, Bits x0, Bits x1, Bits z0, Bits z1);
} Products;

SPECIALISED Bits plain_reals(Bits sum, Bits x, Bits z)
{
    return (Bits)((Vec)sum + (Vec)x * (Vec)z);
}

SPECIALISED Bits paired_reals(Bits sum, Bits x0, Bits x1, Bits z0, Bits z1)
{
    return (Bits)((Vec)sum + ((Vec)x0 + (Vec)z1) * ((Vec)x1 + (Vec)z0));
}

#define REAL_PRODUCTS ((Products){plain_reals, paired_reals})

/* Some vectors, each of whose words meets a line with that word of many rows. */
typedef struct {
    const void *x;
    size_t vectors;
    size_t vector_stride, word_stride; /* in words */
    const Bits *z;
    size_t vecs; /* in a line */
} Factors;

SPECIALISED Bits word_of(Factors factors, size_t v, size_t w)
{
    return broadcast_word((const real *)factors.x + v * factors.vector_stride +
                          w * factors.word_stride);
}

/* For Vec k of word w's line. The sums are by vector, and then by Vec. */
SPECIALISED void add_plain(Products products, Factors factors, size_t w, size_t k, Bits *sums)
{
    Bits z = in_register(factors.z[w * factors.vecs + k]);
    UNROLLED
    for (size_t v = 0; v < factors.vectors; v++) {
        Bits *sum = &sums[v * factors.vecs + k];
        *sum = in_register(products.plain(*sum, word_of(factors, v, w), z));
    }
}

/* The same for that word and the next. */
SPECIALISED void add_paired(Products products, Factors factors, size_t w, size_t k, Bits *sums)
{
    Bits z0 = in_register(factors.z[w * factors.vecs + k]),
         z1 = in_register(factors.z[(w + 1) * factors.vecs + k]);
    UNROLLED
    for (size_t v = 0; v < factors.vectors; v++) {
        Bits *sum = &sums[v * factors.vecs + k];
        *sum = in_register(
            products.paired(*sum, word_of(factors, v, w), word_of(factors, v, w + 1), z0, z1));
    }
}

/* Adds the products of `count` words, with their crosses, to sums that stay in registers.
 * Meanwhile it fetches `bytes_ahead` for each word, from `ahead` on. */
SPECIALISED void multiply_triples(Products products, Factors factors, size_t count,
                                  const char *ahead, size_t bytes_ahead, Bits *sums)
{
    /* The words left over come first, as they leave the adders free to start the sums. */
    size_t whole = count - count % TRIPLE;
    for (size_t w = whole; w < count; w++) {
        if (bytes_ahead)
            __builtin_prefetch(ahead + w * bytes_ahead, 0, 2);
        UNROLLED
        for (size_t k = 0; k < factors.vecs; k++)
            add_plain(products, factors, w, k, sums);
    }
    for (size_t w = 0; w < whole; w += TRIPLE) {
        for (size_t byte = 0; byte < TRIPLE * bytes_ahead; byte += CACHE_LINE)
            __builtin_prefetch(ahead + w * bytes_ahead + byte, 0, 2);
        UNROLLED
        for (size_t k = 0; k < factors.vecs; k++) {
            add_plain(products, factors, w + 2, k, sums);
            add_paired(products, factors, w, k, sums);
        }
    }
}
