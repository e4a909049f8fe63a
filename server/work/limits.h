/* Fits the process to the limits that it runs under. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The least of the host's memory, the container's, and what `ulimit -v` and `-d` allow. */
uint64_t process_memory(void);

/* Under `ulimit -v` or `-d`, whether so much more would still leave some for small allocations,
 * which cannot fail safely. Mapped files count against the first, though they are in no budget. */
bool address_space_has_room(uint64_t bytes);

/* Call it before any thread starts. */
void process_fit_limits(void);
