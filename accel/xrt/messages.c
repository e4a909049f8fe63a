#include "accel/xrt/messages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if __has_include(<xrt/experimental/xrt_ini.h>) /* from XRT 2.19 */
#include <xrt/experimental/xrt_ini.h>
#else
#include <experimental/xrt_ini.h>
#endif

static char log_path[32];
static _Atomic long log_shown; /* in bytes */

void messages_capture(void)
{
    if (*log_path)
        return;
    snprintf(log_path, sizeof log_path, "/proc/self/fd/%d", memfd_create("xrt-log", MFD_CLOEXEC));
    xrtIniStringSet("Runtime.runtime_log", log_path);
}

static void append(AccelError *error, const char *before, const char *text)
{
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%s%.*s", before,
             (int)strcspn(text, "\n"), text);
}

/* A line of the log is "[TIME] [XRT] Tid: THREAD,  ERROR: TEXT". */
static void append_new_errors(AccelError *error, FILE *log)
{
    static const char MARK[] = " ERROR: ";
    const char *before = ". XRT says: ";
    char line[1024];
    fseek(log, log_shown, SEEK_SET);
    while (fgets(line, sizeof line, log)) {
        const char *mark = strstr(line, MARK);
        if (mark) {
            append(error, before, mark + strlen(MARK));
            before = " / ";
        }
    }
    log_shown = ftell(log);
}

bool fail_with_messages(AccelError *error, AccelStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    FILE *log = fopen(log_path, "re");
    if (log) {
        append_new_errors(error, log);
        fclose(log);
    }
    return false;
}

typedef struct {
    char text[24];
} Version;

static Version read_version(const char *path, const char *format, Version otherwise)
{
    Version version;
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    bool read = fscanf(file, format, version.text) == 1;
    fclose(file);
    return read ? version : otherwise;
}

Versions messages_versions(void)
{
    Version library = read_version(log_path, "XRT build version: %23s", (Version){"unknown"});
    Version module = read_version("/sys/module/xocl/version", "%23[^,\n]", (Version){"not loaded"});
    Versions versions;
    snprintf(versions.text, sizeof versions.text, "XRT %s, driver %s", library.text, module.text);
    return versions;
}
