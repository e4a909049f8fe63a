/* Chooses the variables for a round. Half stay from the last round, which stops two sets from
 * undoing each other's work. The rest are the worst violators, equally from those that would rise
 * and those that would fall. */
#pragma once

#include "core/solver/smo/active.h"
#include "core/solver/smo/local.h"

/* For one group and direction, each active row's most promising variable: its key, the gradient
 * with the direction's sign, is sign * f - bar. The bar is infinite if no variable can move. */
typedef struct {
    double *bar;
    double sign;
    double top; /* the largest key */
} Side;

typedef struct {
    const ActiveRows *active;
    Side sides[MOST_GROUPS][2];
    uint32_t *place; /* of each active position, among the active rows */
    uint8_t *grade;  /* by active row, for the side in hand */
    bool *member;    /* by variable */

    size_t count;
    size_t fresh; /* the members from here on were not in the last set */
    uint32_t variable[LOCAL_MOST];
} WorkingSet;

/* Clear it even after a failure. */
MUST_CHECK bool working_set_init(WorkingSet *set, const ActiveRows *active, Fault *fault);
void working_set_clear(WorkingSet *set);

/* Call it whenever the active rows have changed. */
void working_set_follow(WorkingSet *set);
/* Call it whenever a variable at this position has changed. */
void working_set_note(WorkingSet *set, size_t position);

/* Measures the gap, from f as last read. It is NaN if any f is not finite. */
double working_set_gap(WorkingSet *set);
/* Chooses up to `size` variables, by that measurement. */
void working_set_choose(WorkingSet *set, size_t size);
