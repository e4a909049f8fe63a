#include "core/model/threshold.h"

double positive_score(const Labels *labels, const Sigmoid *sigmoid, double decision)
{
    size_t positive = labels_positive(labels);
    if (!sigmoid)
        return positive ? 0 - decision : decision;
    double probability[2];
    couple_pairs(2, &decision, &sigmoid->a, &sigmoid->b, NULL, probability);
    return probability[positive];
}

const Sigmoid *model_sigmoid(const Model *model, Sigmoid *buffer)
{
    if (!model->prob_b || model->labels.count != 2)
        return NULL;
    *buffer = (Sigmoid){*model->prob_a, *model->prob_b};
    return buffer;
}

static double model_score(const Model *model, double decision)
{
    return positive_score(&model->labels, model_sigmoid(model, &(Sigmoid){0}), decision);
}

/* Twelve digits give back the number that a job asked for. */
double model_threshold(const Model *model)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.12g", model_score(model, 0)), NULL);
}

bool model_check_threshold(const Model *model, double threshold, Fault *fault)
{
    if (!model_has_threshold(model))
        return fault_set(
            fault, ERR_INVALID_PARAMETER,
            "a threshold is for a model of two classes, or of one class without probabilities");
    return !model->prob_b || (threshold >= 0 && threshold <= 1) ||
           fault_set(fault, ERR_INVALID_PARAMETER,
                     "the model has probabilities, so its threshold must be from 0 to 1");
}

size_t model_class_at(const Model *model, double threshold, double decision)
{
    size_t positive = labels_positive(&model->labels);
    return model_score(model, decision) >= threshold ? positive : 1 - positive;
}
