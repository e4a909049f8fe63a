/* For a device that can keep one decision function's vectors in float32, ready for batch after
 * batch of other rows. Without it, each batch is loaded together with the vectors. */
#pragma once

#include "accel/accel.h"

typedef struct AccelVectors AccelVectors;

struct AccelResident {
    /* Every row of x is a vector, and costs no time if its coefficient is 0. The answer takes at
     * most `most_bytes`, needs none of the arguments afterwards, and may outlive the device. Not
     * for a precomputed kernel. */
    AccelVectors *(*keep)(const AccelDevice *device, const AccelMatrix *x,
                          const AccelKernel *kernel, const double *coef, size_t most_bytes,
                          AccelError *error);
    void (*release)(AccelVectors *vectors);

    /* For each listed row r, sums[r] = the sum over v of coef[v] K(vector v, row r of z), or NaN if
     * the row's values do not suit the vectors' layout. A row's sum does not depend on the other
     * rows. Any threads may call it at once. */
    bool (*sum)(const AccelDevice *device, const AccelVectors *vectors, const AccelMatrix *z,
                const uint32_t *rows, size_t count, double *sums, AccelError *error);
};
