/* A device sees one matrix: here a model's vectors, and then the rows to decide. Its columns may
 * differ from theirs, but each norm and each product of a vector and a row is the same. */
#pragma once

#include "accel/accel.h"

typedef struct {
    uint64_t *start;
    uint32_t *column;
    double *value;
    float *value32;
    uint32_t *numbers; /* 0, 1, 2 ... */
    AccelMatrix x;
} Joined;

/* Fails for lack of memory. Clear it even then. */
MUST_CHECK bool joined_init(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z,
                            unsigned threads);
void joined_clear(Joined *joined);
