#include "core/model/fingerprints.h"

#include "core/base/memory.h"
#include "core/data/hash.h"

#define ENTRIES_FOR_THREADS (1 << 18)

/* Both zeros have the same, and so have all NaNs. */
static uint32_t float_bits(double value)
{
    float usual = isnan(value) ? NAN : (float)value + 0.0F;
    uint32_t bits;
    memcpy(&bits, &usual, sizeof bits);
    return bits;
}

uint32_t row_fingerprint(const Model *model, const Dataset *rows, size_t row)
{
    unsigned first = rows->positional ? rows->base : model->base;
    const TableFeature *named = table_texts(model->table) ? model->table->features : NULL;
    uint64_t sum = 0;
    for (RowEntry entry = row_entries(&rows->x, row); next_entry(&entry);) {
        uint64_t feature = (uint64_t)entry.column - first;
        if (feature >= model->features)
            continue;
        uint64_t bits = named && named[feature].kind == FEATURE_TEXT
                            ? hash_text(text_of_cell(rows->cells, entry.value))
                            : float_bits(entry.value);
        sum += random_mix(bits + ((feature + 1) << 32));
    }
    return (uint32_t)sum;
}

uint32_t *row_fingerprints(const Model *model, const Dataset *rows, const uint32_t *listed,
                           size_t count, unsigned threads, Fault *fault)
{
    uint32_t *fingerprints = TRY_ARRAY(uint32_t, count, fault);
    if (!fingerprints)
        return NULL;
#pragma omp parallel for num_threads(threads) if (rows->nonzeros > ENTRIES_FOR_THREADS)
    for (size_t i = 0; i < count; i++)
        fingerprints[i] = row_fingerprint(model, rows, listed[i]);
    return fingerprints;
}
