#include "core/data/row_keys.h"

#include "core/base/memory.h"
#include "core/data/hash.h"
#include "core/data/table.h"
#include "core/data/table/dictionary.h"
#include "core/data/table/options.h"

/* Which spelling of a category is the commonest may change as rows are added. */
static uint64_t hash_of_any_spelling(const char *text)
{
    g_autofree char *folded = text_fold(text);
    return hash_text(folded);
}

/* For each feature, the hash of its name and then those of its categories. */
static GPtrArray *hash_names(const Table *table)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(TableOptions) options = {0};
    bool keep_case =
        table_options_parse(json_object_get(table->json, "options"), &options, &(Fault){0}) &&
        options.keep_case;
    for (size_t f = 0; f < table->count; f++) {
        const TableFeature *feature = &table->features[f];
        uint64_t *hashes = g_new(uint64_t, feature->category_count + 1);
        hashes[0] = hash_of_any_spelling(feature->name);
        for (size_t c = 0; c < feature->category_count; c++)
            hashes[c + 1] = (keep_case ? hash_text : hash_of_any_spelling)(feature->categories[c]);
        g_ptr_array_add(names, hashes);
    }
    return names;
}

static uint64_t hash_cell(const Table *table, const GPtrArray *names, const char *cells,
                          const RowEntry *entry)
{
    const uint64_t *hashes = names->pdata[entry->column - 1];
    if (table->features[entry->column - 1].kind == FEATURE_TEXT)
        return hashes[0] + 2 * hash_text(text_of_cell(cells, entry->value));
    bool is_category = table->features[entry->column - 1].category_count && !isnan(entry->value);
    return hashes[0] + 2 * (is_category ? hashes[(size_t)entry->value] : hash_number(entry->value));
}

uint64_t *dataset_row_keys(const Dataset *dataset, Fault *fault)
{
    const Table *table = dataset->table;
    if (table && table->schema)
        table = table->schema;
    g_autoptr(GPtrArray) names = table ? hash_names(table) : NULL;
    uint64_t *keys = TRY_ZEROS(uint64_t, dataset->x.rows, fault);
    for (size_t row = 0; keys && row < dataset->x.rows; row++)
        for (RowEntry entry = row_entries(&dataset->x, row); next_entry(&entry);)
            keys[row] += random_mix(table ? hash_cell(table, names, dataset->cells, &entry)
                                          : entry.column + hash_number(entry.value));
    return keys;
}
