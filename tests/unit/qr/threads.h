/* A group whose processes are threads, so that the sanitizers see the distributed code. */
#pragma once

#include "core/solver/qr/group.h"

/* Runs `work` on so many threads, and waits for them. */
void run_as_group(unsigned size, void (*work)(Group *group, void *context), void *context);
