#include "server/http/request.h"

#include <string.h>

#include "core/base/json_text.h"
#include "core/program/log.h"
#include "core/wire/values.h"

#define STREAM_BUFFER_BYTES (64 << 10)
#define RETRY_AFTER_S "5"

/* libmicrohttpd has renamed these, and warns of the old names. */
#define HTTP_TOO_LARGE 413
#define HTTP_UNPROCESSABLE 422

static const unsigned STATUS_OF[] = {
    [FAULT_MALFORMED] = MHD_HTTP_BAD_REQUEST,
    [FAULT_INVALID] = HTTP_UNPROCESSABLE,
    [FAULT_LIMIT] = HTTP_TOO_LARGE,
    [FAULT_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [FAULT_CONFLICT] = MHD_HTTP_CONFLICT,
    [FAULT_NO_SPACE] = MHD_HTTP_INSUFFICIENT_STORAGE,
    [FAULT_NO_MEMORY] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [FAULT_CANCELLED] = MHD_HTTP_REQUEST_TIMEOUT,
    [FAULT_UNSOLVED] = HTTP_UNPROCESSABLE,
    [FAULT_UNSUITED] = HTTP_UNPROCESSABLE,
    [FAULT_DEVICE] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    [FAULT_INTERNAL] = MHD_HTTP_INTERNAL_SERVER_ERROR,
};

static GBytes *json_bytes(json_t *json)
{
    GString *text = json_to_text(json);
    json_decref(json);
    return g_string_free_to_bytes(g_string_append_c(text, '\n'));
}

void reply_header(Request *request, const char *name, const char *value)
{
    MHD_add_response_header(request->response, name, value);
}

static void set_response(Request *request, unsigned status, const char *media_type,
                         struct MHD_Response *response)
{
    g_clear_pointer(&request->response, MHD_destroy_response);
    request->status = status;
    request->response = response;
    if (media_type)
        reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
}

static void reply(Request *request, unsigned status, const char *media_type, GBytes *content)
{
    void *bytes = g_bytes_unref_to_data(content, &request->reply_size);
    set_response(
        request, status, media_type,
        MHD_create_response_from_buffer_with_free_callback(request->reply_size, bytes, g_free));
}

typedef struct {
    Stream stream;
    GBytes *piece;
    uint64_t offset; /* of the piece */
} Download;

static void download_free(void *pointer)
{
    Download *download = pointer;
    g_bytes_unref(download->piece);
    download->stream.free_source(download->stream.source);
    g_free(download);
}

static bool fetch_piece(Download *download, uint64_t offset, Fault *fault)
{
    g_bytes_unref(download->piece);
    download->piece = download->stream.next(download->stream.source, offset, fault);
    download->offset = offset;
    return download->piece;
}

static ssize_t download_read(void *pointer, uint64_t offset, char *out, size_t capacity)
{
    Download *download = pointer;
    Fault fault;
    if (offset == download->offset + g_bytes_get_size(download->piece) &&
        !fetch_piece(download, offset, &fault)) {
        fault_prefix(&fault, "a download was cut short");
        fault_log(&fault);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t size, sent = offset - download->offset;
    const char *bytes = g_bytes_get_data(download->piece, &size);
    size = MIN(size - sent, capacity);
    memcpy(out, bytes + sent, size);
    return (ssize_t)size;
}

bool reply_stream(Request *request, const char *media_type, Stream stream, Fault *fault)
{
    Download *download = g_new(Download, 1);
    *download = (Download){.stream = stream};
    if (stream.size == 0 || fetch_piece(download, 0, fault)) {
        struct MHD_Response *response = MHD_create_response_from_callback(
            stream.size, STREAM_BUFFER_BYTES, download_read, download, download_free);
        if (response) {
            set_response(request, MHD_HTTP_OK, media_type, response);
            return true;
        }
        fault_no_memory(fault);
    }
    download_free(download);
    return false;
}

bool reply_json(Request *request, unsigned status, json_t *content)
{
    if (content)
        reply(request, status, "application/json", json_bytes(content));
    return content != NULL;
}

bool reply_bytes(Request *request, const char *media_type, GBytes *content)
{
    if (content)
        reply(request, MHD_HTTP_OK, media_type, content);
    return content != NULL;
}

bool reply_item_text(Request *request, unsigned status, const char *id, GBytes *text)
{
    if (!text)
        return false;
    reply(request, status, "application/json", text);
    g_autofree char *location = g_strconcat(request->route->path, "/", id, NULL);
    reply_header(request, MHD_HTTP_HEADER_LOCATION, location);
    g_free(request->id);
    request->id = g_strdup(id); /* for the log */
    return true;
}

bool reply_item(Request *request, unsigned status, json_t *item)
{
    g_autofree char *id = g_strdup(json_text(item, "id"));
    return item && reply_item_text(request, status, id, json_bytes(item));
}

bool reply_nothing(Request *request)
{
    reply(request, MHD_HTTP_NO_CONTENT, NULL, g_bytes_new_static("", 0));
    return true;
}

void reply_problem(Request *request, const Fault *fault)
{
    unsigned status = request->status ? request->status : STATUS_OF[fault->kind];
    json_t *problem =
        json_pack("{s:s, s:i}", "title", MHD_get_reason_phrase_for(status), "status", status);
    json_object_update_new(problem, fault_json(fault));
    reply(request, status, "application/problem+json", json_bytes(problem));
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, RETRY_AFTER_S);
}
