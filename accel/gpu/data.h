/* A matrix on the device, dense or sparse, and the kernel values between its rows. */
#pragma once

#include "accel/gpu/device.h"

struct AccelData {
    AccelDevice *device;
    AccelPrecision precision;
    size_t real_size;
    AccelKernel kernel;

    size_t rows;
    bool dense;
    uint64_t pitch; /* of a dense row; or how many vectors the panel holds */
    Buffer value;   /* padded rows, or the non-zeros */
    Buffer norm;    /* squared, of each row */

    /* Sparse only. */
    Buffer start;
    Buffer column;
    Buffer panel; /* some vectors, spread out: a line for each of the matrix's columns */
    bool panel_blank;

    Pile patches; /* that wait to be computed */
};

AccelData *data_load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                     AccelPrecision precision, AccelError *error);
void data_unload(AccelData *data);
void data_change_kernel(AccelData *data, const AccelKernel *kernel);

/* Notes a patch, which may be empty, for the next data_compute() in this step of the mail. */
void data_queue(AccelData *data, Patch patch);
/* Launches the computing of the noted patches, if there are any, and forgets them. */
MUST_CHECK bool data_compute(AccelData *data, Buffer values, AccelError *error);
