#include "core/data/table/options.h"

#include <string.h>

#include "core/data/diagnostic.h"

/* choose() numbers the names of each list from 1. */
static const char *const DELIMITER_NAMES[] = {"tab", "semicolon", "pipe", "comma", NULL};
static const char *const DECIMAL_NAMES[] = {"point", "comma", NULL};
static const char *const ORDER_NAMES[] = {"dmy", "mdy", "ymd", NULL};
static const char *const BOOLEANS[] = {"true", "false", NULL};
static const char *const BAD_ROWS[] = {"drop", "refuse", NULL};

const char *delimiter_name(char delimiter)
{
    const char *all = DELIMITERS;
    return delimiter ? DELIMITER_NAMES[strchr(all, delimiter) - all] : NULL;
}

const char *decimal_name(Decimal decimal)
{
    return decimal ? DECIMAL_NAMES[decimal - 1] : NULL;
}

const char *date_order_name(DateOrder order)
{
    return order ? ORDER_NAMES[order - 1] : NULL;
}

/* Gives the value's place among the names from 1, or 0 if it is absent. `marks`, unless NULL, has
 * a character that may stand for each name. */
static bool choose(const json_t *json, const char *key, const char *const *names, const char *marks,
                   int *choice, Fault *fault)
{
    const char *given = member_text(json, key);
    *choice = 0;
    for (int n = 0; given && names[n]; n++)
        if (g_ascii_strcasecmp(given, names[n]) == 0 ||
            (marks && given[0] == marks[n] && !given[1]))
            *choice = n + 1;
    if (!given || !*given || *choice)
        return true;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return fault_set(fault, ERR_INVALID_PARAMETER, "%s must be one of %s, not %s", key, list,
                     quote_string(given).text);
}

static bool parse_skip_lines(const char *given, TableOptions *options, Fault *fault)
{
    options->has_skip_lines = given && *given;
    return !options->has_skip_lines ||
           g_ascii_string_to_unsigned(given, 10, 0, UINT32_MAX, &options->skip_lines, NULL) ||
           fault_set(fault, ERR_INVALID_PARAMETER, "skip_lines must be a number of lines, not %s",
                     quote_string(given).text);
}

/* Where the item's comma or the list's end is, or NULL unless the whole item is in quotes. */
static const char *unquote(const char *at, GString *item)
{
    at += strspn(at, " ");
    if (*at++ != '"')
        return NULL;
    for (; *at && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"'))
        g_string_append_c(item, *at);
    if (!*at++)
        return NULL;
    at += strspn(at, " ");
    return *at == ',' || !*at ? at : NULL;
}

char *list_take_item(const char **list)
{
    GString *item = g_string_new(NULL);
    const char *end = unquote(*list, item);
    if (!end) {
        end = *list + strcspn(*list, ",");
        g_string_append_len(g_string_truncate(item, 0), *list, end - *list);
    }
    *list = end + (*end == ',');
    return g_strstrip(g_string_free(item, false));
}

static char **split_list(const char *list)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    while (list && *list)
        g_ptr_array_add(items, list_take_item(&list));
    g_ptr_array_add(items, NULL);
    return (char **)g_ptr_array_steal(items, NULL);
}

bool table_options_parse(const json_t *json, TableOptions *options, Fault *fault)
{
    *options = (TableOptions){
        .label = member_text(json, "label"),
        .id = member_text(json, "id"),
        .weight = member_text(json, "weight"),
        .group = member_text(json, "group"),
        .time = member_text(json, "time"),
        .ignore = member_text(json, "ignore"),
        .numbers = member_text(json, "numbers"),
        .categories = member_text(json, "categories"),
        .dates = member_text(json, "dates"),
        .text = member_text(json, "text"),
        .missing = {split_list(member_text(json, "missing")),
                    split_list(member_text(json, "not_missing"))},
    };

    int keep_case, bad_rows, header, total, decimal, date_order, delimiter;
    if (!choose(json, "keep_case", BOOLEANS, NULL, &keep_case, fault) ||
        !choose(json, "bad_rows", BAD_ROWS, NULL, &bad_rows, fault) ||
        !choose(json, "header", BOOLEANS, NULL, &header, fault) ||
        !choose(json, "total", BOOLEANS, NULL, &total, fault) ||
        !parse_skip_lines(member_text(json, "skip_lines"), options, fault) ||
        !choose(json, "decimal", DECIMAL_NAMES, ".,", &decimal, fault) ||
        !choose(json, "date_order", ORDER_NAMES, NULL, &date_order, fault) ||
        !choose(json, "delimiter", DELIMITER_NAMES, DELIMITERS, &delimiter, fault))
        return false;
    options->keep_case = keep_case == 1;
    options->drop_bad_rows = bad_rows == 1;
    options->header = header;
    options->total = total;
    options->decimal = decimal;
    options->date_order = date_order;
    options->delimiter = delimiter ? DELIMITERS[delimiter - 1] : '\0';
    return true;
}

void table_options_clear(TableOptions *options)
{
    g_strfreev(options->missing.also);
    g_strfreev(options->missing.except);
}
