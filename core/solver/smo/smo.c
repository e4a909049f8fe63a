/* Runs rounds, on the host or the device, until the gap is closed and the audit agrees. */
#include "core/solver/smo/round.h"
#include "core/solver/smo/suspects.h"

enum {
    HOST_SHRINK_ROUNDS = 4,
    DEVICE_SHRINK_ROUNDS = 16, /* each look brings beta and f across the bus */
    LEAST_STEP_LIMIT = 10000000,
    STEPS_FOR_EACH_ROW = 5000,
};

/* nu-SVC's margin, as a share of one term of f, below which the solution is noise. */
static const double LEAST_MARGIN = 1e-10;

typedef struct {
    Gram *gram;
    const FitTask *task;
    Fit *fit;
    Meter meter;
    Dual dual;
    double tolerance; /* the task's, or for nu-SVC tighter */

    /* In the present precision: */
    uint64_t step_limit;
    ActiveRows active;
    HostRounds *host; /* NULL if the device runs the rounds */
} Smo;

/* What an attempt in one precision came to. If it is the last, the fault says what went wrong. */
typedef enum {
    SOLVED,
    IMPRECISE, /* float64 might do better */
    FAILED,
} Outcome;

static bool begin(Smo *smo, Fault *fault)
{
    smo->step_limit = smo->meter.progress.iterations + LEAST_STEP_LIMIT +
                      STEPS_FOR_EACH_ROW * smo->dual.variables.rows;
    AccelData *data = gram_data(smo->gram, smo->fit->precision, fault);
    if (!data || !active_init(&smo->active, &smo->dual, data, &smo->meter, fault))
        return false;
    const AccelSmo *device = smo->meter.plugin->smo;
    AccelError error;
    if (device)
        return device->begin(smo->active.problem, &smo->dual.variables, &error) ||
               fault_from_accel(fault, &error);
    smo->host = host_rounds_new(&smo->active, data, smo->fit->precision, fault);
    return smo->host != NULL;
}

static void end(Smo *smo)
{
    host_rounds_free(smo->host);
    smo->host = NULL;
    active_clear(&smo->active);
}

static bool run_round(Smo *smo, AccelRound *round, Fault *fault)
{
    AccelError error;
    if (smo->host) {
        if (!host_round(smo->host, smo->tolerance, round, fault))
            return false;
    } else if (!smo->meter.plugin->smo->round(smo->active.problem, smo->tolerance, round, &error)) {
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

static bool change_active(Smo *smo, bool (*change)(ActiveRows *, Fault *), Fault *fault)
{
    size_t before = smo->active.count;
    if (!fetch_state(smo, fault) || !change(&smo->active, fault))
        return false;
    if (smo->host && smo->active.count != before)
        host_rounds_follow(smo->host);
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

/* Leaves every row active, with beta and f on the host. */
static Outcome close_gap(Smo *smo, Fault *fault)
{
    size_t rows = smo->dual.variables.rows,
           period = smo->host ? HOST_SHRINK_ROUNDS : DEVICE_SHRINK_ROUNDS;
    for (size_t since_shrink = 0;;) {
        AccelRound round;
        if (!run_round(smo, &round, fault))
            return FAILED;
        bool closed = round.gap < smo->tolerance;
        if (closed && smo->active.count == rows) {
            smo->fit->gap = fmax(round.gap, 0);
            return fetch_state(smo, fault) ? SOLVED : FAILED;
        }
        if (!closed && (round.iterations == 0 || !isfinite(round.gap)))
            return give_up(smo, "could make no progress", fault);
        if (smo->meter.progress.iterations > smo->step_limit)
            return give_up(smo, "stopped", fault);

        if (closed) {
            if (!change_active(smo, active_restore, fault))
                return FAILED;
            since_shrink = period;
        } else if (smo->task->smo.shrinking && ++since_shrink >= period) {
            if (!change_active(smo, active_shrink, fault))
                return FAILED;
            since_shrink = 0;
        }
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
        if (gap < smo->tolerance)
            return SOLVED;
        if (gram_may_refine(smo->gram, smo->fit->precision) &&
            gram_precision(smo->gram, sqrt(smo->task->count), smo->tolerance) == ACCEL_FLOAT64)
            return IMPRECISE;
        Outcome outcome = close_gap(smo, fault);
        if (outcome != SOLVED)
            return outcome;
    }
}

static Outcome audit(Smo *smo, Fault *fault)
{
    const Solution solution = {smo->gram, &smo->dual, smo->active.f, smo->tolerance};
    AuditVerdict verdict = solution_audit(&solution, smo->task->seed, smo->fit, fault);
    return verdict == AUDIT_PASSED ? SOLVED : verdict == AUDIT_REFINE ? IMPRECISE : FAILED;
}

static Outcome attempt(Smo *smo, Fault *fault)
{
    Outcome outcome = begin(smo, fault) ? close_gap(smo, fault) : FAILED;
    if (outcome == SOLVED && smo->task->type == SVM_NU_SVC)
        outcome = find_margin(smo, fault);
    if (outcome == SOLVED)
        outcome = audit(smo, fault);
    if (outcome == SOLVED && !dual_to_fit(&smo->dual, smo->task, smo->active.f, smo->fit, fault))
        outcome = FAILED;
    end(smo);
    return outcome;
}

bool smo_fit(Gram *gram, const FitTask *task, const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    Smo smo = {gram, task, fit, meter_for(gram, monitor), .tolerance = task->tolerance};
    *fit = (Fit){.precision = fit_precision(gram, task)};
    Outcome outcome = dual_init(&smo.dual, gram, task, fault) ? attempt(&smo, fault) : FAILED;
    if (outcome == IMPRECISE && gram_may_refine(gram, fit->precision)) {
        fit->precision = ACCEL_FLOAT64;
        outcome = attempt(&smo, fault);
    }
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
