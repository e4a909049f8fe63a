/* JSON: {"x": [ROW, ...], "y": [...], "weight": [...]}, or the list of rows alone. A row is a list
 * of values, an object from index to value, or a record. Deeper nesting is refused. */
#include "core/data/formats/parser.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

#include "core/base/json_pointer.h"
#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/formats/records.h"
#include "core/data/formats/surrogates.h"
#include "core/data/token.h"

#define TOKEN_MAX_BYTES (1 << 20) /* yajl would buffer one of any length */
#define POINTER_KEY_BYTES 80      /* a longer key is left out of a fault's pointer */

typedef enum {
    AT_TOP,
    IN_DOCUMENT,
    IN_LIST,
    IN_DENSE_ROW,
    IN_SPARSE_ROW,
} Place;

typedef enum {
    MEMBER_X,
    MEMBER_Y,
    MEMBER_WEIGHT,
    MEMBER_COUNT,
} Member;

static const char *const MEMBER_NAMES[] = {"x", "y", "weight"};

typedef struct {
    Builder *builder;
    yajl_handle yajl;
    Fault *fault; /* that of the call in progress */

    Place place;
    bool bare; /* the document is the list of rows */
    Member member;
    bool seen[MEMBER_COUNT];
    uint64_t item; /* in the member's list */

    Row row;
    uint32_t column;    /* of the next value */
    Place first_layout; /* the first row's, which all must share */
    size_t first_width;
    Records *records; /* once the objects turn out to have names */

    SurrogateScan surrogates;
    size_t token_bytes; /* fed since a value or key last ended */
    uint64_t line;      /* these two locate the next byte to be fed, from 0 */
    uint64_t offset_in_line;
} Parser;

/* Points the fault at the value being read. Returns false. */
static bool locate(const Parser *parser)
{
    g_autoptr(GString) pointer = g_string_new(NULL);
    if (parser->place != AT_TOP && !parser->bare)
        g_string_append_printf(pointer, "/%s", MEMBER_NAMES[parser->member]);
    if (parser->place >= IN_LIST)
        g_string_append_printf(pointer, "/%" PRIu64, parser->item);
    if (parser->place == IN_DENSE_ROW)
        g_string_append_printf(pointer, "/%zu", parser->row.count);
    if (parser->place == IN_SPARSE_ROW && parser->records) {
        size_t row_end = pointer->len;
        json_pointer_append(pointer, records_last_key(parser->records));
        if (pointer->len - row_end > POINTER_KEY_BYTES)
            g_string_truncate(pointer, row_end);
    } else if (parser->place == IN_SPARSE_ROW) {
        g_string_append_printf(pointer, "/%" PRIu32, parser->column);
    }
    g_strlcpy(parser->fault->pointer, pointer->str, sizeof parser->fault->pointer);
    return pointer->len && fault_prefix(parser->fault, "at %s", pointer->str);
}

static const char *expectation(const Parser *parser)
{
    if (parser->place == AT_TOP)
        return "an object such as {\"x\": [[...], ...], \"y\": [...]}";
    if (parser->place == IN_DOCUMENT)
        return "a list";
    if (parser->place == IN_LIST && parser->member == MEMBER_X)
        return "a row, which is a list of values or an object";
    return parser->member == MEMBER_Y || parser->records ? "a number or a string" : "a number";
}

static bool unexpected(const Parser *parser, const char *found)
{
    fault_set(parser->fault, ERR_WRONG_TYPE, "found %s, but expected %s", found,
              expectation(parser));
    return locate(parser);
}

static bool in_row(const Parser *parser)
{
    return parser->place == IN_DENSE_ROW || parser->place == IN_SPARSE_ROW;
}

static bool in_record(const Parser *parser)
{
    return parser->place == IN_SPARSE_ROW && parser->records;
}

static bool add_scalar(Parser *parser, LabelKind kind, const char *begin, const char *end)
{
    if (in_record(parser))
        return records_value(parser->records, begin, end, parser->fault);
    bool is_label = parser->member == MEMBER_Y;
    double value = 0;
    if (!(is_label && kind == LABELS_TEXT) && !number_parse(begin, end, &value))
        return refuse_number(parser->fault, begin, end);
    if (is_label)
        return builder_add_label(parser->builder, (Label){kind, begin, end, value}, parser->fault);
    if (parser->member == MEMBER_WEIGHT)
        return builder_add_weight(parser->builder, value, parser->fault);
    return row_append(&parser->row, parser->column, value, parser->fault);
}

/* A number in quotes is as good as a number, except as a label. */
static bool on_scalar(Parser *parser, LabelKind kind, const char *text, size_t length)
{
    parser->token_bytes = 0;
    if (!in_row(parser) && (parser->place != IN_LIST || parser->member == MEMBER_X))
        return unexpected(parser, kind == LABELS_TEXT ? "a string" : "a number");
    if (!add_scalar(parser, kind, text, text + length))
        return locate(parser);
    if (in_row(parser))
        parser->column++;
    else
        parser->item++;
    return true;
}

static int on_number(void *self, const char *text, size_t length)
{
    return on_scalar(self, LABELS_NUMBER, text, length);
}

static int on_string(void *self, const unsigned char *text, size_t length)
{
    return on_scalar(self, LABELS_TEXT, (const char *)text, length);
}

static int on_boolean(void *self, int value)
{
    const char *word = value ? "true" : "false";
    const Parser *parser = self;
    if (!in_row(parser) && (parser->place != IN_LIST || parser->member != MEMBER_Y))
        return unexpected(parser, word);
    if (in_record(self))
        return on_scalar(self, LABELS_TEXT, word, strlen(word));
    return on_scalar(self, LABELS_NUMBER, value ? "1" : "0", 1);
}

static int on_null(void *self)
{
    const Parser *parser = self;
    if (in_record(parser))
        return on_scalar(self, LABELS_TEXT, "", 0);
    bool omitted = parser->place == IN_DOCUMENT && parser->member != MEMBER_X;
    return omitted || unexpected(parser, "null");
}

static bool choose_member(Parser *parser, const char *key, size_t length)
{
    if (length == strlen("records") && starts_with(key, key + length, "records")) {
        key = MEMBER_NAMES[MEMBER_X];
        length = strlen(key);
    }
    for (Member m = 0; m < MEMBER_COUNT; m++) {
        if (length != strlen(MEMBER_NAMES[m]) || g_ascii_strncasecmp(key, MEMBER_NAMES[m], length))
            continue;
        parser->member = m;
        if (parser->seen[m]) {
            fault_set(parser->fault, ERR_DUPLICATE_KEY, "the key appears twice");
            return locate(parser);
        }
        parser->seen[m] = true;
        return true;
    }
    fault_set(parser->fault, ERR_UNKNOWN_KEY,
              "the key %s is unknown: a dataset has \"x\", \"y\" and \"weight\"",
              quote(key, key + length).text);
    return fault_advise(parser->fault, "Records go in a list, even if there is only one. For JSON "
                                       "Lines, `jq -s .` makes that list.");
}

/* The objects are records if the first key is not a number, or if the options are for a table. */
static bool starts_records(const Parser *parser, const char *key, size_t length)
{
    const DatasetOptions *options = builder_options(parser->builder);
    double index;
    return !parser->records && parser->item == 0 && parser->row.count == 0 &&
           (!number_parse(key, key + length, &index) || options->schema ||
            table_options_first(options->table));
}

static int on_key(void *self, const unsigned char *text, size_t length)
{
    Parser *parser = self;
    const char *key = (const char *)text;
    parser->token_bytes = 0;
    if (parser->place == IN_DOCUMENT)
        return choose_member(parser, key, length);
    if (starts_records(parser, key, length))
        parser->records = records_new(parser->builder);
    if (parser->records)
        return records_key(parser->records, key, key + length, parser->fault) || locate(parser);
    if (row_index_parse(key, key + length, &parser->column, parser->fault))
        return true;
    parser->place = IN_LIST;
    fault_advise(parser->fault, "A sparse row looks like {\"1\": 0.5, \"7\": 2}.");
    return locate(parser);
}

static bool begin_row(Parser *parser, Place layout)
{
    if (parser->item == 0)
        parser->first_layout = layout;
    if (layout != parser->first_layout) {
        fault_set(parser->fault, ERR_MIXED_ROWS, "the rows must be all lists or all objects");
        return locate(parser);
    }
    parser->place = layout;
    parser->row.count = 0;
    if (layout == IN_DENSE_ROW)
        parser->column = builder_first_position(parser->builder);
    return true;
}

static bool check_width(Parser *parser)
{
    if (parser->item == 0)
        parser->first_width = parser->row.count;
    return parser->first_layout == IN_SPARSE_ROW || parser->row.count == parser->first_width ||
           fault_set(parser->fault, ERR_RAGGED_ROWS,
                     "this row has length %zu, but the first has length %zu", parser->row.count,
                     parser->first_width);
}

static bool end_row(Parser *parser)
{
    parser->place = IN_LIST;
    bool added = parser->records
                     ? records_end_row(parser->records, parser->item, parser->fault)
                     : check_width(parser) && row_sort(&parser->row, parser->fault) &&
                           builder_add_row(parser->builder, &parser->row, parser->fault);
    if (!added)
        return locate(parser);
    parser->item++;
    return true;
}

static bool end_list(Parser *parser)
{
    parser->place = IN_DOCUMENT;
    if (parser->item > 0 || parser->member == MEMBER_X)
        return true;
    fault_set(parser->fault, ERR_LENGTH_MISMATCH, "the list is empty");
    return locate(parser);
}

static int on_array(void *self)
{
    Parser *parser = self;
    if (parser->place == IN_LIST && parser->member == MEMBER_X)
        return begin_row(parser, IN_DENSE_ROW);
    if (parser->place >= IN_LIST)
        return unexpected(parser, "a list");
    parser->bare = parser->place == AT_TOP;
    parser->place = IN_LIST;
    parser->item = 0;
    return true;
}

static int on_object(void *self)
{
    Parser *parser = self;
    if (parser->place == IN_LIST && parser->member == MEMBER_X)
        return begin_row(parser, IN_SPARSE_ROW);
    if (parser->place != AT_TOP)
        return unexpected(parser, "an object");
    parser->place = IN_DOCUMENT;
    return true;
}

static int on_end(void *self)
{
    Parser *parser = self;
    parser->token_bytes = 0;
    if (in_row(parser))
        return end_row(parser);
    return parser->place == IN_DOCUMENT || end_list(parser);
}

static void count_lines(Parser *parser, const char *at, const char *end)
{
    for (const char *newline; (newline = memchr(at, '\n', end - at)); at = newline + 1) {
        parser->line++;
        parser->offset_in_line = 0;
    }
    parser->offset_in_line += end - at;
}

static bool refuse_syntax(const Parser *parser)
{
    Fault *fault = parser->fault;
    unsigned char *reason = yajl_get_error(parser->yajl, false, NULL, 0);
    fault_set(fault, ERR_BAD_JSON, "the JSON is broken (%s)", g_strchomp((char *)reason));
    yajl_free_error(parser->yajl, reason);
    return fault_at_line(fault, parser->line + 1, MAX(parser->offset_in_line, 1));
}

static bool parse(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    parser->fault = fault;
    parser->token_bytes += end - begin;
    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)begin, end - begin);
    if (status == yajl_status_client_canceled)
        return false;
    if (status == yajl_status_error) {
        const char *stop =
            begin + MIN(yajl_get_bytes_consumed(parser->yajl), (size_t)(end - begin));
        count_lines(parser, begin, stop);
        refuse_syntax(parser);
        const char *last = MAX(stop - 1, begin);
        if (starts_with(last, end, "NaN") || starts_with(last, end, "Inf"))
            fault_advise(fault, "NaN and Infinity are not JSON: fill in missing values.");
        return false;
    }
    count_lines(parser, begin, end);
    return parser->token_bytes <= TOKEN_MAX_BYTES ||
           fault_set(fault, ERR_VALUE_TOO_LONG, "a JSON value is past the limit of %d MiB",
                     TOKEN_MAX_BYTES >> 20);
}

/* yajl would read half a surrogate pair as "?", and so make one text of two. */
static bool feed(void *self, const char *begin, const char *end, Fault *fault)
{
    Parser *parser = self;
    const char *lone = find_lone_surrogate(&parser->surrogates, begin, end);
    if (!parse(parser, begin, lone ? lone : end, fault))
        return false;
    if (!lone)
        return true;
    fault_set(fault, ERR_BAD_JSON, "a \\u escape is half of a surrogate pair, which is not text");
    fault_at_line(fault, parser->line + 1, MAX(parser->offset_in_line, 1));
    return fault_advise(fault, "The text was probably cut in the middle of a character.");
}

static bool finish(void *self, Fault *fault)
{
    Parser *parser = self;
    parser->fault = fault;
    yajl_status status = yajl_complete_parse(parser->yajl);
    if (status == yajl_status_error)
        return refuse_syntax(parser);
    return status == yajl_status_ok && (!parser->records || records_finish(parser->records, fault));
}

static void *open_parser(Builder *builder)
{
    static const yajl_callbacks CALLBACKS = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    Parser *parser = g_new0(Parser, 1);
    parser->builder = builder;
    parser->yajl = yajl_alloc(&CALLBACKS, NULL, parser);
    return parser;
}

static void close_parser(void *self)
{
    Parser *parser = self;
    yajl_free(parser->yajl);
    g_clear_pointer(&parser->records, records_free);
    row_clear(&parser->row);
    g_free(parser);
}

static size_t row_memory(const void *self)
{
    const Parser *parser = self;
    return parser->records ? records_row_memory(parser->records)
                           : ROW_ENTRY_MEMORY * parser->row.count;
}

const ParserType JSON_PARSER = {open_parser, feed, finish, close_parser, row_memory};
