/* A model keeps a short hash of each row that it was trained on, so that it can later be scored on
 * other rows, whatever has become of its dataset. The hash is part of the model's format.
 *
 * It covers the features alone, as the model reads them and at float32's precision. A row is still
 * recognised after it has moved, been given another label or column, or come in another format. */
#pragma once

#include "core/model/model.h"

/* Of a row that has been matched to a model of this shape. */
uint32_t row_fingerprint(const Model *model, const Dataset *rows, size_t row);

/* Of each of the rows listed, for g_free(). */
uint32_t *row_fingerprints(const Model *model, const Dataset *rows, const uint32_t *listed,
                           size_t count, unsigned threads, Fault *fault);

/* Starts as {0}. */
typedef struct {
    uint32_t *sorted;
    size_t count;
} FingerprintSet;

MUST_CHECK bool fingerprint_set_init(FingerprintSet *set, const uint32_t *fingerprints,
                                     size_t count, Fault *fault);
void fingerprint_set_clear(FingerprintSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FingerprintSet, fingerprint_set_clear)
bool fingerprint_set_has(const FingerprintSet *set, uint32_t fingerprint);
