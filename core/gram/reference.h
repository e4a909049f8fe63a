/* Kernel values by their definitions: slow, plain, and free of cancellation. */
#pragma once

#include "accel/accel.h"

/* K(row i of x, row j of z). For a precomputed kernel, z's row holds the serial number. */
double reference_kernel(const AccelKernel *kernel, const AccelMatrix *x, size_t i,
                        const AccelMatrix *z, size_t j);
