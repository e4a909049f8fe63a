/* The named arrays of a NumPy upload, and how each becomes part of a dataset. */
#pragma once

#include "core/data/builder.h"
#include "core/data/numpy/npy.h"

typedef enum {
    ARRAY_X,
    ARRAY_Y,
    ARRAY_WEIGHT,
    ARRAY_GROUP,
    ARRAY_FORMAT, /* the rest are what scipy.sparse.save_npz() writes */
    ARRAY_SHAPE,
    ARRAY_INDPTR,
    ARRAY_INDICES,
    ARRAY_DATA,
    ARRAY_IS_ARRAY,
    ARRAY_COUNT,
} ArrayRole;

/* An array that is kept as it came, until the upload has ended. */
typedef struct {
    const char *name; /* NULL if the upload has none */
    NpyArray array;
    Spool items;
} HeldArray;

/* Turns the items of a matrix, in C's order, into rows. Starts as {0}. */
typedef struct {
    Builder *builder;
    NpyArray array;
    uint64_t rows_done;
    size_t most_rows; /* in a batch */
    char *items;      /* of a batch that cannot be read in place */
    size_t used;
    double *numbers; /* room for as many, where the items are not floats or doubles already */
    float *floats;
} DenseRows;

MUST_CHECK bool dense_rows_init(DenseRows *rows, Builder *builder, const NpyArray *array,
                                Fault *fault);
MUST_CHECK bool dense_rows_feed(DenseRows *rows, const char *items, size_t size, Fault *fault);
/* Feeds it a whole matrix in Fortran's order. */
MUST_CHECK bool dense_rows_transpose(DenseRows *rows, Spool *items, Fault *fault);
/* The most that it allocates. */
size_t dense_rows_memory(const DenseRows *rows);
void dense_rows_clear(DenseRows *rows);

/* Adds the rows of SciPy's compressed sparse row matrix. */
MUST_CHECK bool add_csr_rows(Builder *builder, HeldArray arrays[ARRAY_COUNT], Fault *fault);

/* Reads the next items of an array as finite numbers. A fault names the array and the item. */
MUST_CHECK bool held_numbers(const HeldArray *held, SpoolReader *reader, size_t count,
                             double *numbers, Fault *fault);
