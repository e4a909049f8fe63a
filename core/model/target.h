/* What a regression is fitted to: its labels, or their logarithms. */
#pragma once

#include <math.h>

typedef enum {
    TARGET_NONE,
    TARGET_LOG,
} Target;

/* By Target, and ending in NULL. */
extern const char *const TARGET_NAMES[];

/* What the decision function should give for a row of this label. */
static inline double target_encode(Target target, double label)
{
    return target == TARGET_LOG ? log(label) : label;
}

/* The prediction that a decision value stands for. */
static inline double target_decode(Target target, double decision)
{
    return target == TARGET_LOG ? exp(decision) : decision;
}
