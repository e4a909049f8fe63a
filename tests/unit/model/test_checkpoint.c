/* Jobs that are stopped at a checkpoint again and again, and go on from it. Time is counted in
 * calls of the job's monitor. The attempts take turns at the devices that the arguments name. */
#include "core/base/random.h"
#include "core/train/checkpoint.h"
#include "tests/unit/model/fixtures.h"

static Accel *devices[4];
static size_t device_count;

typedef struct {
    const JobSpec *spec;
    const Dataset *train;
    size_t period; /* calls between checkpoints; 0 for none */
    bool stops;    /* at its first checkpoint */
    GByteArray *saved;

    Checkpoint *checkpoint;
    size_t calls;
    size_t checkpoints;
    bool asked;
} Attempts;

static bool append(void *saved, const void *bytes, size_t size, Fault *fault G_GNUC_UNUSED)
{
    g_byte_array_append(saved, bytes, size);
    return true;
}

static bool proceed(void *context, const JobProgress *progress G_GNUC_UNUSED)
{
    Attempts *attempts = context;
    attempts->calls++;
    if (!attempts->asked && attempts->period && attempts->calls % attempts->period == 0) {
        checkpoint_ask(attempts->checkpoint);
        attempts->asked = true;
    }
    if (!attempts->asked || !checkpoint_is_answered(attempts->checkpoint))
        return true;
    attempts->asked = false;
    if (!checkpoint_has_changed(attempts->checkpoint))
        return true;
    g_byte_array_set_size(attempts->saved, 0);
    assert_true(checkpoint_write(attempts->checkpoint, &(Sink){append, attempts->saved}, NULL));
    attempts->checkpoints++;
    return !attempts->stops;
}

static bool attempt(Attempts *attempts, JobOutcome *outcome)
{
    g_autoptr(Workspace) workspace = workspace_new(devices[attempts->checkpoints % device_count]);
    g_autoptr(Checkpoint) checkpoint = attempts->checkpoint = checkpoint_new("task");
    attempts->asked = false;
    attempts->calls = 0;
    if (attempts->saved->len)
        assert_true(checkpoint_read(checkpoint, attempts->saved->data, attempts->saved->len));
    const JobTask task = {attempts->spec, attempts->train, .monitor = {proceed, attempts},
                          .checkpoint = checkpoint};
    Fault fault;
    bool done = task_run(workspace, &task, outcome, &fault);
    if (!done)
        assert_string_equal(fault.code, "cancelled");
    return done;
}

static JobOutcome run_to_end(Attempts *attempts)
{
    g_autoptr(GByteArray) saved = attempts->saved = g_byte_array_new();
    JobOutcome outcome;
    while (!attempt(attempts, &outcome))
        assert_in_range(attempts->checkpoints, 1, 200);
    return outcome;
}

static void assert_same_figure(const JobOutcome *a, const JobOutcome *b, const char *path,
                               double share)
{
    double expected = number_at(a->result, path);
    assert_near(number_at(b->result, path), expected, share * fabs(expected));
}

static void compare(const char *members, const Dataset *train, size_t stops)
{
    print_message("%s\n", members);
    g_autoptr(JobSpec) spec = resolved(members, train);
    Attempts calm = {spec, .train = train};
    g_auto(JobOutcome) expected = run_to_end(&calm);

    Attempts saving = {spec, train, .period = MAX(calm.calls / (stops + 1), 1)};
    g_auto(JobOutcome) saved = run_to_end(&saving);
    assert_true(g_bytes_equal(saved.model, expected.model));

    /* A GPU gets far in few calls. */
    Attempts stopping = {spec, train, device_count > 1 ? 4 : saving.period, .stops = true};
    g_auto(JobOutcome) resumed = run_to_end(&stopping);
    assert_true(stopping.checkpoints >= 2);
    assert_same_figure(&expected, &resumed, "objective", 1e-4);
    if (spec->folds)
        assert_same_figure(&expected, &resumed, "cv.score", 0.01);
    assert_int_equal(json_array_size(resumed.warnings), json_array_size(expected.warnings));
    /* Devices count kernel values differently. Sums that came back wrong would double the steps. */
    const char *work = device_count > 1 ? "iterations" : "kernel_evaluations";
    assert_true(number_at(resumed.result, work) <=
                (device_count > 1 ? 1.8 : 1.5) * number_at(expected.result, work));
}

TEST(every_type_goes_on_from_the_middle_of_a_fit)
{
    static const char *const JOBS[] = {
        "'c': 10",
        "'type': 'epsilon_svr'",
        "'c': 10, 'precision': 'float64', 'shrinking': false",
        "'type': 'nu_svc', 'nu': 0.3",
        "'type': 'one_class', 'nu': 0.4",
        "'type': 'nu_svr'",
    };
    g_autoptr(Dataset) train = clouds(2000, 2);
    for (size_t j = 0; j < (device_count > 1 ? 2 : G_N_ELEMENTS(JOBS)); j++) {
        g_autofree char *members = g_strconcat("'gamma': 30, ", JOBS[j], NULL);
        compare(members, train, 6);
    }
}

/* On processors with 16-bit products, such a fit is corrected by the host. */
TEST(wide_rows_go_on_too)
{
    g_autoptr(GString) text = g_string_new("");
    Random random = {1};
    for (size_t row = 0; row < 3100; row++) {
        g_string_append_printf(text, "\n%zu", row % 2);
        for (int column = 1; column <= 48; column++)
            g_string_append_printf(text, " %d:%.4f", column,
                                   random_unit(&random) + 0.2 * (row % 2));
    }
    g_autoptr(Dataset) train = accepted(text->str);
    compare("'c': 3", train, 6);
}

TEST(every_solver_keeps_its_finished_pairs_and_folds)
{
    static const char *const JOBS[] = {
        "'folds': 3, 'probability': true, 'scale': 'standard'",
        "'folds': 2, 'search': {'c': [1, 4]}",
        "'folds': 3, 'max_iterations': 5",
        "'solver': 'gilbert'",
        "'solver': 'qr', 'qr': {'rank': 8}",
        "'solver': 'qr', 'qr': {'rank': 8}, 'folds': 3",
        "'solver': 'linear', 'folds': 3",
    };
    g_autoptr(Dataset) train = clouds(200, 4);
    for (size_t j = 0; j < G_N_ELEMENTS(JOBS); j++)
        compare(JOBS[j], train, 6);
}

TEST(a_checkpoint_that_is_damaged_or_foreign_is_not_used)
{
    g_autoptr(Dataset) train = clouds(40, 3);
    g_autoptr(JobSpec) spec = resolved("'folds': 2", train);
    g_autoptr(GByteArray) saved = g_byte_array_new();
    Attempts attempts = {spec, train, .period = 10, .stops = true, .saved = saved};
    JobOutcome outcome;
    assert_false(attempt(&attempts, &outcome));

    g_autoptr(Checkpoint) foreign = checkpoint_new("another task");
    assert_false(checkpoint_read(foreign, saved->data, saved->len));
    g_autoptr(Checkpoint) own = checkpoint_new("task");
    for (size_t at = 0; at < saved->len; at++) {
        assert_false(checkpoint_read(own, saved->data, at));
        saved->data[at] ^= 1 << at % 8;
        assert_false(checkpoint_read(own, saved->data, saved->len));
        saved->data[at] ^= 1 << at % 8;
    }
    assert_true(checkpoint_seconds(own) == 0);
    assert_true(checkpoint_read(own, saved->data, saved->len));
    assert_true(checkpoint_seconds(own) > 0);
}

int main(int argc, char **argv)
{
    for (; device_count < MIN((size_t)argc - 1, G_N_ELEMENTS(devices)); device_count++) {
        AccelError error;
        devices[device_count] =
            accel_open(argv[device_count + 1], &(AccelOptions){.threads = 1}, &error);
        if (!devices[device_count])
            g_error("%s", error.message);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_goes_on_from_the_middle_of_a_fit),
        cmocka_unit_test(wide_rows_go_on_too),
        cmocka_unit_test(every_solver_keeps_its_finished_pairs_and_folds),
        cmocka_unit_test(a_checkpoint_that_is_damaged_or_foreign_is_not_used),
    };
    if (device_count > 1)
        cmocka_set_test_filter("every_type_*");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    while (device_count)
        accel_close(devices[--device_count]);
    return failed;
}
