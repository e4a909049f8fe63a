#include "core/train/fitted_svm.h"

#include <math.h>
#include <string.h>

#include "core/job/solvers/qr/fit.h"
#include "core/model/memory.h"
#include "core/solver/gram_device.h"

/* A solver is a Fitter, listed here and in SOLVER_NAMES. */
static Fitter *const FITTERS[] = {[SOLVER_SMO] = smo_fit, [SOLVER_GILBERT] = gilbert_fit};

typedef struct {
    const Session *session;
    const Sample *sample;
    const Machines *warm;
    double *class_weight; /* what multiplies the weight of each class's rows */
    double *class_mass;   /* and what those then add up to */
    double *weight;       /* by position, or NULL for ones */
    double *y;            /* targets by position; or for classes, a run of 1 and a run of -1 */

    FitTask *tasks;
    size_t count;
    uint32_t *pair_rows; /* with more than two classes, the tasks' arrays end to end */
    double *pair_weight;
    size_t pair_used;
} Plan;

static void plan_clear(Plan *plan)
{
    g_free(plan->class_weight);
    g_free(plan->class_mass);
    g_free(plan->weight);
    g_free(plan->y);
    g_free(plan->tasks);
    g_free(plan->pair_rows);
    g_free(plan->pair_weight);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static void weigh_classes(Plan *plan)
{
    const Session *session = plan->session;
    size_t classes = plan->sample->classes, present = 0;
    double total = 0;
    plan->class_weight = g_new(double, classes);
    plan->class_mass = g_new(double, classes);
    for (size_t c = 0; c < classes; c++) {
        plan->class_mass[c] = sample_class_mass(plan->sample, session->train, c);
        total += plan->class_mass[c];
        present += plan->class_mass[c] > 0;
    }
    bool balanced = json_is_string(session->spec->class_weight);
    for (size_t c = 0; c < classes; c++) {
        plan->class_weight[c] = balanced && plan->class_mass[c] > 0
                                    ? total / present / plan->class_mass[c]
                                    : session->classes.weight[c];
        plan->class_mass[c] *= plan->class_weight[c];
    }
}

static bool weigh_rows(Plan *plan, Fault *fault)
{
    const Sample *sample = plan->sample;
    const Dataset *train = plan->session->train;
    if (!train->weight && !plan->session->spec->class_weight)
        return true;
    plan->weight = TRY_ARRAY(double, sample->count, fault);
    if (!plan->weight)
        return false;
    for (size_t c = 0; c < sample->classes; c++) {
        for (size_t i = sample->class_start[c]; i < sample->class_start[c + 1]; i++) {
            plan->weight[i] = plan->class_weight[c] * row_weight(train, sample->rows[i]);
            if (!isnormal(plan->weight[i]) || !isfinite(plan->class_mass[c]))
                return fault_set(fault, FAULT_INVALID, "overflow",
                                 "the weight of row %u is too large or too small to compute with",
                                 sample->rows[i] + 1);
        }
    }
    return true;
}

static size_t largest_class(const Sample *sample, size_t from, size_t to)
{
    size_t largest = 0;
    for (size_t c = from; c < to; c++)
        largest = MAX(largest, sample_class_size(sample, c));
    return largest;
}

/* Every pair finds its labels in one array, on either side of the place where 1 turns to -1. */
static bool plan_signs(Plan *plan, size_t *turn, Fault *fault)
{
    const Sample *sample = plan->sample;
    *turn = largest_class(sample, 0, sample->classes - 1);
    size_t count = *turn + largest_class(sample, 1, sample->classes);
    plan->y = TRY_ARRAY(double, count, fault);
    for (size_t i = 0; plan->y && i < count; i++)
        plan->y[i] = i < *turn ? 1 : -1;
    return plan->y;
}

static FitTask whole_task(const Plan *plan, Pair pair)
{
    const JobSpec *spec = plan->session->spec;
    bool warm = plan->warm && spec->solver == SOLVER_SMO &&
                (spec->type == SVM_C_SVC || spec->type == SVM_EPSILON_SVR);
    return (FitTask){.type = spec->type,
                     .count = plan->sample->count,
                     .rows = plan->sample->rows,
                     .y = plan->y,
                     .weight = plan->weight,
                     .c = spec->c,
                     .nu = spec->nu,
                     .epsilon = spec->epsilon,
                     .tolerance = spec->tolerance,
                     .shrinking = spec->shrinking,
                     .gilbert = spec->solver == SOLVER_GILBERT ? &spec->gilbert : NULL,
                     .seed = spec->seed,
                     .warm = warm ? &plan->warm->fits[pair.index] : NULL};
}

static void copy_class(Plan *plan, size_t class)
{
    size_t first = plan->sample->class_start[class], count = sample_class_size(plan->sample, class);
    memcpy(plan->pair_rows + plan->pair_used, plan->sample->rows + first, count * sizeof(uint32_t));
    if (plan->weight)
        memcpy(plan->pair_weight + plan->pair_used, plan->weight + first, count * sizeof(double));
    plan->pair_used += count;
}

static FitTask pair_task(Plan *plan, Pair pair, size_t turn)
{
    FitTask task = whole_task(plan, pair);
    size_t firsts = sample_class_size(plan->sample, pair.first);
    task.count = firsts + sample_class_size(plan->sample, pair.second);
    task.y += turn - firsts;
    /* The job's nu suits its own folds, but may be a little much for those that calibrate. */
    task.nu =
        fmin(task.nu, largest_nu(plan->class_mass[pair.first], plan->class_mass[pair.second]));
    if (plan->pair_rows) {
        task.rows = plan->pair_rows + plan->pair_used;
        task.weight = plan->weight ? plan->pair_weight + plan->pair_used : NULL;
        copy_class(plan, pair.first);
        copy_class(plan, pair.second);
    }
    return task;
}

static bool pair_is_trained(const Plan *plan, Pair pair)
{
    return !svm_is_classifier(plan->session->spec->type) ||
           (sample_class_size(plan->sample, pair.first) &&
            sample_class_size(plan->sample, pair.second));
}

static bool plan_pairs(Plan *plan, Fault *fault)
{
    size_t classes = plan->sample->classes, turn;
    if (!plan_signs(plan, &turn, fault))
        return false;
    if (classes > 2) {
        size_t total = (classes - 1) * plan->sample->count;
        plan->pair_rows = TRY_ARRAY(uint32_t, total, fault);
        plan->pair_weight = TRY_ARRAY(double, plan->weight ? total : 0, fault);
        if (!plan->pair_rows || !plan->pair_weight)
            return false;
    }
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes))
        if (pair_is_trained(plan, pair))
            plan->tasks[plan->count++] = pair_task(plan, pair, turn);
    return true;
}

/* One class's f is a sum of kernel values whose coefficients add up to nu times the rows' weight.
 * Where that sum is small, so must the tolerance be. */
static double one_class_tolerance(const Plan *plan)
{
    const Sample *sample = plan->sample;
    const JobSpec *spec = plan->session->spec;
    double sum = 0;
    for (size_t i = 0; i < sample->count; i++)
        sum += (plan->weight ? plan->weight[i] : 1) *
               fabs(gram_diagonal(plan->session->runner->gram, sample->rows[i]));
    return isnormal(spec->nu * sum) ? spec->tolerance * fmin(1, spec->nu * sum) : spec->tolerance;
}

static bool keeps_boundary_inside(const JobSpec *spec)
{
    return spec->type == SVM_ONE_CLASS && spec->conventions != CONVENTIONS_LIBSVM;
}

static bool plan_tasks(Plan *plan, Fault *fault)
{
    const Sample *sample = plan->sample;
    SvmType type = plan->session->spec->type;
    weigh_classes(plan);
    plan->tasks = TRY_ARRAY(FitTask, class_pairs(sample->classes), fault);
    if (!plan->tasks || !weigh_rows(plan, fault))
        return false;
    if (svm_is_classifier(type))
        return plan_pairs(plan, fault);

    if (svm_is_regression(type)) {
        plan->y = TRY_ARRAY(double, sample->count, fault);
        if (!plan->y)
            return false;
        for (size_t i = 0; i < sample->count; i++)
            plan->y[i] = plan->session->train->y[sample->rows[i]];
    }
    plan->tasks[plan->count++] = whole_task(plan, FIRST_PAIR);
    if (keeps_boundary_inside(plan->session->spec))
        plan->tasks->tolerance = one_class_tolerance(plan);
    return true;
}

/* A fold may lack a rare class. Its machines then always vote for the other class. */
static bool place_fits(Machines *machines, const Plan *plan, Fit *fits, Fault *fault)
{
    size_t classes = plan->sample->classes;
    machines->fits = TRY_ZEROS(Fit, class_pairs(classes), fault);
    if (!machines->fits) {
        for (size_t task = 0; task < plan->count; task++)
            fit_clear(&fits[task]);
        return false;
    }
    machines->pairs = class_pairs(classes);
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes))
        machines->fits[pair.index] =
            pair_is_trained(plan, pair)
                ? *fits++
                : (Fit){.rho = sample_class_size(plan->sample, pair.first) ? -1 : 1};
    return true;
}

static bool solve(Machines *machines, Session *session, const Plan *plan, Fault *fault)
{
    g_autofree Fit *fits = TRY_ZEROS(Fit, plan->count, fault);
    FitMonitor monitor = session_monitor(session);
    if (!fits || (plan->count && !fit_all(FITTERS[session->spec->solver], session->runner->gram,
                                          plan->tasks, plan->count, &monitor, fits, fault)))
        return false;

    /* Rows on the boundary lie within the gap of it, on either side, and rounding may move them by
     * half the tolerance. With those inside, at most nu of the rows are outside. */
    if (keeps_boundary_inside(session->spec))
        fits->rho -= fits->gap + plan->tasks->tolerance / 2;

    session->done.finished += class_pairs(plan->sample->classes);
    session->done.gap = 0;
    for (const Fit *fit = fits; fit < fits + plan->count; fit++) {
        session->done.gap = fmax(session->done.gap, fit->gap);
        session->done.iterations += fit->iterations;
        session->kernel_evaluations += fit->kernel_evaluations;
        session->precision = MAX(session->precision, fit->precision);
    }
    return place_fits(machines, plan, fits, fault);
}

/* The coefficients of one class's rows in its machine against another, or NULL. */
static const double *class_coef(const Machines *machines, const Sample *sample, size_t own,
                                size_t other)
{
    const double *coef = machines->fits[pair_index(own, other, sample->classes)].coef;
    return coef && other < own ? coef + sample_class_size(sample, other) : coef;
}

/* Lists the positions, counted within the class, at which any of its machines has a vector. */
static size_t find_support(const Machines *machines, const Sample *sample, size_t own,
                           uint32_t *support)
{
    size_t size = sample_class_size(sample, own), count = 0;
    memset(support, 0, size * sizeof *support);
    for (size_t other = 0; other < sample->classes; other++) {
        const double *coef = other == own ? NULL : class_coef(machines, sample, own, other);
        for (size_t i = 0; coef && i < size; i++)
            support[i] |= coef[i] != 0;
    }
    for (size_t i = 0; i < size; i++) {
        bool used = support[i];
        support[count] = i;
        count += used;
    }
    return count;
}

/* Also turns the class's positions in source_row into row numbers. */
static void gather_class(Machines *machines, const Sample *sample, size_t own)
{
    size_t first = machines->class_start[own], end = machines->class_start[own + 1];
    size_t slots = sample->classes - 1;
    for (size_t other = 0; other < sample->classes; other++) {
        if (other == own)
            continue;
        const double *coef = class_coef(machines, sample, own, other);
        for (size_t v = first; v < end; v++)
            machines->coef[v * slots + pair_slot(own, other)] =
                coef ? coef[machines->source_row[v]] : 0;
    }
    for (size_t v = first; v < end; v++)
        machines->source_row[v] = sample->rows[sample->class_start[own] + machines->source_row[v]];
}

static bool assemble(Machines *machines, const Sample *sample, const AccelKernel *kernel,
                     Fault *fault)
{
    size_t classes = sample->classes;
    uint64_t *start = machines->class_start = g_new0(uint64_t, classes + 1);
    machines->source_row = TRY_ARRAY(uint32_t, sample->count, fault);
    if (!machines->source_row)
        return false;
    for (size_t c = 0; c < classes; c++)
        start[c + 1] =
            start[c] + find_support(machines, sample, c, machines->source_row + start[c]);

    machines->coef = TRY_ARRAY(double, (classes - 1) * start[classes], fault);
    machines->rho = TRY_ARRAY(double, machines->pairs, fault);
    if (!machines->coef || !machines->rho)
        return false;
    for (size_t c = 0; c < classes; c++)
        gather_class(machines, sample, c);
    for (size_t pair = 0; pair < machines->pairs; pair++)
        machines->rho[pair] = machines->fits[pair].rho;
    machines->functions = (DecisionFunctions){*kernel, {.rows = start[classes]}, classes,
                                              start,   machines->coef,           machines->rho};
    return true;
}

bool machines_train(Machines *machines, Session *session, const Sample *sample,
                    const Machines *warm, Fault *fault)
{
    *machines = (Machines){0};
    session->trace = (Trace){0};
    g_auto(Plan) plan = {.session = session, .sample = sample, .warm = warm};
    if (!session_enter(session, session->done.stage, fault))
        return false;
    if (session->spec->solver == SOLVER_QR) { /* one factor serves all pairs, so it is no Fitter */
        weigh_classes(&plan);
        return weigh_rows(&plan, fault) &&
               qr_machines_train(machines, session, sample, plan.weight, fault);
    }
    return plan_tasks(&plan, fault) && solve(machines, session, &plan, fault) &&
           assemble(machines, sample, &session->spec->kernel, fault);
}

void machines_clear(Machines *machines)
{
    for (size_t pair = 0; pair < machines->pairs; pair++)
        fit_clear(&machines->fits[pair]);
    g_free(machines->fits);
    g_free(machines->source_row);
    g_free(machines->class_start);
    g_free(machines->coef);
    g_free(machines->rho);
    json_decref(machines->qr);
    matrix_clear(&machines->own_vectors);
    *machines = (Machines){0};
}
