#include "core/data/table.h"

#include "core/data/table/options.h"

void table_free(Table *table)
{
    if (!table)
        return;
    for (size_t f = 0; f < table->count; f++)
        g_free((void *)table->features[f].categories);
    g_free((void *)table->features);
    json_decref(table->json);
    g_free(table);
}

static bool is_column(const json_t *column)
{
    const json_t *categories = json_object_get(column, "categories");
    for (size_t c = 0; c < json_array_size(categories); c++)
        if (!json_is_string(json_array_get(categories, c)))
            return false;
    return member_text(column, "name") && member_text(column, "role");
}

static TableFeature feature_of(const json_t *column)
{
    const json_t *listed = json_object_get(column, "categories");
    size_t count = json_array_size(listed);
    const char **categories = g_new(const char *, count);
    for (size_t c = 0; c < count; c++)
        categories[c] = json_string_value(json_array_get(listed, c));
    return (TableFeature){member_text(column, "name"), count, categories};
}

Table *table_from_json(json_t *json, Fault *fault)
{
    const json_t *columns = json_object_get(json, "columns");
    TableFeature *features = g_new(TableFeature, json_array_size(columns));
    g_autoptr(Table) table = g_new(Table, 1);
    *table = (Table){.features = features,
                     .label = member_text(json, "label"),
                     .id = member_text(json, "id"),
                     .json = json_incref(json)};
    bool sound = json_is_array(columns);
    for (size_t c = 0; sound && c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        sound = is_column(column);
        if (sound && g_str_equal(member_text(column, "role"), "feature"))
            features[table->count++] = feature_of(column);
    }
    if (!sound)
        fault_set(fault, ERR_BAD_TABLE, "a table's description is damaged");
    return sound ? g_steal_pointer(&table) : NULL;
}
