/* Fits that first find the rows near the margin in bytes. */
#include "accel/host.h"
#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/solver/keeper.h"
#include "tests/unit/solver/fixture.h"

static const SampleShape WIDE = {"wide", 3050, 201, 1, VALUES_REAL, false};
static const SampleShape SMALL = {"small", 500, 9, 1, VALUES_REAL, false};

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

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_close_the_true_gap_with_any_threads_and_memory),
        cmocka_unit_test(any_roughness_closes_the_true_gap),
        cmocka_unit_test(a_problem_of_only_vectors_is_fitted_whole),
        cmocka_unit_test(a_fit_resumes_from_any_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
