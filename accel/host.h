/* What this process may use of its host, within its container's limits. */
#pragma once

#include "accel/accel.h"

unsigned host_threads(void);
uint64_t host_memory(void);
/* Threads and processes together; UINT_MAX if there is no limit. */
unsigned host_task_limit(void);
void host_processor_name(char *name, size_t size);

#define HUGE_PAGE (2 << 20)

/* For free(). It is not zeroed, is aligned for any vector, and lies in huge pages if it is large.
 */
void *host_allocate(size_t count, size_t item_size);
#define BIG_ARRAY(type, count) ((type *)host_allocate((count) + 1, sizeof(type)))

/* How often an idle thread looks for work before it sleeps. */
#define HOST_SPINS 5000

/* Call it first in a program that computes. It may start the program again.
 *
 * By default an idle OpenMP thread spins for some milliseconds. If other programs want the cores,
 * it spins in place of the thread that it waits for, and training is twenty times slower. libgomp
 * takes a shorter wait only from the environment in which the program starts. */
void host_limit_spinning(char **argv);
