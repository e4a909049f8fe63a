/* The last step of the exact sums: a block's kernel values, times their coefficients. */
#pragma once

#include "core/gram/decay.h"
#include "core/gram/exact.h"

/* For a function whose loops need every register. */
#define APART __attribute__((noinline))

enum {
    LINE_VECS = EXACT_ROWS / LANES,
    GROUP = 4, /* vectors; with a strip of rows, they make enough sums to keep the FMA units busy */
};

/* A number for each of the panel's rows. */
typedef Vec Line[LINE_VECS];

/* Adds to one output's sums. `coef` has a vector's in every `stride`. */
SPECIALISED void weigh_output(bool are_levels, const Line *lines, size_t count, const double *coef,
                              size_t stride, double *sums)
{
    Line total;
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        total[k] = ((UnalignedVec *)sums)[k];
    for (size_t v = 0; v < count; v++) {
        double weight = coef[v * stride];
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++) {
            if (are_levels)
                total[k] += decay(weight, &lines[v][k]);
            else
                total[k] += weight * lines[v][k];
        }
    }
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        ((UnalignedVec *)sums)[k] = total[k];
}

/* Both take a line for each of `count` vectors, and `outputs` coefficients for each. */

static inline void weigh_values(const Line *values, size_t count, const double *coef,
                                size_t outputs, double (*sums)[EXACT_ROWS])
{
    for (size_t o = 0; o < outputs; o++)
        weigh_output(false, values, count, coef + o, outputs, sums[o]);
}

/* With a single output, the kernel values need not be kept. Otherwise they replace the levels. */
APART static void weigh_levels(Line *levels, size_t count, const double *coef, size_t outputs,
                               double (*sums)[EXACT_ROWS])
{
    if (outputs == 1) {
        weigh_output(true, levels, count, coef, 1, sums[0]);
        return;
    }
    for (size_t v = 0; v < count; v++)
        for (size_t k = 0; k < LINE_VECS; k++)
            levels[v][k] = decay(1, &levels[v][k]);
    weigh_values(levels, count, coef, outputs, sums);
}
