/* The options for reading a table, checked. They borrow from the JSON that they came from. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "core/base/fault.h"
#include "core/data/date.h"
#include "core/data/table/cell.h"

typedef enum {
    SETTING_AUTO,
    SETTING_TRUE,
    SETTING_FALSE,
} Setting;

#define DELIMITERS "\t;|," /* rarest first, since the earlier wins if two fit equally */

typedef struct {
    /* Columns, or lists of them, as written; NULL if not given. */
    const char *label, *id, *weight, *group, *time, *ignore, *numbers, *categories, *dates, *text;
    MissingWords missing;
    bool keep_case;
    bool drop_bad_rows;
    Setting header;
    Setting total;
    bool has_skip_lines;
    uint64_t skip_lines;
    Decimal decimal;
    DateOrder date_order;
    char delimiter; /* or 0 */
} TableOptions;

/* `json` may be NULL. The options need clearing even after a failure. */
MUST_CHECK bool table_options_parse(const json_t *json, TableOptions *options, Fault *fault);
void table_options_clear(TableOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableOptions, table_options_clear)

/* Steps past a list's next item and its comma, and returns the item trimmed. One in double quotes
 * may hold commas, and doubles its own quotes. */
char *list_take_item(const char **list);

/* NULL for 0, DECIMAL_UNKNOWN and ORDER_UNKNOWN. */
const char *delimiter_name(char delimiter);
const char *decimal_name(Decimal decimal);
const char *date_order_name(DateOrder order);

/* A member's text, or NULL. */
static inline const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
