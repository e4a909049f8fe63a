#pragma once

#include <stdint.h>

/* Gives freed memory back to the system, if there is much of it for a process that may use so many
 * bytes. A little is kept, because touching fresh pages is slow. */
void heap_return_memory(uint64_t limit);
