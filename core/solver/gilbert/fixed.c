/* The array keeps only inner products. The host replays its steps to learn a, and checks the one
 * against the other after every launch. */
#include "core/solver/gilbert/fixed.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/gram/gram_device.h"
#include "core/solver/gilbert/emulator.h"
#include "core/solver/gilbert/quantised.h"
#include "core/solver/gilbert/unround.h"

/* A launch is as long as it can be while the emulator, too, stays quick to cancel. */
enum {
    LAUNCH_STEPS = 4096,
    LAUNCH_CELLS = 1 << 27
};

typedef struct {
    const Accel *accel;
    Hulls *hulls;
    Quantised problem;
    double *exact;
    double drift; /* between the array's state and `exact` */
    AccelStep steps[LAUNCH_STEPS];
} ArrayRun;

static bool fail_array(const ArrayRun *run, const char *what, Fault *fault)
{
    return fault_set(fault, ERR_AUDIT_FAILED, "Gilbert's array on %s %s", run->accel->info.id,
                     what);
}

/* Last step first, so that each costs two additions instead of a pass over a. */
static bool replay(ArrayRun *run, size_t taken, Fault *fault)
{
    Hulls *hulls = run->hulls;
    double kept = 1;
    for (const AccelStep *step = run->steps; step < run->steps + taken; step++) {
        if (step->positive >= hulls->sides[0].end || step->negative < hulls->sides[0].end ||
            step->negative >= hulls->count || step->lambda > FIXED_ONE)
            return fail_array(run, "took an impossible step", fault);
        kept *= 1 - step->lambda / FIXED_ONE;
    }
    for (size_t p = 0; p < hulls->count; p++)
        hulls->a[p] *= kept;
    kept = 1;
    for (size_t s = taken; s-- > 0;) {
        double lambda = run->steps[s].lambda / FIXED_ONE;
        hulls->a[run->steps[s].positive] += kept * lambda;
        hulls->a[run->steps[s].negative] += kept * lambda;
        kept *= 1 - lambda;
    }
    hulls->iterations += taken;
    return true;
}

/* A step adds half a unit of rounding to c, and to ww that of c twice over as well as its own. */
static bool audit(ArrayRun *run, Fault *fault)
{
    Hulls *hulls = run->hulls;
    quantised_exact_state(&run->problem, hulls, run->exact);
    double allowed = 4 * (hulls->iterations + 1) / FIXED_ONE + 1e-11 * run->problem.largest_self;
    run->drift = 0;
    for (size_t p = 0; p <= hulls->count; p++)
        run->drift = fmax(run->drift, fabs(run->problem.state[p] / FIXED_ONE - run->exact[p]));
    if (run->drift > allowed)
        return fail_array(run, "computed wrong inner products", fault);

    double unit = run->problem.unit;
    for (size_t p = 0; p < hulls->count; p++)
        hulls->g[p] = hulls_y(hulls, p) * run->exact[p] * unit * unit;
    hulls_measure(hulls);
    return true;
}

static bool check_stop(ArrayRun *run, Fault *fault)
{
    size_t more = 0;
    AccelError never;
    if (!GILBERT_EMULATOR.advance(NULL, &run->problem.array, run->steps, 1, &more, &never) || more)
        return fail_array(run, "stopped too soon", fault);
    if (run->hulls->gap < 1)
        return true;
    fault_set(fault, ERR_HULLS_OVERLAP,
              "the classes' hulls are too close for steps of %d bits to part them", LAMBDA_BITS);
    return fault_advise(fault, "Lower c, or leave out \"bits\".");
}

static bool descend(ArrayRun *run, const AccelGilbert *array, Fault *fault)
{
    const AccelHulls *view = &run->problem.array;
    size_t limit = fmin(LAUNCH_STEPS, LAUNCH_CELLS / (double)(view->rows * view->cells));
    for (;;) {
        size_t taken;
        AccelError error;
        if (!array->advance(run->accel->device, view, run->steps, limit, &taken, &error))
            return fault_from_accel(fault, &error);
        if (!replay(run, taken, fault) || !audit(run, fault))
            return false;
        if (taken < limit)
            return check_stop(run, fault);
        if (!hulls_may_go_on(run->hulls, fault))
            return false;
    }
}

static bool finish(ArrayRun *run, const AccelMatrix *x, Fit *fit, Fault *fault)
{
    Hulls *hulls = run->hulls;
    if (!hulls_fit(hulls, fit, fault))
        return false;
    fit->quantum = run->problem.quantum;
    fit->precision = ACCEL_FLOAT64;
    fit->kernel_evaluations = hulls->iterations * hulls->count;
    fit->audit_rows = hulls->count;
    fit->audit_error = run->drift * 2 / run->exact[hulls->count];
    if (unround_fit(hulls, x, fit, fault))
        return true;
    fit_clear(fit);
    return false;
}

bool fixed_point_fit(const Gram *gram, Hulls *hulls, Fit *fit, Fault *fault)
{
    const Accel *accel = gram->accel;
    const AccelGilbert *array =
        accel->info.abilities & ABILITY_HOST ? &GILBERT_EMULATOR : accel->plugin->gilbert;
    if (!array)
        return fault_set(fault, ERR_DEVICE_UNSUPPORTED, "%s has no fixed-point array",
                         accel->info.id);
    ArrayRun run = {.accel = accel, .hulls = hulls, .exact = NEW_ARRAY(double, hulls->count + 1)};
    if (!run.exact)
        return fault_no_memory(fault);
    bool fitted = quantised_init(&run.problem, &gram->x, hulls, fault) &&
                  descend(&run, array, fault) && finish(&run, &gram->x, fit, fault);
    quantised_clear(&run.problem);
    free(run.exact);
    return fitted;
}
