#include "server/http/form.h"

#include <string.h>

#include "server/http/request.h"

#define LINE_MAX_BYTES (16 << 10)
#define DISPOSITION "Content-Disposition:"

typedef enum {
    IN_PREAMBLE,
    AFTER_BOUNDARY,
    IN_HEADERS,
    IN_CONTENT,
    IN_EPILOGUE,
} Place;

struct Form {
    FormListener listener;
    char *delimiter; /* a line's end, two dashes and the boundary */
    Place place;
    char *disposition; /* of the part whose headers are arriving, or NULL */
    GString *pending;
    size_t taken; /* of the pending bytes */
};

bool form_refuse(Fault *fault, const char *symptom)
{
    return fault_set(fault, ERR_BAD_FORM, "the multipart form %s", symptom);
}

Form *form_new(const char *content_type, FormListener listener, Fault *fault)
{
    g_autofree char *boundary = header_parameter(content_type, "boundary");
    if (!boundary || !*boundary) {
        form_refuse(fault, "has no boundary");
        return NULL;
    }
    Form *form = g_new(Form, 1);
    *form = (Form){
        .listener = listener,
        .delimiter = g_strconcat("\r\n--", boundary, NULL),
        .pending = g_string_new("\r\n"), /* so the first boundary is like the others */
    };
    return form;
}

void form_free(Form *form)
{
    g_free(form->delimiter);
    g_free(form->disposition);
    g_string_free(form->pending, true);
    g_free(form);
}

/* Takes all that cannot be the start of a delimiter, and a whole one if it is there. */
static bool take_content(Form *form, Fault *fault)
{
    const char *begin = form->pending->str + form->taken;
    size_t left = form->pending->len - form->taken, length = strlen(form->delimiter);
    const char *found = memmem(begin, left, form->delimiter, length);
    size_t size = found ? (size_t)(found - begin) : left - MIN(left, length - 1);
    bool wanted = form->place == IN_CONTENT && size > 0;
    form->taken += found ? size + length : size;
    if (found)
        form->place = AFTER_BOUNDARY;
    return !wanted || form->listener.content(form->listener.context, begin, size, fault);
}

static bool begin_part(Form *form, Fault *fault)
{
    g_autofree char *disposition = g_steal_pointer(&form->disposition);
    g_autofree char *name = header_parameter(disposition, "name");
    g_autofree char *filename = header_parameter(disposition, "filename");
    g_autofree char *encoded_filename = header_parameter(disposition, "filename*");
    form->place = IN_CONTENT;
    return form->listener.begin_part(form->listener.context, name ? name : "",
                                     filename || encoded_filename, fault);
}

static bool read_line(Form *form, const char *line, Fault *fault)
{
    if (form->place == AFTER_BOUNDARY) {
        form->place = IN_HEADERS;
        return !*line || form_refuse(fault, "has text after a boundary");
    }
    if (!*line)
        return begin_part(form, fault);
    if (g_ascii_strncasecmp(line, DISPOSITION, strlen(DISPOSITION)) == 0 && !form->disposition)
        form->disposition = g_strdup(line);
    return true;
}

static bool take_line(Form *form, Fault *fault)
{
    const char *begin = form->pending->str + form->taken;
    size_t left = form->pending->len - form->taken;
    if (form->place == AFTER_BOUNDARY && g_str_has_prefix(begin, "--")) {
        form->place = IN_EPILOGUE;
        return true;
    }
    const char *end = memchr(begin, '\n', MIN(left, LINE_MAX_BYTES));
    if (!end)
        return left < LINE_MAX_BYTES || form_refuse(fault, "has a header that is too long");
    form->taken += end + 1 - begin;
    g_autofree char *line = g_strchomp(g_strndup(begin, end - begin));
    return read_line(form, line, fault);
}

bool form_feed(Form *form, const char *bytes, size_t size, Fault *fault)
{
    if (form->place == IN_EPILOGUE)
        return true;
    g_string_erase(form->pending, 0, (gssize)form->taken);
    g_string_append_len(form->pending, bytes, (gssize)size);
    form->taken = 0;
    for (size_t before = SIZE_MAX; form->taken != before && form->place != IN_EPILOGUE;) {
        before = form->taken;
        bool by_line = form->place == AFTER_BOUNDARY || form->place == IN_HEADERS;
        if (!(by_line ? take_line(form, fault) : take_content(form, fault)))
            return false;
    }
    return true;
}

bool form_finish(const Form *form, Fault *fault)
{
    if (form->place == IN_PREAMBLE)
        return form_refuse(fault, "lacks the boundary that its Content-Type names");
    return form->place == IN_EPILOGUE || form_refuse(fault, "is cut off");
}
