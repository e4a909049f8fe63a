/* What this process may use of the machine, within its container's limits. */
#pragma once

#include "accel/accel.h"

unsigned host_threads(void);
uint64_t host_memory(void);
void host_processor_name(char *name, size_t size);
