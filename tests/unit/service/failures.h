/* Makes the program's writes, syncs and SQLite's allocations fail on demand. It replaces libc's
 * functions, for the libraries too. No sync reaches the real disk. */
#pragma once

#include <stdbool.h>

typedef enum {
    ONE_IO_ERROR,
    DISK_FULL,  /* from then on; shrinking and removing still work */
    DISK_GONE,  /* from then on, so the files are left as a crash at that point leaves them */
    ONE_MALLOC, /* of SQLite's. GLib answers its own by aborting, which is a crash */
    FAILURE_KINDS,
} Failure;

/* Before SQLite is first used. */
void failures_install(void);

/* Lets `spared` calls of that kind succeed, and then fails. */
void failures_start(Failure kind, long spared);
/* Returns whether anything failed. */
bool failures_stop(void);

/* If set, it is called for each file or folder that is synced. */
extern void (*failures_on_sync)(int file);
