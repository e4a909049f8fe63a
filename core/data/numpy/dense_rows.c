#include "core/data/numpy/arrays.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/matrix.h"
#include "core/base/memory.h"

#define BATCH_VALUES (1 << 14)
#define BAND_BYTES (8 << 20) /* of rows that are transposed together */

static bool check_shape(const NpyArray *array, Fault *fault)
{
    if (npy_is_text(array)) {
        fault_set(fault, ERR_WRONG_TYPE, "the rows hold text, not numbers");
        return fault_advise(fault, "Send a table that has text as CSV.");
    }
    if (array->dimensions < 2) {
        fault_set(fault, ERR_BAD_ARRAY, "the rows need two dimensions, and the array has %zu",
                  array->dimensions);
        return fault_advise(fault, "Use x.reshape(1, -1) for one row, or x.reshape(-1, 1) for one "
                                   "feature.");
    }
    if (array->shape[1] > ROW_MAX_ENTRIES)
        return fault_set(fault, ERR_ROW_TOO_LONG, "a row is past the limit of %d entries",
                         ROW_MAX_ENTRIES);
    return array->shape[1] || fault_set(fault, ERR_BAD_ARRAY, "the array has no columns");
}

static size_t row_bytes(const NpyArray *array)
{
    return array->shape[1] * array->item_bytes;
}

bool dense_rows_init(DenseRows *rows, Builder *builder, const NpyArray *array, Fault *fault)
{
    if (!check_shape(array, fault))
        return false;
    *rows = (DenseRows){builder, *array, .most_rows = divide_up(BATCH_VALUES, array->shape[1])};
    size_t count = rows->most_rows * array->shape[1], bytes = count * array->item_bytes;
    rows->items = TRY_ARRAY(char, bytes, fault);
    if (array->kind == NPY_REAL && array->item_bytes >= sizeof(float) && !array->big_endian)
        return rows->items;
    rows->numbers = TRY_ARRAY(double, count, fault);
    rows->floats = TRY_ARRAY(float, count, fault);
    return rows->items && rows->numbers && rows->floats;
}

static size_t band_rows(const NpyArray *array)
{
    return MIN(divide_up(BAND_BYTES, row_bytes(array)), array->shape[0]);
}

size_t dense_rows_memory(const DenseRows *rows)
{
    if (!rows->items)
        return 0;
    size_t count = rows->most_rows * rows->array.shape[1];
    size_t band = rows->array.fortran_order ? band_rows(&rows->array) * row_bytes(&rows->array) : 0;
    return count * ROW_ENTRY_MEMORY + 2 * band;
}

void dense_rows_clear(DenseRows *rows)
{
    g_free(rows->items);
    g_free(rows->numbers);
    g_free(rows->floats);
}

/* So many whole rows, as floats if their type allows. */
static AccelMatrix convert_batch(const DenseRows *rows, const char *items, size_t height)
{
    const NpyArray *array = &rows->array;
    size_t first = builder_first_position(rows->builder), count = height * array->shape[1];
    AccelMatrix x = {height, first + array->shape[1], .first_column = first};
    if (rows->numbers)
        npy_numbers(array, items, count, rows->numbers);
    if (!npy_fits_floats(array)) {
        x.value = rows->numbers ? rows->numbers : (const double *)items;
        return x;
    }
    for (size_t i = 0; rows->numbers && i < count; i++)
        rows->floats[i] = (float)rows->numbers[i];
    x.value32 = rows->floats ? rows->floats : (const float *)items;
    return x;
}

static bool check_finite(const DenseRows *rows, const AccelMatrix *x, Fault *fault)
{
    if (matrix_is_finite(x))
        return true;
    size_t at = 0;
    while (isfinite(stored_value(x, at)))
        at++;
    npy_refuse_number(&rows->array, stored_value(x, at), fault);
    return fault_prefix(fault, "x[%" PRIu64 ", %zu]", rows->rows_done + at / dense_width(x),
                        at % dense_width(x));
}

static bool add_batch(DenseRows *rows, const char *items, size_t height, Fault *fault)
{
    AccelMatrix x = convert_batch(rows, items, height);
    if (!check_finite(rows, &x, fault) || !builder_add_dense(rows->builder, &x, fault))
        return false;
    rows->rows_done += x.rows;
    rows->used = 0;
    return pace_proceed(&builder_options(rows->builder)->pace, fault);
}

/* Whole rows are read where they lie, if they are aligned. Other bytes wait in rows->items. */
bool dense_rows_feed(DenseRows *rows, const char *items, size_t size, Fault *fault)
{
    size_t row = row_bytes(&rows->array);
    for (size_t taken; size; items += taken, size -= taken) {
        size_t height = clamp((rows->used + size) / row, 1, rows->used ? 1 : rows->most_rows);
        taken = MIN(size, height * row - rows->used);
        bool in_place = taken == height * row && (uintptr_t)items % rows->array.item_bytes == 0;
        if (!in_place)
            memcpy(rows->items + rows->used, items, taken);
        rows->used += taken;
        if (rows->used == height * row &&
            !add_batch(rows, in_place ? items : rows->items, height, fault))
            return false;
    }
    return true;
}

/* `band` holds so many rows, column by column. */
SPECIALISED void transpose(size_t size, const char *band, size_t rows, size_t columns, char *out)
{
    enum {
        STRIP = 16 /* columns that are read side by side, so that each line is written once */
    };
    for (size_t first = 0; first < columns; first += STRIP)
        for (size_t r = 0; r < rows; r++)
            for (size_t c = first; c < MIN(first + STRIP, columns); c++)
                memcpy(out + (r * columns + c) * size, band + (c * rows + r) * size, size);
}

bool dense_rows_transpose(DenseRows *rows, Spool *items, Fault *fault)
{
    const NpyArray *array = &rows->array;
    const Pace *pace = &builder_options(rows->builder)->pace;
    size_t size = array->item_bytes, height = array->shape[0], columns = array->shape[1];
    size_t most = band_rows(array), work = 0;
    g_autofree char *band = TRY_ARRAY(char, most *row_bytes(array), fault);
    g_autofree char *turned = TRY_ARRAY(char, most *row_bytes(array), fault);
    if (!band || !turned)
        return false;
    for (size_t first = 0; first < height; first += most) {
        size_t count = MIN(most, height - first), piece = count * size;
        for (size_t c = 0; c < columns; c++)
            if (!spool_read(items, (c * height + first) * size, band + c * piece, piece, fault) ||
                !pace_after(pace, &work, piece, fault))
                return false;
        if (size == sizeof(double))
            transpose(sizeof(double), band, count, columns, turned);
        else if (size == sizeof(float))
            transpose(sizeof(float), band, count, columns, turned);
        else
            transpose(size, band, count, columns, turned);
        if (!dense_rows_feed(rows, turned, piece * columns, fault))
            return false;
    }
    return true;
}
