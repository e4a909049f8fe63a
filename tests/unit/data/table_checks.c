#include "tests/unit/data/table_checks.h"

#include <string.h>

json_t *options_of(const char *query)
{
    json_t *options = json_object();
    g_auto(GStrv) pairs = g_strsplit(query, "&", -1);
    for (char **pair = pairs; *pair; pair++) {
        const char *equals = strchr(*pair, '=');
        g_autofree char *name = g_strndup(*pair, equals - *pair);
        json_object_set_new(options, name, json_string(equals + 1));
    }
    return options;
}

Dataset *table_for(const Dataset *trained, const char *text, const char *query)
{
    json_auto_t *options = options_of(query);
    Dataset *dataset =
        accepted_as(text, strlen(text),
                    (DatasetOptions){.table = options, .schema = trained ? trained->table : NULL});
    assert_non_null(dataset->table);
    return dataset;
}

Dataset *table(const char *text, const char *query)
{
    return table_for(NULL, text, query);
}

Fault table_refused(const char *text, const char *query, const char *code, const char *words)
{
    json_auto_t *options = options_of(query);
    return refused_as(text, strlen(text), (DatasetOptions){.table = options}, code, words);
}

void assert_cells(const Dataset *dataset, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const AccelMatrix *x = &dataset->x;
    for (size_t r = 0; r < x->rows; r++) {
        for (size_t c = 1; c < x->columns; c++)
            g_string_append_printf(text, c > 1 ? " %g" : "%g", row_value(x, r, c));
        g_string_append_c(text, '|');
    }
    assert_string_equal(text->str, expected);
}

bool warns(const Dataset *dataset, const char *code, const char *words)
{
    json_auto_t *warnings = dataset_warnings(dataset);
    size_t w;
    json_t *warning;
    json_array_foreach (warnings, w, warning)
        if (g_str_equal(json_string_value(json_object_get(warning, "code")), code) &&
            strstr(json_string_value(json_object_get(warning, "message")), words))
            return true;
    return false;
}
