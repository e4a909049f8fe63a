#include "core/data/table/options.h"

#include <string.h>

#include "core/data/complaint.h"

/* The first of each list stands for 1. */
static const char *const DELIMITER_NAMES[] = {"tab", "semicolon", "pipe", "comma", NULL};
static const char *const DECIMAL_NAMES[] = {"point", "comma", NULL};
static const char *const TRUTHS[] = {"true", "false", NULL};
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
    if (!given || *choice)
        return true;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return fault_set(fault, FAULT_INVALID, "invalid_parameter", "%s must be one of %s, not %s", key,
                     list, quote_string(given).text);
}

static char **split_list(const char *list)
{
    char **words = g_strsplit(list ? list : "", ",", -1);
    for (char **word = words; *word; word++)
        g_strstrip(*word);
    return words;
}

bool table_options_parse(const json_t *json, TableOptions *options, Fault *fault)
{
    *options = (TableOptions){
        .label = member_text(json, "label"),
        .id = member_text(json, "id"),
        .weight = member_text(json, "weight"),
        .ignore = member_text(json, "ignore"),
        .numbers = member_text(json, "numbers"),
        .categories = member_text(json, "categories"),
        .missing = {split_list(member_text(json, "missing")),
                    split_list(member_text(json, "not_missing"))},
    };

    int keep_case, bad_rows, header, decimal, delimiter;
    if (!choose(json, "keep_case", TRUTHS, NULL, &keep_case, fault) ||
        !choose(json, "bad_rows", BAD_ROWS, NULL, &bad_rows, fault) ||
        !choose(json, "header", TRUTHS, NULL, &header, fault) ||
        !choose(json, "decimal", DECIMAL_NAMES, ".,", &decimal, fault) ||
        !choose(json, "delimiter", DELIMITER_NAMES, DELIMITERS, &delimiter, fault))
        return false;
    options->keep_case = keep_case == 1;
    options->drop_bad_rows = bad_rows == 1;
    options->header = header;
    options->decimal = decimal;
    options->delimiter = delimiter ? DELIMITERS[delimiter - 1] : '\0';
    return true;
}

void table_options_clear(TableOptions *options)
{
    g_strfreev(options->missing.also);
    g_strfreev(options->missing.except);
}

const char *table_options_first(const json_t *json)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value)
        if (!g_str_equal(key, "charset"))
            return key;
    return NULL;
}
