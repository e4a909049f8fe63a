/* For a device that can choose and solve working sets itself, so that f never crosses the bus in
 * an ordinary round. Shrinking, stopping and the audit stay with the host. */
#pragma once

#include "accel/accel.h"

/* The dual that all five formulations reduce to, in signed coefficients beta = y alpha:
 *
 *     minimise 1/2 beta' K beta - target' beta,  lower <= beta <= upper,  sum(beta) fixed.
 *
 * Variable h * rows + p belongs to the row at position p, and its gradient is
 * g = f[p] - target. A variable can rise if beta < upper, and fall if beta > lower; the gap is the
 * largest g that can fall less the smallest g that can rise.
 *
 * With two_sums (the nu formulations), the variables with upper > 0 and the others each keep their
 * own sum: pairs never mix the two groups, and the gap is the larger of their gaps. */
typedef struct {
    size_t rows;
    size_t halves; /* variables a row: 1, or 2 for regression */
    bool two_sums;
    double *target;
    double *lower;
    double *upper;
    double *beta;
} AccelDual;

typedef struct {
    /* Over the active rows, before the round. -INFINITY: no pair can move. INFINITY: a gradient
     * has overflowed, and the round did nothing. */
    double gap;
    uint64_t iterations;
    uint64_t kernel_evaluations;
} AccelRound;

struct AccelSmo {
    /* Copies the dual to the device. The problem's f already equals K beta. */
    bool (*begin)(AccelProblem *problem, const AccelDual *dual, AccelError *error);
    /* Measures the gap. Unless it is below `tolerance`, improves one working set of the active
     * rows' variables and updates their f. A variable that reaches a bound equals it exactly.
     * The host may call `activate` and `apply` between rounds. */
    bool (*round)(AccelProblem *problem, double tolerance, AccelRound *round, AccelError *error);
    /* Fetches every variable, active or not. */
    bool (*read)(AccelProblem *problem, double *beta, AccelError *error);

    /* A batch is some threads that each drive a problem. Their calls of `round` and `apply` wait
     * until every member has made one, or has left, and then share their launches. So a member
     * must never wait for another. No result depends on the batch. */

    /* How many problems of so many rows and halves a batch should hold: at least 1. */
    size_t (*batch_size)(AccelDevice *device, size_t rows, size_t halves);
    /* All members join before any of them calls the device. */
    void (*join)(AccelDevice *device);
    void (*leave)(AccelDevice *device);
};
