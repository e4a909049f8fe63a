/* The paper's stopping rule. Plain steps zigzag, so it compares averages of w, not w itself. */
#pragma once

#include "core/solver/gilbert/hulls.h"

typedef struct {
    double *a, *g;      /* sums over this window */
    double *previous_a; /* and over the one before */
    double previous_ww;
    unsigned steps;
} AngleRule;

/* The rule starts as {0}. */
MUST_CHECK bool angle_rule_init(AngleRule *rule, size_t count, Fault *fault);
void angle_rule_clear(AngleRule *rule);

/* Call it after every step. When it is met, it moves the hulls to the last window's average. */
bool angle_rule_met(AngleRule *rule, Hulls *hulls);
