/* What the server and the worker share as programs: the command line and the log. */
#pragma once

#include <glib.h>

#include "core/fault.h"

#define MAX_THREADS 4096
#define MIN_HANG_TIMEOUT_S 0.5

/* Parses the command line, answers --help and --version, and starts the log on standard error.
 * Exits on a bad option. Entries may point into the caller's frame. */
void program_start(int argc, char **argv, const char *summary, const GOptionEntry *entries);

/* Says what is wrong with the command line, and exits. */
G_GNUC_PRINTF(1, 2) _Noreturn void program_misused(const char *format, ...);

/* Logs the message with its advice. */
void fault_log(const Fault *fault);

/* Options' values. NULL gives `otherwise`, and anything unfit exits with a message. */

/* Such as "4096", "512M" or "2GiB": units are powers of 1024. */
uint64_t program_size(const char *option, const char *text, uint64_t otherwise);
/* From 1. */
unsigned program_count(const char *option, const char *text, unsigned max, unsigned otherwise);
/* Given in seconds, and returned in microseconds. */
int64_t program_duration(const char *option, const char *text, double min_s, double otherwise_s);
