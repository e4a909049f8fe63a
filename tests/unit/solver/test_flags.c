/* The CPU's looked-up kernel values, for small changes on rows of flags. */
#include "accel/host.h"
#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/solver/fixture.h"

enum {
    ROWS = 1100,
    COLUMNS = 256,
    CHANGES = 40,
};

/* Every row is active, and has the sum that `exact` should equal. */
typedef struct {
    Accel *accel;
    const AccelMatrix *x;
    AccelKernel kernel;
    AccelData *data;
    AccelProblem *problem;
    double exact[ROWS];
} Sums;

/* Each row is a run of flags. Most are short, so that the rows suit the look-up. */
static AccelMatrix runs_of_flags(size_t longest)
{
    float *values = sample_alloc((size_t)ROWS * COLUMNS, sizeof *values);
    Random random = {longest};
    for (size_t r = 0; r < ROWS; r++) {
        size_t length = r < 2 ? longest : random_below(&random, r % 4 ? 16 : longest);
        size_t first = r < 2 ? r * longest : random_below(&random, COLUMNS - length);
        for (size_t c = first; c < first + length; c++)
            values[r * COLUMNS + c] = 1;
    }
    return (AccelMatrix){.rows = ROWS, .columns = COLUMNS, .value32 = values};
}

static Sums open_sums(const AccelMatrix *x, double gamma, double allowed_error)
{
    Sums sums = {open_cpu(NULL), x, .kernel = {ACCEL_RBF, .gamma = gamma}};
    const AccelPlugin *plugin = sums.accel->plugin;
    uint32_t rows[ROWS];
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = r;
    AccelError error;
    sums.data = plugin->load(sums.accel->device, x, &sums.kernel, ACCEL_FLOAT32, &error);
    assert_non_null(sums.data);
    sums.problem = plugin->problem(sums.data, rows, ROWS, &error);
    assert_true(sums.problem && plugin->activate(sums.problem, rows, ROWS, &error));
    plugin->allow_error(sums.problem, allowed_error);
    return sums;
}

/* Raises one coefficient, in many equal changes. */
static void raise_by(Sums *sums, uint32_t vector, double total)
{
    uint32_t vectors[CHANGES];
    double coef[CHANGES];
    for (size_t v = 0; v < CHANGES; v++) {
        vectors[v] = vector;
        coef[v] = total / CHANGES;
    }
    assert_true(
        sums->accel->plugin->apply(sums->problem, vectors, coef, CHANGES, &(AccelError){0}));
    for (size_t r = 0; r < ROWS; r++)
        sums->exact[r] += total * reference_kernel(&sums->kernel, sums->x, vector, sums->x, r);
}

/* Closes the sums, and checks the largest of their errors. The portable code looks nothing up. */
static void assert_error_between(Sums *sums, double least, double most)
{
    const AccelPlugin *plugin = sums->accel->plugin;
    double f[ROWS], largest = 0;
    assert_true(plugin->read(sums->problem, f, &(AccelError){0}));
    for (size_t r = 0; r < ROWS; r++) {
        assert_near(f[r], sums->exact[r], most);
        largest = fmax(largest, fabs(f[r] - sums->exact[r]));
    }
    assert_true(largest >= least || !sums->accel->info.int16);
    plugin->release(sums->problem);
    plugin->unload(sums->data);
    accel_close(sums->accel);
}

static void a_looked_up_value_has_sixteen_bits_at_any_distance_and_gamma(void **state)
{
    (void)state;
    AccelMatrix x = runs_of_flags(127);
    for (uint32_t turn = 0; turn < 16; turn++) {
        Sums sums = open_sums(&x, ldexp(1e-3, (int)turn), 1);
        raise_by(&sums, turn % 4, 1);
        assert_error_between(&sums, turn < 10 ? 4e-6 : 0, 2.5e-5);
    }
    sample_free(&x);
}

static void rows_whose_distance_outgrows_a_byte_are_not_looked_up(void **state)
{
    (void)state;
    AccelMatrix x = runs_of_flags(128);
    Sums sums = open_sums(&x, 0.01, 1);
    raise_by(&sums, 0, 1);
    assert_error_between(&sums, 0, 1e-6);
    sample_free(&x);
}

static void changes_of_one_sign_stay_within_the_allowed_error(void **state)
{
    (void)state;
    const double allowed = 1e-4;
    AccelMatrix x = runs_of_flags(20);
    Sums sums = open_sums(&x, 0.5, allowed);
    for (uint32_t vector = 0; vector < 200; vector++)
        raise_by(&sums, vector, 0.3);
    assert_error_between(&sums, allowed / 4, allowed);
    sample_free(&x);
}

static void a_fit_closes_the_true_gap_with_any_threads_and_memory(void **state)
{
    (void)state;
    Trial trial =
        trial_new(&(SampleShape){"", 2100, 50, 0.4, VALUES_BINARY, false}, SVM_C_SVC, ACCEL_RBF, 1);
    trial.kernel.gamma = 0.1;
    trial.options.threads = 1;
    Fit fit = trial_fit(&trial);
    assert_true(fit_lends_sums(&fit));
    assert_true(true_gap(&trial, &fit) < 1.3 * trial.task.tolerance);

    trial.options = (AccelOptions){.threads = 3, .memory_bytes = 12 << 20}; /* no row is kept */
    Fit cramped = trial_fit(&trial);
    assert_same(&cramped, &fit, trial.task.count);

    trial.precision = PRECISION_FLOAT32;
    Fit plain = trial_fit(&trial);
    Accel *accel = open_cpu(NULL);
    assert_true(fit.audit_error > 2 * plain.audit_error || !accel->info.int16);
    accel_close(accel);

    trial.precision = PRECISION_AUTO;
    trial.task.smo.leads_to_larger_c = true;
    Fit leading = trial_fit(&trial);
    assert_same(&leading, &plain, trial.task.count);
    fit_clear(&leading);
    fit_clear(&plain);
    fit_clear(&cramped);
    fit_clear(&fit);
    trial_free(&trial);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_looked_up_value_has_sixteen_bits_at_any_distance_and_gamma),
        cmocka_unit_test(rows_whose_distance_outgrows_a_byte_are_not_looked_up),
        cmocka_unit_test(changes_of_one_sign_stay_within_the_allowed_error),
        cmocka_unit_test(a_fit_closes_the_true_gap_with_any_threads_and_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
