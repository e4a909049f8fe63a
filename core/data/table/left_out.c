/* Says which columns were left out for their type, and how to use them all the same. */
#include "core/data/table/sheet.h"

#include "core/base/warning.h"
#include "core/data/diagnostic.h"

#define NAMES_REFUSED 3 /* a fault has less room than a warning */

typedef bool ColumnTest(const json_t *column);

static bool is_left_out(const json_t *column)
{
    return member_text(column, "left_out") != NULL;
}

static bool is_inferred_group(const json_t *column)
{
    return g_strcmp0(member_text(column, "left_out"), "group") == 0;
}

static bool is_unused(const json_t *column)
{
    const char *role = member_text(column, "role");
    return g_str_equal(role, "ignored") || g_str_equal(role, "id");
}

/* Such as: "note" (text), "day" (date) and 2 more */
static char *list_columns(const json_t *columns, ColumnTest *test, size_t most)
{
    GString *list = g_string_new(NULL);
    size_t count = 0;
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        if (test(column) && count++ < most)
            g_string_append_printf(list, "%s%s (%s)", count > 1 ? ", " : "",
                                   quote_string(member_text(column, "name")).text,
                                   member_text(column, is_left_out(column) ? "left_out" : "role"));
    }
    if (count > most)
        g_string_append_printf(list, " and %zu more", count - most);
    return g_string_free(list, false);
}

/* A sentence for the first column that each option would make a feature, or "". A model
 * would only learn a group by heart, so that gets a reason instead. */
static char *advise(const json_t *columns)
{
    static const char *const OPTIONS[][2] = {
        {"number", "numbers"}, {"category", "categories"}, {"text", "text"}};
    GString *advice = g_string_new(NULL);
    for (size_t c = 0; c < json_array_size(columns); c++)
        if (is_inferred_group(json_array_get(columns, c)))
            g_string_append_printf(
                advice, "The label hardly varies within a value of %s, so such rows stay together.",
                quote_string(member_text(json_array_get(columns, c), "name")).text);
    for (size_t o = 0; o < G_N_ELEMENTS(OPTIONS); o++) {
        for (size_t c = 0; c < json_array_size(columns); c++) {
            const json_t *column = json_array_get(columns, c);
            if (g_strcmp0(member_text(column, "usable_as"), OPTIONS[o][0]) != 0 ||
                is_inferred_group(column))
                continue;
            g_string_append_printf(advice, "%sTo train on %s, name it in %s=.",
                                   advice->len ? " " : "",
                                   quote_string(member_text(column, "name")).text, OPTIONS[o][1]);
            break;
        }
    }
    return g_string_free(advice, false);
}

void warn_of_left_out(json_t *warnings, const json_t *columns)
{
    g_autofree char *list = list_columns(columns, is_left_out, NAMES_SHOWN),
                    *advice = advise(columns);
    if (*list)
        warning_add(warnings, WARN_COLUMNS_LEFT_OUT, "these columns are left out: %s%s%s", list,
                    *advice ? ". " : "", advice);
}

bool table_check_features(const Table *table, Fault *fault)
{
    if (table->count || table->schema)
        return true;
    const json_t *columns = json_object_get(table->json, "columns");
    g_autofree char *list = list_columns(columns, is_unused, NAMES_REFUSED),
                    *advice = advise(columns);
    fault_set(fault, ERR_NO_FEATURES, "the table has no column to learn from%s%s",
              *list ? ", since these are left out: " : "", list);
    return fault_advise(fault, "%s",
                        *advice ? advice : "Add a column of numbers, categories or text.");
}
