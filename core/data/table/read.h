#pragma once

#include "core/data/builder.h"

/* Makes rows of the cells that a parser has left in the builder. They came with this delimiter, or
 * else are JSON records with these keys. */
MUST_CHECK bool table_finish(Builder *builder, char delimiter, const json_t *keys, Fault *fault);
