/* How an executor meets its host's limits on memory and threads. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define EXIT_NO_MEMORY 12

/* GLib and OpenMP end a process when an allocation fails, and Jansson would leave gaps in a result.
 * From now on all three exit with EXIT_NO_MEMORY, which the agent can tell from a crash. */
void exit_when_memory_ends(void);

/* OpenMP also ends a process that cannot start a thread. Returns how many are safe to ask for. */
unsigned usable_threads(unsigned wanted);

/* The resident bytes that no file backs, or 0 if the process has gone. */
uint64_t own_memory(pid_t pid);
