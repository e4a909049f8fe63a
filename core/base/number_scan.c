/* Nearly every number in a dataset is a whole number of 19 digits or fewer, times a small power of
 * ten. Where both are exact, one multiplication or division rounds correctly (Clinger, "How to read
 * floating point numbers accurately"). strtod(), which is several times slower, reads the rest. */
#include "core/base/number.h"

#include <assert.h>
#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static_assert(LDBL_MANT_DIG >= 64, "a long double must hold 19 digits, and 1e27");

#define MOST_DIGITS 19
#define HUGE_EXPONENT 100000
#define EACH_BYTE UINT64_C(0x0101010101010101)

static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const long double LONG_POWERS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                          1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                          1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                          1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

static const char *skip_sign(const char *at, const char *end)
{
    return at + (at < end && (*at == '-' || *at == '+'));
}

/* Reads eight characters at once, as the bytes of a word. Returns false unless all are digits. */
static bool append_eight_digits(const char *at, uint64_t *sum)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = GUINT64_FROM_LE(word) - '0' * EACH_BYTE;
    if ((word | (word + (0x7F - 9) * EACH_BYTE)) & 0x80 * EACH_BYTE)
        return false;
    /* Neighbours join into numbers of two digits, then four, then eight. */
    word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFF;
    *sum = 100000000 * *sum + (uint32_t)(10000 * word + (word >> 32));
    return true;
}

static const char *append_digits(const char *at, const char *end, uint64_t *whole)
{
    uint64_t sum = *whole;
    for (; is_digit(at, end); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *whole = sum;
    return at;
}

/* An "e" without digits is not part of the number. */
static const char *add_exponent(const char *at, const char *end, long *exponent)
{
    if (at == end || (*at != 'e' && *at != 'E') || !is_digit(skip_sign(at + 1, end), end))
        return at;
    bool negative = at[1] == '-';
    long size = 0;
    for (at = skip_sign(at + 1, end); is_digit(at, end); at++)
        size = MIN(10 * size + (*at - '0'), HUGE_EXPONENT);
    *exponent = size == HUGE_EXPONENT ? size : *exponent + (negative ? -size : size);
    return at;
}

static long leading_zeros(const char *at, const char *end)
{
    long zeros = 0;
    for (; at < end && (*at == '0' || *at == '.'); at++)
        zeros += *at == '0';
    return zeros;
}

/* Returns false if it cannot be sure of the rounding. */
static bool scale(uint64_t whole, long exponent, double *value)
{
    size_t power = (size_t)labs(exponent);
    if (whole <= 1ULL << DBL_MANT_DIG && power < G_N_ELEMENTS(POWERS)) {
        *value = exponent < 0 ? (double)whole / POWERS[power] : (double)whole * POWERS[power];
        return true;
    }
    if (power >= G_N_ELEMENTS(LONG_POWERS))
        return false;
    long double wide = exponent < 0 ? whole / LONG_POWERS[power] : whole * LONG_POWERS[power];
    *value = (double)wide;
    /* Rounding twice goes wrong only if the first lands halfway between two doubles. */
    long double opposite = wide + (wide - *value);
    return wide == *value || opposite != (double)opposite;
}

const char *number_scan(const char *begin, const char *end, double *value)
{
    uint64_t whole = 0;
    const char *first = skip_sign(begin, end), *point = append_digits(first, end, &whole);
    bool has_point = point < end && *point == '.';
    const char *last = point + has_point;
    while (has_point && end - last >= 8 && append_eight_digits(last, &whole))
        last += 8;
    last = append_digits(last, end, &whole);
    long digits = last - first - has_point, exponent = point + has_point - last;
    if (digits == 0)
        return NULL;
    end = add_exponent(last, end, &exponent);

    bool fits = digits <= MOST_DIGITS || digits - leading_zeros(first, last) <= MOST_DIGITS;
    double size;
    if (!fits || !scale(whole, exponent, &size)) {
        g_autofree char *text = g_strndup(first, (size_t)(end - first));
        size = g_ascii_strtod(text, NULL);
    }
    *value = *begin == '-' ? -size : size;
    return isfinite(size) ? end : NULL;
}
