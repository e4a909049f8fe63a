/* Turns a table's rows into vectors. The numbers come first, from column 1, with the mean in place
 * of a missing one. Then each category of each other feature has a column that is 1 or 0, and so
 * has "missing". A column that is empty in the training rows stays 0 for every row, except that a
 * one-class model keeps such a number, since it would be a novelty. */
#pragma once

#include "core/data/table.h"
#include "core/prepare/scaler.h"

/* It is all zeros for a plain matrix. */
typedef struct {
    const Table *table;
    size_t numbers;
    size_t width;
    const double *fill;   /* for each number */
    const uint8_t *known; /* [column - 1] */
} Encoder;

/* One that has its table and sizes, and has learnt nothing. `table` may be NULL. */
Encoder encoder_shape(const Table *table);
/* Each feature's first column, for g_free(). */
uint32_t *encoder_columns(const Encoder *encoder);
/* Names for the columns from 1, for g_strfreev(): "age", "sex=male", "sex missing". */
char **encoder_names(const Encoder *encoder);

MUST_CHECK bool encoder_fit(Encoder *encoder, const Table *table, const ScalerInput *input,
                            Fault *fault);
/* Only for an encoder that encoder_fit() made. */
void encoder_clear(Encoder *encoder);

bool encoder_equal(const Encoder *a, const Encoder *b);
/* Replaces the rows of `encoded`, which borrows x's if there is nothing to change. */
MUST_CHECK bool encoder_apply(const Encoder *encoder, const AccelMatrix *x, Matrix *encoded,
                              Fault *fault);

/* The same rows to learn from, once `encoded`: only their numbers are for scaling. */
ScalerInput encoder_output(const Encoder *encoder, ScalerInput input, const AccelMatrix *encoded);
