/* A matrix on the device, dense or sparse, and the kernel values between its rows. */
#pragma once

#include "accel/gpu/device.h"

struct AccelData {
    AccelDevice *device;
    AccelPrecision precision;
    size_t real_size;
    AccelKernel kernel;

    bool dense;
    uint64_t pitch; /* of a dense row; or how many vectors the panel holds */
    Buffer value;   /* padded rows, or the non-zeros */
    Buffer norm;    /* squared, of each row */

    /* Sparse only. */
    Buffer start;
    Buffer column;
    Buffer panel; /* some vectors, spread out: a line for each of the matrix's columns */
    bool panel_blank;
};

AccelData *data_load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                     AccelPrecision precision, AccelError *error);
void data_unload(AccelData *data);

/* Queues a kernel in the data's precision. */
MUST_CHECK bool data_launch(const AccelData *data, const Launch *launch, AccelError *error);

/* Queues the computing of a patch, of at most SET vectors. `vectors` and `targets` hold Entry. */
MUST_CHECK bool data_compute(AccelData *data, Patch patch, Buffer vectors, Buffer targets,
                             Buffer out, AccelError *error);
