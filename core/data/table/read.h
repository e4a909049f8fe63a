#pragma once

#include "core/data/builder.h"

/* Makes rows of the cells that a parser has left in the builder. They came with this delimiter, or
 * else are JSON records with these keys. */
MUST_CHECK bool table_finish(Builder *builder, char delimiter, const json_t *keys, Fault *fault);

typedef struct {
    char delimiter;
    const json_t *keys;
    const json_t *options;
    json_t *warnings; /* to start with, or NULL */
} TableSource;

/* The same, whatever the builder's options for tables. */
MUST_CHECK bool table_finish_source(Builder *builder, const TableSource *source, Fault *fault);
/* Adds a table's cells to the builder's. */
MUST_CHECK bool table_copy_cells(Builder *builder, const Dataset *source, Fault *fault);
