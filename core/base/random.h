/* SplitMix64 (Steele, Lea and Flood, 2014): small, seeded, and the same on every platform. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(Random *random)
{
    return random_mix(random->state += 0x9e3779b97f4a7c15);
}

static inline size_t random_below(Random *random, size_t limit)
{
    return (unsigned __int128)random_bits(random) * limit >> 64;
}

/* From 0 up to, but not including, 1. */
static inline double random_unit(Random *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}
