/* qr_train(), alone and in groups. */
#include <unistd.h>

#include "accel/qr.h"
#include "core/gram/kernel_functions.h"
#include "core/job/solvers/qr/task.h"
#include "core/solver/qr/blas.h"
#include "tests/unit/model/fixtures.h"
#include "tests/unit/qr/threads.h"
#include "tests/unit/solver/samples.h"

static const QrSettings SETTINGS = {
    .rank = 24, .kernel = {ACCEL_RBF, .gamma = 0.4}, .c = 2, .tolerance = 1e-10, .seed = 7};

static Accel *open_cpu(AccelOptions options)
{
    AccelError error;
    Accel *accel = accel_open("cpu", &options, &error);
    assert_non_null(accel);
    return accel;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accel, accel_close)

/* Two classes of sparse rows. Every third row has the weight 2 or, if `repeated`, comes twice. */
static QrTask make_task(size_t rows, bool repeated)
{
    AccelMatrix x = sample_matrix(&(SampleShape){"rows", rows, 6, 0.7, VALUES_REAL, false}, rows);
    g_autofree double *y = sample_labels(&x, 1);
    QrTask task = {.settings = SETTINGS};
    Fault fault;
    assert_true(qr_task_allocate(&task, 2 * rows, 2, &fault));
    for (size_t row = 0; row < rows; row++)
        task.id[row] = row;
    assert_true(matrix_gather(&task.x, &x, task.id, rows, &fault));
    sample_free(&x);

    size_t count = 0;
    for (size_t c = 0; c < 2; c++) {
        for (size_t row = 0; row < rows; row++) {
            size_t times = row % 3 ? 1 : 2;
            for (size_t copy = 0; (y[row] < 0) == c && copy < (repeated ? times : 1); copy++) {
                task.rows[count] = row;
                task.id[count] = count;
                task.weight[count++] = repeated ? 1 : times;
            }
        }
        task.class_start[c + 1] = count;
    }
    task.shard.x = matrix_view(&task.x);
    task.shard.count = count;
    return task;
}

static bool try_on(Accel *accel, const QrTask *task, const FitMonitor *monitor, Fault *fault)
{
    g_auto(QrModel) model = {0};
    return qr_train(accel, &GROUP_OF_ONE, &task->shard, &task->settings, monitor, &model, fault);
}

static QrModel train(const QrTask *task, Group *group, unsigned threads)
{
    g_autoptr(Accel) accel = open_cpu((AccelOptions){.threads = threads});
    QrModel model;
    Fault fault;
    if (!qr_train(accel, group, &task->shard, &task->settings, NULL, &model, &fault))
        fail_msg("%s", fault.message);
    return model;
}

static double objective_of(const QrTask *task)
{
    g_auto(QrModel) model = train(task, &GROUP_OF_ONE, 1);
    return model.fits->objective;
}

/* From the model's coefficients and plain kernel values alone. */
static double true_objective(const QrTask *task, const QrModel *model)
{
    const QrShard *shard = &task->shard;
    const AccelKernel *kernel = &task->settings.kernel;
    const Fit *fit = model->fits;
    AccelMatrix z = matrix_view(&model->landmarks);
    double objective = fit->rho * fit->rho / 2;
    for (size_t j = 0; j < z.rows; j++)
        for (size_t k = 0; k < z.rows; k++)
            objective += fit->coef[j] * fit->coef[k] * reference_kernel(kernel, &z, j, &z, k) / 2;
    for (size_t i = 0; i < shard->count; i++) {
        double f = -fit->rho;
        for (size_t j = 0; j < z.rows; j++)
            f += fit->coef[j] * reference_kernel(kernel, &shard->x, shard->rows[i], &z, j);
        double slack = fmax(0, 1 - (i < shard->class_start[1] ? f : -f));
        objective += task->settings.c * shard->weight[i] * slack * slack;
    }
    return objective;
}

static void both_methods_reach_one_objective_which_the_model_has(void **state)
{
    (void)state;
    g_auto(QrTask) task = make_task(400, false);
    for (AccelKernelType type = ACCEL_LINEAR; type <= ACCEL_RBF; type++) {
        task.settings.kernel = (AccelKernel){type, 2, 0.4, 1};
        task.settings.method = QR_NEWTON;
        double newton = objective_of(&task);
        task.settings.method = QR_DUAL_ASCENT;
        g_auto(QrModel) model = train(&task, &GROUP_OF_ONE, 1);
        assert_near(model.fits->objective / newton, 1, 1e-9);
        assert_near(true_objective(&task, &model) / newton, 1, 1e-9);
        assert_int_equal(model.rank, type == ACCEL_LINEAR ? 6 : task.settings.rank);
    }
}

static void a_large_c_takes_few_iterations(void **state)
{
    (void)state;
    g_auto(QrTask) task = make_task(400, false);
    task.settings.rank = 150;
    task.settings.c = 1e6;
    g_auto(QrModel) model = train(&task, &GROUP_OF_ONE, 1);
    assert_near(true_objective(&task, &model) / model.fits->objective, 1, 1e-7);
    assert_in_range(model.fits->iterations, 1, 100);
}

static void a_weight_of_two_is_two_rows(void **state)
{
    (void)state;
    g_auto(QrTask) weighted = make_task(150, false);
    g_auto(QrTask) repeated = make_task(150, true);
    weighted.settings.rank = repeated.settings.rank = repeated.shard.count;
    g_auto(QrModel) model = train(&repeated, &GROUP_OF_ONE, 1);
    assert_true(model.rank <= 150);
    assert_true(model.report.trace_left == 0);
    assert_near(model.fits->objective / objective_of(&weighted), 1, 1e-8);
}

static void float32_kernel_values_come_close(void **state)
{
    (void)state;
    g_auto(QrTask) task = make_task(300, false);
    double exact = objective_of(&task);
    task.settings.precision = PRECISION_FLOAT32;
    double rounded = objective_of(&task);
    assert_true(rounded != exact);
    assert_near(rounded / exact, 1, 1e-4);
}

static void threads_do_not_change_a_bit(void **state)
{
    (void)state;
    g_auto(QrTask) task = make_task(9000, false);
    task.settings.rank = 10;
    task.settings.c = 0.002;
    for (QrMethod method = QR_NEWTON; method <= QR_DUAL_ASCENT; method++) {
        task.settings.method = method;
        g_auto(QrModel) one = train(&task, &GROUP_OF_ONE, 1);
        g_auto(QrModel) three = train(&task, &GROUP_OF_ONE, 3);
        assert_memory_equal(one.fits->coef, three.fits->coef, one.rank * sizeof(double));
    }
}

typedef struct {
    char *path;
    json_t *result; /* the master's */
} Launched;

static void train_section(Group *group, void *context)
{
    Launched *launched = context;
    g_auto(QrTask) task = {0};
    Fault fault;
    assert_true(qr_task_read(&task, launched->path, group, &fault));
    g_auto(QrModel) model = train(&task, group, 1);
    if (group_leads(group))
        launched->result = qr_model_json(&model);
}

static void check_group(const QrTask *task, unsigned size)
{
    Launched launched = {0};
    Fault fault;
    FILE *file = fdopen(g_file_open_tmp(NULL, &launched.path, NULL), "w");
    assert_true(qr_task_write(file, size, &task->shard, &task->settings, &(FitMonitor){0}, &fault));
    fclose(file);
    run_as_group(size, train_section, &launched);
    unlink(launched.path);
    g_free(launched.path);

    g_auto(QrModel) together = {0};
    assert_true(qr_model_parse(&together, launched.result, &fault));
    json_decref(launched.result);
    g_auto(QrModel) alone = train(task, &GROUP_OF_ONE, 1);
    assert_int_equal(together.rank, alone.rank);
    assert_memory_equal(together.origin, alone.origin, alone.rank * sizeof *alone.origin);
    assert_near(together.fits->objective / alone.fits->objective, 1, 1e-9);
    assert_near(together.report.trace_left, alone.report.trace_left, 1e-12);
}

static void a_group_finds_the_same_model_even_with_idle_processes(void **state)
{
    (void)state;
    g_auto(QrTask) many = make_task(300, false);
    g_auto(QrTask) few = make_task(5, false);
    many.settings.rank = 140;
    many.settings.c = 0.1;
    for (QrMethod method = QR_NEWTON; method <= QR_DUAL_ASCENT; method++) {
        many.settings.method = few.settings.method = method;
        check_group(&many, 3);
        check_group(&few, 7);
    }
}

static bool count_down(void *context, const FitProgress *progress)
{
    (void)progress;
    return (*(int *)context)-- > 0;
}

static void it_can_be_cancelled_at_every_report(void **state)
{
    (void)state;
    g_autoptr(Accel) accel = open_cpu((AccelOptions){.threads = 1});
    g_auto(QrTask) task = make_task(60, false);
    task.settings.c = 0.01;
    for (QrMethod method = QR_NEWTON; method <= QR_DUAL_ASCENT; method++) {
        task.settings.method = method;
        Fault fault;
        int reports = 0;
        for (; !try_on(accel, &task, &(FitMonitor){count_down, &(int){reports}}, &fault); reports++)
            assert_int_equal(fault.kind, FAULT_CANCELLED);
        assert_true(reports > 3);
    }
}

static const AccelPlugin *honest;

static bool wrong_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                       size_t stride, AccelError *error)
{
    bool computed = honest->rows(problem, vectors, count, out, stride, error);
    for (size_t v = 0; v < count; v++)
        for (size_t a = 0; a < 16; a++) /* every call here has so many rows */
            ((double *)out)[v * stride + a] *= 1.01;
    return computed;
}

static bool wrong_householder(AccelDevice *device, double *block, size_t rows, size_t columns,
                              size_t stride, double *tau, AccelError *error)
{
    (void)device, (void)error;
    g_autofree double *work = g_new(double, REFLECT_WORK *columns);
    reflect(block, rows, columns, stride, tau, work);
    block[rows - 1] += 1e-4;
    return true;
}

static bool no_householder(G_GNUC_UNUSED AccelDevice *device, G_GNUC_UNUSED double *block,
                           G_GNUC_UNUSED size_t rows, G_GNUC_UNUSED size_t columns,
                           G_GNUC_UNUSED size_t stride, G_GNUC_UNUSED double *tau,
                           AccelError *error)
{
    return accel_fail(error, ACCEL_UNSUPPORTED, "left to the host");
}

/* The device keeps only the number of columns. */
static AccelAscent *load_nothing(G_GNUC_UNUSED AccelDevice *device, G_GNUC_UNUSED const double *q,
                                 G_GNUC_UNUSED size_t rows, size_t columns,
                                 G_GNUC_UNUSED size_t stride, G_GNUC_UNUSED const double *e,
                                 G_GNUC_UNUSED AccelError *error)
{
    return GSIZE_TO_POINTER(columns);
}

static bool wrong_sweep(AccelAscent *ascent, G_GNUC_UNUSED double step, const double *rw,
                        double *head, G_GNUC_UNUSED AccelError *error)
{
    memcpy(head, rw, GPOINTER_TO_SIZE(ascent) * sizeof *head);
    return true;
}

static void unload_nothing(G_GNUC_UNUSED AccelAscent *ascent)
{
}

static void a_device_that_computes_wrongly_is_caught(void **state)
{
    (void)state;
    g_autoptr(Accel) accel = open_cpu((AccelOptions){.threads = 1});
    g_auto(QrTask) task = make_task(200, false);
    task.settings.method = QR_DUAL_ASCENT;
    honest = accel->plugin;
    AccelPlugin liars[] = {*honest, *honest, *honest};
    liars[0].rows = wrong_rows;
    liars[1].qr = &(AccelQr){.householder = wrong_householder};
    liars[2].qr = &(AccelQr){no_householder, load_nothing, wrong_sweep, .unload = unload_nothing};
    for (size_t l = 0; l < G_N_ELEMENTS(liars); l++) {
        accel->plugin = &liars[l];
        Fault fault;
        assert_false(try_on(accel, &task, NULL, &fault));
        assert_fault(&fault, "audit_failed", "is off by");
    }
    accel->plugin = honest;
}

static void a_factor_past_the_memory_limit_is_refused(void **state)
{
    (void)state;
    g_autoptr(Accel) accel = open_cpu((AccelOptions){.memory_bytes = 50000});
    g_auto(QrTask) task = make_task(300, false);
    Fault fault;
    assert_false(try_on(accel, &task, NULL, &fault));
    assert_fault(&fault, "factor_too_large", "300 rows at rank 24");
}

int main(void)
{
    Fault fault;
    if (!blas_load(&fault))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_methods_reach_one_objective_which_the_model_has),
        cmocka_unit_test(a_large_c_takes_few_iterations),
        cmocka_unit_test(a_weight_of_two_is_two_rows),
        cmocka_unit_test(float32_kernel_values_come_close),
        cmocka_unit_test(threads_do_not_change_a_bit),
        cmocka_unit_test(a_group_finds_the_same_model_even_with_idle_processes),
        cmocka_unit_test(it_can_be_cancelled_at_every_report),
        cmocka_unit_test(a_device_that_computes_wrongly_is_caught),
        cmocka_unit_test(a_factor_past_the_memory_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
