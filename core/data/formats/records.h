/* Lays JSON records out as a grid, with a column for each key in order of first appearance. */
#pragma once

#include "core/data/builder.h"

typedef struct Records Records;

Records *records_new(Builder *builder);
void records_free(Records *records);

MUST_CHECK bool records_key(Records *records, const char *begin, const char *end, Fault *fault);
/* For the last key. Null is empty. */
MUST_CHECK bool records_value(Records *records, const char *begin, const char *end, Fault *fault);
MUST_CHECK bool records_end_row(Records *records, uint64_t place, Fault *fault);
MUST_CHECK bool records_finish(Records *records, Fault *fault);

const char *records_last_key(const Records *records);
/* About how much memory the record in progress will take. */
size_t records_row_memory(const Records *records);
