/* What a job may ask of the linear solver. */
#pragma once

typedef enum {
    LOSS_SQUARED_HINGE,
    LOSS_HINGE,
} LinearLoss;

typedef struct {
    LinearLoss loss;
    double bias; /* the value of the extra feature; with 0 the function has no bias */
} LinearOptions;
