/* Householder QR of a tall matrix whose rows are spread over the processes. */
#pragma once

#include "core/solver/qr/dense.h"
#include "core/solver/qr/trainer.h"

/* Replaces this process's rows, which must be no fewer than the columns, with its rows of Q. Every
 * process receives R, a square. */
MUST_CHECK bool tsqr(Trainer *trainer, const Dense *rows, double *r, Fault *fault);
