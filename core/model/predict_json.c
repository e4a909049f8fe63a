#include "core/model/predict.h"

static json_t *predictions_json(const Model *model, const Prediction *prediction)
{
    const Labels *labels = &model->labels;
    json_t *list = json_array();
    if (!labels->count) {
        for (size_t row = 0; row < prediction->rows; row++)
            json_array_append_new(list, model->type == SVM_KMEANS ? number_json(prediction->y[row])
                                                                  : json_real(prediction->y[row]));
        return list;
    }
    /* Rows of one class share its value. */
    json_auto_t *shared = json_array();
    for (size_t c = 0; c < labels->count; c++)
        json_array_append_new(shared, label_json(labels, c));
    g_autoptr(LabelIndex) index = label_index_new(labels->value, labels->count);
    for (size_t row = 0; row < prediction->rows; row++)
        json_array_append(list,
                          json_array_get(shared, label_index_find(index, prediction->y[row])));
    return list;
}

static json_t *decisions_json(size_t pairs, const Prediction *prediction)
{
    json_t *list = json_array();
    for (size_t row = 0; row < prediction->rows; row++) {
        json_t *values = json_array();
        for (size_t pair = 0; pair < pairs; pair++)
            json_array_append_new(values, json_real(prediction->decision[row * pairs + pair]));
        json_array_append_new(list, values);
    }
    return list;
}

static json_t *pairs_json(const Labels *labels)
{
    json_t *list = json_array();
    for (Pair pair = FIRST_PAIR; pair.second < labels->count; pair = pair_next(pair, labels->count))
        json_array_append_new(list, pair_json(labels, pair));
    return list;
}

static json_t *probabilities_json(const Labels *labels, const Prediction *prediction)
{
    json_t *list = json_array();
    for (size_t row = 0; row < prediction->rows; row++)
        json_array_append_new(list, json_object());
    for (size_t c = 0; c < labels->count; c++) {
        NumberText buffer;
        const char *key = label_text(labels, c, &buffer);
        for (size_t row = 0; row < prediction->rows; row++)
            json_object_set_new(json_array_get(list, row), key,
                                json_real(prediction->probability[row * labels->count + c]));
    }
    return list;
}

bool predict_answer_fits(const Model *model, const Dataset *rows, const PredictOptions *options,
                         Fault *fault)
{
    size_t extras = (options->decision_values ? class_pairs(model->functions.classes) : 0) +
                    (options->probabilities ? model->labels.count : 0);
    return model_answer_fits(rows->x.rows, extras, "decision values and probabilities", fault) ||
           fault_advise(fault, "Send fewer rows at a time.");
}

json_t *model_predict_json(const Model *model, const Dataset *rows, const PredictOptions *options,
                           Fault *fault)
{
    const Labels *labels = &model->labels;
    size_t pairs = class_pairs(model->functions.classes);
    if (!predict_answer_fits(model, rows, options, fault))
        return NULL;
    g_auto(Prediction) prediction = {0};
    if (!model_predict(model, rows, options, &prediction, fault))
        return NULL;

    json_t *json = json_pack("{so sO* sO}", "predictions", predictions_json(model, &prediction),
                             "metrics", prediction.metrics, "warnings", prediction.warnings);
    if (prediction.decision)
        json_object_set_new(json, "decision_values", decisions_json(pairs, &prediction));
    if (prediction.decision && labels->count)
        json_object_set_new(json, "pairs", pairs_json(labels));
    if (prediction.probability)
        json_object_set_new(json, "probabilities", probabilities_json(labels, &prediction));
    else if (options->probabilities)
        json_object_set_new(json, "laplace_scale", json_real(*model->prob_a));
    return json;
}
