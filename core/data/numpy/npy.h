/* One array in NumPy's .npy format: a header that is a Python literal, and then the items. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

#define NPY_MAGIC "\223NUMPY"

typedef enum {
    NPY_BOOL = 'b',
    NPY_INTEGER = 'i',
    NPY_UNSIGNED = 'u',
    NPY_REAL = 'f',
    NPY_BYTES = 'S',
    NPY_UNICODE = 'U',
} NpyKind;

typedef struct {
    NpyKind kind;
    size_t item_bytes;
    bool big_endian;
    bool fortran_order;
    size_t dimensions;
    uint64_t shape[2]; /* 1 for a dimension that it lacks */
} NpyArray;

static inline uint64_t npy_items(const NpyArray *array)
{
    return array->shape[0] * array->shape[1];
}

static inline bool npy_is_text(const NpyArray *array)
{
    return array->kind == NPY_BYTES || array->kind == NPY_UNICODE;
}

/* Gathers a header from pieces. Starts as {0}. */
typedef struct {
    GString *bytes;
    bool complete;
} NpyHeader;

/* How many more bytes an incomplete header is sure to have. */
size_t npy_header_lacks(const NpyHeader *header);
/* Takes no more bytes than that. The last ones fill in the array, whose size fits in 63 bits. */
MUST_CHECK bool npy_header_feed(NpyHeader *header, const char *bytes, size_t size, NpyArray *array,
                                Fault *fault);
void npy_header_clear(NpyHeader *header);

/* Items that are not text. An integer that no double holds becomes NaN. */
void npy_numbers(const NpyArray *array, const void *items, size_t count, double *numbers);
/* Says why such a number, which is not finite, is refused. Returns false. */
bool npy_refuse_number(const NpyArray *array, double number, Fault *fault);
/* Whether floats hold every item of its type. */
bool npy_fits_floats(const NpyArray *array);

/* Replaces `text` with one item of text, without its padding. It may not be valid UTF-8. */
void npy_text(const NpyArray *array, const void *item, GString *text);
