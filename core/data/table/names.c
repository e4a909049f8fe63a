/* Gives each column a name of its own. */
#include "core/data/table/sheet.h"

#include <string.h>

/* A column without a name is known by its number, and "age" again in column 5 is "age (5)". */
static void name_column(Sheet *sheet, size_t c, const char *given)
{
    g_autofree char *base =
        *given ? g_utf8_substring(given, 0, MIN(g_utf8_strlen(given, -1), LABEL_MAX_BYTES))
               : g_strdup_printf("%zu", c + 1);
    char *name = g_strdup(base);
    for (size_t n = c + 1; sheet_column(sheet, name); n += sheet->width) {
        g_free(name);
        name = g_strdup_printf("%s (%zu)", base, n);
    }
    sheet->columns[c].name = name;
    dictionary_add(sheet->by_name, name, SIZE_MAX);
}

/* Whether two names differ only as "t" and "T" do. Names must then match exactly. */
static bool has_similar_names(const Sheet *sheet, const char **names)
{
    g_autoptr(Dictionary) own = dictionary_new(false), trained = dictionary_new(false);
    for (size_t c = 0; c < sheet->width; c++)
        dictionary_add(own, names[c], SIZE_MAX);
    for (size_t f = 0; sheet->schema && f < sheet->schema->count; f++)
        dictionary_add(trained, sheet->schema->features[f].name, SIZE_MAX);
    const char *one, *other;
    return dictionary_merged(own, &one, &other) || dictionary_merged(trained, &one, &other);
}

void sheet_name_columns(Sheet *sheet)
{
    g_autofree const char **names = g_new(const char *, sheet->width + 1);
    record_split(&sheet->header, names, sheet->width);
    if (sheet->header.cells && g_str_has_prefix(names[0], "# ")) /* NumPy's header */
        names[0] += strlen("# ");
    sheet->columns = g_new0(Column, sheet->width);
    for (size_t c = 0; c < sheet->width; c++)
        sheet->columns[c].is_unnamed = sheet->header.cells ? !*names[c] : c >= sheet->least_cells;
    sheet->by_name = dictionary_new(has_similar_names(sheet, names));
    for (size_t c = 0; c < sheet->width; c++)
        name_column(sheet, c,
                    sheet->names ? json_string_value(json_array_get(sheet->names, c)) : names[c]);
}
