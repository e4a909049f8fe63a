/* Runs rounds, on the host or the device, until the gap is closed and the audit agrees. */
#include "core/solver/gram_device.h"
#include "core/solver/memory.h"
#include "core/solver/random.h"
#include "core/solver/round.h"

enum {
    HOST_SHRINK_ROUNDS = 4,
    DEVICE_SHRINK_ROUNDS = 16, /* each look brings beta and f across the bus */
    LEAST_STEP_LIMIT = 10000000,
    STEPS_FOR_EACH_ROW = 5000,
    AUDITED_VIOLATORS = 8,
    ROWS_FOR_EACH_AUDITED = 512,
    MOST_AUDITED = 8 * AUDIT_ROWS,
};

/* nu-SVC's margin, as a share of the largest f, below which the solution is noise. */
static const double LEAST_MARGIN = 1e-7;

typedef struct {
    Gram *gram;
    const FitTask *task;
    Fit *fit;
    Meter meter;
    Dual dual;
    double tolerance; /* the task's, or for nu-SVC tighter */

    /* In the present precision: */
    ActiveRows active;
    HostRounds *host; /* NULL if the device runs the rounds */
} Smo;

/* What an attempt in one precision came to. The fault is set unless it is SOLVED. */
typedef enum {
    SOLVED,
    IMPRECISE, /* float64 might do better */
    FAILED,
} Outcome;

static bool begin(Smo *smo, Fault *fault)
{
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
    fault_set(fault, FAULT_UNSOLVED, "not_converged",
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
    uint64_t limit = LEAST_STEP_LIMIT + STEPS_FOR_EACH_ROW * rows;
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
        if (smo->meter.progress.iterations > limit) {
            give_up(smo, "stopped", fault);
            return FAILED;
        }

        if (closed) {
            if (!change_active(smo, active_restore, fault))
                return FAILED;
            since_shrink = period;
        } else if (smo->task->shrinking && ++since_shrink >= period) {
            if (!change_active(smo, active_shrink, fault))
                return FAILED;
            since_shrink = 0;
        }
    }
}

static double largest_sum(const ActiveRows *active)
{
    double largest = 0;
    for (size_t a = 0; a < active->count; a++)
        largest = fmax(largest, fabs(active->f[a]));
    return largest;
}

/* nu-SVC's solution is divided by its margin, and so is its gap. A narrow margin therefore needs a
 * tighter tolerance, and none at all leaves no classifier. */
static Outcome close_scaled_gap(Smo *smo, Fault *fault)
{
    for (;;) {
        Outcome outcome = close_gap(smo, fault);
        if (outcome != SOLVED)
            return outcome;
        double margin = dual_margin(&smo->dual, smo->task, smo->active.f);
        if (margin > 0 && smo->fit->gap <= smo->task->tolerance * margin)
            return SOLVED;

        double scale = fmax(largest_sum(&smo->active), gram_diagonal(smo->gram, smo->dual.rows[0]));
        if (fmax(margin, smo->fit->gap) <= LEAST_MARGIN * scale) {
            fault_set(fault, FAULT_UNSOLVED, "degenerate_nu",
                      "at nu %g the classes overlap so much that no margin is left", smo->task->nu);
            fault_advise(fault, "Raise nu, or use c_svc.");
            return FAILED;
        }
        /* A margin within the gap is not yet known to be there. */
        smo->tolerance =
            margin > smo->fit->gap ? 0.9 * smo->task->tolerance * margin : smo->fit->gap / 10;
        if (smo->fit->precision !=
                gram_precision(smo->gram, sqrt(smo->task->count), smo->tolerance) &&
            gram_may_refine(smo->gram, smo->fit->precision))
            return IMPRECISE;
    }
}

/* How far the variables at a position are from letting the gap shrink further. */
static double violation(const Smo *smo, size_t position, double sign)
{
    const AccelDual *dual = &smo->dual.variables;
    double worst = -INFINITY;
    for (size_t v = position; v < dual->halves * dual->rows; v += dual->rows)
        if (sign < 0 ? dual->beta[v] < dual->upper[v] : dual->beta[v] > dual->lower[v])
            worst = fmax(worst, sign * (smo->active.f[position] - dual->target[v]));
    return worst;
}

/* The worst violator in each direction from each of a few stretches of rows, then random rows. */
static size_t choose_audited(const Smo *smo, uint32_t positions[MOST_AUDITED])
{
    size_t rows = smo->dual.variables.rows, count = 0;
    if (rows <= AUDIT_ROWS) {
        for (; count < rows; count++)
            positions[count] = count;
        return count;
    }
    for (; count < AUDITED_VIOLATORS; count++) {
        size_t stretch = count / 2, stretches = AUDITED_VIOLATORS / 2;
        double sign = count % 2 ? 1 : -1, worst = -INFINITY;
        positions[count] = rows * stretch / stretches;
        for (size_t p = positions[count]; p < rows * (stretch + 1) / stretches; p++) {
            double here = violation(smo, p, sign);
            positions[count] = here > worst ? p : positions[count];
            worst = here > worst ? here : worst;
        }
    }
    size_t wanted = (1 + rows / ROWS_FOR_EACH_AUDITED / AUDIT_ROWS) * AUDIT_ROWS;
    for (Random random = {smo->task->seed}; count < wanted && count < MOST_AUDITED; count++)
        positions[count] = random_below(&random, rows);
    return count;
}

static Outcome audit(Smo *smo, Fault *fault)
{
    const Dual *dual = &smo->dual;
    AUTO_FREE uint32_t *vectors = NEW_ARRAY(uint32_t, dual->variables.rows);
    AUTO_FREE double *coef = NEW_ARRAY(double, dual->variables.rows);
    if (!vectors || !coef) {
        fault_no_memory(fault);
        return FAILED;
    }
    uint32_t rows[MOST_AUDITED];
    double f[MOST_AUDITED];
    AuditClaim claim = {rows, f, choose_audited(smo, rows), vectors,
                        coef, 0, smo->fit->precision,       smo->tolerance};
    for (size_t i = 0; i < claim.count; i++) {
        f[i] = smo->active.f[rows[i]];
        rows[i] = dual->rows[rows[i]];
    }
    for (size_t p = 0; p < dual->variables.rows; p++) {
        vectors[claim.vector_count] = dual->rows[p];
        coef[claim.vector_count] = dual_coef(&dual->variables, p);
        claim.vector_count += coef[claim.vector_count] != 0;
    }
    smo->fit->audit_rows = claim.count;
    AuditVerdict verdict = gram_audit(smo->gram, &claim, &smo->fit->audit_error, fault);
    return verdict == AUDIT_PASSED ? SOLVED : verdict == AUDIT_REFINE ? IMPRECISE : FAILED;
}

static Outcome attempt(Smo *smo, Fault *fault)
{
    Outcome outcome = begin(smo, fault) ? close_scaled_gap(smo, fault) : FAILED;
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
        fault_set(fault, FAULT_UNSOLVED, "overflow", "the model's values are too large to compute");
        fault_advise(fault, "Scale the features or the targets, or lower c.");
        outcome = FAILED;
    }
    if (outcome != SOLVED)
        fit_clear(fit);
    return outcome == SOLVED;
}
