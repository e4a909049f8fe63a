/* Steps through text that need not end in a NUL. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    const char *begin;
    const char *end;
} Span;

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool ends_row(const char *at, const char *end)
{
    return at == end || *at == '#';
}

static inline bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static inline const char *skip_byte_order_mark(const char *at, const char *end)
{
    return starts_with(at, end, "\xef\xbb\xbf") ? at + 3 : at;
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static inline const char *token_end(const char *at, const char *end)
{
    while (at < end && !is_blank(*at))
        at++;
    return at;
}
