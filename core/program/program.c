#include "core/program/program.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define MAX_DURATION_S 1e10

static void apply_environment(const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_NONE)
            continue;
        const char **value = entry->arg_data;
        g_autofree char *given = (char *)*value;
        g_autofree char *upper = g_strdelimit(g_ascii_strup(entry->long_name, -1), "-", '_');
        g_autofree char *variable = g_strconcat("SVMPOOL_", upper, NULL);
        const char *set = entry->flags & G_OPTION_FLAG_HIDDEN ? NULL : g_getenv(variable);
        if (given || (set && *set))
            *value = g_intern_string(given ? given : set);
    }
}

/* Whether it is the second of an option's two choices. The variable passes it on to children. */
static bool choose(const char *option, const char *variable, const char *text, const char *first,
                   const char *second)
{
    if (!g_str_equal(text, first) && !g_str_equal(text, second))
        program_misused("%s must be %s or %s, not \"%s\"", option, first, second, text);
    g_setenv(variable, text, true);
    return g_str_equal(text, second);
}

void program_start(int argc, char **argv, const char *summary, const GOptionEntry *entries)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);

    gboolean version = false;
    const char *format = NULL, *level = NULL;
    const GOptionEntry common[] = {
        OPTION("log-format", "FORMAT", &format, "text (the default on a terminal) or json"),
        OPTION("log-level", "LEVEL", &level, "info (default) or warning"),
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(
        context, "An option such as --log-level can also be set as SVMPOOL_LOG_LEVEL.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        program_misused("%s", error->message);
    if (argc > 1)
        program_misused("unexpected argument \"%s\"", argv[1]);
    if (version) {
        printf("%s %s\n", g_get_prgname(), SVMPOOL_VERSION);
        exit(EXIT_SUCCESS);
    }

    apply_environment(entries);
    apply_environment(common);
    if (!format)
        format = isatty(STDERR_FILENO) ? "text" : "json";
    log_start(
        choose("--log-format", "SVMPOOL_LOG_FORMAT", format, "text", "json"),
        choose("--log-level", "SVMPOOL_LOG_LEVEL", level ? level : "info", "info", "warning"));
}

void program_misused(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\nSee %s --help.\n", g_get_prgname(), message, g_get_prgname());
    exit(EXIT_USAGE);
}

static bool size_parse(const char *text, uint64_t *bytes)
{
    static const char UNITS[] = "KMGT";
    if (!g_ascii_isdigit(*text))
        return false;
    char *rest;
    double size = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(UNITS, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1) << 10 * (unit - UNITS + 1));
        rest += g_ascii_toupper(rest[1]) == 'I' ? 2 : 1;
    }
    rest += g_ascii_toupper(*rest) == 'B';
    if (*rest || size < 1 || size >= 0x1p63)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

uint64_t program_size(const char *option, const char *text, uint64_t otherwise)
{
    uint64_t bytes = otherwise;
    if (text && !size_parse(text, &bytes))
        program_misused("%s needs a size such as 512M or 8G, not \"%s\"", option, text);
    return bytes;
}

unsigned program_count(const char *option, const char *text, unsigned max, unsigned otherwise)
{
    guint64 count = otherwise;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, max, &count, NULL))
        program_misused("%s needs a whole number from 1 to %u, not \"%s\"", option, max, text);
    return (unsigned)count;
}

int64_t program_duration(const char *option, const char *text, double min_s, double otherwise_s)
{
    static const char UNITS[] = "smhd";
    static const double UNIT_S[] = {1, 60, 3600, 86400};
    char *rest = "";
    double seconds = text ? g_ascii_strtod(text, &rest) : otherwise_s;
    const char *unit = *rest ? strchr(UNITS, *rest) : NULL;
    if (unit) {
        seconds *= UNIT_S[unit - UNITS];
        rest++;
    }
    if (text && (*rest || !(seconds >= min_s && seconds <= MAX_DURATION_S)))
        program_misused("%s needs a time such as 30s or 7d, of %g s or more, not \"%s\"", option,
                        min_s, text);
    return (int64_t)(seconds * G_TIME_SPAN_SECOND);
}
