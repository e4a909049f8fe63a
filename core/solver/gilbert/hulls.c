#include "core/solver/gilbert/hulls.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/memory.h"
#include "core/gram/gram_device.h"

/* Below these fractions of the largest K(x, x), ww is taken for 0. A ridge always keeps it above 0,
 * so there the only limit is rounding. */
#define TOUCHING_CAPPED 1e-10
#define TOUCHING_RIDGED 1e-14
/* A step squares numbers of the size of K(x, x). */
#define LARGEST_SELF 1e150

static Hull gather_side(Hulls *hulls, const Gram *gram, size_t begin, double y)
{
    const FitTask *task = hulls->task;
    bool capped = task->type == SVM_NU_SVC;
    double unit_cap =
               capped ? 2 / (task->nu * sum_of_weights(task->weight, task->count)) : INFINITY,
           unspent = 1;
    size_t p = begin;
    for (size_t i = 0; i < task->count; i++) {
        if (task->y[i] != y)
            continue;
        hulls->index[p] = i;
        hulls->rows[p] = task->rows[i];
        hulls->ridge[p] = capped ? 0 : 1 / (2 * task->c * weight_or_one(task->weight, i));
        hulls->self[p] = gram_diagonal(gram, task->rows[i]) + hulls->ridge[p];
        hulls->largest_self = fmax(hulls->largest_self, hulls->self[p] - hulls->ridge[p]);
        hulls->cap[p] = unit_cap * weight_or_one(task->weight, i);
        hulls->a[p] = fmin(unspent, hulls->cap[p]);
        unspent -= hulls->a[p++];
    }
    return (Hull){.begin = begin, .end = p, .y = y};
}

static bool fail_overflow(Fault *fault)
{
    fault_set(fault, ERR_OVERFLOW_IN_FIT, "the kernel's values, or 1 / c, are too large");
    return fault_advise(fault, "Scale the features, lower gamma or the degree, or raise c.");
}

bool hulls_init(Hulls *hulls, const Gram *gram, const FitTask *task, const FitMonitor *monitor,
                Fault *fault)
{
    size_t count = task->count;
    *hulls = (Hulls){.task = task,
                     .count = count,
                     .meter = meter_for(gram, monitor),
                     .index = NEW_ARRAY(uint32_t, 3 * count),
                     .ridge = NEW_ARRAY(double, 6 * count)};
    if (!hulls->index || !hulls->ridge)
        return fault_no_memory(fault);
    hulls->rows = hulls->index + count;
    hulls->support_rows = hulls->rows + count;
    hulls->self = hulls->ridge + count;
    hulls->cap = hulls->self + count;
    hulls->a = hulls->cap + count;
    hulls->g = hulls->a + count;
    hulls->support_coef = hulls->g + count;

    hulls->sides[0] = gather_side(hulls, gram, 0, 1);
    hulls->sides[1] = gather_side(hulls, gram, hulls->sides[0].end, -1);
    for (size_t p = 0; p < count; p++)
        if (!(fabs(hulls->self[p]) < LARGEST_SELF))
            return fail_overflow(fault);
    return true;
}

void hulls_clear(Hulls *hulls)
{
    free(hulls->index);
    free(hulls->ridge);
}

size_t hulls_list_support(Hulls *hulls)
{
    size_t count = 0;
    for (size_t p = 0; p < hulls->count; p++)
        if (hulls->a[p] > 0) {
            hulls->support_rows[count] = hulls->rows[p];
            hulls->support_coef[count++] = hulls_y(hulls, p) * hulls->a[p];
        }
    return count;
}

/* Returns a bound on how far the side's mean could fall, were its weight put on the lowest g.
 * Without caps the bound is exact. */
static double measure_side(const Hulls *hulls, Hull *side)
{
    const double *a = hulls->a, *g = hulls->g, *cap = hulls->cap;
    double low = INFINITY, high = -INFINITY, mean = 0, excess = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : mean)
    for (size_t p = side->begin; p < side->end; p++) {
        double own = g[p];
        double rising = a[p] < cap[p] ? own : INFINITY, falling = a[p] > 0 ? own : -INFINITY;
        low = rising < low ? rising : low;
        high = falling > high ? falling : high;
        mean += a[p] * own;
    }
#pragma omp simd reduction(+ : excess)
    for (size_t p = side->begin; p < side->end; p++) {
        double above = g[p] - low;
        excess += a[p] * (above > 0 ? above : 0);
    }

    size_t lowest = side->begin;
    while (lowest < side->end && !(g[lowest] == low && a[lowest] < cap[lowest]))
        lowest++;
    *side = (Hull){side->begin, side->end, side->y, lowest, low, high, mean};
    return excess;
}

void hulls_measure(Hulls *hulls)
{
    double excess = measure_side(hulls, &hulls->sides[0]) + measure_side(hulls, &hulls->sides[1]);
    hulls->ww = hulls->sides[0].mean + hulls->sides[1].mean;
    hulls->gap = excess / hulls->ww;
}

static bool fail_overlapping(const Hulls *hulls, Fault *fault)
{
    if (hulls->task->type == SVM_NU_SVC) {
        fault_set(fault, ERR_HULLS_OVERLAP,
                  "the classes' hulls overlap at nu %g, so no margin separates them",
                  hulls->task->nu);
        return fault_advise(fault, "Raise nu, which shrinks the hulls, or use the type c_svc.");
    }
    fault_set(fault, ERR_HULLS_OVERLAP,
              "the classes' hulls overlap at c %g: c is too large for the features' scale, or the "
              "kernel is not positive definite",
              hulls->task->c);
    return fault_advise(fault, "Lower c, scale the features, or use the solver smo.");
}

static bool check_apart(const Hulls *hulls, Fault *fault)
{
    if (!isfinite(hulls->ww))
        return fail_overflow(fault);
    double touching = hulls->task->type == SVM_NU_SVC ? TOUCHING_CAPPED : TOUCHING_RIDGED;
    return hulls->ww > touching * hulls->largest_self || fail_overlapping(hulls, fault);
}

bool hulls_may_go_on(Hulls *hulls, Fault *fault)
{
    if (!check_apart(hulls, fault))
        return false;
    if (hulls->iterations >= fmax(1e6, 100.0 * hulls->count)) {
        if (hulls->gap >= 1)
            return fail_overlapping(hulls, fault);
        fault_set(fault, ERR_ITERATION_LIMIT,
                  "Gilbert's algorithm still had a gap of %.3g after %" PRIu64 " steps", hulls->gap,
                  hulls->iterations);
        return fault_advise(fault, "Raise the tolerance, lower c, scale the features, or use "
                                   "pairwise steps or the solver smo.");
    }
    hulls->meter.progress = (FitProgress){.gap = hulls->gap, .iterations = hulls->iterations};
    return meter_tick(&hulls->meter, fault);
}

/* The g at which a capped side's margin lies: that of its free rows, or between the others. */
static double margin_level(const Hulls *hulls, const Hull *side)
{
    double sum = 0;
    size_t free_rows = 0;
    for (size_t p = side->begin; p < side->end; p++)
        if (hulls->a[p] > 0 && hulls->a[p] < hulls->cap[p]) {
            sum += hulls->g[p];
            free_rows++;
        }
    if (free_rows)
        return sum / free_rows;
    return isfinite(side->low) ? (side->low + side->high) / 2 : side->high;
}

/* Both of these return the factor from a to a coefficient. */

static double fit_capped(const Hulls *hulls, Fit *fit)
{
    double positive = margin_level(hulls, &hulls->sides[0]);
    double negative = margin_level(hulls, &hulls->sides[1]);
    double scale = 2 / (positive + negative);
    fit->rho = scale * (positive - negative) / 2;
    fit->objective = scale * scale * hulls->ww / 2;
    fit->implied =
        scale * 2 / (hulls->task->nu * sum_of_weights(hulls->task->weight, hulls->task->count));
    return scale;
}

static double fit_ridged(const Hulls *hulls, Fit *fit)
{
    double scale = 2 / hulls->ww;
    fit->rho = scale * (hulls->sides[0].mean - hulls->sides[1].mean) / 2;
    fit->objective = 0;
    for (size_t p = 0; p < hulls->count; p++) {
        double margin = scale * hulls_margin(hulls, p);
        double slack = fmax(0, 1 - margin + hulls_y(hulls, p) * fit->rho);
        fit->objective += (scale * hulls->a[p] * margin + slack * slack / hulls->ridge[p]) / 2;
    }
    fit->bound = scale; /* the dual objective */
    fit->implied = NAN;
    return scale;
}

bool hulls_fit(const Hulls *hulls, Fit *fit, Fault *fault)
{
    if (!check_apart(hulls, fault))
        return false;
    double scale =
        hulls->task->type == SVM_NU_SVC ? fit_capped(hulls, fit) : fit_ridged(hulls, fit);
    if (!(scale > 0) || !isfinite(fit->objective))
        return fail_overlapping(hulls, fault);
    fit->coef = calloc(hulls->count, sizeof *fit->coef);
    if (!fit->coef)
        return fault_no_memory(fault);
    for (size_t p = 0; p < hulls->count; p++) {
        if (hulls->a[p] > 0)
            fit->coef[hulls->index[p]] = scale * hulls_y(hulls, p) * hulls->a[p];
        fit->bounded += hulls->a[p] == hulls->cap[p];
    }
    fit->gap = hulls->gap;
    fit->iterations = hulls->iterations;
    return true;
}
