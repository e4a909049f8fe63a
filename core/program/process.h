/* Child processes: the server's workers, and a worker's executor. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

/* This process's environment without its tokens, for a child. For g_strfreev(). */
char **process_environment(void);

/* Starts a child that is killed when the calling thread ends, however it ends, and that a
 * terminal's signals do not reach. It gets descriptor ours[i] as theirs[i]. 0 means failure. */
MUST_CHECK GPid process_spawn(char **command, const int *ours, const int *theirs, size_t count,
                              Fault *fault);

/* Waits for a child, killing it after the timeout, and returns its wait status. */
int process_reap(GPid pid, int timeout_ms);

/* "exited with status 1" or "was ended by signal 9 (Killed)", for g_free(). */
char *process_end_text(int wait_status);
