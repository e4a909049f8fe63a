/* One line of progress on standard error, if that is a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Whether a line shown now would be drawn: that happens ten times a second at most. */
bool progress_is_due(void);
/* A bar that is `done` full, from 0 to 1, and then the text. */
G_GNUC_PRINTF(2, 3) void progress_show(double done, const char *format, ...);
/* Call it before printing anything else. */
void progress_clear(void);

/* Shows {stage, gap, iterations, finished, total} and any remaining_s, for a job that stops at this
 * tolerance. */
void progress_show_job(const json_t *progress, double tolerance);
