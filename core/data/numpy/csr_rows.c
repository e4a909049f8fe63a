#include "core/data/numpy/arrays.h"

#include <math.h>

enum {
    RUN = 1024 /* entries that are converted together */
};

typedef struct {
    Builder *builder;
    HeldArray *arrays;
    SpoolReader readers[ARRAY_COUNT];
    double shape[2];
    double index[RUN], value[RUN];
    Row row;
} Csr;

static bool next_numbers(Csr *csr, ArrayRole role, size_t count, double *numbers, Fault *fault)
{
    return held_numbers(&csr->arrays[role], &csr->readers[role], count, numbers, fault);
}

static double length_of(const Csr *csr, ArrayRole role)
{
    return (double)npy_items(&csr->arrays[role].array);
}

static bool is_whole_within(double number, double least, double most)
{
    return number >= least && number <= most && number == trunc(number);
}

static bool refuse(const char *flaw, Fault *fault)
{
    return fault_set(fault, ERR_BAD_ARRAY, "the sparse matrix is damaged: %s", flaw);
}

static bool check_format(Csr *csr, Fault *fault)
{
    const NpyArray *array = &csr->arrays[ARRAY_FORMAT].array;
    if (!npy_is_text(array) || npy_items(array) != 1)
        return refuse("its format is not a word", fault);
    const void *item = spool_reader_next(&csr->readers[ARRAY_FORMAT], array->item_bytes, fault);
    if (!item)
        return false;
    g_autoptr(GString) format = g_string_new(NULL);
    npy_text(array, item, format);
    if (g_str_equal(format->str, "csr"))
        return true;
    fault_set(fault, ERR_BAD_ARRAY, "the sparse matrix has the format %s, and only csr is read",
              quote_string(format->str).text);
    return fault_advise(fault, "Convert it with tocsr().");
}

static bool read_shape(Csr *csr, Fault *fault)
{
    if (length_of(csr, ARRAY_SHAPE) != 2)
        return refuse("its shape is not two numbers", fault);
    if (!next_numbers(csr, ARRAY_SHAPE, 2, csr->shape, fault))
        return false;
    if (!is_whole_within(csr->shape[1], 1, ROW_MAX_INDEX))
        return fault_set(fault, ERR_BAD_ARRAY,
                         "the sparse matrix has %g columns, and may have from 1 to %d",
                         csr->shape[1], ROW_MAX_INDEX);
    if (csr->shape[0] < 0 || length_of(csr, ARRAY_INDPTR) != csr->shape[0] + 1)
        return refuse("indptr is not one longer than the rows", fault);
    return length_of(csr, ARRAY_INDICES) == length_of(csr, ARRAY_DATA) ||
           refuse("indices and data differ in length", fault);
}

static bool read_row(Csr *csr, size_t length, Fault *fault)
{
    uint32_t first = builder_first_position(csr->builder);
    csr->row.count = 0;
    while (csr->row.count < length) {
        double *index = csr->index, *value = csr->value;
        size_t count = MIN(RUN, length - csr->row.count);
        if (!next_numbers(csr, ARRAY_INDICES, count, index, fault) ||
            !next_numbers(csr, ARRAY_DATA, count, value, fault))
            return false;
        for (size_t e = 0; e < count; e++) {
            if (!is_whole_within(index[e], 0, csr->shape[1] - 1))
                return fault_set(fault, ERR_BAD_INDEX,
                                 "the index %.15g is not one of %.15g columns", index[e],
                                 csr->shape[1]);
            if (!row_append(&csr->row, (uint32_t)index[e], value[e], fault))
                return false;
        }
    }
    if (!row_sort(&csr->row, fault))
        return fault->error == ERR_DUPLICATE_INDEX &&
               fault_advise(fault, "Add such entries up with sum_duplicates().");
    for (size_t e = 0; e < length; e++)
        csr->row.column[e] += first;
    return true;
}

static bool read_rows(Csr *csr, Fault *fault)
{
    const DatasetOptions *options = builder_options(csr->builder);
    double start = 0, end = 0;
    if (!next_numbers(csr, ARRAY_INDPTR, 1, &start, fault))
        return false;
    if (start != 0)
        return refuse("indptr does not start at 0", fault);
    builder_state_width(csr->builder, (size_t)csr->shape[1]);
    for (size_t row = 0, work = 0, longest = 0; row < (size_t)csr->shape[0]; row++) {
        if (!next_numbers(csr, ARRAY_INDPTR, 1, &end, fault))
            return false;
        if (!is_whole_within(end, start, length_of(csr, ARRAY_DATA)))
            return refuse("indptr does not ascend within the data", fault);
        size_t length = (size_t)(end - start), before = longest;
        longest = MAX(longest, MIN(length, ROW_MAX_ENTRIES));
        if (!memory_ask(&options->memory, (longest - before) * ROW_ENTRY_MEMORY, fault) ||
            !pace_after(&options->pace, &work, (1 + length) * sizeof(double), fault))
            return false;
        if (!read_row(csr, length, fault) || !builder_add_row(csr->builder, &csr->row, fault))
            return fault_prefix(fault, "x[%zu]", row);
        start = end;
    }
    return start == length_of(csr, ARRAY_DATA) || refuse("indptr ends before the data", fault);
}

bool add_csr_rows(Builder *builder, HeldArray arrays[ARRAY_COUNT], Fault *fault)
{
    Csr csr = {.builder = builder, .arrays = arrays};
    for (ArrayRole role = 0; role < ARRAY_COUNT; role++)
        csr.readers[role].spool = &arrays[role].items;
    bool added = check_format(&csr, fault) && read_shape(&csr, fault) && read_rows(&csr, fault);
    for (ArrayRole role = 0; role < ARRAY_COUNT; role++)
        spool_reader_clear(&csr.readers[role]);
    row_clear(&csr.row);
    return added;
}
