#include "core/predict/predict.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/predict/predictor.h"

void prediction_clear(Prediction *prediction)
{
    g_free(prediction->y);
    g_free(prediction->decision);
    g_free(prediction->probability);
    json_decref(prediction->metrics);
    json_decref(prediction->warnings);
    *prediction = (Prediction){0};
}

static bool allocate(Prediction *prediction, const Predictor *predictor, Fault *fault)
{
    size_t classes = predictor->model->functions.classes;
    size_t rows = prediction->rows = predictor->rows->x.rows;
    if (predictor->options.decision_values) {
        prediction->decision = TRY_ARRAY(double, class_pairs(classes) * rows, fault);
        if (!prediction->decision)
            return false;
    }
    if (predictor_gives_probabilities(predictor)) {
        size_t chances = rows * classes;
        prediction->probability = TRY_ARRAY(double, chances, fault);
        if (!prediction->probability)
            return false;
    }
    prediction->y = TRY_ARRAY(double, rows, fault);
    return prediction->y;
}

static void copy_rows(double *all, const double *some, const Batch *batch, size_t width)
{
    if (all)
        memcpy(all + batch->first * width, some, batch->rows * width * sizeof *some);
}

static bool collect(void *context, const Predictor *predictor, const Batch *batch,
                    Fault *fault G_GNUC_UNUSED)
{
    const Prediction *prediction = context;
    const Labels *labels = &predictor->model->labels;
    copy_rows(prediction->decision, batch->block.values, batch, batch->block.pairs);
    copy_rows(prediction->probability, batch->probability, batch, batch->block.classes);
    for (size_t row = 0; row < batch->rows; row++)
        prediction->y[batch->first + row] =
            labels->count ? labels->value[(size_t)batch->y[row]] : batch->y[row];
    return true;
}

bool model_predict(const Model *model, const Dataset *rows, const PredictOptions *options,
                   Prediction *prediction, Fault *fault)
{
    *prediction = (Prediction){0};
    g_auto(Predictor) predictor = {0};
    if (!predictor_init(&predictor, model, rows, options, 0, 0, fault) ||
        !allocate(prediction, &predictor, fault) ||
        !predictor_run(&predictor, collect, prediction, fault))
        return false;
    prediction->metrics = json_incref(predictor.metrics);
    prediction->warnings = json_incref(predictor.warnings);
    return true;
}
