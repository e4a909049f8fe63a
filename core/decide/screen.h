/* One decision function in float32 on a device, and which of its signs rounding may have set. */
#pragma once

#include "core/decide/decider.h"
#include "core/gram/gram.h"

typedef struct {
    uint32_t *doubtful; /* rows near the boundary, and perhaps a sample of the others */
    double *claimed;    /* their values from the device */
    size_t count;
    double doubt;  /* a value within this of 0 is near the boundary */
    bool may_pass; /* a NaN is no error: it is how the device passes a row on */
} Screening;

/* Fills in a value for each row of z. Fails, without a reason, if the device cannot help. */
MUST_CHECK bool screen_rows(Screening *screening, Accel *accel, const DecisionFunctions *functions,
                            const AccelMatrix *z, double *values);
/* Whether the doubtful rows' true values, now in `values`, bear out the estimate of the error. */
bool screening_held(const Screening *screening, const double *values);
void screening_clear(Screening *screening);

/* These three are for another way to a Screening. */

/* For the sums of a function over the Gram's rows. */
double screening_doubt(const Gram *gram, const DecisionFunctions *functions);
/* Whether an error is as small as that doubt assumes. */
bool screening_expects(double doubt, double error);
/* Turns sums into values, and lists the doubtful ones and at least so many others. */
MUST_CHECK bool screening_list(Screening *screening, size_t rows, double rho, size_t least_sample,
                               double *values);

/* Roughly, the device's share included, if the vectors and z together are of this size. */
size_t screening_memory(size_t rows, size_t entries);
