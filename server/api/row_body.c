#include "server/api/row_body.h"

#include <string.h>

#include "core/data/complaint.h"
#include "core/data/table.h"

#define FORM_BUFFER_BYTES (64 << 10)
#define FIELD_MAX_BYTES (64 << 10)

/* Of the parameters that a form may give, those that decide how its file is cut up. */
#define EARLY_FIELDS "format delimiter charset"
#define OTHER_FIELDS "format name"

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        if (size == length && memcmp(at, word, length) == 0)
            return true;
        at += size;
    }
    return false;
}

static bool set_parameter(RowBody *body, const char *key, const char *value, Fault *fault)
{
    json_t *home = has_word(TABLE_OPTIONS, key) ? body->options.table : body->fields;
    if (json_object_get(home, key))
        return query_refuse(fault, key, "given only once");
    json_object_set_new(home, key, json_string(value));
    return !g_str_equal(key, "format") || dataset_format_parse(value, &body->options.format, fault);
}

static enum MHD_Result read_query(void *self, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                  const char *key, const char *value)
{
    RowBody *body = self;
    body->failed = *key && !set_parameter(body, key, value ? value : "", &body->fault);
    return body->failed ? MHD_NO : MHD_YES;
}

static void read_content_type(RowBody *body)
{
    const Request *request = body->request;
    DatasetOptions *options = &body->options;
    if (!options->format && has_media_type(request, "application/json"))
        options->format = DATASET_JSON;
    if (!options->format && (has_media_type(request, "text/csv") ||
                             has_media_type(request, "text/tab-separated-values")))
        options->format = DATASET_CSV;

    const char *type = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *given = type ? strcasestr(type, "charset=") : NULL;
    if (given && !json_object_get(options->table, "charset")) {
        given += strlen("charset=");
        given += *given == '"';
        json_object_set_new(options->table, "charset", json_stringn(given, strcspn(given, "\"; ")));
    }
}

static bool end_field(RowBody *body, Fault *fault)
{
    g_autofree char *key = g_steal_pointer(&body->key);
    if (!key)
        return true;
    if (!has_word(TABLE_OPTIONS " " OTHER_FIELDS, key) ||
        !has_word(body->request->route->parameters, key)) {
        fault_set(fault, FAULT_MALFORMED, "unknown_parameter", "the form field %s is unknown here",
                  quote_string(key).text);
        return fault_advise(fault, "send the rows as a file: curl -F file=@FILE");
    }
    if (!g_utf8_validate_len(body->value->str, body->value->len, NULL))
        return query_refuse(fault, key, "UTF-8 text");
    if (body->file_bytes && has_word(EARLY_FIELDS, key))
        return query_refuse(fault, key, "in the query, or before the file in the form");
    return set_parameter(body, key, body->value->str, fault);
}

static bool take_file(RowBody *body, const char *bytes, uint64_t offset, size_t size, Fault *fault)
{
    if (offset != body->file_bytes)
        return fault_set(fault, FAULT_MALFORMED, "bad_form", "the form has more than one file");
    body->file_bytes += size;
    return size == 0 || body->take(body->taker, bytes, size, fault);
}

static bool take_field(RowBody *body, const char *key, const char *bytes, size_t size, Fault *fault)
{
    if (!body->key) {
        body->key = g_strdup(key);
        g_string_truncate(body->value, 0);
    }
    g_string_append_len(body->value, bytes, size);
    return body->value->len <= FIELD_MAX_BYTES ||
           fault_set(fault, FAULT_LIMIT, "too_large",
                     "the form field %s is past the limit of %d bytes", quote_string(key).text,
                     FIELD_MAX_BYTES);
}

static enum MHD_Result take_part(void *self, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *key,
                                 const char *filename, const char *type G_GNUC_UNUSED,
                                 const char *encoding G_GNUC_UNUSED, const char *bytes,
                                 uint64_t offset, size_t size)
{
    RowBody *body = self;
    Fault *fault = &body->fault;
    key = key ? key : "";
    bool continues = body->key && g_str_equal(key, body->key) && offset == body->value->len;
    bool is_file = filename || g_str_equal(key, "file");
    body->failed = (!continues && !end_field(body, fault)) ||
                   !(is_file ? take_file(body, bytes, offset, size, fault)
                             : take_field(body, key, bytes, size, fault));
    return body->failed ? MHD_NO : MHD_YES;
}

bool row_body_explain(const RowBody *body, Fault *fault)
{
    if (body->no_room.kind && g_str_equal(fault->code, "dataset_too_large"))
        *fault = body->no_room;
    return false;
}

static bool fit_to_room(RowBody *body, const Api *api, Fault *fault)
{
    uint64_t room = room_for_text(api, body->request, fault);
    if (room < body->options.max_bytes) {
        body->options.max_bytes = room;
        body->no_room = *fault;
    }
    return room > 0;
}

static bool report(const RowBody *body, const char *otherwise, Fault *fault)
{
    if (!body->failed)
        return fault_set(fault, FAULT_MALFORMED, "bad_form", "the multipart form %s", otherwise);
    *fault = body->fault;
    return row_body_explain(body, fault);
}

bool row_body_init(RowBody *body, const Api *api, Request *request, RowTaker *take, void *taker,
                   Fault *fault)
{
    request->body.limit = api->max_dataset_bytes;
    request->body.limit_name = "--max-dataset-size";
    *body = (RowBody){
        .options = {.directory = api->store->dataset_dir,
                    .max_bytes = api->max_dataset_bytes,
                    .max_classes = api->max_classes,
                    .table = json_object()},
        .fields = json_object(),
        .request = request,
        .take = take,
        .taker = taker,
    };
    if (!fit_to_room(body, api, fault))
        return false;
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, read_query, body);
    if (body->failed)
        return report(body, "", fault);
    if (!has_media_type(request, "multipart/form-data")) {
        read_content_type(body);
        return true;
    }
    body->value = g_string_new(NULL);
    body->form = MHD_create_post_processor(request->connection, FORM_BUFFER_BYTES, take_part, body);
    return body->form || report(body, "has no boundary", fault);
}

bool row_body_feed(RowBody *body, const void *bytes, size_t size, Fault *fault)
{
    if (!body->form)
        return body->take(body->taker, bytes, size, fault) || row_body_explain(body, fault);
    return (MHD_post_process(body->form, bytes, size) == MHD_YES && !body->failed) ||
           report(body, "is broken", fault);
}

bool row_body_finish(RowBody *body, Fault *fault)
{
    if (!body->form)
        return true;
    if (MHD_destroy_post_processor(g_steal_pointer(&body->form)) != MHD_YES || body->failed)
        return report(body, "is cut off", fault);
    return end_field(body, fault) &&
           (body->file_bytes || report(body, "has no file, or an empty one", fault));
}

void row_body_clear(RowBody *body)
{
    g_clear_pointer(&body->form, MHD_destroy_post_processor);
    if (body->value)
        g_string_free(body->value, true);
    g_free(body->key);
    json_decref(body->options.table);
    json_decref(body->fields);
}
