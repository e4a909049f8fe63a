#include "core/program/log.h"

#include <unistd.h>

#include "core/wire/values.h"

/* Set once, before any thread starts. */
static bool writes_json;
static GLogLevelFlags unwanted;

static const char *level_name(GLogLevelFlags level)
{
    if (level & G_LOG_LEVEL_MESSAGE)
        return "info";
    return level & G_LOG_LEVEL_WARNING ? "warning" : "CRITICAL";
}

static char *json_line(const char *time, const char *level, const char *message, json_t *fields)
{
    json_auto_t *entry =
        json_pack("{s:s, s:s, s:s, s:i, s:o}", "time", time, "level", level, "program",
                  g_get_prgname(), "pid", getpid(), "message", json_lenient_string(message));
    json_object_update(entry, fields);
    return json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(6));
}

static char *text_line(const char *time, const char *level, const char *message,
                       const json_t *fields)
{
    g_autofree char *more = fields ? json_dumps(fields, JSON_REAL_PRECISION(6)) : NULL;
    char *line = g_strdup_printf("%s %s[%d] %s: %s %s", time, g_get_prgname(), getpid(), level,
                                 message, more ? more : "");
    return g_strchomp(g_strdelimit(line, "\r\n\033", ' '));
}

void log_entry(GLogLevelFlags level, const char *message, json_t *fields)
{
    if (!(level & unwanted)) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        g_autofree char *time = g_date_time_format_iso8601(now);
        g_autofree char *line = writes_json ? json_line(time, level_name(level), message, fields)
                                            : text_line(time, level_name(level), message, fields);
        fprintf(stderr, "%s\n", line);
    }
    json_decref(fields);
}

static void log_for_glib(G_GNUC_UNUSED const char *domain, GLogLevelFlags level,
                         const char *message, G_GNUC_UNUSED void *unused)
{
    log_entry(level, message, NULL);
}

void log_start(bool as_json, bool warnings_only)
{
    writes_json = as_json;
    unwanted = G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO | (warnings_only ? G_LOG_LEVEL_MESSAGE : 0);
    g_log_set_default_handler(log_for_glib, NULL);
}

void fault_log(const Fault *fault)
{
    if (*fault->advice)
        g_warning("%s (%s)", fault->message, fault->advice);
    else
        g_warning("%s", fault->message);
}
