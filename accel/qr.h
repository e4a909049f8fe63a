/* What a device can do for the solver qr, all in float64. An entry that fails with
 * ACCEL_UNSUPPORTED or ACCEL_TOO_LARGE has changed nothing, and the host can do its work. */
#pragma once

#include "accel/accel.h"

/* Rows q of a matrix Q, each with a number e, and with a multiplier beta that is 0 at first. */
typedef struct AccelAscent AccelAscent;

struct AccelQr {
    /* Householder QR of a block in place, as LAPACK's dgeqrf leaves it. Column j begins at
     * block[j * stride], and there are no fewer rows than columns. */
    bool (*householder)(AccelDevice *device, double *block, size_t rows, size_t columns,
                        size_t stride, double *tau, AccelError *error);

    /* Copies e, and Q, which is laid out as a block is. */
    AccelAscent *(*load)(AccelDevice *device, const double *q, size_t rows, size_t columns,
                         size_t stride, const double *e, AccelError *error);
    /* One iteration of dual ascent. Each row's beta = max(0, beta - step (e + beta - q.rw)), and
     * then head = Q'(e + beta). */
    bool (*sweep)(AccelAscent *ascent, double step, const double *rw, double *head,
                  AccelError *error);
    void (*unload)(AccelAscent *ascent);

    /* Lets another process open the device, and returns the options that it needs for that. Loaded
     * data and problems stay valid, but nothing else may be called until take_back(). A simulated
     * device counts the borrower's `modelled_cycles` as its own. */
    const AccelOptions *(*lend)(AccelDevice *device);
    bool (*take_back)(AccelDevice *device, uint64_t modelled_cycles, AccelError *error);
};
