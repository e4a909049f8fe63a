#include "server/http/request.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool body_check_size(const Body *body, uint64_t size, Fault *fault)
{
    return size <= body->limit ||
           fault_set(fault, ERR_TOO_LARGE, "the body is over %s, %" PRIu64 " bytes",
                     body->limit_name, body->limit);
}

static bool write_to_file(Body *body, const void *bytes, size_t size, Fault *fault)
{
    return fwrite(bytes, 1, size, body->file) == size || fault_errno(fault, "cannot keep the body");
}

static bool spill(Body *body, Fault *fault)
{
    g_autofree char *path = g_build_filename(body->directory, "body-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return fault_errno(fault, "cannot keep the body");
    unlink(path);
    body->file = fdopen(file, "w+");
    return write_to_file(body, body->memory->str, body->memory->len, fault);
}

bool body_append(Body *body, const void *bytes, size_t size, Fault *fault)
{
    body->size += size;
    if (!body_check_size(body, body->size, fault))
        return false;
    if (body->feed)
        return body->feed(body->sink, bytes, size, fault);
    if (body->size > JSON_MAX_BYTES)
        return (body->file || spill(body, fault)) && write_to_file(body, bytes, size, fault);
    g_string_append_len(body->memory, bytes, (gssize)size);
    return true;
}

FILE *body_stream(Body *body, Fault *fault)
{
    if (!body->file)
        body->file = fmemopen(body->memory->str, body->memory->len, "r");
    if (body->file && fseek(body->file, 0, SEEK_SET) == 0)
        return body->file;
    fault_errno(fault, "cannot keep the body");
    return NULL;
}

/* Before parsing, which recurses. */
static bool is_too_deep(const char *text, const char *end)
{
    int depth = 0;
    for (bool quoted = false; text < end && depth <= JSON_MAX_DEPTH; text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (quoted)
            text += *text == '\\';
        else
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth > JSON_MAX_DEPTH;
}

json_t *body_json(const Body *body, Fault *fault)
{
    const char *text = body->memory->str, *end = text + body->memory->len;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    if (is_too_deep(text, end)) {
        fault_set(fault, ERR_TOO_DEEP, "JSON may nest %d levels at most", JSON_MAX_DEPTH);
        return NULL;
    }
    json_error_t error;
    json_t *json = json_loadb(text, (size_t)(end - text), JSON_REJECT_DUPLICATES, &error);
    if (!json) {
        fault_set(fault, ERR_INVALID_JSON, "the body is not JSON: %s",
                  text == end ? "it is empty" : error.text);
        fault->line = (uint64_t)MAX(error.line, 0);
        fault->column = (uint64_t)MAX(error.column, 0);
    }
    return json;
}

void body_clear(Body *body)
{
    if (body->sink)
        body->free_sink(body->sink);
    if (body->file)
        fclose(body->file);
    if (body->memory)
        g_string_free(body->memory, true);
    *body = (Body){.limit = body->limit, .size = body->size};
}
