#include "tests/unit/model/fixtures.h"

/* The CPU, with its loads counted. */
static Accel *cpu;
static AccelPlugin counting_plugin;
static Accel device;
static size_t loads;

static AccelData *counted_load(AccelDevice *on, const AccelMatrix *x, const AccelKernel *kernel,
                               AccelPrecision precision, AccelError *error)
{
    loads++;
    return cpu->plugin->load(on, x, kernel, precision, error);
}

static int open_device(void **state G_GNUC_UNUSED)
{
    AccelError error;
    cpu = accel_open("cpu", &(AccelOptions){.threads = 1}, &error);
    if (!cpu) {
        print_error("%s\n", error.message);
        return -1;
    }
    counting_plugin = *cpu->plugin;
    counting_plugin.load = counted_load;
    device = *cpu;
    device.plugin = &counting_plugin;
    return 0;
}

static int close_device(void **state G_GNUC_UNUSED)
{
    accel_close(cpu);
    return 0;
}

static JobOutcome run_on(Workspace *workspace, const char *members, const Dataset *train)
{
    Fault fault;
    JobOutcome outcome;
    g_autoptr(JobSpec) spec = resolved(members, train);
    if (!job_run(workspace, spec, train, NULL, NULL, &outcome, &fault))
        fail_msg("%s: %s", members, fault.message);
    return outcome;
}

static JobOutcome run(const char *members, const Dataset *train)
{
    g_autoptr(Workspace) workspace = workspace_new(&device);
    return run_on(workspace, members, train);
}

TEST(a_workspace_loads_again_only_when_the_gram_differs)
{
    static const struct {
        const char *members;
        bool loads;
    } JOBS[] = {
        {"'gamma': 1", true},
        {"'gamma': 1, 'c': 2, 'folds': 3", false},
        {"'gamma': 1, 'type': 'epsilon_svr'", false},
        {"'gamma': 2", true},
        {"'gamma': 2, 'precision': 'float64'", true},
        {"'gamma': 2, 'scale': 'standard', 'folds': 2", true},
        {"'gamma': 2, 'scale': 'standard'", true},
        {"'gamma': 2, 'scale': 'standard', 'c': 2", false},
        {"'gamma': 2, 'scale': 'standard', 'class_weight': {'3': 0}", true},
        {"'gamma': 2", true},
    };
    g_autoptr(Dataset) train = clouds(90, 3);
    g_autoptr(Workspace) workspace = workspace_new(&device);
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        g_auto(JobOutcome) fresh = run(JOBS[i].members, train);
        loads = 0;
        g_auto(JobOutcome) kept = run_on(workspace, JOBS[i].members, train);
        assert_int_equal(loads > 0, JOBS[i].loads);
        assert_true(g_bytes_equal(fresh.model, kept.model));
    }
}

typedef struct {
    size_t calls;
    size_t allowed;
    JobProgress last;
    GString *stages;
} Watcher;

static bool watch(void *context, const JobProgress *progress)
{
    Watcher *watcher = context;
    if (g_strcmp0(progress->stage, watcher->last.stage) != 0)
        g_string_append_printf(watcher->stages, "%s ", progress->stage);
    assert_in_range(progress->finished, watcher->last.finished, progress->total);
    watcher->last = *progress;
    return watcher->calls++ < watcher->allowed;
}

TEST(a_job_reports_its_stages_and_can_be_cancelled_in_any)
{
    g_autoptr(Dataset) train = clouds(24, 3);
    g_autoptr(JobSpec) spec = resolved("'folds': 2, 'probability': true, 'scale': 'minmax'", train);
    g_autoptr(Workspace) workspace = workspace_new(&device);
    for (size_t allowed = 0;; allowed++) {
        Fault fault;
        g_autoptr(GString) stages = g_string_new("");
        Watcher watcher = {.allowed = allowed, .stages = stages};
        g_auto(JobOutcome) outcome = {0};
        if (job_run(workspace, spec, train, train, &(JobMonitor){watch, &watcher}, &outcome,
                    &fault)) {
            assert_true(watcher.calls <= allowed);
            assert_string_equal(stages->str, "loading training validating calibrating testing ");
            assert_int_equal(watcher.last.finished, (2 + 5 + 1) * 3);
            assert_int_equal(watcher.last.total, watcher.last.finished);
            return;
        }
        assert_int_equal(fault.kind, FAULT_CANCELLED);
        assert_null(outcome.model);
    }
}

TEST(five_folds_serve_both_the_score_and_the_probabilities)
{
    g_autoptr(Dataset) train = clouds(90, 3);
    g_auto(JobOutcome) scored = run("'folds': 5", train);
    g_auto(JobOutcome) calibrated = run("'probability': true", train);
    g_auto(JobOutcome) both = run("'folds': 5, 'probability': true", train);
    assert_true(g_bytes_equal(both.model, calibrated.model));
    assert_near(number_at(both.result, "cv.score"), number_at(scored.result, "cv.score"), 0);
    assert_near(number_at(both.result, "kernel_evaluations"),
                number_at(scored.result, "kernel_evaluations"), 0);
}

/* The outlier would change every fold's scaling if it leaked into it. */
TEST(leaving_one_out_equals_training_without_each_row)
{
    const char *job = "'type': 'epsilon_svr', 'gamma': 1, 'scale': 'standard', 'tolerance': 1e-8, "
                      "'c': 1, 'epsilon': 0.1";
#define FIVE_ROWS "'x': [[1, 3], [2, 1], [3, 2], [4, 2], [7, 90]], 'y': [1, 2, 2, 5, 3]"
    g_autoptr(Dataset) all = dataset_of("{" FIVE_ROWS "}");
    double squares = 0;
    for (size_t held = 0; held < all->x.rows; held++) {
        Fault fault;
        char weights[] = "1,1,1,1,1";
        weights[2 * held] = '0';
        g_autofree char *json = g_strdup_printf("{" FIVE_ROWS ", 'weight': [%s]}", weights);
        g_autoptr(Dataset) rest = dataset_of(json);
        g_auto(JobOutcome) outcome = run(job, rest);
        g_autoptr(Model) model = opened(g_bytes_ref(outcome.model));
        g_auto(Prediction) prediction = {0};
        assert_true(model_predict(model, all, &(PredictOptions){0}, &prediction, &fault));
        squares += pow(prediction.y[held] - all->y[held], 2);
    }
    g_autofree char *folded = g_strconcat(job, ", 'folds': 5", NULL);
    g_auto(JobOutcome) outcome = run(folded, all);
    assert_near(number_at(outcome.result, "cv.score"), squares / 5, 1e-6);
}

TEST(a_fold_may_lack_a_class)
{
    g_autoptr(Dataset) three =
        accepted("9 1:9\n1 1:1\n1 1:1.1\n1 1:1.2\n2 1:5\n2 1:5.1\n2 1:5.2\n");
    g_auto(JobOutcome) outcome = run("'gamma': 1, 'folds': 3, 'probability': true", three);
    assert_near(number_at(outcome.result, "cv.score"), 6.0 / 7, 1e-15);

    g_autoptr(Dataset) two = accepted("1 1:1\n2 1:2\n");
    g_auto(JobOutcome) hopeless = run("'folds': 2, 'probability': true", two);
    assert_near(number_at(hopeless.result, "cv.score"), 0, 0);
    assert_true(has_warning(hopeless.warnings, "no_better_than_baseline"));
    assert_true(has_warning(hopeless.warnings, "poor_calibration"));
}

TEST(a_model_may_have_no_vectors)
{
    Fault fault;
    g_autoptr(Dataset) train = accepted("1 1:1\n2 1:2\n3 1:3\n");
    g_auto(JobOutcome) outcome = run("'type': 'epsilon_svr', 'epsilon': 5, 'folds': 3", train);
    assert_true(has_warning(outcome.warnings, "constant_model"));
    g_autoptr(Model) model = opened(g_bytes_ref(outcome.model));
    g_auto(Prediction) prediction = {0};
    assert_true(model_predict(model, train, &(PredictOptions){0}, &prediction, &fault));
    assert_near(prediction.y[0], 2, 1e-12);
}

TEST(nu_works_at_its_limit)
{
    static const char *const JOBS[] = {
        "'type': 'nu_svc', 'nu': 0.8, 'probability': true",
        "'type': 'nu_svc', 'nu': 1, 'class_weight': 'balanced'",
        "'type': 'one_class', 'nu': 1",
        "'type': 'nu_svr', 'nu': 1",
    };
    g_autoptr(Dataset) train = accepted("1 1:1\n1 1:2\n1 1:3\n2 1:7\n2 1:8\n");
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        g_auto(JobOutcome) outcome = run(JOBS[i], train);
        g_autoptr(Model) model = opened(g_bytes_ref(outcome.model));
        assert_in_range(model->functions.vectors.rows, 4, 5);
    }
}

TEST(prediction_in_many_blocks_equals_prediction_by_rows)
{
    const size_t classes = 50, pairs = class_pairs(classes);
    Fault fault;
    g_autoptr(Dataset) train = clouds(2 * classes, classes), rows = clouds(900, classes);
    g_auto(JobOutcome) outcome = run("'scale': 'standard', 'gamma': 50", train);
    g_autoptr(Model) model = opened(g_bytes_ref(outcome.model));
    PredictOptions options = {.accel = &device, .decision_values = true};
    g_auto(Prediction) batch = {0};
    assert_true(model_predict(model, rows, &options, &batch, &fault));

    for (size_t row = 0; row < rows->x.rows; row += 29) {
        Dataset alone = *rows;
        alone.x = matrix_slice(&rows->x, row, 1);
        g_auto(Prediction) single = {0};
        assert_true(model_predict(model, &alone, &options, &single, &fault));
        assert_true(single.y[0] == batch.y[row]);
        for (size_t pair = 0; pair < pairs; pair++)
            assert_near(single.decision[pair], batch.decision[row * pairs + pair], 1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workspace_loads_again_only_when_the_gram_differs),
        cmocka_unit_test(a_job_reports_its_stages_and_can_be_cancelled_in_any),
        cmocka_unit_test(five_folds_serve_both_the_score_and_the_probabilities),
        cmocka_unit_test(leaving_one_out_equals_training_without_each_row),
        cmocka_unit_test(a_fold_may_lack_a_class),
        cmocka_unit_test(a_model_may_have_no_vectors),
        cmocka_unit_test(nu_works_at_its_limit),
        cmocka_unit_test(prediction_in_many_blocks_equals_prediction_by_rows),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
