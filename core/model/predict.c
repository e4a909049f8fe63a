#include "core/model/predict.h"

#include <string.h>

#include "core/model/centres.h"
#include "core/model/decision.h"
#include "core/model/match.h"
#include "core/model/memory.h"
#include "core/model/probability.h"
#include "core/model/score.h"

void prediction_clear(Prediction *prediction)
{
    g_free(prediction->y);
    g_free(prediction->decision);
    g_free(prediction->probability);
    g_free(prediction->verdicts);
    json_decref(prediction->metrics);
    json_decref(prediction->warnings);
    *prediction = (Prediction){0};
}

typedef struct {
    const Model *model;
    const Dataset *rows;
    const PredictOptions *options;
    Prediction *prediction; /* its y holds classes by index until the end */
    DecisionBlock block;
    Matrix renumbered;
    Matrix encoded;
    Matrix scaled;
    double *coupling;
    Centres centres;
} Predictor;

static void predictor_clear(Predictor *predictor)
{
    decision_block_clear(&predictor->block);
    matrix_clear(&predictor->renumbered);
    matrix_clear(&predictor->encoded);
    matrix_clear(&predictor->scaled);
    g_free(predictor->coupling);
    centres_clear(&predictor->centres);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Predictor, predictor_clear)

static bool allocate(Predictor *predictor, Fault *fault)
{
    const Model *model = predictor->model;
    const AccelMatrix *x = &predictor->rows->x;
    Prediction *prediction = predictor->prediction;
    size_t classes = model->functions.classes;
    size_t width = matrix_entries(x) / x->rows + scaler_shifted(&model->scaler);
    if (!decision_block_init(&predictor->block, classes, x->rows, width, fault))
        return false;
    if (predictor->options->decision_values) {
        prediction->decision = TRY_ARRAY(double, class_pairs(classes) * x->rows, fault);
        if (!prediction->decision)
            return false;
    }
    if (predictor->options->probabilities && svm_is_classifier(model->type)) {
        size_t chances = x->rows * classes;
        prediction->probability = TRY_ARRAY(double, chances, fault);
        predictor->coupling = TRY_ARRAY(double, (classes + 1) * classes, fault);
        if (!prediction->probability || !predictor->coupling)
            return false;
    }
    if (predictor->options->verdicts) {
        prediction->verdicts = TRY_ZEROS(Verdict, x->rows, fault);
        if (!prediction->verdicts)
            return false;
    }
    prediction->y = TRY_ZEROS(double, x->rows, fault);
    return prediction->y;
}

static bool renumber(Matrix *matrix, const AccelMatrix *x, unsigned from, unsigned to, Fault *fault)
{
    if (!matrix_restart(matrix, x->columns - from + to, x->rows, matrix_entries(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        for (size_t e = x->start[row]; e < x->start[row + 1]; e++)
            matrix_append(matrix, x->column[e] - from + to, x->value[e]);
        matrix_end_row(matrix);
    }
    return true;
}

/* Gives the rows the numbering and the scale of the model's vectors. */
static bool conform(Predictor *predictor, AccelMatrix *x, Fault *fault)
{
    const Model *model = predictor->model;
    const Dataset *rows = predictor->rows;
    if (rows->positional && rows->base != model->base) {
        if (!renumber(&predictor->renumbered, x, rows->base, model->base, fault))
            return false;
        *x = matrix_view(&predictor->renumbered);
    }
    if (model->table) {
        if (!encoder_apply(&model->encoder, x, &predictor->encoded, fault))
            return false;
        *x = matrix_view(&predictor->encoded);
    }
    if (model->scaler.count) {
        if (!scaler_apply(&model->scaler, x, &predictor->scaled, fault))
            return false;
        *x = matrix_view(&predictor->scaled);
    }
    return true;
}

static size_t likeliest(const double *probability, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        if (probability[c] > probability[best])
            best = c;
    return best;
}

static void record_row(const Predictor *predictor, size_t in_block, size_t row)
{
    const Model *model = predictor->model;
    const DecisionBlock *block = &predictor->block;
    const double *values = block->values + in_block * block->pairs;
    Prediction *prediction = predictor->prediction;

    prediction->y[row] =
        model->labels.count ? (double)decision_block_winner(block, in_block) : *values;
    if (prediction->verdicts)
        prediction->verdicts[row].decision = *values;
    if (prediction->decision)
        memcpy(prediction->decision + row * block->pairs, values, block->pairs * sizeof *values);
    if (prediction->probability) {
        double *probability = prediction->probability + row * block->classes;
        couple_pairs(block->classes, values, model->prob_a, model->prob_b, predictor->coupling,
                     probability);
        if (predictor->options->label_by_probability)
            prediction->y[row] = likeliest(probability, block->classes);
    }
}

static bool decide_all(Predictor *predictor, Fault *fault)
{
    const PredictOptions *options = predictor->options;
    const AccelMatrix *all = &predictor->rows->x;
    bool kmeans = predictor->model->type == SVM_KMEANS;
    const Decider *decider = kmeans ? NULL : model_decider(predictor->model, fault);
    if (!kmeans && !decider)
        return false;
    bool signs =
        predictor->model->labels.count && !options->decision_values && !options->probabilities;

    for (size_t first = 0; first < all->rows; first += predictor->block.capacity) {
        const FitMonitor *monitor = &options->monitor;
        if (monitor->proceed && !monitor->proceed(monitor->context, &(FitProgress){0}))
            return fault_set(fault, FAULT_CANCELLED, "cancelled", "the prediction was cancelled");
        AccelMatrix x = matrix_slice(all, first, MIN(predictor->block.capacity, all->rows - first));
        if (!conform(predictor, &x, fault))
            return false;
        if (kmeans) {
            if (!centres_assign(&predictor->centres, predictor->model, &x,
                                predictor->prediction->y + first, fault))
                return false;
            continue;
        }
        if (!decision_block_run(&predictor->block, decider, options->accel, &x,
                                signs ? DECIDE_SIGNS : DECIDE_VALUES, fault))
            return false;
        for (size_t i = 0; i < x.rows; i++)
            record_row(predictor, i, first + i);
    }
    return true;
}

bool model_predict(const Model *model, const Dataset *rows, const PredictOptions *options,
                   Prediction *prediction, Fault *fault)
{
    *prediction = (Prediction){0};
    if ((options->decision_values || options->probabilities) &&
        !model_is_svm(model, "decision values or probabilities", fault))
        return false;
    if (options->probabilities && !model->prob_a) {
        fault_set(fault, FAULT_INVALID, "no_probabilities", "the model has no probabilities");
        return fault_advise(fault, "Train it with \"probability\": true.");
    }
    g_autoptr(Dataset) matched = NULL;
    if (!model_match_rows(model, &rows, &matched, fault))
        return false;
    *prediction = (Prediction){.rows = rows->x.rows, .warnings = json_array()};
    g_auto(Predictor) predictor = {
        .model = model, .rows = rows, .options = options, .prediction = prediction};
    if (!model_check_rows(model, rows, prediction->warnings, fault) ||
        !allocate(&predictor, fault) || !decide_all(&predictor, fault)) {
        prediction_clear(prediction);
        return false;
    }
    prediction->metrics = prediction_score(model, rows, prediction);
    for (size_t row = 0; model->labels.count && row < prediction->rows; row++)
        prediction->y[row] = model->labels.value[(size_t)prediction->y[row]];
    return true;
}
