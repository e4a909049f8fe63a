/* A whole fit: it begins in the coarsest precision that may serve, and ends in the first that does.
 */
#include "core/solver/smo/screening.h"

static Outcome attempt_in(Smo *smo, AccelPrecision precision, const Pilot *pilot, Fault *fault)
{
    smo->fit->precision = precision;
    return precision == ACCEL_INT8 || pilot->useful ? attempt_screened(smo, pilot, fault)
                                                    : attempt_whole(smo, fault);
}

/* Sums that another device may have computed say nothing against this one, or its precision. */
static Outcome first_attempt(Smo *smo, Fault *fault)
{
    Pilot pilot;
    if (!pilot_fit(smo, &pilot, fault))
        return FAILED;
    AccelPrecision precision = smo->fit->precision;
    smo->sums_are_lent = smo->task->guess.sums && precision == ACCEL_FLOAT32;
    Outcome outcome = attempt_in(smo, precision, &pilot, fault);
    bool doubted = outcome == INEXACT || (outcome == FAILED && fault->error == ERR_AUDIT_FAILED);
    bool foreign = smo->saved.next || smo->sums_are_lent;
    smo->saved = (SnapshotReader){0};
    smo->sums_are_lent = false;
    return foreign && doubted ? attempt_in(smo, precision, &pilot, fault) : outcome;
}

bool smo_fit(Gram *gram, const FitTask *task, const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    Smo smo = {gram, task, fit, meter_for(gram, monitor), .tolerance = task->tolerance};
    *fit = (Fit){.precision = fit_precision(gram, task)};
    Outcome outcome = FAILED;
    SnapshotReader saved = keeper_begin(task->keeper);
    if (dual_init(&smo.dual, gram, task, fault)) {
        smo_resume(&smo, saved);
        outcome = attempt_finer(&smo, first_attempt(&smo, fault), fault);
    }
    if (outcome == SOLVED && !dual_to_fit(&smo.dual, task, smo.dual.f, fit, fault))
        outcome = FAILED;
    keeper_end(task->keeper);
    dual_clear(&smo.dual);
    fit->iterations = smo.meter.progress.iterations;
    fit->kernel_evaluations = smo.meter.kernel_evaluations;

    if (outcome == SOLVED && !isfinite(fit->rho + fit->objective)) {
        fault_set(fault, ERR_OVERFLOW_IN_FIT, "the model's values are too large to compute");
        fault_advise(fault, "Scale the features or the targets, or lower c.");
        outcome = FAILED;
    }
    if (outcome != SOLVED)
        fit_clear(fit);
    return outcome == SOLVED;
}
