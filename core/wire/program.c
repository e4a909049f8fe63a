#include "core/wire/program.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define MAX_DURATION_S 1e7

static void write_log(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
    (void)domain, (void)unused;
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    const char *severity = level & G_LOG_LEVEL_WARNING ? "warning: " : "CRITICAL: ";
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    g_autofree char *line = g_strdelimit(g_strdup(message), "\r\n\033", ' ');
    fprintf(stderr, "%s %s[%d]: %s%s\n", time, g_get_prgname(), getpid(),
            level & G_LOG_LEVEL_MESSAGE ? "" : severity, line);
}

void program_start(int argc, char **argv, const char *summary, const GOptionEntry *entries)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    g_log_set_default_handler(write_log, NULL);

    gboolean version = false;
    const GOptionEntry common[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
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

void fault_log(const Fault *fault)
{
    if (*fault->advice)
        g_warning("%s (%s)", fault->message, fault->advice);
    else
        g_warning("%s", fault->message);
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
    char *rest = NULL;
    double seconds = text ? g_ascii_strtod(text, &rest) : otherwise_s;
    if (text && (*rest || !(seconds >= min_s && seconds <= MAX_DURATION_S)))
        program_misused("%s needs %g seconds or more, not \"%s\"", option, min_s, text);
    return (int64_t)(seconds * G_TIME_SPAN_SECOND);
}
