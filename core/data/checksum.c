/* The CRC of A and then B is that of B, plus that of A times x to the power of B's bits. A CRC is a
 * polynomial over GF(2), whose constant term is its highest bit. */
#include "core/data/checksum.h"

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

uint64_t crc64_followed_by(uint64_t crc, size_t bytes)
{
    for (uint64_t power = ONE >> 8; crc && bytes; bytes >>= 1, power = multiply(power, power))
        crc = bytes & 1 ? multiply(crc, power) : crc;
    return crc;
}
