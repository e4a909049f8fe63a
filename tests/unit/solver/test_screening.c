/* Fits that first find the rows near the margin in rounded rows. */
#include "accel/host.h"
#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/solver/keeper.h"
#include "core/solver/smo/pilot.h"
#include "tests/unit/solver/fixture.h"

static const SampleShape WIDE = {"wide", 3050, 201, 1, VALUES_REAL, false};
static const SampleShape SMALL = {"small", 500, 9, 1, VALUES_REAL, false};
static const SampleShape LARGE = {"large", 30000, 51, 1, VALUES_REAL, false};

/* The CPU's plug-in, watched. With rough rows, its bytes are floats on those. */
static struct {
    const AccelPlugin *real;
    AccelPlugin plugin;
    Accel *cpu, accel;
    AccelMatrix rough_rows;
    size_t near_fits;
} spy;

static AccelData *load_roughly(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                               AccelPrecision precision, AccelError *error)
{
    bool rough = precision == ACCEL_INT8;
    return spy.real->load(device, rough ? &spy.rough_rows : x, kernel,
                          rough ? ACCEL_FLOAT32 : precision, error);
}

static void count_near_fit(AccelProblem *problem)
{
    spy.near_fits++;
    spy.real->expect_square(problem);
}

static void watch_cpu(const AccelOptions *options)
{
    spy.accel = *(spy.cpu = open_cpu(options));
    spy.plugin = *(spy.real = spy.cpu->plugin);
    spy.plugin.expect_square = count_near_fit;
    spy.accel.plugin = &spy.plugin;
    spy.near_fits = 0;
}

/* A device other than the host screens a problem however small. */
static void watch_rough_device(const Trial *trial, double step)
{
    watch_cpu(NULL);
    spy.plugin.load = load_roughly;
    spy.accel.info.int8 = true;
    spy.accel.info.abilities &= ~ABILITY_HOST;
    spy.rough_rows = rounded_rows(&trial->x, step);
}

static void stop_watching(void)
{
    sample_free(&spy.rough_rows);
    spy.rough_rows = (AccelMatrix){0};
    accel_close(spy.cpu);
}

static Fit fit_watched(const Trial *trial)
{
    Fit fit;
    Fault fault;
    if (!trial_run(trial, &spy.accel, NULL, &fit, &fault))
        fail_msg("%s", fault.message);
    stop_watching();
    assert_true(true_gap(trial, &fit) < 1.05 * trial->task.tolerance);
    return fit;
}

/* Few features decide the class, so most rows lie beyond the margin. */
static Trial clear_trial(const SampleShape *shape, uint64_t seed)
{
    Trial trial = trial_new(shape, SVM_C_SVC, ACCEL_RBF, seed);
    Random random = {seed};
    for (size_t r = 0; r < shape->rows; r++)
        trial.y[r] = row_value(&trial.x, r, 1) + random_unit(&random) / 4 > 0 ? 1 : -1;
    trial.task.c = 10;
    return trial;
}

static void bytes_close_the_true_gap_with_any_threads_and_memory(void **state)
{
    (void)state;
    Trial trial = clear_trial(&WIDE, 1);
    for (size_t r = 0; r < WIDE.rows; r++) /* or the many other features would drown that one */
        ((double *)trial.x.value)[row_seek(&trial.x, r, 1)] *= 4;
    watch_cpu(&(AccelOptions){.threads = 1});
    if (!spy.accel.info.int8) {
        stop_watching();
        trial_free(&trial);
        skip();
    }
    Fit first = fit_watched(&trial);
    assert_int_equal(spy.near_fits, 1);
    assert_false(fit_lends_sums(&first));

    watch_cpu(&(AccelOptions){.threads = 3, .memory_bytes = 16 << 20}); /* rows get dropped */
    Fit again = fit_watched(&trial);
    assert_same(&again, &first, trial.task.count);
    fit_clear(&again);
    fit_clear(&first);
    trial_free(&trial);
}

static void any_roughness_closes_the_true_gap(void **state)
{
    (void)state;
    size_t screened = 0, given_up = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        Trial trial = clear_trial(&SMALL, seed);
        if (seed % 2)
            trial_weigh(&trial, seed);
        watch_rough_device(&trial, 0.001 * pow(1.2, (double)seed));
        Fit fit = fit_watched(&trial);
        ++*(spy.near_fits ? &screened : &given_up);
        fit_clear(&fit);
        trial_free(&trial);
    }
    assert_true(screened > 10 && given_up > 3);
}

static void a_problem_of_only_vectors_is_fitted_whole(void **state)
{
    (void)state;
    Trial trial = clear_trial(&SMALL, 1);
    trial.kernel.gamma *= 50;
    watch_rough_device(&trial, 0.001);
    Fit fit = fit_watched(&trial);
    assert_int_equal(spy.near_fits, 1);
    assert_true(fit_lends_sums(&fit)); /* so no row's sum is rough */
    fit_clear(&fit);
    trial_free(&trial);
}

typedef struct {
    Keeping keeping;
    size_t ticks_left;
} Interrupter;

static bool save_until_stopped(void *context, const FitProgress *progress)
{
    (void)progress;
    Interrupter *interrupter = context;
    keeping_ask(&interrupter->keeping);
    return interrupter->ticks_left-- > 0;
}

static void a_fit_resumes_from_any_moment(void **state)
{
    (void)state;
    Trial trial = clear_trial(&SMALL, 1);
    size_t stopped_in_near_fit = 0;
    for (size_t ticks = 0;; ticks++) {
        Interrupter interrupter = {{.lock = PTHREAD_MUTEX_INITIALIZER}, ticks};
        FitKeeper keeper = {.keeping = &interrupter.keeping};
        trial.task.keeper = &keeper;
        watch_rough_device(&trial, 0.005);
        Fit fit;
        bool finished = trial_run(
            &trial, &spy.accel, &(FitMonitor){save_until_stopped, &interrupter}, &fit, &(Fault){0});
        fit_clear(&fit);
        size_t near_fits = spy.near_fits;
        fit = fit_watched(&trial);
        stopped_in_near_fit += !finished && near_fits == 1 && spy.near_fits == 1;
        fit_clear(&fit);
        snapshot_clear(&keeper.snapshot);
        if (finished)
            break;
    }
    assert_true(stopped_in_near_fit > 0); /* and it was not screened again */
    trial_free(&trial);
}

/* The first two features outweigh the others, and a clear strip parts the classes. */
static Trial large_trial(void)
{
    Trial trial = trial_new(&LARGE, SVM_C_SVC, ACCEL_RBF, 1);
    for (size_t r = 0; r < LARGE.rows; r++) {
        double *value = (double *)trial.x.value + row_seek(&trial.x, r, 1);
        trial.y[r] = copysign(1, value[0]);
        value[0] += trial.y[r] / 16;
        for (size_t c = 2; c + 1 < LARGE.columns; c++)
            value[c] /= 20;
    }
    trial.kernel.gamma = 2;
    trial.task.c = 10;
    return trial;
}

static void watch_16_bits(void)
{
    watch_cpu(NULL);
    if (!spy.accel.info.int16) {
        stop_watching();
        skip();
    }
}

static void after_a_pilot_the_vectors_meet_the_other_rows_about_once(void **state)
{
    (void)state;
    watch_16_bits();
    Trial trial = large_trial();
    Fit fit = fit_watched(&trial);
    size_t vectors = 0;
    for (size_t r = 0; r < LARGE.rows; r++)
        vectors += fit.coef[r] != 0;
    assert_true(fit.screened);
    assert_true(fit.kernel_evaluations < 2 * vectors * LARGE.rows);
    fit_clear(&fit);
    trial_free(&trial);
}

static void islands_that_the_pilot_missed_are_fitted_too(void **state)
{
    (void)state;
    watch_16_bits();
    Trial trial = large_trial();
    for (size_t r = 0; r < LARGE.rows; r++) {
        double across = fabs(row_value(&trial.x, r, 1)), along = row_value(&trial.x, r, 2);
        trial.y[r] *= hypot(across - 0.7, along) < 0.015 ? -1 : 1;
    }
    Fit fit = fit_watched(&trial);
    assert_true(fit.screened);
    fit_clear(&fit);
    trial_free(&trial);
}

static void a_pilot_of_mostly_vectors_leaves_no_mark(void **state)
{
    (void)state;
    watch_16_bits();
    Trial trial = large_trial();
    for (size_t r = 0; r < LARGE.rows; r++)
        trial.y[r] = r % 2 ? 1 : -1;
    Fault fault;
    Gram *gram = gram_new(&spy.accel, &trial.x, &trial.kernel, PRECISION_AUTO, &fault);
    Smo smo = {gram, &trial.task, &(Fit){.precision = ACCEL_INT16}, .meter = meter_for(gram, NULL)};
    Pilot pilot;
    assert_true(dual_init(&smo.dual, gram, &trial.task, &fault) && pilot_fit(&smo, &pilot, &fault));
    assert_true(smo.meter.progress.iterations > 0 && !pilot.useful);
    assert_int_equal(dual_count_vectors(&smo.dual.variables), 0);
    dual_clear(&smo.dual);
    gram_free(gram);
    stop_watching();
    trial_free(&trial);
}

static void a_fit_resumes_among_the_likely_rows(void **state)
{
    (void)state;
    watch_16_bits();
    Trial trial = large_trial();
    Interrupter interrupter = {{.lock = PTHREAD_MUTEX_INITIALIZER}, 16};
    FitKeeper keeper = {.keeping = &interrupter.keeping};
    trial.task.keeper = &keeper;
    Fit fit;
    assert_false(trial_run(&trial, &spy.accel, &(FitMonitor){save_until_stopped, &interrupter},
                           &fit, &(Fault){0}));
    assert_true(keeper.snapshot.size > 0 && spy.near_fits == 0);
    fit = fit_watched(&trial);
    assert_false(fit.screened);
    fit_clear(&fit);
    snapshot_clear(&keeper.snapshot);
    trial_free(&trial);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_close_the_true_gap_with_any_threads_and_memory),
        cmocka_unit_test(any_roughness_closes_the_true_gap),
        cmocka_unit_test(a_problem_of_only_vectors_is_fitted_whole),
        cmocka_unit_test(a_fit_resumes_from_any_moment),
        cmocka_unit_test(after_a_pilot_the_vectors_meet_the_other_rows_about_once),
        cmocka_unit_test(islands_that_the_pilot_missed_are_fitted_too),
        cmocka_unit_test(a_pilot_of_mostly_vectors_leaves_no_mark),
        cmocka_unit_test(a_fit_resumes_among_the_likely_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
