/* Notices rows whose values lie far outside the training range, as amounts in another unit do. */
#pragma once

#include "core/model/model.h"

/* Starts as {.model = model}. */
typedef struct {
    const Model *model;
    size_t rows;
    size_t remote_rows;         /* too far from every support vector to be affected by it */
    struct ColumnSeen *columns; /* for each of the model's ranges */
} RangeCheck;

/* Replaces the check with one of these rows. They are numbered as the model's, and are neither
 * encoded nor scaled yet. */
void range_check_rows(RangeCheck *check, const Model *model, const AccelMatrix *x);
/* Adds a check of the rows that follow. */
void range_check_merge(RangeCheck *check, const RangeCheck *later);
/* Appends "out_of_range", if there is cause. */
void range_check_warn(const RangeCheck *check, json_t *warnings);
void range_check_clear(RangeCheck *check);
