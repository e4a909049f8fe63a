#include "core/solver/smo/attempt.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/solver/smo/guess.h"
#include "core/solver/smo/suspects.h"

enum {
    HOST_SHRINK_ROUNDS = 4,
    DEVICE_SHRINK_ROUNDS = 16, /* each look brings beta and f across the bus */
    LEAST_CORRECTED_ROWS = 2000,
    LEAST_STEP_LIMIT = 10000000,
    STEPS_FOR_EACH_ROW = 5000,
};

/* The first correction comes at a gap of so many tolerances: beta has nearly arrived, but few
 * rounds have been spent on digits that the correction will change. */
static const double FIRST_CORRECTION_GAP = 8;
/* Of the tolerance: what a device may lose by using fewer digits for small changes. */
static const double ALLOWED_ERROR_SHARE = 0.3;
/* nu-SVC's margin, as a share of one term of f, below which the solution is noise. */
static const double LEAST_MARGIN = 1e-10;

static uint64_t steps_left(const Smo *smo)
{
    uint64_t most = smo->task->smo.max_steps;
    return most ? most - smo->meter.progress.iterations : UINT64_MAX;
}

static bool is_approximate(const Smo *smo)
{
    return smo->correction.active != NULL;
}

static bool begin_correcting(Smo *smo, Fault *fault)
{
    return correction_init(&smo->correction, smo->gram, &smo->active, smo->fit->precision,
                           smo->task->seed, fault);
}

/* Makes every row active. The host must have beta, and f as just read. */
static bool catch_up(Smo *smo, Fault *fault)
{
    while (smo->active.batch_count > 0) {
        if (!active_catch_up(&smo->active, fault))
            return false;
        if (!keeper_wants_state(smo->task->keeper))
            continue;
        if (!active_read(&smo->active, fault))
            return false;
        smo_save(smo);
    }
    return true;
}

/* The device's gradients are its f less the target, so the offsets can go into that. */
static bool begin_on_device(Smo *smo, Fault *fault)
{
    AccelDual shifted = smo->dual.variables;
    size_t count = shifted.halves * shifted.rows;
    AUTO_FREE double *target = TRY_ARRAY(double, count, fault);
    if (!target)
        return false;
    for (size_t v = 0; v < count; v++)
        target[v] = shifted.target[v] - smo->active.offset[dual_position(&shifted, v)];
    shifted.target = target;
    AccelError error;
    return smo->meter.plugin->smo->begin(smo->active.problem, &shifted, &error) ||
           fault_from_accel(fault, &error);
}

static bool begin_rounds(Smo *smo, AccelData *data, Fault *fault)
{
    /* A device's own rounds take no later offsets, and cannot stop at a given step. */
    if (!smo->meter.plugin->smo || accel_rounds_rows(smo->fit->precision) || is_approximate(smo) ||
        smo->task->smo.max_steps) {
        smo->host =
            host_rounds_new(&smo->active, data, smo->gram->kernel.type, smo->fit->precision, fault);
        if (!smo->host)
            return false;
        host_rounds_resume(smo->host, smo->saved);
    }
    /* The device now knows that rounds follow, and may keep the first sums' kernel rows. */
    if (smo->active.count == 0 && !catch_up(smo, fault))
        return false;
    if (smo->host)
        host_rounds_follow(smo->host);
    return (smo->host || begin_on_device(smo, fault)) && active_hold(&smo->active, fault);
}

static bool begin_sums(Smo *smo, Fault *fault)
{
    if (smo->sums_are_lent && smo->dual.whole)
        return active_begin_at(&smo->active, smo->dual.variables.beta, smo->dual.f, fault);
    return smo->sums_are_lent ? active_begin_from_guess(&smo->active, smo->task, fault)
                              : active_begin(&smo->active, fault);
}

void attempt_allow_steps(Smo *smo, uint64_t steps)
{
    smo->step_limit = smo->meter.progress.iterations + steps;
}

/* Only where an excess could be put right: by a correction, or if the sums were lent, by computing
 * them afresh. nu-SVC's tolerance is not yet known. */
static void allow_error(const Smo *smo)
{
    const AccelPlugin *plugin = smo->meter.plugin;
    if (plugin->allow_error && gram_may_refine(smo->gram, smo->fit->precision) &&
        smo->task->type != SVM_NU_SVC && !smo->task->smo.leads_to_larger_c &&
        !smo->task->smo.max_steps && smo->dual.variables.rows >= LEAST_CORRECTED_ROWS)
        plugin->allow_error(smo->active.problem, ALLOWED_ERROR_SHARE * smo->tolerance);
}

Outcome attempt_begin(Smo *smo, Fault *fault)
{
    attempt_allow_steps(smo, LEAST_STEP_LIMIT + STEPS_FOR_EACH_ROW * smo->dual.variables.rows);
    smo->shrinking = smo->task->smo.shrinking;
    meter_use(&smo->meter, smo->gram, smo->gram->accel, smo->fit->precision);
    AccelData *data = gram_data(smo->gram, smo->fit->precision, fault);
    if (!data || !active_init(&smo->active, &smo->dual, data, &smo->meter, fault))
        return FAILED;
    if (smo->mostly_vectors && smo->meter.plugin->expect_square)
        smo->meter.plugin->expect_square(smo->active.problem);
    allow_error(smo);
    if (smo->saved.next && !smo_resume_sums(smo))
        return INEXACT;
    return (smo->saved.next || begin_sums(smo, fault)) && begin_rounds(smo, data, fault) ? SOLVED
                                                                                         : FAILED;
}

void attempt_leave_device(Smo *smo)
{
    host_rounds_free(smo->host);
    smo->host = NULL;
    active_release(&smo->active);
}

void attempt_end(Smo *smo)
{
    attempt_leave_device(smo);
    correction_clear(&smo->correction);
    active_clear(&smo->active);
}

/* The gap at which the rounds stop. */
static double goal(const Smo *smo)
{
    if (!is_approximate(smo))
        return smo->tolerance;
    return smo->tolerance * (smo->correction.looks ? CORRECTED_GAP_SHARE : FIRST_CORRECTION_GAP);
}

static bool run_round(Smo *smo, AccelRound *round, Fault *fault)
{
    AccelError error;
    if (smo->host) {
        if (!host_round(smo->host, goal(smo), steps_left(smo), round, fault))
            return false;
    } else if (!smo->meter.plugin->smo->round(smo->active.problem, goal(smo), round, &error)) {
        return fault_from_accel(fault, &error);
    }
    smo->fit->rounds++;
    smo->meter.kernel_evaluations += round->kernel_evaluations;
    smo->meter.progress.iterations += round->iterations;
    smo->meter.progress.gap = fmax(round->gap, 0);
    return meter_tick(&smo->meter, fault);
}

/* Brings beta and the active rows' f to the host. */
static bool fetch_state(Smo *smo, Fault *fault)
{
    AccelError error;
    if (!smo->host &&
        !smo->meter.plugin->smo->read(smo->active.problem, smo->dual.variables.beta, &error))
        return fault_from_accel(fault, &error);
    return active_read(&smo->active, fault);
}

static bool shrink(Smo *smo, Fault *fault)
{
    size_t before = smo->active.count;
    if (!fetch_state(smo, fault) || !active_shrink(&smo->active, fault))
        return false;
    if (smo->host && smo->active.count != before)
        host_rounds_follow(smo->host);
    return true;
}

static bool restore(Smo *smo, Fault *fault)
{
    if (!fetch_state(smo, fault) || !catch_up(smo, fault))
        return false;
    if (smo->host)
        host_rounds_restart(smo->host);
    return true;
}

static bool offer_state(Smo *smo, Fault *fault)
{
    if (!keeper_wants_state(smo->task->keeper))
        return true;
    if (!fetch_state(smo, fault))
        return false;
    smo_save(smo);
    return true;
}

static Outcome give_up(const Smo *smo, const char *reason, Fault *fault)
{
    fault_set(fault, ERR_NOT_CONVERGED,
              "training %s after %llu iterations, at a gap of %.3g against a tolerance of %.3g",
              reason, (unsigned long long)smo->meter.progress.iterations, smo->meter.progress.gap,
              smo->tolerance);
    fault_advise(fault, "Scale the features (scale \"standard\"), %s, or raise the tolerance.",
                 smo->task->type == SVM_NU_SVC ? "raise nu" : "lower c");
    return IMPRECISE;
}

/* SOLVED means that the rounds may go on. */
static Outcome from_correction(const Smo *smo, CorrectionOutcome outcome, Fault *fault)
{
    if (outcome == CORRECTION_FUTILE)
        return give_up(smo, "in a coarse precision stopped", fault);
    return outcome == CORRECTION_FAILED ? FAILED : SOLVED;
}

static Outcome watch(Smo *smo, Fault *fault)
{
    if (!is_approximate(smo) || !correction_watch_due(&smo->correction, smo->fit->rounds))
        return SOLVED;
    return from_correction(smo, correction_watch(&smo->correction, smo->tolerance, fault), fault);
}

/* Runs rounds until the active rows' gap is under the goal. */
static Outcome reach_goal(Smo *smo, bool shrink_soon, Fault *fault)
{
    size_t period = smo->host ? HOST_SHRINK_ROUNDS : DEVICE_SHRINK_ROUNDS;
    for (size_t since_shrink = shrink_soon ? period : 0;;) {
        AccelRound round;
        bool out_of_steps = steps_left(smo) == 0;
        if (!offer_state(smo, fault) || !run_round(smo, &round, fault))
            return FAILED;
        if (round.gap < goal(smo) || (out_of_steps && isfinite(round.gap))) {
            smo->fit->gap = fmax(round.gap, 0);
            return fetch_state(smo, fault) ? SOLVED : FAILED;
        }
        if (round.iterations == 0 || !isfinite(round.gap))
            return give_up(smo, "could make no progress", fault);
        if (smo->meter.progress.iterations > smo->step_limit)
            return give_up(smo, "stopped", fault);
        Outcome outcome = watch(smo, fault);
        if (outcome != SOLVED)
            return outcome;
        if (smo->shrinking && ++since_shrink >= period &&
            (!smo->host || host_rounds_may_shrink(smo->host))) {
            if (!shrink(smo, fault))
                return FAILED;
            since_shrink = 0;
        }
    }
}

/* Closes the active rows' true gap. */
static Outcome close_active_gap(Smo *smo, bool shrink_soon, Fault *fault)
{
    for (;;) {
        Outcome outcome = reach_goal(smo, shrink_soon, fault);
        if (outcome != SOLVED || !is_approximate(smo))
            return outcome;
        CorrectionOutcome look = correction_look(&smo->correction, smo->tolerance, fault);
        outcome = from_correction(smo, look, fault);
        if (outcome != SOLVED || (look == CORRECTION_NEEDLESS && smo->fit->gap < goal(smo)))
            return outcome;
        if (look == CORRECTION_MADE)
            host_rounds_restart(smo->host);
    }
}

Outcome attempt_close_gap_among(Smo *smo, const bool *marked, size_t count, GradientRange *reached,
                                Fault *fault)
{
    if (!active_keep(&smo->active, marked, count, fault))
        return FAILED;
    host_rounds_restart(smo->host);
    Outcome outcome = close_active_gap(smo, false, fault);
    if (outcome != SOLVED)
        return outcome;
    *reached = active_range(&smo->active);
    return restore(smo, fault) && active_read(&smo->active, fault) ? SOLVED : FAILED;
}

Outcome attempt_close_gap(Smo *smo, Fault *fault)
{
    for (bool shrink_soon = smo->saved.next;; shrink_soon = true) {
        Outcome outcome = close_active_gap(smo, shrink_soon, fault);
        if (outcome != SOLVED || smo->active.count == smo->dual.variables.rows)
            return outcome;
        if (!restore(smo, fault))
            return FAILED;
    }
}

/* What one support vector adds to its own f, on average. */
static double typical_term(const Smo *smo)
{
    double sum = 0, count = 0;
    for (size_t p = 0; p < smo->dual.variables.rows; p++) {
        double coef = dual_coef(&smo->dual.variables, p);
        if (coef != 0) {
            sum += fabs(coef * gram_diagonal(smo->gram, smo->dual.rows[p]));
            count++;
        }
    }
    return sum / count;
}

/* nu-SVC's solution is divided by its margin, and so are its gap and its rounding. A narrow margin
 * therefore needs a tighter tolerance, and none at all leaves no classifier. */
static Outcome find_margin(Smo *smo, Fault *fault)
{
    for (;;) {
        double margin = dual_margin(&smo->dual, smo->task, smo->active.f), gap = smo->fit->gap;
        if (fmax(margin, gap) <= LEAST_MARGIN * typical_term(smo)) {
            fault_set(fault, ERR_DEGENERATE_NU,
                      "at nu %g the classes overlap so much that no margin is left", smo->task->nu);
            fault_advise(fault, "Raise nu, or use c_svc.");
            return IMPRECISE;
        }
        /* A margin within the gap is not yet known to be there. */
        smo->tolerance = margin > gap ? smo->task->tolerance * fmin(margin, 1) : gap / 10;
        if (gap < smo->tolerance || steps_left(smo) == 0)
            return SOLVED;
        if (gram_may_refine(smo->gram, smo->fit->precision) &&
            gram_precision(smo->gram, sqrt(smo->task->count), smo->tolerance) == ACCEL_FLOAT64)
            return IMPRECISE;
        Outcome outcome = attempt_close_gap(smo, fault);
        if (outcome != SOLVED)
            return outcome;
    }
}

static Outcome audit(Smo *smo, Fault *fault)
{
    AUTO_SUSPECTS suspects = {0};
    if (!suspects_choose(&suspects, smo->gram, &smo->active, smo->task->seed, fault))
        return FAILED;
    AuditClaim *claim = &suspects.claim;
    double doubt[MOST_SUSPECTS];
    for (size_t i = 0; is_approximate(smo) && i < claim->count; i++)
        doubt[i] = correction_doubt(&smo->correction, suspects.position[i]);
    claim->doubt = is_approximate(smo) ? doubt : NULL;
    claim->precision = smo->fit->precision;
    claim->tolerance = smo->tolerance;
    smo->fit->audit_rows = claim->count;
    AuditVerdict verdict = gram_audit(smo->gram, claim, &smo->fit->audit_error, fault);
    return verdict == AUDIT_PASSED ? SOLVED : verdict == AUDIT_REFINE ? INEXACT : FAILED;
}

static Outcome solve(Smo *smo, Fault *fault)
{
    Outcome outcome = attempt_close_gap(smo, fault);
    if (outcome == SOLVED && smo->task->type == SVM_NU_SVC)
        outcome = find_margin(smo, fault);
    return outcome == SOLVED ? audit(smo, fault) : outcome;
}

/* Correcting the few rows that matter is quicker than all rows in float64. */
static bool may_correct(const Smo *smo)
{
    return smo->host && !is_approximate(smo) && !smo->sums_are_lent && !smo->task->smo.max_steps &&
           smo->gram->kernel.type != ACCEL_PRECOMPUTED &&
           smo->dual.variables.rows >= LEAST_CORRECTED_ROWS;
}

Outcome attempt_whole(Smo *smo, Fault *fault)
{
    Outcome outcome = attempt_begin(smo, fault);
    bool uncorrected = smo->fit->precision == ACCEL_INT16 && !is_approximate(smo);
    if (outcome == SOLVED && uncorrected && !begin_correcting(smo, fault))
        outcome = FAILED;
    if (outcome == SOLVED)
        outcome = solve(smo, fault);
    if (outcome == INEXACT && may_correct(smo))
        outcome = begin_correcting(smo, fault) ? solve(smo, fault) : FAILED;
    smo->fit->sum_doubt = smo->correction.rate * smo->correction.distance;
    if (outcome == SOLVED)
        memcpy(smo->dual.f, smo->active.f, smo->active.count * sizeof *smo->dual.f);
    attempt_end(smo);
    return outcome;
}

Outcome attempt_finer(Smo *smo, Outcome outcome, Fault *fault)
{
    AccelPrecision *precision = &smo->fit->precision;
    while ((outcome == INEXACT || outcome == IMPRECISE) && gram_may_refine(smo->gram, *precision)) {
        *precision = gram_finer(smo->gram, *precision);
        outcome = attempt_whole(smo, fault);
    }
    return outcome;
}
