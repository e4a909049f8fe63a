/* Turns a table's rows into vectors, whose columns count from 1 and are grouped by FeatureKind. A
 * number has one column, with the mean in place of a missing one. Each category has a column that
 * is 1 or 0, and so has "missing". A date has those of date_encoding.h. A text has a column for
 * each term of its vocabulary. A column that is empty in the training rows stays 0 for every row,
 * except that a one-class model keeps such a number, since it would be a novelty. */
#pragma once

#include "core/data/date_encoding.h"
#include "core/prepare/scaler.h"
#include "core/prepare/training_texts.h"
#include "core/text/vocabulary.h"

/* It is all zeros for a plain matrix. */
typedef struct {
    const Table *table;
    size_t numbers;
    size_t fixed_width; /* the columns before those of the texts, which the table alone decides */
    size_t width;
    const double *fill;        /* for each number */
    const DateEncoding *dates; /* for each date */
    const uint8_t *known;      /* [column - 1], up to `fixed_width` */
    Vocabulary *vocabularies;  /* for each text; NULL until they are learnt */
} Encoder;

/* One that has its table and sizes, and has learnt nothing. `table` may be NULL. */
Encoder encoder_shape(const Table *table);
/* How many columns a feature has. */
size_t encoder_feature_width(const Encoder *encoder, const TableFeature *feature);
/* Each feature's first column, for g_free(). */
uint32_t *encoder_columns(const Encoder *encoder);
/* Names for the columns from 1, for g_strfreev(): "age", "sex=male", "sex missing", "note: ok". */
char **encoder_names(const Encoder *encoder);

/* `input` has rows of the dataset. `texts` may be NULL for a table that has none. */
MUST_CHECK bool encoder_fit(Encoder *encoder, const Dataset *dataset, const TrainingTexts *texts,
                            const ScalerInput *input, Fault *fault);
/* Only for an encoder that encoder_fit() made. */
void encoder_clear(Encoder *encoder);
/* For any encoder. */
void encoder_clear_vocabularies(Encoder *encoder);

bool encoder_equal(const Encoder *a, const Encoder *b);
/* Replaces the rows of `encoded`, which borrows x's if there is nothing to change. `cells` are
 * those of x's dataset. */
MUST_CHECK bool encoder_apply(const Encoder *encoder, const AccelMatrix *x, const char *cells,
                              Matrix *encoded, Fault *fault);
/* The same, but faster, for all rows of the dataset that it was fitted to. */
MUST_CHECK bool encoder_apply_to_training(const Encoder *encoder, const AccelMatrix *x,
                                          const TrainingTexts *texts, Matrix *encoded,
                                          Fault *fault);

/* The same rows to learn from, once `encoded`: only their numbers are for scaling. */
ScalerInput encoder_output(const Encoder *encoder, ScalerInput input, const AccelMatrix *encoded);

/* About how large any dataset's rows are once they are encoded. No rows are read. */
typedef struct {
    double columns;
    double entries;
    double text_bytes; /* of memory, to learn from its texts */
} EncodedSize;

EncodedSize encoded_size(const Dataset *dataset);
