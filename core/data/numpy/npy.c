#include "core/data/numpy/npy.h"

#include <math.h>

#include "accel/specialised.h"
#include "core/data/diagnostic.h"
#include "core/data/token.h"

/* After the magic come a major and a minor version, and then the literal's length: in two bytes
 * for version 1, and in four for the others. No header is shorter than the longer prefix. */
#define VERSION_AT 6
#define LENGTH_AT 8
#define LONG_PREFIX 12
#define MAX_HEADER_BYTES (1 << 16)
#define MAX_TEXT_ITEM (1 << 14) /* characters, padding included */

static size_t prefix_bytes(const char *bytes)
{
    return bytes[VERSION_AT] == 1 ? LENGTH_AT + sizeof(uint16_t) : LONG_PREFIX;
}

static size_t header_bytes(const char *bytes)
{
    uint32_t length = 0;
    memcpy(&length, bytes + LENGTH_AT, prefix_bytes(bytes) - LENGTH_AT);
    return prefix_bytes(bytes) + length;
}

size_t npy_header_lacks(const NpyHeader *header)
{
    size_t held = header->bytes ? header->bytes->len : 0;
    return (held < LONG_PREFIX ? LONG_PREFIX : header_bytes(header->bytes->str)) - held;
}

void npy_header_clear(NpyHeader *header)
{
    if (header->bytes)
        g_string_free(header->bytes, true);
    *header = (NpyHeader){0};
}

static bool refuse_header(Fault *fault)
{
    fault_set(fault, ERR_BAD_ARRAY, "the array's header is damaged");
    return fault_advise(fault, "With curl, send the file with --data-binary, not -d.");
}

/* Where the value of a key begins, or "". */
static const char *value_of(const char *literal, const char *key)
{
    const char *at = strstr(literal, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), " :") : "";
}

static bool refuse_type(const char *what, const char *advice, Fault *fault)
{
    fault_set(fault, ERR_BAD_ARRAY, "the array holds %s, which are not read", what);
    return fault_advise(fault, "%s", advice);
}

static bool is_readable(NpyKind kind, uint64_t size)
{
    bool whole_word = size == 1 || size == 2 || size == 4 || size == 8;
    switch (kind) {
    case NPY_BOOL:
        return size == 1;
    case NPY_INTEGER:
    case NPY_UNSIGNED:
        return whole_word;
    case NPY_REAL:
        return whole_word && size > 1;
    case NPY_BYTES:
    case NPY_UNICODE:
        return size > 0 && size <= MAX_TEXT_ITEM;
    }
    return false;
}

/* Such as '<f4': a byte order, a kind and a size. */
static bool read_type(const char *at, NpyArray *array, Fault *fault)
{
    if (*at == '[')
        return refuse_type("records with named fields", "Send a table as CSV.", fault);
    const char *end = *at == '\'' ? strchr(++at, '\'') : NULL;
    if (!end || end - at < 2 || !strchr("<>|=", *at))
        return refuse_header(fault);
    if (at[1] == 'O')
        return refuse_type("pickled Python objects",
                           "Convert numbers with astype(float) and labels with astype(str). Send a "
                           "sparse matrix as the arrays that scipy.sparse.save_npz writes.",
                           fault);
    char *size_end;
    uint64_t size = g_ascii_strtoull(at + 2, &size_end, 10);
    array->kind = (NpyKind)at[1];
    if (size_end != end || !is_readable(array->kind, size)) {
        g_autofree char *what = g_strconcat("items of the type ", quote(at, end).text, NULL);
        return refuse_type(what, "Convert it with astype(float).", fault);
    }
    array->big_endian = *at == '>';
    array->item_bytes = array->kind == NPY_UNICODE ? size * sizeof(gunichar) : size;
    return true;
}

/* Such as (3, 4), (3,) or (). Python 2 wrote (3L, 4L). */
static bool read_shape(const char *at, NpyArray *array, Fault *fault)
{
    if (*at++ != '(')
        return refuse_header(fault);
    for (at += strspn(at, " "); is_digit(*at); at += strspn(at, "L, ")) {
        if (array->dimensions == G_N_ELEMENTS(array->shape)) {
            fault_set(fault, ERR_BAD_ARRAY, "the array has more than two dimensions");
            return fault_advise(fault, "Make each example one row: x.reshape(len(x), -1).");
        }
        array->shape[array->dimensions++] = g_ascii_strtoull(at, (char **)&at, 10);
    }
    int64_t items, bytes;
    return (*at == ')' && !__builtin_mul_overflow(array->shape[0], array->shape[1], &items) &&
            !__builtin_mul_overflow(items, array->item_bytes, &bytes)) ||
           refuse_header(fault);
}

static bool read_literal(char *literal, NpyArray *array, Fault *fault)
{
    g_strdelimit(literal, "\"", '\'');
    const char *order = value_of(literal, "'fortran_order'");
    *array = (NpyArray){.fortran_order = g_str_has_prefix(order, "True"), .shape = {1, 1}};
    return (array->fortran_order || g_str_has_prefix(order, "False") || refuse_header(fault)) &&
           read_type(value_of(literal, "'descr'"), array, fault) &&
           read_shape(value_of(literal, "'shape'"), array, fault);
}

bool npy_header_feed(NpyHeader *header, const char *bytes, size_t size, NpyArray *array,
                     Fault *fault)
{
    if (!header->bytes)
        header->bytes = g_string_new(NULL);
    GString *held = g_string_append_len(header->bytes, bytes, (gssize)size);
    if (memcmp(held->str, NPY_MAGIC, MIN(held->len, VERSION_AT)) != 0) {
        fault_set(fault, ERR_WRONG_FORMAT, "the data is not a NumPy array");
        return fault_advise(fault, "Write it with numpy.save or numpy.savez.");
    }
    if (held->len < LONG_PREFIX)
        return true;
    size_t whole = header_bytes(held->str);
    if (held->str[VERSION_AT] < 1 || held->str[VERSION_AT] > 3 || whole < LONG_PREFIX ||
        whole > MAX_HEADER_BYTES)
        return refuse_header(fault);
    header->complete = held->len == whole;
    return !header->complete || read_literal(held->str + prefix_bytes(held->str), array, fault);
}

SPECIALISED uint64_t load_bits(const uint8_t *item, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    memcpy(&bits, item, size);
    return big_endian ? GUINT64_SWAP_LE_BE(bits) >> (64 - 8 * size) : bits;
}

/* IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. */
static double from_half(uint64_t bits)
{
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double steps = exponent ? (1024 + fraction) * (double)(1U << (exponent - 1)) : fraction;
    double size = exponent < 31 ? steps * 0x1p-24 : fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

SPECIALISED double from_real(uint64_t bits, size_t size)
{
    union {
        uint64_t bits;
        float single;
        double full;
    } item = {bits};
    return size == sizeof(double)  ? item.full
           : size == sizeof(float) ? item.single
                                   : from_half(bits);
}

SPECIALISED double from_unsigned(uint64_t magnitude)
{
    bool exact = magnitude >> 53 == 0 || magnitude >> __builtin_ctzll(magnitude) >> 53 == 0;
    return exact ? (double)magnitude : NAN;
}

SPECIALISED double from_integer(uint64_t bits, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return bits & sign ? -from_unsigned(sign - (bits - sign)) : from_unsigned(bits);
}

SPECIALISED void convert(size_t size, NpyArray array, const uint8_t *items, size_t count,
                         double *numbers)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_bits(items + i * size, size, array.big_endian);
        numbers[i] = array.kind == NPY_REAL      ? from_real(bits, size)
                     : array.kind == NPY_INTEGER ? from_integer(bits, size)
                     : array.kind == NPY_BOOL    ? bits != 0
                                                 : from_unsigned(bits);
    }
}

void npy_numbers(const NpyArray *array, const void *items, size_t count, double *numbers)
{
    if (array->item_bytes == 1)
        convert(1, *array, items, count, numbers);
    else if (array->item_bytes == 2)
        convert(2, *array, items, count, numbers);
    else if (array->item_bytes == 4)
        convert(4, *array, items, count, numbers);
    else
        convert(8, *array, items, count, numbers);
}

bool npy_refuse_number(const NpyArray *array, double number, Fault *fault)
{
    if (array->kind != NPY_REAL) {
        fault_set(fault, ERR_BAD_NUMBER, "an integer has too many digits to be kept exactly");
        return fault_advise(fault, "If it may be rounded, convert the array with astype(float).");
    }
    fault_set(fault, ERR_NOT_FINITE, "a value is %s", isnan(number) ? "NaN" : "infinite");
    return fault_advise(fault, "Replace it, or send the rows as CSV, where cells may be missing.");
}

bool npy_fits_floats(const NpyArray *array)
{
    return array->item_bytes < (array->kind == NPY_REAL ? sizeof(double) : sizeof(float));
}

void npy_text(const NpyArray *array, const void *item, GString *text)
{
    g_string_truncate(text, 0);
    if (array->kind == NPY_BYTES)
        g_string_append_len(text, item, (gssize)array->item_bytes);
    for (size_t at = 0; array->kind == NPY_UNICODE && at < array->item_bytes;
         at += sizeof(gunichar))
        g_string_append_unichar(
            text, load_bits((const uint8_t *)item + at, sizeof(gunichar), array->big_endian));
    while (text->len && !text->str[text->len - 1])
        text->len--;
}
