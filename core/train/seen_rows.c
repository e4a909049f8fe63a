#include "core/train/seen_rows.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/model/fingerprints.h"
#include "core/predict/predictor.h"

#define NO_ROW SIZE_MAX

uint64_t prepared_row_hash(const AccelMatrix *x, size_t row)
{
    uint64_t hash = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        float value = (float)entry.value;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        if (value != 0)
            hash += random_mix((uint64_t)entry.column << 32 | bits);
    }
    return hash;
}

/* By row as the model reads them, the row of `train`, or NO_ROW. A table is read again for the
 * model, and then also has the rows that lack a label, at weight 0. So only rows that have weight
 * are paired off. */
static size_t *pair_rows(const Dataset *read, const Dataset *train, Fault *fault)
{
    size_t *paired = TRY_ARRAY(size_t, read->x.rows, fault);
    bool same_rows = read->x.rows == train->x.rows;
    for (size_t row = 0, own = 0; paired && row < read->x.rows; row++) {
        while (!same_rows && own < train->x.rows && row_weight(train, own) == 0)
            own++;
        bool has_pair = own < train->x.rows && (same_rows || row_weight(read, row) != 0);
        paired[row] = has_pair ? own++ : NO_ROW;
    }
    return paired;
}

static bool read_as_model(SeenRows *seen, const JobRun *run, Fault *fault)
{
    const Model *model = run->spec->warm_model;
    g_auto(Predictor) predictor = {0};
    g_auto(Batch) batch = {0};
    if (!predictor_init(&predictor, model, run->train, &(PredictOptions){0}, 0, 0, fault))
        return false;
    g_autofree size_t *paired = pair_rows(predictor.rows, run->train, fault);
    for (AccelMatrix x; paired && predictor_next(&predictor, &batch);) {
        if (!predictor_vectors(&predictor, &batch, &x, fault))
            return false;
#pragma omp parallel for num_threads(run->workspace->accel->host_threads)
        for (size_t row = 0; row < batch.rows; row++) {
            size_t own = paired[batch.first + row];
            if (own == NO_ROW)
                continue;
            if (seen->fingerprint)
                seen->fingerprint[own] = row_fingerprint(model, predictor.rows, batch.first + row);
            seen->hash[own] = prepared_row_hash(&x, row);
        }
    }
    return paired;
}

bool seen_rows_init(SeenRows *seen, const JobRun *run, Fault *fault)
{
    const Model *model = run->spec->warm_model;
    size_t rows = run->train->x.rows;
    seen->hash = TRY_ZEROS(uint64_t, rows, fault);
    if (!seen->hash || (model->sums && !(seen->fingerprint = TRY_ZEROS(uint32_t, rows, fault))))
        return false;
    if (model->functions.kernel.type != ACCEL_PRECOMPUTED)
        return read_as_model(seen, run, fault) || fault_prefix(fault, "warm_start");
    for (size_t row = 0; row < rows; row++)
        seen->hash[row] = prepared_row_hash(&run->workspace->vectors, row);
    return true;
}

void seen_rows_clear(SeenRows *seen)
{
    g_free(seen->hash);
    g_free(seen->fingerprint);
}
