/* The low-rank factor A = K(rows, landmarks) inverse(U), where U'U = K(landmarks, landmarks). */
#pragma once

#include "core/solver/qr/dense.h"
#include "core/solver/qr/trainer.h"

typedef struct {
    size_t rank;
    Dense a; /* by position; after its `rank` columns comes one of ones, for the bias */
    Dense u;
    Matrix landmarks;
    uint32_t *origin;
    double trace_left;
} Factor;

MUST_CHECK bool factor_build(Factor *factor, Trainer *trainer, Fault *fault);
void factor_clear(Factor *factor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Factor, factor_clear)

/* The landmarks' coefficients in the function whose values are A w. */
void factor_coefficients(const Factor *factor, const double *w, double *coef);
