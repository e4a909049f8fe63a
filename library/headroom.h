/* GLib ends the process when it runs out of memory. The core asks it only for blocks of a bounded
 * size, and takes those that follow the data from libc, where a failure is an ordinary fault. So
 * the library sees to it that its requests to libc fail first: they must leave room for GLib's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether that room would be left after taking so many bytes. */
bool headroom_after(size_t bytes);
