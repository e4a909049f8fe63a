/* Brings columns to like sizes: x becomes (x - shift) * factor. */
#pragma once

#include "core/base/matrix.h"

typedef enum {
    SCALE_NONE,
    SCALE_STANDARD, /* mean 0, variance 1 */
    SCALE_MINMAX,   /* from 0 to 1 */
    SCALE_AUTO,     /* only in a job that is not resolved */
} Scale;

/* By Scale, and ending in NULL. */
extern const char *const SCALE_NAMES[];

/* A column that is not listed stays as it is. */
typedef struct {
    Scale method;
    size_t count;
    const uint32_t *column; /* ascending */
    const double *shift;
    const double *factor;
} Scaler;

/* The rows to learn from. */
typedef struct {
    const AccelMatrix *x;
    const uint32_t *rows;
    size_t count;
    const double *weight; /* by row number in x, or NULL for ones */
    bool shift_matters;   /* moving the origin would change the model */
    bool seeks_novelty;   /* a value in a column that these rows leave at 0 must count */
    bool extrapolates;    /* the model continues a trend beyond these rows */
    uint32_t flags_from;  /* unless 0, the columns from this one on are left as they are */
} ScalerInput;

double scaler_input_weight(const ScalerInput *input);

/* Shifting a column fills in its zeros. So a column that under half of the rows fill is not
 * shifted, unless that matters and at most so many columns are in use. */
#define SCALER_NARROW 256

MUST_CHECK bool scaler_fit(Scaler *scaler, Scale method, const ScalerInput *input, Fault *fault);
/* Only for a scaler that scaler_fit() made. */
void scaler_clear(Scaler *scaler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scaler, scaler_clear)

bool scaler_equal(const Scaler *a, const Scaler *b);
/* How many entries scaling may add to a row. */
size_t scaler_shifted(const Scaler *scaler);
/* Replaces the rows of `scaled`. Dense rows stay dense. */
MUST_CHECK bool scaler_apply(const Scaler *scaler, const AccelMatrix *x, Matrix *scaled,
                             Fault *fault);
