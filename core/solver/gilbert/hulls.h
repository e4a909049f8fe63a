/* A point in each class's hull, and w, the vector between them: w = the sum of y a phi(x), where
 * each class's a sums to 1. Training shortens w.
 *
 * The squared hinge adds a ridge to the kernel's diagonal, which keeps the hulls apart. nu_svc caps
 * each a instead, which shrinks them. */
#pragma once

#include "core/solver/gilbert/gilbert.h"
#include "core/solver/meter.h"

typedef struct {
    size_t begin, end; /* its positions */
    double y;

    /* From hulls_measure(). */
    size_t lowest; /* the position of least g among those whose a can rise; `end` if none can */
    double low;    /* that g */
    double high;   /* the greatest g among those whose a can fall */
    double mean;   /* the sum of a g */
} Hull;

typedef struct {
    const FitTask *task;
    size_t count;
    Hull sides[2]; /* the positive class, then the negative */
    double largest_self;

    /* By position. */
    uint32_t *index; /* in the task */
    uint32_t *rows;
    double *ridge;
    double *self; /* K(row, row) + ridge */
    double *cap;
    double *a;
    double *g; /* y w.phi(x), ridge included */

    /* From hulls_measure(). */
    double ww;
    double gap; /* the true distance is at least (1 - gap) |w| */

    /* From hulls_list_support(): the rows whose a is not 0, and their y a. */
    uint32_t *support_rows;
    double *support_coef;

    uint64_t iterations;
    Meter meter;
} Hulls;

/* Sets a to a first point. The caller then fills in g. To be cleared even if it fails. */
MUST_CHECK bool hulls_init(Hulls *hulls, const Gram *gram, const FitTask *task,
                           const FitMonitor *monitor, Fault *fault);
void hulls_clear(Hulls *hulls);

void hulls_measure(Hulls *hulls);
/* After hulls_measure(): fails if the hulls meet, the steps are spent or the monitor says to stop.
 */
MUST_CHECK bool hulls_may_go_on(Hulls *hulls, Fault *fault);
/* After hulls_measure(): the classifier that w stands for. */
MUST_CHECK bool hulls_fit(const Hulls *hulls, Fit *fit, Fault *fault);

/* Fills in support_rows and support_coef, and returns their length. */
size_t hulls_list_support(Hulls *hulls);

static inline double hulls_y(const Hulls *hulls, size_t position)
{
    return position < hulls->sides[0].end ? 1 : -1;
}

/* y w.phi(x) as a model would have it, without the ridge. */
static inline double hulls_margin(const Hulls *hulls, size_t position)
{
    return hulls->g[position] - hulls->a[position] * hulls->ridge[position];
}
