/* Gilbert's algorithm in floating point, on any device. */
#include "core/solver/gilbert/gilbert.h"

#include <float.h>
#include <math.h>

#include "core/base/random.h"
#include "core/gram/gram_device.h"
#include "core/solver/gilbert/angle.h"
#include "core/solver/gilbert/fixed.h"
#include "core/solver/gilbert/steps.h"

static bool descend(Hulls *hulls, KernelRows *rows, AngleRule *angle, Fault *fault)
{
    const FitTask *task = hulls->task;
    bool plain = task->gilbert->steps == STEPS_PLAIN, settled = false;
    for (;;) {
        hulls_measure(hulls);
        if (settled || (hulls->ww > 0 && hulls->gap <= task->tolerance))
            return true;
        if (!hulls_may_go_on(hulls, fault) ||
            !(plain ? step_plain : step_pairwise)(hulls, rows, fault))
            return false;
        hulls->iterations++;
        settled = task->gilbert->stop == STOP_ANGLE && angle_rule_met(angle, hulls);
    }
}

/* The most that the steps so far can have added, by rounding, to numbers of the size of these. */
static double step_rounding(const Hulls *hulls, const double *values)
{
    double largest = 0;
    for (size_t p = 0; p < hulls->count; p++)
        largest = fmax(largest, fabs(values[p]));
    return 16 * DBL_EPSILON * largest * (hulls->iterations + 1);
}

/* What the stopping rule can bear, and what the steps' own rounding may have added to g. The
 * device must not be blamed for that. */
static double audit_tolerance(const Hulls *hulls)
{
    double tolerance = hulls->task->tolerance * fabs(hulls->ww) + step_rounding(hulls, hulls->g);
    return isfinite(tolerance) ? tolerance : 0;
}

/* Checks g at the rows on which the gap rests, and at random ones. */
static bool audit(const Gram *gram, Hulls *hulls, Fit *fit, Fault *fault)
{
    uint32_t rows[AUDIT_ROWS];
    double f[AUDIT_ROWS];
    Random random = {hulls->task->seed};
    size_t count = hulls->count < AUDIT_ROWS ? hulls->count : AUDIT_ROWS;
    for (size_t k = 0; k < count; k++) {
        size_t p = count == hulls->count ? k : random_below(&random, hulls->count);
        if (count < hulls->count && k < 2 && hulls->sides[k].lowest < hulls->sides[k].end)
            p = hulls->sides[k].lowest;
        rows[k] = hulls->rows[p];
        f[k] = hulls_y(hulls, p) * hulls_margin(hulls, p);
    }

    /* g includes each row's ridge, which a tiny c or weight makes huge beside its kernel values. */
    AuditClaim claim = {.rows = rows,
                        .f = f,
                        .count = count,
                        .vectors = hulls->support_rows,
                        .coef = hulls->support_coef,
                        .vector_count = hulls_list_support(hulls),
                        .precision = fit->precision,
                        .tolerance = audit_tolerance(hulls),
                        .drift = step_rounding(hulls, hulls->ridge)};
    AuditVerdict verdict = gram_audit(gram, &claim, &fit->audit_error, fault);

    fit->audit_rows = count;
    fit->audit_error *= 2 / hulls->ww; /* as an error in a decision value */
    return verdict == AUDIT_PASSED;
}

static bool train(Gram *gram, Hulls *hulls, KernelRows *rows, Fit *fit, Fault *fault)
{
    AngleRule angle = {0};
    bool stopped = angle_rule_init(&angle, hulls->count, fault) &&

                   descend(hulls, rows, &angle, fault);
    angle_rule_clear(&angle);
    fit->precision = rows->precision;
    fit->kernel_evaluations = hulls->meter.kernel_evaluations;
    if (stopped)
        return audit(gram, hulls, fit, fault) && hulls_fit(hulls, fit, fault);

    /* Wrong kernel values look like overlapping hulls: rule the device out before blaming the job.
     */
    Fault device = {0};
    if (fault->kind == FAULT_UNSOLVED && !audit(gram, hulls, fit, &device) &&
        device.kind == FAULT_DEVICE)
        *fault = device;
    return false;
}

bool gilbert_fit(Gram *gram, const FitTask *task, const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    *fit = (Fit){0};
    Hulls hulls;
    KernelRows rows = {0};
    bool fitted = hulls_init(&hulls, gram, task, monitor, fault);
    if (fitted && task->gilbert->bits)
        fitted = fixed_point_fit(gram, &hulls, fit, fault);
    else if (fitted)
        fitted =
            kernel_rows_init(&rows, gram, &hulls, fault) && train(gram, &hulls, &rows, fit, fault);
    kernel_rows_clear(&rows);
    hulls_clear(&hulls);
    return fitted;
}
