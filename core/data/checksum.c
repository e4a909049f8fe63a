/* The CRC of A and then B is that of B, plus that of A times x to the power of B's bits. A CRC is a
 * polynomial over GF(2), whose constant term is its highest bit. */
#include "core/data/checksum.h"

#include <isa-l/crc64.h>

#include "accel/sizes.h"

#define LEAST_SHARE (1 << 20)

static const uint64_t POLYNOMIAL = 0xC96C5795D7870F42; /* ECMA-182's */
static const uint64_t ONE = UINT64_C(1) << 63;

static uint64_t multiply(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    for (; a; a <<= 1) {
        product ^= a & ONE ? b : 0;
        b = b >> 1 ^ (b & 1 ? POLYNOMIAL : 0);
    }
    return product;
}

/* What a CRC adds to the whole if so many bytes follow. */
static uint64_t followed_by(uint64_t crc, size_t bytes)
{
    for (uint64_t power = ONE >> 8; bytes; bytes >>= 1, power = multiply(power, power))
        crc = bytes & 1 ? multiply(crc, power) : crc;
    return crc;
}

uint64_t crc64_on_threads(const void *bytes, size_t size, unsigned threads)
{
    size_t shares = smaller(size / LEAST_SHARE, threads);
    if (shares < 2)
        return crc64_ecma_refl(0, bytes, size);
    uint64_t crc = 0;
#pragma omp parallel for num_threads(threads) reduction(^ : crc)
    for (size_t share = 0; share < shares; share++) {
        size_t first = size * share / shares, end = size * (share + 1) / shares;
        crc ^= followed_by(crc64_ecma_refl(0, (const uint8_t *)bytes + first, end - first),
                           size - end);
    }
    return crc;
}
