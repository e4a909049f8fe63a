/* What only larger fits reach: 16-bit rows and their correction, kept rows, and momentum. */
#include "accel/host.h"
#include "accel/matrix.h"
#include "accel/sizes.h"
#include "core/base/random.h"
#include "core/solver/smo/grades.h"
#include "tests/unit/solver/fixture.h"

static const SampleShape WIDE = {"wide", 3050, 51, 1, VALUES_REAL, false};
static const SampleShape EMBEDDED = {"embedded", 420, 130, 1, VALUES_REAL, false};
static const SampleShape MIDDLING = {"middling", 600, 20, 1, VALUES_REAL, false};

static void wide_rows_close_the_true_gap_with_any_threads_and_memory(void **state)
{
    (void)state;
    Trial trial = trial_new(&WIDE, SVM_C_SVC, ACCEL_RBF, 1);
    trial.options.threads = 1;
    Accel *accel = open_cpu(&trial.options);
    Fit first = trial_fit(&trial);
    assert_int_equal(first.precision, accel->info.int16 ? ACCEL_INT16 : ACCEL_FLOAT32);
    assert_true(true_gap(&trial, &first) < 1.05 * trial.task.tolerance);
    accel_close(accel);

    trial.options = (AccelOptions){.threads = 3, .memory_bytes = 36 << 20}; /* rows get dropped */
    Fit again = trial_fit(&trial);
    assert_same(&again, &first, trial.task.count);
    fit_clear(&again);
    fit_clear(&first);
    trial_free(&trial);
}

/* So many rows that the working set's are looked up on all threads. Two clouds far apart keep the
 * fit short. */
static void very_many_rows_give_the_same_fit_on_any_threads(void **state)
{
    (void)state;
    const SampleShape tall = {"tall", LEAST_UNCACHED_ROWS + 99, 3, 1, VALUES_REAL, false};
    Trial trial = trial_new(&tall, SVM_C_SVC, ACCEL_RBF, 1);
    for (size_t r = 0; r < tall.rows; r++)
        ((double *)trial.x.value)[row_start(&trial.x, r)] += 1.5 * trial.y[r];
    trial.options.threads = 1;
    Fit first = trial_fit(&trial);
    assert_true(first.rounds > 4);

    trial.options.threads = 3;
    Fit again = trial_fit(&trial);
    assert_same(&again, &first, trial.task.count);
    fit_clear(&again);
    fit_clear(&first);
    trial_free(&trial);
}

/* A device whose 16 bits are the CPU's floats on rows that the test has rounded. */
static struct {
    const Accel *cpu;
    const Trial *trial;
    AccelMatrix rows, finer_rows;
    double finer_step; /* with none, it refuses to load finer rows */
    size_t finer_loads;
} coarse;

static AccelData *load_coarsely(AccelDevice *device, const AccelMatrix *x,
                                const AccelKernel *kernel, AccelPrecision precision,
                                AccelError *error)
{
    bool rounded = precision == ACCEL_INT16;
    return coarse.cpu->plugin->load(device, rounded ? &coarse.rows : x, kernel,
                                    rounded ? ACCEL_FLOAT32 : precision, error);
}

static AccelData *load_finer(const AccelData *data, const bool *chosen, AccelError *error)
{
    (void)data;
    coarse.finer_loads++;
    if (coarse.finer_step == 0) {
        accel_fail(error, ACCEL_UNSUPPORTED, "no room");
        return NULL;
    }
    AccelMatrix *rows = &coarse.finer_rows;
    sample_free(rows);
    *rows = rounded_rows(&coarse.trial->x, coarse.finer_step);
    for (size_t at = 0; at < matrix_length(rows); at++)
        if (!chosen[at / dense_width(rows)])
            ((double *)rows->value)[at] = 0;
    return coarse.cpu->plugin->load(coarse.cpu->device, rows, &coarse.trial->kernel, ACCEL_FLOAT32,
                                    error);
}

static Fit fit_coarsely(const Trial *trial, double step, double finer_step)
{
    Accel *cpu = open_cpu(NULL), card = *cpu;
    AccelPlugin plugin = *cpu->plugin;
    plugin.load = load_coarsely;
    plugin.load_finer = load_finer;
    card.plugin = &plugin;
    card.info.int16 = true;
    card.info.abilities &= ~ABILITY_HOST;

    coarse =
        (__typeof__(coarse)){cpu, trial, rounded_rows(&trial->x, step), .finer_step = finer_step};
    Fit fit;
    Fault fault;
    if (!trial_run(trial, &card, NULL, &fit, &fault))
        fail_msg("%s", fault.message);
    sample_free(&coarse.rows);
    sample_free(&coarse.finer_rows);
    accel_close(cpu);
    return fit;
}

static void a_devices_finer_sums_serve_only_if_they_are_fine_enough(void **state)
{
    (void)state;
    const double step = 1e-4;
    Trial trial =
        trial_new(&(SampleShape){"", 1500, 20, 1, VALUES_REAL, false}, SVM_C_SVC, ACCEL_RBF, 1);
    trial.kernel.gamma *= 4;
    Fit refused = fit_coarsely(&trial, step, 0), spurned = fit_coarsely(&trial, step, 100 * step);
    assert_same(&spurned, &refused, trial.task.count);

    Fit fit = fit_coarsely(&trial, step, step / 16);
    assert_int_equal(coarse.finer_loads, 1);
    assert_true(fit.kernel_evaluations < spurned.kernel_evaluations);
    assert_int_equal(fit.precision, ACCEL_INT16);
    assert_true(true_gap(&trial, &fit) < trial.task.tolerance);
    fit_clear(&fit);
    fit_clear(&spurned);
    fit_clear(&refused);
    trial_free(&trial);
}

static void a_coarse_device_is_corrected_in_every_type(void **state)
{
    (void)state;
    for (SvmType type = SVM_C_SVC; type <= SVM_NU_SVR; type++) {
        Trial trial = trial_new(&MIDDLING, type, ACCEL_RBF, type);
        Fit fit = fit_coarsely(&trial, 0.002, 0);
        assert_int_equal(fit.precision, ACCEL_INT16);
        assert_optimal(&trial, &fit);
        if (type == SVM_C_SVC)
            assert_true(true_gap(&trial, &fit) < trial.task.tolerance);
        fit_clear(&fit);
        trial_free(&trial);
    }
}

static void a_device_that_is_too_coarse_gives_way_to_floats(void **state)
{
    (void)state;
    Trial trial = trial_new(&MIDDLING, SVM_C_SVC, ACCEL_RBF, 1);
    Fit fit = fit_coarsely(&trial, 1, 0);
    assert_int_equal(fit.precision, ACCEL_FLOAT32);
    assert_optimal(&trial, &fit);
    fit_clear(&fit);
    trial_free(&trial);
}

static void a_gap_that_starts_near_the_tolerance_is_corrected_too(void **state)
{
    (void)state;
    Trial trial = trial_new(&MIDDLING, SVM_C_SVC, ACCEL_RBF, 1);
    trial.task.c = 200;
    trial.task.tolerance = 0.26;
    Fit fit = fit_coarsely(&trial, 0.02, 0);
    assert_int_equal(fit.precision, ACCEL_INT16);
    assert_true(true_gap(&trial, &fit) < fit.gap + trial.task.tolerance / 4);
    fit_clear(&fit);
    trial_free(&trial);
}

/* A device that takes 16 vectors in a pass. */
static struct {
    const AccelPlugin *real;
    size_t calls, empty_places;
} passes;

static size_t sixteen(const AccelData *data)
{
    (void)data;
    return 16;
}

static bool apply_in_passes(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                            size_t count, AccelError *error)
{
    passes.calls++;
    passes.empty_places += -count % 16;
    return passes.real->apply(problem, vectors, coef, count, error);
}

static void rounds_fill_a_devices_last_pass(void **state)
{
    (void)state;
    Accel *cpu = open_cpu(NULL), card = *cpu;
    AccelPlugin plugin = *(passes.real = cpu->plugin);
    plugin.pass_vectors = sixteen;
    plugin.apply = apply_in_passes;
    card.plugin = &plugin;

    Trial trial =
        trial_new(&(SampleShape){"", 1500, 20, 1, VALUES_REAL, false}, SVM_C_SVC, ACCEL_RBF, 1);
    Fit fit;
    assert_true(trial_run(&trial, &card, NULL, &fit, &(Fault){0}));
    assert_optimal(&trial, &fit);
    assert_true(passes.empty_places < 3 * passes.calls); /* chance would leave 7.5 */
    fit_clear(&fit);
    trial_free(&trial);
    accel_close(cpu);
}

static void float32_that_fails_the_audit_is_corrected(void **state)
{
    (void)state;
    Trial trial =
        trial_new(&(SampleShape){"", 2050, 4, 1, VALUES_REAL, false}, SVM_C_SVC, ACCEL_RBF, 1);
    trial.task.c = 300;
    trial.task.tolerance = 2e-4;
    Fit fit = trial_fit(&trial);
    assert_int_equal(fit.precision, ACCEL_FLOAT32);
    assert_true(fit.sum_doubt > trial.task.tolerance);
    assert_true(true_gap(&trial, &fit) < trial.task.tolerance);
    fit_clear(&fit);
    trial_free(&trial);
}

static void kept_rows_never_take_the_memory_that_a_fit_needs(void **state)
{
    (void)state;
    Trial trial =
        trial_new(&(SampleShape){"", 1200, 1100, 1, VALUES_REAL, false}, SVM_C_SVC, ACCEL_RBF, 1);
    trial.task.smo.max_steps = 1;
    bool fitted_in_less = false;
    for (size_t bytes = 8 << 20; bytes < 13 << 20; bytes += 1 << 20) {
        Accel *accel = open_cpu(&(AccelOptions){.memory_bytes = bytes, .threads = 1});
        Fit fit;
        bool fitted = trial_run(&trial, accel, NULL, &fit, &(Fault){0});
        assert_true(fitted || !fitted_in_less);
        fitted_in_less = fitted;
        fit_clear(&fit);
        accel_close(accel);
    }
    assert_true(fitted_in_less);
    trial_free(&trial);
}

static void values_shared_between_fits_change_no_bit(void **state)
{
    (void)state;
    Trial trial = trial_new(&EMBEDDED, SVM_C_SVC, ACCEL_RBF, 2);
    Fit whole = trial_fit(&trial);
    trial.task.count = 290;
    Fit part = trial_fit(&trial);

    Accel *accel = open_cpu(NULL);
    Fault fault;
    Gram *gram = gram_new(accel, &trial.x, &trial.kernel, PRECISION_AUTO, &fault);
    assert_non_null(gram);
    fit_share(gram, &trial.task, trial.rows, (uint64_t[]){0, 70, 70, 290, 400}, 4);
    /* The first reads the shared groups, and the last inherits the rows that the second kept. */
    for (size_t turn = 0; turn < 3; turn++) {
        trial.task.count = turn == 1 ? EMBEDDED.rows : 290;
        Fit fit;
        assert_true(smo_fit(gram, &trial.task, NULL, &fit, &fault));
        assert_same(&fit, turn == 1 ? &whole : &part, trial.task.count);
        fit_clear(&fit);
    }
    gram_free(gram);
    accel_close(accel);
    fit_clear(&whole);
    fit_clear(&part);
    trial_free(&trial);
}

static void rows_kept_while_most_are_set_aside_change_no_bit(void **state)
{
    (void)state;
    Trial trial = trial_new(&(SampleShape){"", 3300, 240, 1, VALUES_REAL, false}, SVM_ONE_CLASS,
                            ACCEL_RBF, 4);
    trial.task.nu = 0.04;
    Fit roomy = trial_fit(&trial);
    trial.options.memory_bytes = 7 << 20; /* too little to keep any */
    Fit cramped = trial_fit(&trial);
    assert_same(&roomy, &cramped, trial.task.count);
    fit_clear(&roomy);
    fit_clear(&cramped);
    trial_free(&trial);
}

static void leaps_keep_the_bounds_and_the_sums(void **state)
{
    (void)state;
    for (SvmType type = SVM_EPSILON_SVR; type <= SVM_NU_SVR; type++) {
        Trial trial =
            trial_new(&(SampleShape){"", 1100, 8, 1, VALUES_REAL, false}, type, ACCEL_RBF, 5);
        trial.kernel.gamma = 0.5;
        trial.task.c = 30;
        trial.task.nu = 0.2;
        Fit fit = trial_fit(&trial);
        size_t free = 0;
        for (size_t i = 0; i < trial.task.count; i++)
            free += fit.coef[i] != 0 && fabs(fit.coef[i]) < trial.task.c;
        assert_true(free > 512); /* more than a working set, or there would be no leap */
        assert_optimal(&trial, &fit);
        fit_clear(&fit);
        trial_free(&trial);
    }
}

static void the_highest_grades_are_picked(void **state)
{
    (void)state;
    Random random = {1};
    for (size_t trial = 0; trial < 300; trial++) {
        uint8_t grade[600];
        uint32_t picked[100];
        size_t count = random_below(&random, 600), wanted = random_below(&random, 100), graded = 0;
        for (size_t i = 0; i < count; i++)
            graded +=
                (grade[i] = random_below(&random, 2 + trial % 255) * (trial % 7 ? 1 : 255)) > 0;
        size_t found = pick_by_grade(grade, count, wanted, picked);
        assert_int_equal(found, smaller(wanted, graded));
        uint8_t lowest = TOP_GRADE;
        for (size_t k = 0; k < found; k++) {
            assert_true(grade[picked[k]] > 0);
            lowest = smaller(lowest, grade[picked[k]]);
            grade[picked[k]] = 0;
        }
        for (size_t i = 0; i < count; i++)
            assert_true(grade[i] <= lowest);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_rows_close_the_true_gap_with_any_threads_and_memory),
        cmocka_unit_test(very_many_rows_give_the_same_fit_on_any_threads),
        cmocka_unit_test(a_devices_finer_sums_serve_only_if_they_are_fine_enough),
        cmocka_unit_test(a_coarse_device_is_corrected_in_every_type),
        cmocka_unit_test(a_device_that_is_too_coarse_gives_way_to_floats),
        cmocka_unit_test(a_gap_that_starts_near_the_tolerance_is_corrected_too),
        cmocka_unit_test(rounds_fill_a_devices_last_pass),
        cmocka_unit_test(float32_that_fails_the_audit_is_corrected),
        cmocka_unit_test(kept_rows_never_take_the_memory_that_a_fit_needs),
        cmocka_unit_test(values_shared_between_fits_change_no_bit),
        cmocka_unit_test(rows_kept_while_most_are_set_aside_change_no_bit),
        cmocka_unit_test(leaps_keep_the_bounds_and_the_sums),
        cmocka_unit_test(the_highest_grades_are_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
