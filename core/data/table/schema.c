#include "core/data/table.h"

#include <errno.h>

#include "core/base/memory.h"
#include "core/data/table/sheet.h"

const char *const FEATURE_KIND_NAMES[FEATURE_KINDS] = {[FEATURE_NUMBER] = "number",
                                                       [FEATURE_CATEGORY] = "category",
                                                       [FEATURE_DATE] = "date",
                                                       [FEATURE_TEXT] = "text"};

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

static FeatureKind kind_of(const json_t *column)
{
    for (FeatureKind kind = 0; kind < FEATURE_KINDS; kind++)
        if (g_strcmp0(member_text(column, "type"), FEATURE_KIND_NAMES[kind]) == 0)
            return kind;
    return FEATURE_NUMBER;
}

static TableFeature feature_of(const json_t *column, Fault *fault)
{
    const json_t *listed = json_object_get(column, "categories");
    size_t count = json_array_size(listed);
    const char **categories = count ? TRY_ARRAY(const char *, count, fault) : NULL;
    for (size_t c = 0; categories && c < count; c++)
        categories[c] = json_string_value(json_array_get(listed, c));
    FeatureKind named = kind_of(column);
    return (TableFeature){
        .name = member_text(column, "name"),
        /* A column that categories= names may be empty. It is then a number that is never known. */
        .kind = count                       ? FEATURE_CATEGORY
                : named == FEATURE_CATEGORY ? FEATURE_NUMBER
                                            : named,
        .category_count = count,
        .categories = categories,
        .pooled = json_object_get(column, "pooled"),
    };
}

Table *table_from_json(json_t *json, Fault *fault)
{
    const json_t *columns = json_object_get(json, "columns");
    TableFeature *features = TRY_ARRAY(TableFeature, json_array_size(columns), fault);
    if (!features)
        return NULL;
    g_autoptr(Table) table = g_new(Table, 1);
    *table = (Table){.features = features,
                     .label = member_text(json, "label"),
                     .id = member_text(json, "id"),
                     .json = json_incref(json)};
    bool sound = json_is_array(columns);
    for (size_t c = 0; sound && c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        sound = is_column(column);
        if (!sound || !g_str_equal(member_text(column, "role"), "feature"))
            continue;
        TableFeature feature = feature_of(column, fault);
        if (feature.category_count && !feature.categories)
            return NULL;
        feature.ordinal = table->of_kind[feature.kind]++;
        features[table->count++] = feature;
    }
    if (!sound)
        fault_set(fault, ERR_BAD_TABLE, "a table's description is damaged");
    return sound ? g_steal_pointer(&table) : NULL;
}

/* Jansson's cost lies in the number of values far more than in their length. */
uint64_t table_parse_memory(const char *text, size_t size)
{
    static const uint16_t BYTES[UCHAR_MAX + 1] = {['{'] = 288, ['['] = 144, ['"'] = 52, [':'] = 32};
    uint64_t bytes = size;
    for (size_t i = 0; i < size; i++)
        bytes += BYTES[(unsigned char)text[i]];
    return bytes;
}

Table *table_parse(const char *text, size_t size, Fault *fault)
{
    errno = 0; /* Jansson reports some failed allocations as errors of syntax */
    json_auto_t *json = json_loadb(text, size, 0, NULL);
    if (json || errno != ENOMEM)
        return table_from_json(json, fault);
    fault_no_memory(fault);
    return NULL;
}

char table_delimiter(const Table *table)
{
    for (const char *mark = DELIMITERS; *mark; mark++)
        if (g_strcmp0(member_text(table->json, "delimiter"), delimiter_name(*mark)) == 0)
            return *mark;
    return '\0';
}

bool table_had_header(const Table *table)
{
    return json_is_true(json_object_get(table->json, "header"));
}
