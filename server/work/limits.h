/* Fits the process to the limits that it runs under. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The default of --max-connections, when the server and each local worker have so many threads.
 * Each connection takes a thread. Idle ones are evicted only at this limit, so it must be reached
 * before the memory or the threads that the container and `ulimit -u` allow run out. */
unsigned process_connection_limit(unsigned threads, unsigned workers);

/* Under `ulimit -v` or `-d`, whether so much more would still leave some for small allocations,
 * which cannot fail safely. Mapped files count against the first, though they are in no budget. */
bool address_space_has_room(uint64_t bytes);
/* Connections may go further than that, so that probes are answered while large requests wait. */
bool address_space_has_room_for_connection(void);

/* Call it before any thread starts. */
void process_fit_limits(void);
