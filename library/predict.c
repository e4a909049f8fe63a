#include "core/data/borrowed.h"
#include "core/predict/predictor.h"
#include "library/call.h"
#include "library/model.h"
#include "library/rows.h"
#include "library/table.h"

/* The caller's arrays. Any may be NULL. */
typedef struct {
    double *predictions;
    double *decision_values;
    double *probabilities;
} Answers;

static void copy_answers(const Answers *answers, const Model *model, const Batch *batch)
{
    const Labels *labels = &model->labels;
    size_t pairs = function_count(&model->functions);
    for (size_t row = 0; answers->predictions && row < batch->rows; row++)
        answers->predictions[batch->first + row] =
            labels->count ? labels->value[(size_t)batch->y[row]] : batch->y[row];
    if (answers->decision_values)
        memcpy(answers->decision_values + batch->first * pairs, batch->block.values,
               batch->rows * pairs * sizeof(double));
    if (answers->probabilities && labels->count)
        memcpy(answers->probabilities + batch->first * labels->count, batch->probability,
               batch->rows * labels->count * sizeof(double));
}

static bool run_batches(Predictor *predictor, const Answers *answers, Call *call)
{
    g_auto(Batch) batch = {0};
    while (predictor_next(predictor, &batch)) {
        JobProgress progress = {"predicting", .finished = batch.first,
                                .total = predictor->rows->x.rows};
        if (!call_proceed(call, &progress))
            return fault_set(&call->fault, ERR_CANCELLED, "the prediction was cancelled");
        if (!predictor_compute(predictor, &batch, &call->fault))
            return false;
        copy_answers(answers, predictor->model, &batch);
    }
    return true;
}

static bool predict(const Model *model, const Dataset *rows, const Answers *answers, Call *call)
{
    PredictOptions options = {.decision_values = answers->decision_values,
                              .probabilities = answers->probabilities};
    if (!call_open_device(call, batch_plan(model, rows, &options, 0, 0).work))
        return false;
    options.accel = call->accel;
    g_auto(Predictor) predictor = {0};
    return predictor_init(&predictor, model, rows, &options, 0, 0, &call->fault) &&
           run_batches(&predictor, answers, call);
}

static bool predict_matrix(const Model *model, const SvmpoolMatrix *x, const Answers *answers,
                           Call *call)
{
    Fault *fault = &call->fault;
    g_auto(Rows) rows = {0};
    if (!rows_borrow(&rows, x, model->base, fault) || !matrix_check_finite(&rows.x, fault))
        return false;
    const Dataset dataset = {rows.x, .base = model->base, .positional = true, .dense = true,
                             .features = x->columns};
    if (x->rows == 0 || predict(model, &dataset, answers, call))
        return true;
    if (fault->error == ERR_NOT_A_TABLE)
        fault_set(fault, ERR_NOT_A_TABLE,
                  "the model was trained on a table, and needs named columns");
    return false;
}

static bool predict_table(const Model *model, const SvmpoolTable *table, const Answers *answers,
                          Call *call)
{
    Fault *fault = &call->fault;
    if (!check_given(table, "the table", fault))
        return false;
    if (!model->table)
        return fault_set(fault, ERR_NOT_A_MATRIX, "the model's features have numbers, not names");
    if (table->rows == 0)
        return true;
    g_autoptr(Dataset) rows = table_read(table, model->table, fault);
    return rows && predict(model, rows, answers, call);
}

bool svmpool_predict(const SvmpoolModel *model, const SvmpoolMatrix *x, double *predictions,
                     double *decision_values, double *probabilities, const SvmpoolOptions *options,
                     SvmpoolError *error)
{
    g_auto(Call) call = call_begin(options);
    bool done = check_headroom(&call.fault) && check_given(model, "the model", &call.fault) &&
                predict_matrix(model->opened, x,
                               &(Answers){predictions, decision_values, probabilities}, &call);
    if (!done)
        error_from_fault(error, &call.fault);
    return done;
}

bool svmpool_predict_table(const SvmpoolModel *model, const SvmpoolTable *table,
                           double *predictions, double *decision_values, double *probabilities,
                           const SvmpoolOptions *options, SvmpoolError *error)
{
    g_auto(Call) call = call_begin(options);
    bool done = check_headroom(&call.fault) && check_given(model, "the model", &call.fault) &&
                predict_table(model->opened, table,
                              &(Answers){predictions, decision_values, probabilities}, &call);
    if (!done)
        error_from_fault(error, &call.fault);
    return done;
}
