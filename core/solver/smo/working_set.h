/* Chooses the variables for a round. Half stay from the last round: those that moved most, since
 * the rows that they have disturbed come next, and only together can both settle. The rest are the
 * worst violators, equally from those that would rise and those that would fall. */
#pragma once

#include "core/solver/smo/active.h"
#include "core/solver/smo/local.h"

/* The active rows are cut into stretches, which the threads take side by side, and a stretch's rows
 * are dealt into heats. Only the heats' winners are ranked, so the serial work does not grow with
 * the rows. */
enum {
    STRETCH_HEATS = 64,
    MOST_STRETCHES = 32,
    MOST_HEATS = MOST_STRETCHES * STRETCH_HEATS,
};

/* For one group and direction, each active row's most promising variable: its key is f - bar to
 * fall, and -f - bar to rise. The bar is infinite if no variable can move. */
typedef struct {
    double *bar;
    double
        key[MOST_HEATS]; /* of each heat's winner, with its number in the heat as its last bits */
    double top;          /* the largest key */
} Side;

typedef struct {
    const ActiveRows *active;
    Side sides[MOST_GROUPS][2];
    uint32_t *place; /* of each active position, among the active rows */
    bool *member;    /* by variable */
    size_t heat_rows, stretches;
    uint64_t number_mask; /* for a row's number in its heat */

    size_t count;
    size_t fresh; /* the members from here on were not in the last set */
    uint32_t variable[LOCAL_MOST];
    double moved[LOCAL_MOST]; /* how far, in the last round; the caller fills it in */
} WorkingSet;

/* `set` holds zeros. Clear it even after a failure. */
MUST_CHECK bool working_set_init(WorkingSet *set, const ActiveRows *active, Fault *fault);
void working_set_clear(WorkingSet *set);

/* Call it whenever the active rows have changed, or many variables. */
void working_set_follow(WorkingSet *set);
/* Call it whenever a variable at this position has changed. */
void working_set_note(WorkingSet *set, size_t position);

/* Measures the gap, from f as last read. It is NaN if any f is not finite. */
double working_set_gap(WorkingSet *set);
/* The gradients between which a group's gap was last measured. */
GradientRange working_set_range(const WorkingSet *set, size_t group);
/* Chooses up to `size` variables, by that measurement. */
void working_set_choose(WorkingSet *set, size_t size);
/* By the same, about what share of the active rows are in no violating pair. */
double working_set_resting_share(const WorkingSet *set);
