#include "core/promote/support_check.h"

#include <string.h>

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/predict/predictor.h"

#define DROPPED_BITS 36 /* of a double's 52 */

/* A whole number that a double holds exactly. */
static double rough_hash(const AccelMatrix *x, size_t row)
{
    uint64_t sum = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        uint64_t bits;
        memcpy(&bits, &entry.value, sizeof bits);
        uint64_t rounded = (bits + (UINT64_C(1) << (DROPPED_BITS - 1))) >> DROPPED_BITS;
        sum += random_mix((uint64_t)entry.column << 32 | rounded);
    }
    return (double)(sum >> 11);
}

bool count_vector_rows(const Model *model, const Dataset *rows, size_t *count, Fault *fault)
{
    const AccelMatrix *vectors = &model->functions.vectors;
    g_autofree double *hashes = TRY_ARRAY(double, vectors->rows, fault);
    g_auto(Predictor) predictor = {0};
    if (!hashes || !predictor_init(&predictor, model, rows, &(PredictOptions){0}, 0, 0, fault))
        return false;
    for (size_t v = 0; v < vectors->rows; v++)
        hashes[v] = rough_hash(vectors, v);
    qsort(hashes, vectors->rows, sizeof *hashes, compare_doubles);

    *count = 0;
    g_auto(Batch) batch = {0};
    while (predictor_next(&predictor, &batch)) {
        AccelMatrix x;
        if (!predictor_vectors(&predictor, &batch, &x, fault))
            return false;
        for (size_t row = 0; row < x.rows; row++) {
            double hash = rough_hash(&x, row);
            *count += bsearch(&hash, hashes, vectors->rows, sizeof hash, compare_doubles) != NULL;
        }
    }
    return true;
}
