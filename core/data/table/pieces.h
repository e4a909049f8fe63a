/* The pieces of an appended table (core/data/append.h). Each later piece holds only the cells of
 * its rows of data, in the first piece's columns. Joined, they are read as one upload would be. */
#pragma once

#include "core/data/builder.h"

/* In place of table_finish(), for rows to append. The builder gets an empty row for each. */
MUST_CHECK bool table_finish_piece(Builder *builder, char delimiter, const json_t *keys,
                                   Fault *fault);

/* Gives the builder's cells the header and the rows of data of a table that was uploaded whole. */
MUST_CHECK bool table_copy_first(Builder *builder, const Dataset *first, Fault *fault);
/* Makes rows of the cells of all pieces. The last piece has the options. */
MUST_CHECK bool table_finish_joined(Builder *builder, const Table *first, const Table *last,
                                    Fault *fault);

/* Refuses new rows that turn a column of numbers or dates into words. */
MUST_CHECK bool table_check_appended(const Dataset *earlier, const Dataset *whole, Fault *fault);
