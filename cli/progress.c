#include "cli/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/output.h"

#define BAR_CELLS 20
#define USUAL_COLUMNS 80
#define PAUSE_US (100 * 1000)
#define ERASE_LINE "\r\033[K"
#define FIRST_GAP 2.0 /* a classifier's, when every coefficient is 0 */

static gint64 shown_at; /* 0 while the line is empty */

bool progress_is_due(void)
{
    return (!shown_at || g_get_monotonic_time() - shown_at >= PAUSE_US) && isatty(STDERR_FILENO) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_show(double done, const char *format, ...)
{
    if (!progress_is_due())
        return;
    g_autoptr(GString) line = g_string_new("[");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        g_string_append_c(line, cell + 0.5 < done * BAR_CELLS ? '#' : '.');
    g_string_append(line, "] ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);

    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    g_string_truncate(line, (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1);
    g_autofree char *shown = printable(line->str);
    fprintf(stderr, ERASE_LINE "%s", shown);
    shown_at = g_get_monotonic_time();
}

void progress_clear(void)
{
    if (shown_at)
        fputs(ERASE_LINE, stderr);
    shown_at = 0;
}

/* The solver's gap falls about geometrically, so its logarithm makes an even bar. */
void progress_show_job(const json_t *progress, double tolerance)
{
    const char *stage = json_text(progress, "stage");
    double gap = number_at(progress, "gap"), total = number_at(progress, "total");
    double finished = number_at(progress, "finished"),
           remaining_s = number_at(progress, "remaining_s");
    g_autofree char *time = remaining_s >= 1 ? duration_text(remaining_s) : NULL;
    g_autofree char *left = time ? g_strdup_printf(", about %s left", time) : g_strdup("");
    if (total > 1)
        progress_show(finished / total, "%s: %.0f of %.0f%s", stage, finished, total, left);
    else if (gap > 0)
        progress_show(log(FIRST_GAP / gap) / log(FIRST_GAP / tolerance),
                      "%s: gap %.3g, %.0f iterations%s", stage, gap,
                      number_at(progress, "iterations"), left);
    else
        progress_show(0, "%s%s", stage ? stage : "starting", left);
}
