/* Support vectors and their coefficients in few bytes, without loss. Writing a model to disk costs
 * more than a small fit, so this is part of a job's time. */
#pragma once

#include "core/base/matrix.h"
#include "core/model/sections.h"

/* Some rows of a matrix: all of them if `rows` is NULL. */
typedef struct {
    const AccelMatrix *x;
    const uint32_t *rows;
    size_t count;
    unsigned threads; /* that may pack them */
} RowSelection;

/* Each writer needs room for its bound, though it touches only the part that it fills, and returns
 * where it ended. Each reader fails with "model_corrupt" unless it finds what a writer wrote. */

size_t packed_rows_bound(const RowSelection *selection);
uint8_t *pack_rows(uint8_t *out, const RowSelection *selection);
/* Dense rows may borrow the reader's bytes. */
MUST_CHECK bool unpack_rows(SectionReader *reader, size_t rows, size_t columns, Matrix *matrix,
                            Fault *fault);

/* For numbers of which many are zero. The array is for g_free(). */
size_t packed_numbers_bound(size_t count);
uint8_t *pack_numbers(uint8_t *out, const double *numbers, size_t count);
double *unpack_numbers(SectionReader *reader, size_t count, Fault *fault);

typedef struct {
    size_t entries;
    size_t bytes; /* that unpacking allocates for them */
} UnpackedSize;

/* Of the rows that follow so many packed numbers. It unpacks nothing, and gives zeros where the
 * readers would refuse. */
UnpackedSize unpacked_size_after(SectionReader reader, size_t numbers);

/* A section of finite numbers, or NULL. */
const double *take_finite(SectionReader *reader, size_t count);

/* Returns false. */
bool fault_corrupt_model(Fault *fault, const char *part);
