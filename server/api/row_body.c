#include "server/api/row_body.h"

#include <string.h>

#include "core/data/diagnostic.h"
#include "core/data/formats/decompress.h"
#include "core/data/table.h"
#include "core/wire/table_options.h"
#include "server/store/space.h"

#define FIELD_MAX_BYTES (64 << 10)

/* A reader's buffers grow with its text, to so many bytes for each of that, and then stop. */
#define LEAST_READER_MEMORY (1 << 20)
#define ROW_GROWTH 32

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
    json_t *home = has_word(UPLOAD_TABLE_OPTIONS, key) ? body->options.table : body->fields;
    if (json_object_get(home, key))
        return query_refuse(fault, key, "given only once");
    json_object_set_new(home, key, json_string(value));
    return !g_str_equal(key, "format") || dataset_format_parse(value, &body->options.format, fault);
}

typedef struct {
    RowBody *body;
    Fault *fault;
    bool ok;
} QueryReading;

static enum MHD_Result read_query(void *self, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                  const char *key, const char *value)
{
    QueryReading *reading = self;
    reading->ok = !*key || set_parameter(reading->body, key, value ? value : "", reading->fault);
    return reading->ok ? MHD_YES : MHD_NO;
}

static void read_content_type(RowBody *body)
{
    const Request *request = body->request;
    DatasetOptions *options = &body->options;
    if (!options->format && request_has_media_type(request, "application/json"))
        options->format = DATASET_JSON;
    if (!options->format && (request_has_media_type(request, "text/csv") ||
                             request_has_media_type(request, "text/tab-separated-values")))
        options->format = DATASET_CSV;

    g_autofree char *charset =
        header_parameter(request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE), "charset");
    if (charset && !json_object_get(options->table, "charset"))
        json_object_set_new(options->table, "charset", json_string(charset));
}

static bool end_field(RowBody *body, Fault *fault)
{
    g_autofree char *key = g_steal_pointer(&body->key);
    if (!key)
        return true;
    if (!has_word(OTHER_FIELDS UPLOAD_TABLE_OPTIONS, key) ||
        !has_word(body->request->route->parameters, key)) {
        fault_set(fault, ERR_UNKNOWN_QUERY, "the form field %s is unknown here",
                  quote_string(key).text);
        return fault_advise(fault, "send the rows as a file: curl -F file=@FILE");
    }
    if (!g_utf8_validate_len(body->value->str, body->value->len, NULL))
        return query_refuse(fault, key, "UTF-8 text");
    if (body->file_bytes && has_word(EARLY_FIELDS, key))
        return query_refuse(fault, key, "in the query, or before the file in the form");
    return set_parameter(body, key, body->value->str, fault);
}

static bool begin_part(void *self, const char *name, bool has_filename, Fault *fault)
{
    RowBody *body = self;
    if (!end_field(body, fault))
        return false;
    body->has_had_file = body->file_bytes > 0;
    body->key = has_filename || g_str_equal(name, "file") ? NULL : g_strdup(name);
    g_string_truncate(body->value, 0);
    return true;
}

static bool take_file(RowBody *body, const char *bytes, size_t size, Fault *fault)
{
    if (body->has_had_file)
        return form_refuse(fault, "has more than one file");
    body->file_bytes += size;
    return body->take(body, bytes, size, fault);
}

static bool take_content(void *self, const char *bytes, size_t size, Fault *fault)
{
    RowBody *body = self;
    if (!body->key)
        return take_file(body, bytes, size, fault);
    g_string_append_len(body->value, bytes, size);
    return body->value->len <= FIELD_MAX_BYTES ||
           fault_set(fault, ERR_TOO_LARGE, "the form field %s is past the limit of %d bytes",
                     quote_string(body->key).text, FIELD_MAX_BYTES);
}

bool row_body_explain(const RowBody *body, Fault *fault)
{
    if (body->no_room.kind && fault->error == ERR_DATASET_TOO_LARGE)
        *fault = body->no_room;
    return false;
}

static bool fit_to_room(RowBody *body, const Api *api, Fault *fault)
{
    uint64_t room = quota_for_text(api, body->request, fault);
    if (room < body->options.max_bytes) {
        body->options.max_bytes = room;
        body->no_room = *fault;
    }
    return room > 0;
}

/* Rows can take several times the room of their text. */
static bool allow_writing(void *self, uint64_t growth, Fault *fault)
{
    RowBody *body = self;
    body->written += growth;
    return quota_claim(body->api, body->request, body->written, fault);
}

static bool allow_scratch(void *store, uint64_t growth G_GNUC_UNUSED, Fault *fault)
{
    return store_upload_room(store) > 0 || refuse_for_disk("joining the dataset's rows", fault);
}

DatasetOptions scratch_options(const Api *api, const Request *request)
{
    return (DatasetOptions){.directory = api->store->dataset_dir,
                            .max_bytes = api->rules.max_dataset_bytes,
                            .max_classes = api->rules.max_classes,
                            .allowance = {allow_scratch, api->store},
                            .memory = work_allowance(request->work),
                            .pace = work_pace(request->work)};
}

static bool feed(void *self, const void *bytes, size_t size, Fault *fault)
{
    RowBody *body = self;
    bool fed = body->form ? form_feed(body->form, bytes, size, fault)
                          : body->take(body, bytes, size, fault);
    work_end_turn(body->request->work); /* the next bytes may be long in coming */
    return fed || row_body_explain(body, fault);
}

bool row_body_init(RowBody *body, Api *api, Request *request, RowTaker *take, Fault *fault)
{
    request->body.feed = feed;
    request->body.limit = api->rules.max_dataset_bytes;
    request->body.limit_name = "--max-dataset-size";
    *body = (RowBody){
        .options = scratch_options(api, request),
        .fields = json_object(),
        .api = api,
        .request = request,
        .take = take,
    };
    body->options.allowance = (Allowance){allow_writing, body};
    body->options.table = json_object();
    if (!fit_to_room(body, api, fault))
        return false;
    QueryReading query = {body, fault, true};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, read_query, &query);
    if (!query.ok)
        return false;
    if (!request_has_media_type(request, "multipart/form-data")) {
        read_content_type(body);
        return true;
    }
    body->value = g_string_new(NULL);
    body->form = form_new(request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE),
                          (FormListener){begin_part, take_content, body}, fault);
    return body->form;
}

bool row_body_finish(RowBody *body, Fault *fault)
{
    return !body->form ||
           (form_finish(body->form, fault) && end_field(body, fault) &&
            (body->file_bytes || form_refuse(fault, "has no file, or an empty one")));
}

bool row_body_reserve(RowBody *body, Fault *fault)
{
    const GString *start = body->request->body.memory;
    size_t unpacking = decompressor_memory(start->str, start->str + start->len);
    size_t rows = unpacking ? READER_MEMORY
                            : MIN(LEAST_READER_MEMORY + ROW_GROWTH * start->len, READER_MEMORY);
    return work_hold(body->request->work, rows + unpacking, fault);
}

static bool start_reader(RowBody *body, Fault *fault)
{
    const GString *start = body->request->body.memory;
    if (!row_body_reserve(body, fault))
        return false;
    body->reader = dataset_reader_new(&body->options, fault);
    return body->reader && dataset_reader_feed(body->reader, start->str, start->len, fault);
}

bool row_body_read(RowBody *body, const void *bytes, size_t size, Fault *fault)
{
    if (body->reader)
        return dataset_reader_feed(body->reader, bytes, size, fault);
    GString *start = g_string_append_len(body->request->body.memory, bytes, (gssize)size);
    return start->len <= JSON_MAX_BYTES || start_reader(body, fault);
}

Dataset *row_body_dataset(RowBody *body, Fault *fault)
{
    Dataset *dataset = body->reader || start_reader(body, fault)
                           ? dataset_reader_finish(body->reader, fault)
                           : NULL;
    g_clear_pointer(&body->reader, dataset_reader_free);
    return dataset;
}

Dataset *row_body_reread(RowBody *body, const Dataset *source, Fault *fault)
{
    return work_hold(body->request->work, READER_MEMORY, fault)
               ? dataset_reread(source, &body->options, fault)
               : NULL;
}

void row_body_clear(RowBody *body)
{
    dataset_reader_free(body->reader);
    g_clear_pointer(&body->form, form_free);
    if (body->value)
        g_string_free(body->value, true);
    g_free(body->key);
    json_decref(body->options.table);
    json_decref(body->fields);
}
