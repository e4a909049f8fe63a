#include "cli/output.h"

#include <math.h>
#include <string.h>

char *printable(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, '?', g_utf8_next_char(at) - at);
    return valid;
}

char *value_text(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("-");
    if (json_is_real(value))
        return g_strdup_printf("%.4g", json_real_value(value));
    if (json_is_string(value))
        return printable(json_string_value(value));
    g_autofree char *text =
        json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    return printable(text);
}

char *duration_text(double seconds)
{
    if (seconds < 1)
        return g_strdup_printf("%.0f ms", ceil(1000 * seconds));
    if (seconds < 100)
        return g_strdup_printf("%.0f s", seconds);
    return seconds < 6000 ? g_strdup_printf("%.0f min", seconds / 60)
                          : g_strdup_printf("%.1f h", seconds / 3600);
}

json_t *json_at(const json_t *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        g_autofree char *key = g_strndup(path, dot - path);
        object = json_object_get(object, key);
    }
    return json_object_get(object, path);
}

double number_at(const json_t *object, const char *path)
{
    const json_t *value = json_at(object, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = printable(text);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), shown);
}

/* Makes a pattern pass over users' text, which is in quotes. */
#define NOT_IN_QUOTES "|\"[^\"]*\"(*SKIP)(*FAIL)"

/* The server's advice mentions curl, queries and JSON. These reword it as command-line options. */
static const char *const REWORDINGS[][2] = {
    {"(?<=^|\\. )[^.\"]*\\bcurl\\b[^.]*(\\. ?|$)", ""},
    {": POST /v1/datasets\\?from=ID&label=COLUMN", " with --label COLUMN"},
    {"\"probability\": true", "--probability"},
    {" keep_case=true", " --keep-case"},
    {"\"(class_weight|metric|positive|scale|solver|type)\": \"(\\w+)\"", "--\\1=\\2"},
    {"\\b(precision|scale) \"(\\w+)\"", "--\\1=\\2"},
    {" (bad_rows|categories|charset|date_order|dates|decimal|delimiter|format|group|header|"
     "ignore|label|missing|not_missing|numbers|skip_lines|text|time|total)=",
     " --\\1="},
    {"( --[a-z]+)_", "\\1-"},
    {"( --[a-z-]+)=(?!\\w)", "\\1"},
};

static char *in_terms_of_options(const char *text)
{
    char *reworded = g_utf8_make_valid(text ? text : "", -1);
    for (size_t r = 0; r < G_N_ELEMENTS(REWORDINGS); r++) {
        g_autofree char *pattern = g_strconcat(REWORDINGS[r][0], NOT_IN_QUOTES, NULL);
        g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
        g_autofree char *before = reworded;
        reworded = g_regex_replace(regex, before, -1, 0, REWORDINGS[r][1], 0, NULL);
    }
    return g_strchomp(reworded);
}

void note_warnings(const json_t *warnings)
{
    for (size_t w = 0; w < json_array_size(warnings); w++) {
        g_autofree char *text =
            in_terms_of_options(json_text(json_array_get(warnings, w), "message"));
        note("warning: %s", text);
    }
}

Status note_fault(const Fault *fault)
{
    note("%s", fault->message);
    g_autofree char *advice = in_terms_of_options(fault->advice);
    if (*advice)
        note("%s", advice);
    if (fault->error == ERR_UNREACHABLE || fault->error == ERR_BAD_SERVER_URL ||
        fault->error == ERR_UNAUTHORIZED)
        return STATUS_NO_POOL;
    switch (fault->kind) {
    case FAULT_MALFORMED:
    case FAULT_INVALID:
    case FAULT_LIMIT:
    case FAULT_CONFLICT:
        return STATUS_REFUSED;
    case FAULT_NOT_FOUND:
        return STATUS_NOT_FOUND;
    default:
        return STATUS_FAILED;
    }
}

void print_json(FILE *out, const json_t *json)
{
    json_dumpf(json, out, JSON_INDENT(2));
    fputc('\n', out);
}

void print_value(const json_t *value)
{
    g_autofree char *text = value_text(value);
    puts(text);
}

FILE *output_open(const char *path, Fault *fault)
{
    FILE *out = !path || g_str_equal(path, "-") ? stdout : fopen(path, "we");
    if (!out)
        fault_errno(fault, "cannot write %s", path);
    return out;
}

bool output_close(FILE *out, const char *path, Fault *fault)
{
    const char *name = out == stdout ? "the output" : path;
    bool written = fflush(out) == 0 && !ferror(out);
    if (out != stdout)
        written &= fclose(out) == 0;
    return written || fault_errno(fault, "cannot write %s", name);
}

bool output_write(const char *path, GBytes *bytes, Fault *fault)
{
    FILE *out = output_open(path, fault);
    if (!out)
        return false;
    fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), out);
    return output_close(out, path, fault);
}
