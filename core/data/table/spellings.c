/* Spells out the matching of a category's cells, for a reader that cannot trim or fold them. */
#include "core/data/table/sheet.h"

#include <string.h>

typedef struct {
    TableOptions options;
    Dictionary *categories;
    size_t missing;
    GTree *found; /* from a text to its category */
} Speller;

/* Takes the text, and keeps it if a cell so written would mean anything. */
static void try_text(Speller *speller, char *text)
{
    const char *begin = text, *end = text + strlen(text);
    trim_padding(&begin, &end);
    g_autofree char *cell = g_strndup(begin, end - begin);
    size_t category = cell_is_missing(cell, &speller->options.missing)
                          ? speller->missing
                          : dictionary_find(speller->categories, cell);
    if (category == DICTIONARY_ABSENT)
        g_free(text);
    else
        g_tree_insert(speller->found, text, GSIZE_TO_POINTER(category));
}

static void try_usual_cases(Speller *speller, const char *const *words)
{
    for (; *words; words++) {
        char *capitalised = g_ascii_strdown(*words, -1);
        *capitalised = g_ascii_toupper(*capitalised);
        try_text(speller, capitalised);
        try_text(speller, g_strdup(*words));
        try_text(speller, g_ascii_strdown(*words, -1));
        try_text(speller, g_ascii_strup(*words, -1));
    }
}

static int compare_texts(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void spelling_clear(void *spelling)
{
    g_free(((TableSpelling *)spelling)->text);
}

static gboolean list_spelling(void *text, void *category, void *list)
{
    TableSpelling spelling = {g_strdup(text), GPOINTER_TO_SIZE(category)};
    g_array_append_val(list, spelling);
    return false; /* go on */
}

GArray *table_spellings(const Table *table, size_t feature)
{
    const TableFeature *column = &table->features[feature];
    Speller speller = {.missing = column->category_count,
                       .found = g_tree_new_full(compare_texts, NULL, g_free, NULL)};
    bool has_options =
        table_options_parse(json_object_get(table->json, "options"), &speller.options, &(Fault){0});
    speller.categories = dictionary_new(speller.options.keep_case);
    for (size_t c = 0; c < column->category_count; c++)
        dictionary_add(speller.categories, column->categories[c], SIZE_MAX);

    try_text(&speller, g_strdup(""));
    try_usual_cases(&speller, USUAL_MISSING);
    if (has_options)
        try_usual_cases(&speller, (const char *const *)speller.options.missing.also);
    for (size_t c = 0; c < column->category_count; c++)
        try_text(&speller, g_strdup(column->categories[c]));
    const json_t *seen = json_object_get(json_object_get(table->json, "spellings"), column->name);
    for (size_t s = 0; s < json_array_size(seen); s++)
        if (json_is_string(json_array_get(seen, s)))
            try_text(&speller, g_strdup(json_string_value(json_array_get(seen, s))));

    GArray *list = g_array_new(false, false, sizeof(TableSpelling));
    g_array_set_clear_func(list, spelling_clear);
    g_tree_foreach(speller.found, list_spelling, list);
    table_options_clear(&speller.options);
    dictionary_free(speller.categories);
    g_tree_unref(speller.found);
    return list;
}
