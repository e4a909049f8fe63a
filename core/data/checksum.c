/* The CRC of A and then B is that of B, plus that of A times x to the power of B's bits. A CRC is a
 * polynomial over GF(2), whose constant term is its highest bit. */
#include "core/data/checksum.h"

#include <lzma.h>

#include "accel/sizes.h"

#define LEAST_SHARE (1 << 20)
#define LEAST_FOLDED (64 << 10)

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

#ifdef __x86_64__
#include <immintrin.h>

enum {
    STREAMS = 4,
    BLOCK_BYTES = STREAMS * sizeof(__m256i),
};

/* Moves each 16 bytes onto those a block later, which leaves the CRC as it was, until only one
 * block is left. That is three times as fast as liblzma, which has one stream of 16 bytes. */
__attribute__((target("avx2,vpclmulqdq"))) static uint64_t
crc_of_blocks(const __m256i_u *bytes, size_t blocks, uint64_t crc)
{
    /* A carry-less product comes out one bit too far. */
    const uint64_t x_to_the_7 = ONE >> 7;
    const __m256i powers = _mm256_broadcastsi128_si256(
        _mm_set_epi64x((int64_t)followed_by(x_to_the_7, BLOCK_BYTES - 1),
                       (int64_t)followed_by(x_to_the_7, BLOCK_BYTES + 7)));
    __m256i folded[STREAMS];
    for (size_t s = 0; s < STREAMS; s++)
        folded[s] = *bytes++;
    folded[0] ^= _mm256_set_epi64x(0, 0, 0, (int64_t)~crc);
    while (--blocks)
        for (size_t s = 0; s < STREAMS; s++)
            folded[s] = _mm256_clmulepi64_epi128(folded[s], powers, 0x00) ^
                        _mm256_clmulepi64_epi128(folded[s], powers, 0x11) ^ *bytes++;
    return lzma_crc64((const uint8_t *)folded, sizeof folded, UINT64_MAX);
}
#endif

uint64_t crc64(const void *bytes, size_t size, uint64_t crc)
{
#ifdef __x86_64__
    if (size >= LEAST_FOLDED && __builtin_cpu_supports("vpclmulqdq") &&
        __builtin_cpu_supports("avx2")) {
        crc = crc_of_blocks(bytes, size / BLOCK_BYTES, crc);
        bytes = (const char *)bytes + size / BLOCK_BYTES * BLOCK_BYTES;
        size %= BLOCK_BYTES;
    }
#endif
    return lzma_crc64(bytes, size, crc);
}

uint64_t crc64_on_threads(const void *bytes, size_t size, unsigned threads)
{
    size_t shares = smaller(size / LEAST_SHARE, threads);
    if (shares < 2)
        return crc64(bytes, size, 0);
    uint64_t crc = 0;
#pragma omp parallel for num_threads(threads) reduction(^ : crc)
    for (size_t share = 0; share < shares; share++) {
        size_t first = size * share / shares, end = size * (share + 1) / shares;
        crc ^= followed_by(crc64((const uint8_t *)bytes + first, end - first, 0), size - end);
    }
    return crc;
}
