/* A table's description as it is stored: JSON text. */
#pragma once

#include "core/data/table.h"

/* The most memory that table_parse() takes for this text. */
uint64_t table_parse_memory(const char *text, size_t size);
/* Tells a lack of memory from a damaged description. */
Table *table_parse(const char *text, size_t size, Fault *fault);
