/* Seeded decision functions with rows to predict, and their sums by the kernel's definition. */
#pragma once

#include "core/decide/decider.h"
#include "tests/unit/solver/fixture.h"

enum {
    MOST_CLASSES = 4,
    MOST_PAIRS = 6
};

typedef struct {
    DecisionFunctions functions;
    uint64_t class_start[MOST_CLASSES + 1];
    double rho[MOST_PAIRS];
    AccelMatrix rows;
    size_t pairs;
} Machine;

/* The vectors have the shape, and the rows two more columns. */
void machine_init(Machine *machine, const SampleShape *shape, AccelKernelType type, size_t classes,
                  size_t rows);
void machine_clear(Machine *machine);

/* Over the vectors of class `own`, with one of their coefficients. */
double class_sum(const Machine *machine, size_t row, size_t own, size_t output);
double two_class_sum(const Machine *machine, size_t row);

/* Every row's values. It must succeed. For free(). */
double *decide(const Machine *machine, Accel *accel, DecisionNeed need);
