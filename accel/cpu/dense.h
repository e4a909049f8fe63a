/* The layout for RBF on rows of real numbers with few zeros. The rows are centred, which makes
 * their norms small, and with them the rounding. They are packed straight from the matrix. */
#pragma once

#include "accel/cpu/cpu.h"

/* Sets the data's centre, shape and packers. */
MUST_CHECK bool dense_plan(AccelData *data, const AccelKernel *kernel, AccelPrecision precision,
                           AccelError *error);
/* Encodes every row ahead, for rows that will be packed many times. It changes no value. */
bool dense_encode_all(AccelData *data, AccelError *error);
