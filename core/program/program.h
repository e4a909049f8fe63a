/* What the server and the worker share as programs: their options. */
#pragma once

#include <glib.h>

#include "core/program/log.h"

#define MAX_THREADS 4096
#define MIN_HANG_TIMEOUT_S 0.5
#define MIN_CHECKPOINT_INTERVAL_S 0.1

/* `text` points to a const char *, which starts as NULL. Its value lasts as long as the program. */
#define OPTION(name, placeholder, text, help)                                                      \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, (void *)(text), help, placeholder                       \
    }

/* Parses the command line, answers --help and --version, and starts the log. Exits on a bad
 * option. An option with a value, such as --data-dir, may also come from SVMPOOL_DATA_DIR. */
void program_start(int argc, char **argv, const char *summary, const GOptionEntry *entries);

/* Says what is wrong with the command line, and exits. */
G_GNUC_PRINTF(1, 2) _Noreturn void program_misused(const char *format, ...);

/* Options' values. NULL gives `otherwise`, and anything unfit exits with a message. */

/* Such as "4096", "512M" or "2GiB": units are powers of 1024. */
uint64_t program_size(const char *option, const char *text, uint64_t otherwise);
/* From 1. */
unsigned program_count(const char *option, const char *text, unsigned max, unsigned otherwise);
/* Given in seconds, or as "5m", "12h" or "30d"; returned in microseconds. */
int64_t program_duration(const char *option, const char *text, double min_s, double otherwise_s);
