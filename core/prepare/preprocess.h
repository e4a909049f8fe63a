/* Turns raw rows into the vectors that a model sees. */
#pragma once

#include "core/prepare/encoder.h"

/* Points `rows` at the result, which the two matrices may hold. `cells` are those of the rows'
 * dataset. */
MUST_CHECK static inline bool preprocess_rows(const Encoder *encoder, const Scaler *scaler,
                                              AccelMatrix *rows, const char *cells, Matrix *encoded,
                                              Matrix *scaled, Fault *fault)
{
    if (encoder->table) {
        if (!encoder_apply(encoder, rows, cells, encoded, fault))
            return false;
        *rows = matrix_view(encoded);
    }
    if (scaler->count) {
        if (!scaler_apply(scaler, rows, scaled, fault))
            return false;
        *rows = matrix_view(scaled);
    }
    return true;
}
