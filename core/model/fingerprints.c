#include "core/model/fingerprints.h"

#include "accel/wide.h"
#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/data/hash.h"

#define ENTRIES_FOR_THREADS (1 << 18)

/* A sum of these tells rows apart. A zero adds nothing, so it may as well be stored or not. The mix
 * is MurmurHash3's last step: it keeps to 32 bits, which every vector unit can multiply. */
static uint32_t number_term(uint32_t feature, float value)
{
    float usual = isnan(value) ? NAN : value;
    uint32_t bits;
    memcpy(&bits, &usual, sizeof bits);
    bits += (feature + 1) * 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return (bits ^ bits >> 16) & -(uint32_t)(usual != 0);
}

static uint64_t sum_with_texts(const Model *model, const Dataset *rows, size_t row, unsigned first)
{
    uint64_t sum = 0;
    for (RowEntry entry = row_entries_in(&rows->x, row, first, model->features);
         next_entry(&entry);) {
        uint64_t feature = entry.column - first;
        sum += model->table->features[feature].kind == FEATURE_TEXT
                   ? random_mix(hash_text(text_of_cell(rows->cells, entry.value)) + feature)
                   : number_term(feature, (float)entry.value);
    }
    return sum;
}

ALSO_WIDE static uint32_t sum_of_numbers(const AccelMatrix *x, size_t row, unsigned first,
                                         size_t features)
{
    const RowEntry span = row_entries_in(x, row, first, features);
    uint32_t sum = 0;
    for (uint64_t at = span.next; at < span.end; at++) {
        uint32_t column =
            matrix_is_dense(&span.x) ? (uint32_t)(at - span.origin) : span.x.column[at];
        sum += number_term(column - first, (float)stored_value(&span.x, at));
    }
    return sum;
}

uint32_t row_fingerprint(const Model *model, const Dataset *rows, size_t row)
{
    unsigned first = rows->positional ? rows->base : model->base;
    if (table_texts(model->table))
        return (uint32_t)sum_with_texts(model, rows, row, first);
    return sum_of_numbers(&rows->x, row, first, model->features);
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

bool fingerprint_set_init(FingerprintSet *set, const uint32_t *fingerprints, size_t count,
                          Fault *fault)
{
    *set = (FingerprintSet){TRY_ARRAY(uint32_t, count, fault), count};
    if (!set->sorted)
        return false;
    memcpy(set->sorted, fingerprints, count * sizeof *fingerprints);
    qsort(set->sorted, count, sizeof *fingerprints, compare_uint32s);
    return true;
}

void fingerprint_set_clear(FingerprintSet *set)
{
    g_free(set->sorted);
}

bool fingerprint_set_has(const FingerprintSet *set, uint32_t fingerprint)
{
    return bsearch(&fingerprint, set->sorted, set->count, sizeof fingerprint, compare_uint32s);
}
