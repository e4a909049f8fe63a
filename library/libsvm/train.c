#include "library/train.h"

#include <float.h>

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/train/folds.h"
#include "library/libsvm/convert.h"
#include "library/libsvm/job.h"

/* LIBSVM returns its model so far after 1e7 steps, or 100 for each row. A job would fail, but only
 * later than this. */
#define LEAST_STEP_CAP 10000000
#define STEPS_FOR_EACH_ROW 1000

static void print_to_stdout(const char *text)
{
    fputs(text, stdout);
    fflush(stdout);
}

static void (*_Atomic print)(const char *) = print_to_stdout;

void svm_set_print_string_function(void (*function)(const char *))
{
    print = function ? function : print_to_stdout;
}

/* A struct svm_problem as the core reads it. Starts as {0}. */
typedef struct {
    Matrix x;
    double *y;
    bool one_label; /* of a classifier, which LIBSVM allows and a job does not */
} Problem;

static void problem_clear(Problem *problem)
{
    matrix_clear(&problem->x);
    free(problem->y);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

static bool read_problem(Problem *problem, const struct svm_problem *given,
                         const struct svm_parameter *param, Fault *fault)
{
    if (!check_headroom(fault))
        return false;
    const char *refusal = svm_check_parameter(given, param);
    if (refusal)
        return fault_set(fault, ERR_INVALID_PARAMETER, "%s", refusal);
    if (!given || given->l < 1 || !given->x)
        return fault_set(fault, ERR_NO_ROWS, "the problem has no rows");
    if (!matrix_from_nodes(&problem->x, given->x, given->l, fault))
        return false;
    if (param->svm_type == SVM_ONE_CLASS)
        return true;

    bool classifier = problem->one_label = svm_is_classifier(param->svm_type);
    problem->y = check_given(given->y, "y", fault) ? TRY_ARRAY(double, given->l, fault) : NULL;
    for (int row = 0; problem->y && row < given->l; row++) {
        problem->y[row] = classifier ? label_of(given->y[row]) : given->y[row];
        problem->one_label &= problem->y[row] == problem->y[0];
    }
    return problem->y;
}

static bool has_label(const Problem *problem, int label)
{
    for (size_t row = 0; row < problem->x.rows; row++)
        if (problem->y[row] == label)
            return true;
    return false;
}

static json_t *class_weights(const Problem *problem, const struct svm_parameter *param)
{
    json_t *weights = json_object();
    for (int w = 0; w < param->nr_weight; w++) {
        int label = param->weight_label[w];
        if (has_label(problem, label))
            libsvm_weigh_class(weights, number_text(label).text, param->weight[w]);
        else
            fprintf(stderr, "WARNING: class label %d specified in weight is not found\n", label);
    }
    return weights;
}

/* LIBSVM allows more kernels than a job may ask for, such as a gamma of 0. */
static bool prepare(LocalJob *job, const Problem *problem, const struct svm_parameter *param,
                    Call *call)
{
    struct svm_parameter allowed = *param;
    allowed.degree = 1;
    allowed.gamma = 1;
    allowed.C = fmin(param->C, DBL_MAX);
    json_auto_t *parameters = libsvm_job(&allowed);
    if (param->svm_type == SVM_C_SVC && param->nr_weight > 0)
        json_object_set_new(parameters, "class_weight", class_weights(problem, param));
    if (!local_job_parse(job, parameters, &call->fault))
        return false;
    job->spec->kernel.degree = kernel_takes(param->kernel_type, TAKES_DEGREE) ? param->degree : 0;
    job->spec->kernel.gamma = kernel_takes(param->kernel_type, TAKES_GAMMA) ? param->gamma : 0;
    job->spec->max_iterations = LEAST_STEP_CAP + STEPS_FOR_EACH_ROW * (int64_t)problem->x.rows;

    Dataset arrays = {matrix_view(&problem->x), .y = problem->y, .base = 1};
    for (size_t row = 0; row < arrays.x.rows; row++)
        arrays.base &= row_seek(&arrays.x, row, 1) == row_start(&arrays.x, row);
    return local_job_prepare(job, &arrays, call);
}

static struct svm_model *constant_model(const Problem *problem, const struct svm_parameter *param,
                                        Fault *fault)
{
    print("WARNING: training data in only one class. See README for details.\n"
          "Total nSV = 0\n");
    const double *none = param->probability ? problem->y : NULL;
    Model draft = {
        .type = param->svm_type,
        .functions = {{param->kernel_type, param->degree, param->gamma, param->coef0},
                      .classes = 1,
                      .class_start = (const uint64_t[]){0, 0}},
        .labels = {.count = 1, .value = problem->y},
        .prob_a = none,
        .prob_b = none,
    };
    return model_to_libsvm(&draft, fault);
}

static struct svm_model *trained_model(const Problem *problem, const struct svm_parameter *param,
                                       Call *call)
{
    g_auto(LocalJob) job = {0};
    g_auto(JobOutcome) outcome = {0};
    if (!prepare(&job, problem, param, call) ||
        !task_run(job.workspace, &job.task, &outcome, &call->fault))
        return NULL;
    workspace_forget(job.workspace); /* the model may need the room */
    for (size_t w = 0; w < json_array_size(outcome.warnings); w++)
        if (warning_is(json_array_get(outcome.warnings, w), WARN_NOT_CONVERGED))
            fputs("\nWARNING: reaching max number of iterations\n", stderr);
    libsvm_print_result(outcome.result, param->svm_type, param->nr_weight > 0, print);
    g_autoptr(Model) model = model_open(outcome.model, &call->fault);
    return model ? model_to_libsvm(model, &call->fault) : NULL;
}

struct svm_model *svm_train(const struct svm_problem *given, const struct svm_parameter *param)
{
    g_auto(Call) call = call_begin(NULL);
    g_auto(Problem) problem = {0};
    struct svm_model *model = NULL;
    if (read_problem(&problem, given, param, &call.fault))
        model = problem.one_label ? constant_model(&problem, param, &call.fault)
                                  : trained_model(&problem, param, &call);
    if (model)
        model->param = *param;
    else
        complain(&call.fault);
    return model;
}

static void record_prediction(void *target, const HeldRow *held)
{
    const Labels *labels = &held->run->classes.labels;
    ((double *)target)[held->row] =
        labels->count ? labels->value[decision_block_winner(held->block, held->in_block)]
                      : *held->values;
}

static bool cross_validate(const Problem *problem, struct svm_parameter param, int folds,
                           double *target, Call *call)
{
    if (problem->one_label)
        return memcpy(target, problem->y, problem->x.rows * sizeof *target);
    param.probability = false;
    g_auto(LocalJob) job = {0};
    if (!prepare(&job, problem, &param, call))
        return false;
    g_auto(JobRun) run = run_begin(job.workspace, &job.task);
    if (!run_select_rows(&run, &call->fault))
        return false;
    size_t count = MIN((size_t)MAX(folds, 0), run.rows.count);
    if (count < 2)
        return fault_set(&call->fault, ERR_TOO_FEW_ROWS, "cross-validation needs two folds");

    DecisionNeed need = svm_is_regression(param.svm_type) ? DECIDE_VALUES : DECIDE_SIGNS;
    g_auto(SvmBatch) batch = {0};
    for (size_t fold = 0; fold < count; fold++)
        if (!fold_run(&run, NULL, fold, count, &batch,
                      &(RowVisitor){need, record_prediction, .context = target}, &call->fault))
            return false;
    return true;
}

void svm_cross_validation(const struct svm_problem *given, const struct svm_parameter *param,
                          int nr_fold, double *target)
{
    for (int row = 0; given && row < given->l; row++)
        target[row] = NAN;
    g_auto(Call) call = call_begin(NULL);
    g_auto(Problem) problem = {0};
    if (!read_problem(&problem, given, param, &call.fault) ||
        !cross_validate(&problem, *param, nr_fold, target, &call))
        complain(&call.fault);
}
