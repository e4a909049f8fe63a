/* Fits the process to the limits that it runs under. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many threads and processes the container and `ulimit -u` allow. */
uint64_t process_task_limit(void);

/* Under `ulimit -v` or `-d`, whether so much more would still leave some for small allocations,
 * which cannot fail safely. Mapped files count against the first, though they are in no budget. */
bool address_space_has_room(uint64_t bytes);
/* Connections may go further than that, so that probes are answered while large requests wait. */
bool address_space_has_room_for_connection(void);

/* Call it before any thread starts. */
void process_fit_limits(void);
/* Gives freed memory back to the system, if there is much of it. */
void process_return_memory(void);
