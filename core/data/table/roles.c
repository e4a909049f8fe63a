/* What the options, or a model's schema, say of the columns. */
#include "core/data/table/sheet.h"

#include <string.h>

#include "core/base/warning.h"
#include "core/data/diagnostic.h"
#include "core/data/table/identifier.h"

#define NAME_COMMAS 16

static bool refuse_column(const Sheet *sheet, const char *name, Fault *fault)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t listed = 0, count = dictionary_count(sheet->by_name);
    for (; listed < count && names->len < sizeof fault->advice / 2; listed++)
        g_string_append_printf(names, "%s%s", listed ? ", " : "",
                               quote_string(dictionary_text(sheet->by_name, listed)).text);
    fault_set(fault, ERR_UNKNOWN_COLUMN, "the table has no column %s", quote_string(name).text);
    if (!sheet->names && !sheet->header.cells)
        return fault_advise(fault, "No header was found. Say header=true, or number the columns "
                                   "from 1.");
    return fault_advise(fault, "Its columns are %s%s", names->str,
                        listed < count ? " and more." : ".");
}

/* By name, or else by number. */
static Column *find_column(const Sheet *sheet, const char *given, Fault *fault)
{
    g_autofree char *name = g_strstrip(g_strdup(given));
    Column *column = sheet_column(sheet, name);
    guint64 number;
    if (!column && sheet->width &&
        g_ascii_string_to_unsigned(name, 10, 1, sheet->width, &number, NULL))
        column = &sheet->columns[number - 1];
    if (!column)
        refuse_column(sheet, name, fault);
    return column;
}

static bool refuse_twice(const Column *column, const char *what, Fault *fault)
{
    return fault_set(fault, ERR_INVALID_PARAMETER, "the column %s is given two %s",
                     quote_string(column->name).text, what);
}

/* An empty option takes back what an earlier reading said. */
static bool assign(Sheet *sheet, const char *name, ColumnRole role, ColumnType type, Fault *fault)
{
    if (!is_named(name))
        return true;
    Column *column = find_column(sheet, name, fault);
    if (!column)
        return false;
    if ((role && column->role && column->role != role) ||
        (type == TYPE_TEXT && column->role == ROLE_LABEL))
        return refuse_twice(column, "roles", fault);
    if (type && column->type && column->type != type)
        return refuse_twice(column, "types", fault);
    column->role = role ? role : column->role;
    column->type = type ? type : column->type;
    column->forced |= type != TYPE_UNKNOWN;
    return true;
}

/* Steps past the list's next name. One that holds commas needs no quotes, unless it has very many
 * or could be taken for a list. */
static char *take_name(const Sheet *sheet, const char **list)
{
    const char *rest = *list, *end = *list;
    char *name = list_take_item(&rest);
    if (**list != '"' || !sheet_column(sheet, name)) {
        for (int commas = 0; commas <= NAME_COMMAS && *end; commas++) {
            end += strcspn(end, ",");
            char *longer = g_strstrip(g_strndup(*list, end - *list));
            end += *end == ',';
            if (sheet_column(sheet, longer)) {
                g_free(name);
                name = g_steal_pointer(&longer);
                rest = end;
            }
            g_free(longer);
        }
    }
    *list = rest;
    return name;
}

static bool assign_list(Sheet *sheet, const char *list, ColumnRole role, ColumnType type,
                        Fault *fault)
{
    while (list && *list) {
        g_autofree char *name = take_name(sheet, &list);
        if (!assign(sheet, name, role, type, fault))
            return false;
    }
    return true;
}

/* A group or a time may be a feature or an id as well, but not the label. */
static bool find_beside(const Sheet *sheet, const char *name, Column **column, Fault *fault)
{
    if (!is_named(name))
        return true;
    *column = find_column(sheet, name, fault);
    return *column && ((*column)->role != ROLE_LABEL || refuse_twice(*column, "roles", fault));
}

bool sheet_assign(Sheet *sheet, Fault *fault)
{
    const TableOptions *options = &sheet->options;
    return assign(sheet, options->label, ROLE_LABEL, TYPE_UNKNOWN, fault) &&
           assign(sheet, options->id, ROLE_ID, TYPE_IDENTIFIER, fault) &&
           assign(sheet, options->weight, ROLE_WEIGHT, TYPE_NUMBER, fault) &&
           assign_list(sheet, options->ignore, ROLE_IGNORED, TYPE_UNKNOWN, fault) &&
           assign_list(sheet, options->numbers, ROLE_FEATURE, TYPE_NUMBER, fault) &&
           assign_list(sheet, options->categories, ROLE_FEATURE, TYPE_CATEGORY, fault) &&
           assign_list(sheet, options->text, ROLE_FEATURE, TYPE_TEXT, fault) &&
           assign_list(sheet, options->dates, ROLE_FEATURE, TYPE_DATE, fault) &&
           find_beside(sheet, options->group, &sheet->group, fault) &&
           find_beside(sheet, options->time, &sheet->time, fault);
}

static bool has_role(const json_t *described, const char *role)
{
    return g_strcmp0(member_text(described, "role"), role) == 0;
}

/* Without names on both sides, the columns must be the training table's: all, all but the label, or
 * only the features. */
static bool name_by_position(Sheet *sheet, Fault *fault)
{
    const Table *schema = sheet->schema;
    const json_t *columns = json_object_get(schema->json, "columns");
    size_t all = json_array_size(columns), width = sheet->width;
    if (width != all && width != all - (schema->label != NULL) && width != schema->count) {
        fault_set(
            fault, ERR_FEATURE_COUNT,
            "the rows have %zu columns, the training table had %zu, and one of them has no header",
            width, all);
        return fault_advise(fault, "Give both a header, or the same columns.");
    }
    dictionary_free(sheet->by_name);
    sheet->by_name = dictionary_new(true);
    for (size_t t = 0, c = 0; t < all && c < width; t++) {
        const json_t *described = json_array_get(columns, t);
        if (width != all && !has_role(described, "feature") &&
            (has_role(described, "label") || width == schema->count))
            continue;
        g_free(sheet->columns[c].name);
        sheet->columns[c].name = g_strdup(member_text(described, "name"));
        dictionary_add(sheet->by_name, sheet->columns[c++].name, SIZE_MAX);
    }
    if (table_had_header(schema))
        warning_add(sheet->warnings, WARN_NO_HEADER,
                    "the rows have no header, so their columns are taken to be in the training "
                    "table's order");
    return true;
}

static void adopt(Sheet *sheet, Column *column, const json_t *described, ColumnRole role)
{
    const json_t *categories = json_object_get(described, "categories");
    column->had_no_gaps = json_integer_value(json_object_get(described, "missing")) == 0;
    column->role = role;
    column->unit = member_text(described, "unit");
    column->type = categories ? TYPE_CATEGORY : TYPE_NUMBER;
    if (g_strcmp0(member_text(described, "type"), FEATURE_KIND_NAMES[FEATURE_TEXT]) == 0)
        column->type = TYPE_TEXT;
    if (g_strcmp0(member_text(described, "type"), FEATURE_KIND_NAMES[FEATURE_DATE]) == 0)
        column->type = TYPE_DATE;
    for (DateOrder order = ORDER_DMY; order < ORDER_COUNT; order++)
        if (g_strcmp0(member_text(described, "date_order"), date_order_name(order)) == 0)
            column->order = order;
    column->pooled = json_object_get(described, "pooled");
    if (!categories)
        return;
    column->dictionary = dictionary_new(sheet->options.keep_case);
    for (size_t c = 0; c < json_array_size(categories); c++)
        dictionary_add(column->dictionary, json_string_value(json_array_get(categories, c)),
                       SIZE_MAX);
}

static bool is_needed(const Sheet *sheet, const Column *column)
{
    const Table *schema = sheet->schema;
    for (size_t f = 0; f < schema->count; f++)
        if (sheet_column(sheet, schema->features[f].name) == column)
            return true;
    return false;
}

static bool match_column(Sheet *sheet, const json_t *described, Fault *fault)
{
    const char *name = member_text(described, "name");
    Column *column = sheet_column(sheet, name);
    if (has_role(described, "feature")) {
        if (!column) {
            refuse_column(sheet, name, fault);
            return fault_prefix(fault, "the model needs a feature");
        }
        size_t categories = json_array_size(json_object_get(described, "categories"));
        if (!memory_ask(sheet->memory, categories * DICTIONARY_TEXT_MEMORY, fault))
            return false;
        adopt(sheet, column, described, ROLE_FEATURE);
        g_ptr_array_add(sheet->features, column);
    } else if (has_role(described, "label")) {
        /* A stored table may have been told that its label goes by another name. */
        if (!column && sheet->options.label)
            column = sheet_column(sheet, sheet->options.label);
        if (column && !is_needed(sheet, column))
            adopt(sheet, column, described, ROLE_LABEL);
    }
    return true;
}

/* Any column can name the rows, even a feature. */
static bool match_id(Sheet *sheet, Fault *fault)
{
    const char *given = sheet->options.id, *trained = sheet->schema->id;
    if (is_named(given))
        return (sheet->id = find_column(sheet, given, fault));
    sheet->id = trained ? sheet_column(sheet, trained) : NULL;
    for (size_t c = 0; !sheet->id && c < sheet->width; c++)
        if (sheet->columns[c].role == ROLE_IGNORED && column_is_named_as_id(&sheet->columns[c]))
            sheet->id = &sheet->columns[c];
    return true;
}

bool sheet_match(Sheet *sheet, Fault *fault)
{
    bool named = sheet->header.cells && table_had_header(sheet->schema);
    if (!sheet->names && !named && !name_by_position(sheet, fault))
        return false;
    for (size_t c = 0; c < sheet->width; c++)
        sheet->columns[c].role = ROLE_IGNORED;
    const json_t *columns = json_object_get(sheet->schema->json, "columns");
    for (size_t t = 0; t < json_array_size(columns); t++)
        if (!match_column(sheet, json_array_get(columns, t), fault))
            return false;

    /* A model that learnt without labels can still be scored on some. */
    const char *label = sheet->schema->label ? NULL : sheet->options.label;
    Column *labels = is_named(label) ? sheet_column(sheet, label) : NULL;
    if (labels && labels->role == ROLE_IGNORED) {
        labels->role = ROLE_LABEL;
        labels->dictionary = dictionary_new(sheet->options.keep_case);
    }

    const char *weight = sheet->options.weight;
    Column *weights = is_named(weight) ? find_column(sheet, weight, fault) : NULL;
    if (weights && weights->role == ROLE_IGNORED)
        adopt(sheet, weights, NULL, ROLE_WEIGHT);
    return match_id(sheet, fault);
}
