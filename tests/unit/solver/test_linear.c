/* The linear solver, on seeded problems. The judge is the duality gap, by its definition. */
#include <stdlib.h>

#include "accel/host.h"
#include "core/base/random.h"
#include "core/solver/linear/linear.h"
#include "tests/unit/solver/fixture.h"

#define TOLERANCE 1e-6

static const SampleShape SHAPES[] = {
    {"narrow", 1500, 21, 1, VALUES_REAL, false},     {"flags", 2500, 30, 0.2, VALUES_BINARY, false},
    {"unscaled", 300, 12, 0.7, VALUES_BYTES, false}, {"square", 160, 150, 1, VALUES_REAL, false},
    {"words", 400, 5000, 0.005, VALUES_REAL, true},  {"one row", 1, 3, 1, VALUES_REAL, false},
};

typedef struct {
    LinearRows rows;
    LinearProblem problem;
    Fit fit;
} Solved;

/* Every third row is left out. The start is random, as a bad guess would be. */
static void pose(Solved *solved, const AccelMatrix *x, const double *labels, uint64_t seed)
{
    Random random = {seed};
    bool regression = seed & 2, warm = random_below(&random, 2);
    double c = pow(10, 3 * random_unit(&random) - 2);
    uint32_t *listed = sample_alloc(x->rows, sizeof *listed);
    Example *examples = sample_alloc(x->rows, sizeof *examples);
    double *w = sample_alloc(x->columns + 1, sizeof *w);
    LinearRows *rows = &solved->rows;
    *rows = (LinearRows){*x, .listed = listed, .bias = (double)random_below(&random, 3)};
    for (size_t row = 0; row < x->rows; row += 1 + row % 3) {
        double target = labels[row] + random_unit(&random), cost = c * (1 + random_unit(&random));
        examples[listed[rows->count++] = row] =
            regression        ? (Example){target - 0.1, target + 0.1, cost, 0}
            : labels[row] > 0 ? (Example){1, INFINITY, cost, 0}
                              : (Example){-INFINITY, -1, cost, 0};
        examples[row].coef = warm * labels[row] * cost * random_unit(&random);
    }
    for (size_t j = 0; j <= x->columns; j++)
        w[j] = warm * (random_unit(&random) - 0.5) / 100;
    solved->problem = (LinearProblem){rows,
                                      seed & 1 ? LOSS_HINGE : LOSS_SQUARED_HINGE,
                                      TOLERANCE,
                                      .seed = seed,
                                      .examples = examples,
                                      .w = w};
}

static void solve(Solved *solved, unsigned threads)
{
    Fault fault;
    solved->problem.threads = threads;
    if (!linear_rows_measure(&solved->rows, threads, &fault) ||
        !linear_solve(&solved->problem, NULL, &solved->fit, &fault))
        fail_msg("%zu rows, seed %zu: %s", solved->rows.count, (size_t)solved->problem.seed,
                 fault.message);
}

static void solved_free(Solved *solved)
{
    linear_rows_clear(&solved->rows);
    free((void *)solved->rows.listed);
    free(solved->problem.examples);
    free(solved->problem.w);
}

static void assert_gap_is_closed(const Solved *solved)
{
    const LinearRows *rows = &solved->rows;
    const double *w = solved->problem.w;
    bool hinge = solved->problem.loss == LOSS_HINGE;
    size_t last = rows->x.columns;
    double *sum = sample_alloc(last + 1, sizeof *sum), primal = dense_norm(w, last + 1) / 2,
           dual = 0;
    for (size_t i = 0; i < rows->count; i++) {
        Example e = solved->problem.examples[rows->listed[i]];
        double f = row_dot(&rows->x, rows->listed[i], w) + rows->bias * w[last];
        primal += e.cost * pow(fmax(0, fmax(e.least - f, f - e.most)), hinge ? 1 : 2);
        assert_true(!hinge || fabs(e.coef) <= e.cost);
        if (e.coef != 0)
            dual += fmin(e.coef * e.least, e.coef * e.most) -
                    (hinge ? 0 : e.coef * e.coef / (4 * e.cost));
        row_add(&rows->x, rows->listed[i], e.coef, sum);
        sum[last] += e.coef * rows->bias;
    }
    dual -= dense_norm(sum, last + 1) / 2;
    assert_near(solved->fit.objective, primal, 1e-9 * primal);
    assert_near(solved->fit.bound, dual, 1e-9 * primal);
    assert_near(dual, primal, 1.01 * TOLERANCE * primal);
    free(sum);
}

static void solve_twice(const AccelMatrix *x, const double *labels, uint64_t seed)
{
    Solved alone, shared;
    pose(&alone, x, labels, seed);
    pose(&shared, x, labels, seed);
    solve(&alone, 1);
    solve(&shared, 3);
    assert_gap_is_closed(&alone);
    assert_memory_equal(alone.problem.w, shared.problem.w, alone.rows.width * sizeof(double));
    solved_free(&alone);
    solved_free(&shared);
}

static void every_problem_closes_its_gap_alike_on_any_threads(void **state)
{
    (void)state;
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++) {
        for (uint64_t seed = 8 * s; seed < 8 * (s + 1); seed++) {
            AccelMatrix x = sample_matrix(&SHAPES[s], seed);
            double *labels = sample_labels(&x, seed);
            if (SHAPES[s].density > 0.5) {
                AccelMatrix dense = sample_dense(&x, seed % 3 == 0);
                sample_free(&x);
                x = dense;
            }
            solve_twice(&x, labels, seed);
            free(labels);
            sample_free(&x);
        }
    }
}

static bool refuse(void *context, const FitProgress *progress)
{
    (void)context;
    return progress->iterations < 2;
}

static void a_monitor_stops_either_method(void **state)
{
    (void)state;
    for (size_t s = 0; s <= 4; s += 4) {
        AccelMatrix x = sample_matrix(&SHAPES[s], 1);
        double *labels = sample_labels(&x, 1);
        Solved solved;
        Fault fault;
        pose(&solved, &x, labels, 1);
        solved.problem.threads = 1;
        assert_true(linear_rows_measure(&solved.rows, 1, &fault));
        assert_false(
            linear_solve(&solved.problem, &(FitMonitor){refuse, NULL}, &solved.fit, &fault));
        assert_int_equal(fault.kind, FAULT_CANCELLED);
        solved_free(&solved);
        free(labels);
        sample_free(&x);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_problem_closes_its_gap_alike_on_any_threads),
        cmocka_unit_test(a_monitor_stops_either_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
