/* Identical rows can train as one row with their weights summed. */
#pragma once

#include "core/base/fault.h"

/* For each row, the first that is identical to it. For free(). */
MUST_CHECK uint32_t *twins_find(const AccelMatrix *x, unsigned threads, Fault *fault);
