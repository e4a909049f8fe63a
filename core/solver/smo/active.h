/* Shrinking. Rows that rest at a bound, far from violating, are set aside, and their f goes stale.
 * Each batch remembers the coefficients of that moment, so that catching up costs one kernel value
 * for each of its rows and each coefficient that has changed since. */
#pragma once

#include "core/solver/meter.h"
#include "core/solver/smo/dual.h"

/* The device repacks the rows that stay, so fewer than this share are not worth setting aside. */
#define LEAST_RESTING_SHARE 0.1

enum {
    MOST_BATCHES = 64
};

typedef struct {
    size_t begin, end; /* in `order`; the rows before `begin` stayed active */
    size_t count;      /* of the positions that may have changed since */
    uint32_t *position;
    double *coef; /* what the batch's f has of each */
    size_t next;  /* while it catches up, the first that it has yet to look at */
} SetAside;

typedef struct {
    const Dual *dual;
    Meter *meter;
    AccelProblem *problem;
    uint32_t *order; /* positions: the active ones, then the batches, latest first */
    size_t count;    /* of the active ones */
    double *f;       /* in that order, as last read */
    double *offset;  /* by position: what the host adds to the device's f */
    SetAside batches[MOST_BATCHES];
    size_t batch_count;
    size_t held_begin, held_end; /* what the device has active: those rows, or a batch */
} ActiveRows;

/* Opens the dual's problem with every row active. Clear it even after a failure. */
MUST_CHECK bool active_init(ActiveRows *active, const Dual *dual, AccelData *data, Meter *meter,
                            Fault *fault);
/* Unless beta is zero, sets every row aside, so that catching up makes f equal K beta. */
MUST_CHECK bool active_begin(ActiveRows *active, Fault *fault);
/* The same, where f = K coef is known for the rows whose `f` is not NAN. Both are by position. */
MUST_CHECK bool active_begin_at(ActiveRows *active, const double *coef, const double *f,
                                Fault *fault);
/* Closes the device's problem. The host's f stays. */
void active_release(ActiveRows *active);
void active_clear(ActiveRows *active);

/* How many threads are worth starting for a pass over the active rows. */
unsigned active_threads(const ActiveRows *active);
/* The same for a few hundred rows that lie anywhere. */
unsigned scattered_threads(const ActiveRows *active);

/* Makes the active rows those of the device too. */
MUST_CHECK bool active_hold(ActiveRows *active, Fault *fault);
/* Reads the f of the rows that the device has active. */
MUST_CHECK bool active_read(ActiveRows *active, Fault *fault);

/* Two variables violate the optimality conditions if one can rise, the other can fall, and the
 * first has the lower gradient. */
typedef struct {
    double lowest_rising, highest_falling;
} GradientRange;

/* Added to a key, it keeps a variable from winning. Whether one can move is too random to branch
 * on. */
static inline double infinite_unless(bool allowed)
{
    static const double ADDED[] = {INFINITY, 0};
    return ADDED[allowed];
}

/* The gradient that the free variables approach, or 0 if nothing tells. */
static inline double range_middle(const GradientRange *range)
{
    double middle = (range->lowest_rising + range->highest_falling) / 2;
    return isfinite(middle) ? middle : 0;
}

static inline double range_gap(const GradientRange *range)
{
    return fmax(range->highest_falling - range->lowest_rising, 0);
}

static inline GradientRange range_widened(GradientRange range, double by)
{
    return (GradientRange){range.lowest_rising - by, range.highest_falling + by};
}

/* Each group's range, by f as last read. */
void active_extremes(const ActiveRows *active, GradientRange extremes[MOST_GROUPS]);
/* The same for a dual of one group. */
GradientRange active_range(const ActiveRows *active);
/* Whether none of an active row's variables would violate against any gradient in those ranges. */
bool active_at_rest(const ActiveRows *active, const GradientRange *extremes, size_t a);
/* Marks the vectors, and the rows that are not at rest against the range, and returns how many. The
 * dual has one variable for each row, in one group, and every row is active. */
size_t active_mark_near(const ActiveRows *active, GradientRange range, bool *marks);

/* Sets aside all active rows but the `staying` that are marked, if those others are enough to be
 * worth it. f is as last read. */
MUST_CHECK bool active_keep(ActiveRows *active, const bool *stays, size_t staying, Fault *fault);
/* The same for the rows that are at rest. */
MUST_CHECK bool active_shrink(ActiveRows *active, Fault *fault);
/* Does one piece of the latest batch's catching up, with f as last read. Once no batch is left,
 * every row is active, in the order of their positions. */
MUST_CHECK bool active_catch_up(ActiveRows *active, Fault *fault);
