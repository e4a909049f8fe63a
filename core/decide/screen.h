/* One decision function in float32 on a device, and which of its signs rounding may have set. */
#pragma once

#include "core/decide/decider.h"

typedef struct {
    uint32_t *doubtful; /* rows near the boundary, and a sample of the others */
    double *claimed;    /* their values from the device */
    size_t count;
    double doubt; /* a value within this of 0 is near the boundary */
} Screening;

/* Fills in a value for each row of z. Fails, without a reason, if the device cannot help. */
MUST_CHECK bool screen_rows(Screening *screening, Accel *accel, const DecisionFunctions *functions,
                            const AccelMatrix *z, double *values);
/* Whether the doubtful rows' true values, now in `values`, bear out the estimate of the error. */
bool screening_held(const Screening *screening, const double *values);
void screening_clear(Screening *screening);

/* Roughly, the device's share included, if the vectors and z together are of this size. */
size_t screening_memory(size_t rows, size_t entries);
