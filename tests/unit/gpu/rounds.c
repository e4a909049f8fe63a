/* Holds a GPU to accel/smo.h and to its memory budget, against plain float64 arithmetic. Like the
 * conformance suite, it needs no test library.
 *
 *     rounds DEVICE [tiny]
 *
 * "tiny" touches every kernel with little work, for an interpreter. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "accel/gpu/kernels/abi.h"
#include "accel/loader.h"
#include "accel/smo.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/gpu/check.h"
#include "tests/unit/solver/samples.h"

static const double TOLERANCE = 1e-3;
static const size_t MOST_ROUNDS = 200;

static const SampleShape FEW_DENSE = {"few dense", 21, 19, 1, VALUES_REAL, false};
static const SampleShape FEW_SPARSE = {"few sparse", 9, 200, 0.05, VALUES_REAL, false};
static const SampleShape DENSE = {"dense", 300, 20, 1, VALUES_REAL, false};
/* As regressions, the next three have too many variables to be solved whole. */
static const SampleShape SPARSE = {"sparse", 2100, 600, 0.01, VALUES_REAL, true};
static const SampleShape LONG = {"long", 4500, 3, 1, VALUES_REAL, false};
static const SampleShape FULL = {"full", 2100, 100, 1, VALUES_REAL, false};

typedef enum {
    C_SVC,
    NU_SVC,
    ONE_CLASS,
    EPSILON_SVR,
    NU_SVR,
} Formulation;

typedef struct {
    const SampleShape *shape;
    Formulation formulation;
    AccelKernelType kernel;
    AccelPrecision precision;
    uint64_t memory_bytes;
} Case;

typedef struct {
    Accel *accel;
    const AccelPlugin *plugin;
    AccelMatrix x;
    AccelKernel kernel;
    AccelData *data;
    AccelProblem *problem;
    AccelDual dual;
    size_t variables;
    uint32_t *all; /* 0, 1, 2 ... */
    double *f;
    double sums[2];
    uint64_t kernel_evaluations;
    uint64_t blocks; /* at most so many of those were of working sets */
} Run;

static const char *device_id;
static AccelError error;

#define CHECK(condition) check(condition, #condition, __LINE__, error.message)

static size_t sum_of(const AccelDual *dual, size_t v)
{
    return dual->two_sums && dual->upper[v] > 0;
}

/* The nu formulations and one_class start inside the box, with every beta at `share` of it. */
static AccelDual dual_for(Formulation formulation, const AccelMatrix *x)
{
    bool regression = formulation == EPSILON_SVR || formulation == NU_SVR;
    double share = formulation == C_SVC || formulation == EPSILON_SVR ? 0 : 0.4;
    AccelDual dual = {x->rows, regression ? 2 : 1, formulation == NU_SVC || formulation == NU_SVR,
                      .beta = sample_alloc(8 * x->rows, sizeof(double))};
    dual.target = dual.beta + 2 * x->rows;
    dual.lower = dual.target + 2 * x->rows;
    dual.upper = dual.lower + 2 * x->rows;

    double *y = sample_labels(x, 1);
    for (size_t v = 0; v < dual.halves * x->rows; v++) {
        double label = y[v % x->rows], sign = formulation == ONE_CLASS ? 1 : label;
        if (regression)
            sign = v < x->rows ? 1 : -1;
        double bound = sign * (v % 3 ? 0.1 : 0.7);
        dual.lower[v] = fmin(bound, 0);
        dual.upper[v] = fmax(bound, 0);
        dual.beta[v] = share * bound;
        dual.target[v] = formulation == NU_SVC || formulation == ONE_CLASS ? 0 : label;
        dual.target[v] -= formulation == EPSILON_SVR ? 0.1 * sign : 0;
    }
    free(y);
    return dual;
}

static void add_up(const Run *run, double sums[2])
{
    sums[0] = sums[1] = 0;
    for (size_t v = 0; v < run->variables; v++)
        sums[sum_of(&run->dual, v)] += run->dual.beta[v];
}

/* f of the active rows += K coef, where coef has one value for each variable. */
static void apply_variables(Run *run, const double *coef)
{
    for (size_t h = 0; h < run->dual.halves; h++)
        CHECK(run->plugin->apply(run->problem, run->all, coef + h * run->x.rows, run->x.rows,
                                 &error));
}

static Run start(Case test)
{
    Run run = {.x = sample_matrix(test.shape, 7)};
    size_t rows = run.x.rows;
    run.kernel = sample_kernel(test.kernel, &run.x);
    run.dual = dual_for(test.formulation, &run.x);
    run.variables = run.dual.halves * rows;
    run.f = sample_alloc(rows, sizeof *run.f);
    run.all = sample_alloc(rows, sizeof *run.all);
    for (size_t r = 0; r < rows; r++)
        run.all[r] = r;
    add_up(&run, run.sums);

    run.accel = accel_open(device_id, &(AccelOptions){.memory_bytes = test.memory_bytes}, &error);
    CHECK(run.accel);
    run.plugin = run.accel->plugin;
    run.data = run.plugin->load(run.accel->device, &run.x, &run.kernel, test.precision, &error);
    CHECK(run.data);
    run.problem = run.plugin->problem(run.data, run.all, rows, &error);
    CHECK(run.problem);
    CHECK(run.plugin->activate(run.problem, run.all, rows, &error));
    if (run.dual.beta[0] != 0)
        apply_variables(&run, run.dual.beta);
    CHECK(run.plugin->smo->begin(run.problem, &run.dual, &error));
    return run;
}

static void finish(Run *run)
{
    run->plugin->release(run->problem);
    run->plugin->unload(run->data);
    accel_close(run->accel);
    sample_free(&run->x);
    free(run->dual.beta);
    free(run->all);
    free(run->f);
}

/* Of the first `active` rows, by the beta and f last fetched. */
static double gap_of(const Run *run, size_t active)
{
    const AccelDual *dual = &run->dual;
    double lowest[2] = {INFINITY, INFINITY}, highest[2] = {-INFINITY, -INFINITY};
    for (size_t v = 0; v < run->variables; v++) {
        size_t sum = sum_of(dual, v), p = v % dual->rows;
        if (p < active && dual->beta[v] < dual->upper[v])
            lowest[sum] = fmin(lowest[sum], run->f[p] - dual->target[v]);
        if (p < active && dual->beta[v] > dual->lower[v])
            highest[sum] = fmax(highest[sum], run->f[p] - dual->target[v]);
    }
    return fmax(highest[0] - lowest[0], highest[1] - lowest[1]);
}

/* One round over the first `active` rows. Returns the gap before it. */
static double step(Run *run, size_t active)
{
    AccelRound round;
    CHECK(run->plugin->read(run->problem, run->f, &error));
    CHECK(run->plugin->smo->round(run->problem, TOLERANCE, &round, &error));
    CHECK(round.gap == gap_of(run, active));
    CHECK((round.iterations > 0) == (round.gap >= TOLERANCE));
    run->kernel_evaluations += round.kernel_evaluations;
    run->blocks += round.iterations && run->variables > WHOLE ? SET * SET : 0;

    double sums[2];
    CHECK(run->plugin->smo->read(run->problem, run->dual.beta, &error));
    add_up(run, sums);
    CHECK(fabs(sums[0] - run->sums[0]) < 1e-9 && fabs(sums[1] - run->sums[1]) < 1e-9);
    for (size_t v = 0; v < run->variables; v++)
        CHECK(run->dual.lower[v] <= run->dual.beta[v] && run->dual.beta[v] <= run->dual.upper[v]);
    return round.gap;
}

static void converge(Run *run, size_t active)
{
    for (size_t rounds = 0; step(run, active) >= TOLERANCE; rounds++)
        CHECK(rounds < MOST_ROUNDS);
}

/* A small gap proves the optimum only if f is K beta. */
static void check_gradient(Run *run, AccelPrecision precision)
{
    CHECK(run->plugin->read(run->problem, run->f, &error));
    for (size_t p = 0; p < run->x.rows; p += 1 + run->x.rows / 100) {
        double f = 0, size = 1;
        for (size_t v = 0; v < run->variables; v++) {
            double term = run->dual.beta[v] *
                          reference_kernel(&run->kernel, &run->x, v % run->x.rows, &run->x, p);
            f += term;
            size += fabs(term);
        }
        CHECK(fabs(run->f[p] - f) < size * (precision == ACCEL_FLOAT32 ? 1e-6 : 1e-13));
    }
}

static void test_optimum(Case test)
{
    Run run = start(test);
    converge(&run, run.x.rows);
    check_gradient(&run, test.precision);
    finish(&run);
}

static void test_one_round(Case test)
{
    Run run = start(test);
    CHECK(step(&run, run.x.rows) >= TOLERANCE);
    check_gradient(&run, test.precision);
    finish(&run);
}

/* Rows cached while others were inactive must not be trusted once those are back. */
static void test_shrinking(Case test)
{
    Run run = start(test);
    size_t rows = run.x.rows, kept = rows / 2;
    step(&run, rows);
    double *change = sample_alloc(run.variables, sizeof *change);
    memcpy(change, run.dual.beta, run.variables * sizeof *change);

    CHECK(run.plugin->activate(run.problem, run.all, 0, &error));
    CHECK(step(&run, 0) == -INFINITY);
    CHECK(run.plugin->activate(run.problem, run.all, kept, &error));
    converge(&run, kept);
    for (size_t v = 0; v < run.variables; v++) {
        change[v] = run.dual.beta[v] - change[v];
        CHECK(v % rows < kept || change[v] == 0);
    }

    CHECK(run.plugin->activate(run.problem, run.all + kept, rows - kept, &error));
    apply_variables(&run, change);
    CHECK(run.plugin->activate(run.problem, run.all, rows, &error));
    converge(&run, rows);
    check_gradient(&run, test.precision);
    /* The cache outlives the restore, so no value is computed twice. */
    CHECK(run.kernel_evaluations <= rows * rows + run.blocks);
    free(change);
    finish(&run);
}

/* Each change of the active rows begins an era of the cache, which has only so many. */
static void test_many_activations(Case test)
{
    Run run = start(test);
    size_t rows = run.x.rows;
    step(&run, rows);
    for (size_t change = 0; change < 70; change++) {
        CHECK(run.plugin->activate(run.problem, run.all + change, 9, &error));
        CHECK(run.plugin->smo->round(run.problem, INFINITY, &(AccelRound){0}, &error));
    }
    CHECK(run.plugin->activate(run.problem, run.all, rows, &error));
    step(&run, rows);
    check_gradient(&run, test.precision);
    finish(&run);
}

/* A tight budget cuts the upload, the panel and the cache into pieces. */
static void test_budget_changes_no_bit(Case tight)
{
    Case ample = tight;
    ample.memory_bytes = 0;
    Run runs[] = {start(ample), start(tight)};
    for (size_t rounds = 0; rounds < 3; rounds++)
        CHECK(step(&runs[0], runs[0].x.rows) == step(&runs[1], runs[1].x.rows));
    CHECK(!memcmp(runs[0].dual.beta, runs[1].dual.beta, runs[0].variables * sizeof(double)));
    CHECK(runs[0].kernel_evaluations < runs[1].kernel_evaluations);
    finish(&runs[0]);
    finish(&runs[1]);
}

static void test_refusal_costs_no_memory(void)
{
    Run run = start((Case){&FEW_DENSE, C_SVC, ACCEL_RBF, ACCEL_FLOAT32, 256 << 10});
    AccelDevice *device = run.accel->device;
    AccelMatrix big = sample_matrix(&FULL, 1), small = sample_matrix(&DENSE, 1);
    for (size_t repeat = 0; repeat < 30; repeat++) {
        CHECK(!run.plugin->load(device, &big, &run.kernel, ACCEL_FLOAT32, &error));
        CHECK(error.status == ACCEL_TOO_LARGE && strstr(error.message, "device memory"));
        AccelData *data = run.plugin->load(device, &small, &run.kernel, ACCEL_FLOAT32, &error);
        CHECK(data);
        run.plugin->unload(data);
    }
    converge(&run, run.x.rows);
    sample_free(&big);
    sample_free(&small);
    finish(&run);
}

/* Dense, this matrix would take 10 GiB. */
static void test_sparse_data_stays_sparse(void)
{
    Run run = start((Case){&SPARSE, EPSILON_SVR, ACCEL_RBF, ACCEL_FLOAT32, 128 << 20});
    AccelMatrix wide = run.x;
    wide.columns = 1300000;
    AccelData *data =
        run.plugin->load(run.accel->device, &wide, &run.kernel, ACCEL_FLOAT32, &error);
    CHECK(data);
    run.plugin->release(run.problem);
    run.plugin->unload(run.data);
    run.data = data;
    run.problem = run.plugin->problem(data, run.all, wide.rows, &error);
    CHECK(run.problem && run.plugin->activate(run.problem, run.all, wide.rows, &error));
    CHECK(run.plugin->smo->begin(run.problem, &run.dual, &error));
    step(&run, wide.rows);
    check_gradient(&run, ACCEL_FLOAT32);
    finish(&run);
}

static void test_overflow_is_not_convergence(double coef)
{
    Run run = start((Case){&FEW_DENSE, C_SVC, ACCEL_RBF, ACCEL_FLOAT32, 0});
    AccelRound round;
    CHECK(run.plugin->apply(run.problem, run.all, &coef, 1, &error));
    CHECK(run.plugin->smo->round(run.problem, TOLERANCE, &round, &error));
    CHECK(round.gap == INFINITY && round.iterations == 0);
    finish(&run);
}

static void test_everything(void)
{
    for (Formulation formulation = C_SVC; formulation <= NU_SVR; formulation++) {
        for (AccelKernelType kernel = ACCEL_LINEAR; kernel <= ACCEL_SIGMOID; kernel++) {
            AccelPrecision precision = (formulation + kernel) % 2 ? ACCEL_FLOAT64 : ACCEL_FLOAT32;
            test_optimum((Case){&DENSE, formulation, kernel, precision, 0});
        }
    }
    test_optimum((Case){&LONG, C_SVC, ACCEL_RBF, ACCEL_FLOAT32, 0});
    test_shrinking((Case){&SPARSE, NU_SVR, ACCEL_RBF, ACCEL_FLOAT64, 0});
    test_shrinking((Case){&DENSE, EPSILON_SVR, ACCEL_RBF, ACCEL_FLOAT32, 0});
    test_many_activations((Case){&LONG, C_SVC, ACCEL_RBF, ACCEL_FLOAT32, 0});
    test_budget_changes_no_bit((Case){&SPARSE, EPSILON_SVR, ACCEL_RBF, ACCEL_FLOAT32, 8 << 20});
    test_budget_changes_no_bit((Case){&FULL, EPSILON_SVR, ACCEL_RBF, ACCEL_FLOAT32, 8 << 20});
    test_refusal_costs_no_memory();
    test_sparse_data_stays_sparse();
    test_overflow_is_not_convergence(INFINITY);
    test_overflow_is_not_convergence(NAN);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: rounds DEVICE [tiny]\n", stderr);
        return 2;
    }
    device_id = argv[1];
    test_one_round((Case){&FEW_DENSE, C_SVC, ACCEL_RBF, ACCEL_FLOAT32, 0});
    test_one_round((Case){&FEW_SPARSE, NU_SVR, ACCEL_POLY, ACCEL_FLOAT64, 0});
    if (argc == 2)
        test_everything();
    printf("%s: all rounds passed\n", device_id);
    return 0;
}
