/* Hashes of 64 bits that are the same in every process and release, since files store them. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/base/random.h"

/* FNV-1a, mixed. */
static inline uint64_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t b = 0; b < size; b++)
        hash = (hash ^ (unsigned char)bytes[b]) * 0x100000001b3;
    return random_mix(hash);
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

/* Both zeros have one hash, and so have all NaNs. */
static inline uint64_t hash_number(double number)
{
    double usual = isnan(number) ? NAN : number + 0.0;
    uint64_t bits;
    memcpy(&bits, &usual, sizeof bits);
    return random_bits(&(Random){bits});
}
