/* The caller's table, read as the service reads JSON records. */
#pragma once

#include "core/data/table.h"
#include "library/svmpool.h"

/* Its columns are matched to the schema's by name. Every row is kept, even an empty one. */
Dataset *table_read(const SvmpoolTable *table, const Table *schema, Fault *fault);
