/* Whole fits on a GPU, alone and in batches, against the CPU's. It needs no test library.
 *
 *     fits DEVICE [small]
 *
 * "small" leaves out the problems that are too large to be solved whole, for an interpreter. */
#include <math.h>
#include <string.h>

#include "accel/gpu/kernels/abi.h"
#include "core/decide/weighing.h"
#include "core/gram/self_test.h"
#include "core/solver/fit.h"
#include "tests/unit/gpu/check.h"
#include "tests/unit/solver/samples.h"

#define CHECK(condition) check(condition, #condition, __LINE__, fault.message)

enum {
    MOST_TASKS = 6
};

static const SampleShape DENSE = {"dense", 70, 5, 1, VALUES_REAL, false};
static const SampleShape SPARSE = {"sparse", 70, 200, 0.05, VALUES_REAL, true};
static const SampleShape LONG = {"long", WHOLE * 4 / 3, 3, 1, VALUES_REAL, false};

typedef struct {
    AccelMatrix x;
    AccelKernel kernel;
    double *labels;
    Gram *gram;
    size_t count;
    FitTask tasks[MOST_TASKS];
    Fit fits[MOST_TASKS];
} Batch;

static Accel *gpu, *cpu;
static Fault fault;

static AccelUsage usage(void)
{
    AccelUsage so_far;
    gpu->plugin->usage(gpu->device, &so_far);
    return so_far;
}

static Batch batch_new(const SampleShape *shape)
{
    Batch batch = {.x = sample_matrix(shape, 3)};
    batch.kernel = sample_kernel(ACCEL_RBF, &batch.x);
    batch.labels = sample_labels(&batch.x, 4);
    batch.gram = gram_new(gpu, &batch.x, &batch.kernel, PRECISION_AUTO, &fault);
    CHECK(batch.gram);
    return batch;
}

/* Of the rows in every ten, it takes those whose bits are set. */
static FitTask *add_task(Batch *batch, SvmType type, double c, unsigned tenths)
{
    uint32_t *rows = sample_alloc(batch->x.rows, sizeof *rows);
    double *y = sample_alloc(batch->x.rows, sizeof *y);
    size_t count = 0;
    for (size_t r = 0; r < batch->x.rows; r++) {
        rows[count] = r;
        y[count] = batch->labels[r];
        count += tenths >> r % 10 & 1;
    }
    FitTask *task = &batch->tasks[batch->count++];
    *task = (FitTask){type,
                      count,
                      rows,
                      y,
                      .c = c,
                      .nu = 0.4,
                      .epsilon = 0.1,
                      .tolerance = 1e-3,
                      .smo.shrinking = true};
    return task;
}

static void batch_free(Batch *batch)
{
    for (size_t t = 0; t < batch->count; t++) {
        free((void *)batch->tasks[t].rows);
        free((void *)batch->tasks[t].y);
        fit_clear(&batch->fits[t]);
    }
    gram_free(batch->gram);
    free(batch->labels);
    sample_free(&batch->x);
}

static bool same_bits(const FitTask *task, const Fit *one, const Fit *other)
{
    return one->rho == other->rho && one->iterations == other->iterations &&
           memcmp(one->coef, other->coef, task->count * sizeof *one->coef) == 0;
}

typedef struct {
    uint64_t launches;
    uint64_t values;
} Cost;

/* Fits the tasks together, and then each alone and on the CPU. */
static void compare(Batch *batch, Cost *together, Cost *alone)
{
    uint64_t before = usage().launches;
    CHECK(fit_all(smo_fit, batch->gram, batch->tasks, batch->count, NULL, batch->fits, &fault));
    *together = (Cost){.launches = usage().launches - before};
    *alone = (Cost){0};

    Gram *on_cpu = gram_new(cpu, &batch->x, &batch->kernel, PRECISION_AUTO, &fault);
    for (size_t t = 0; t < batch->count; t++) {
        Fit own, expected;
        CHECK(smo_fit(batch->gram, &batch->tasks[t], NULL, &own, &fault));
        CHECK(same_bits(&batch->tasks[t], &own, &batch->fits[t]));
        CHECK(smo_fit(on_cpu, &batch->tasks[t], NULL, &expected, &fault));
        CHECK(fabs(own.objective - expected.objective) < 1e-3 * fabs(expected.objective));
        together->values += batch->fits[t].kernel_evaluations;
        alone->values += own.kernel_evaluations;
        fit_clear(&own);
        fit_clear(&expected);
    }
    gram_free(on_cpu);
    alone->launches = usage().launches - before - together->launches;
}

/* A tight tolerance puts one of them in float64. */
static void test_formulations(const SampleShape *shape)
{
    Batch batch = batch_new(shape);
    for (SvmType type = SVM_C_SVC; type <= SVM_NU_SVR; type++)
        add_task(&batch, type, 1, type % 2 ? 01777 : 00537);
    add_task(&batch, SVM_C_SVC, 1, 01777)->tolerance = 1e-9;
    Cost together, alone;
    compare(&batch, &together, &alone);
    CHECK(batch.fits[0].precision == ACCEL_FLOAT32 && batch.fits[5].precision == ACCEL_FLOAT64);
    CHECK(together.launches < alone.launches);
    batch_free(&batch);
}

static void test_folds_and_values_of_c_share_rows(const SampleShape *shape)
{
    Batch batch = batch_new(shape);
    for (unsigned fold = 0; fold < 2; fold++)
        for (unsigned c = 1; c <= 2; c++)
            add_task(&batch, SVM_C_SVC, c / 4.0, 01777 & ~(3U << 2 * fold));
    Cost together, alone;
    compare(&batch, &together, &alone);
    CHECK(3 * together.launches < alone.launches);
    uint64_t rounds = 0;
    for (size_t t = 0; t < batch.count; t++)
        rounds += batch.fits[t].rounds - 1;
    uint64_t blocks = batch.tasks->count > WHOLE ? rounds * SET * SET : 0;
    CHECK(2 * (together.values - blocks) < alone.values - blocks);
    batch_free(&batch);
}

static bool stop_after_a_round(void *context, const FitProgress *progress)
{
    (void)context;
    return progress->iterations == 0;
}

static void test_a_cancelled_batch_leaves_the_device_usable(void)
{
    Batch batch = batch_new(&DENSE);
    for (unsigned c = 1; c <= 3; c++)
        add_task(&batch, SVM_C_SVC, c, 01777);
    FitMonitor monitor = {.proceed = stop_after_a_round};
    CHECK(!fit_all(smo_fit, batch.gram, batch.tasks, batch.count, &monitor, batch.fits, &fault));
    CHECK(fault.kind == FAULT_CANCELLED);
    compare(&batch, &(Cost){0}, &(Cost){0});
    batch_free(&batch);
}

static uint64_t launches_of(const char *kernel)
{
    AccelUsage so_far = usage();
    size_t k = 0;
    while (strcmp(so_far.kernels[k].name, kernel) != 0)
        k++;
    return so_far.kernels[k].launches;
}

static void test_a_new_gamma_keeps_the_matrix_and_the_buffers(void)
{
    Batch batch = batch_new(&DENSE);
    const FitTask *task = add_task(&batch, SVM_C_SVC, 1, 01777);
    Fit changed, fresh;
    CHECK(smo_fit(batch.gram, task, NULL, &batch.fits[0], &fault));
    uint64_t allocations = usage().allocations, uploads = launches_of("unpack");
    batch.kernel.gamma /= 2;
    CHECK(gram_change_kernel(batch.gram, &batch.kernel));
    CHECK(smo_fit(batch.gram, task, NULL, &changed, &fault));
    CHECK(launches_of("unpack") == uploads);

    gram_free(batch.gram);
    batch.gram = gram_new(gpu, &batch.x, &batch.kernel, PRECISION_AUTO, &fault);
    CHECK(smo_fit(batch.gram, task, NULL, &fresh, &fault));
    CHECK(usage().allocations == allocations);
    CHECK(same_bits(task, &changed, &fresh) && !same_bits(task, &changed, &batch.fits[0]));
    fit_clear(&changed);
    fit_clear(&fresh);
    batch_free(&batch);
}

/* With two classes, the second is empty, as in a regression. */
static void test_decision_values(size_t classes)
{
    AccelMatrix vectors = sample_matrix(&DENSE, 5), z = sample_matrix(&DENSE, 6);
    uint64_t class_start[] = {0, classes == 2 ? vectors.rows : 9, vectors.rows, vectors.rows};
    size_t pairs = class_pairs(classes);
    double *coef = sample_alloc(2 * vectors.rows, sizeof *coef), rho[] = {0.5, -0.25, 0};
    for (size_t i = 0; i < 2 * vectors.rows; i++)
        coef[i] = sin((double)(i * i));
    DecisionFunctions functions = {
        sample_kernel(ACCEL_RBF, &vectors), vectors, classes, class_start, coef, .rho = rho};
    double *values = sample_alloc(2 * z.rows * pairs, sizeof *values);
    double *expected = values + z.rows * pairs;

    Evaluator *evaluator = evaluator_new(&functions, &fault);
    CHECK(evaluator && evaluator_run(evaluator, 1, &z, NULL, z.rows, expected, &fault));
    CHECK(weigh_on_device(gpu, &functions, evaluator, &z, values));
    for (size_t i = 0; i < z.rows * pairs; i++)
        CHECK(fabs(values[i] - expected[i]) < 1e-12);

    DecisionFunctions wrong = functions;
    wrong.kernel.gamma *= 1 + 1e-6;
    CHECK(!weigh_on_device(gpu, &wrong, evaluator, &z, values));
    evaluator_free(evaluator);
    free(values);
    free(coef);
    sample_free(&vectors);
    sample_free(&z);
}

static void test_the_self_test_launches_smo(void)
{
    CHECK(device_self_test(gpu, &fault));
    CHECK(launches_of("nominate") && launches_of("shortlist") && launches_of("solve"));
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: fits DEVICE [small]\n", stderr);
        return 2;
    }
    AccelError error;
    gpu = accel_open(argv[1], NULL, &error);
    cpu = gpu ? accel_open("cpu", &(AccelOptions){.threads = 1}, &error) : NULL;
    check(cpu, "the devices open", __LINE__, error.message);

    test_the_self_test_launches_smo();
    test_formulations(&DENSE);
    test_formulations(&SPARSE);
    test_folds_and_values_of_c_share_rows(&DENSE);
    test_a_cancelled_batch_leaves_the_device_usable();
    test_a_new_gamma_keeps_the_matrix_and_the_buffers();
    test_decision_values(2);
    test_decision_values(3);
    if (argc == 2)
        test_folds_and_values_of_c_share_rows(&LONG);
    accel_close(gpu);
    accel_close(cpu);
    printf("%s: all fits passed\n", argv[1]);
    return 0;
}
