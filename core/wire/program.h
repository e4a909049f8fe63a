/* What the server and the worker share as programs: the command line and the log. */
#pragma once

#include <glib.h>

#include "core/fault.h"

#define EXIT_USAGE 2

/* Parses the command line, answers --help and --version, and starts the log on standard error.
 * Exits on a bad option. Entries may point into the caller's frame. */
void program_start(int argc, char **argv, const char *summary, const GOptionEntry *entries);

/* Says what is wrong with the command line, and exits. */
G_GNUC_PRINTF(1, 2) _Noreturn void program_misused(const char *format, ...);

/* Logs the message with its advice. */
void fault_log(const Fault *fault);

/* An option's value, such as "4096", "512M" or "2GiB": units are powers of 1024. NULL gives
 * `otherwise`. Exits on anything else. */
uint64_t program_size(const char *option, const char *text, uint64_t otherwise);

/* "1000", "512K" and so on. */
MUST_CHECK bool size_parse(const char *text, uint64_t *bytes);
