/* A model of two classes predicts the positive one for a row whose score reaches its threshold.
 * Training moves rho so that this is where the decision value is 0. So the threshold is not stored,
 * and whatever computes decision values honours it. */
#pragma once

#include "core/model/probability.h"

/* The positive class's probability. With a NULL `sigmoid` it is the decision value, with the sign
 * that favours that class. */
double positive_score(const Labels *labels, const Sigmoid *sigmoid, double decision);

/* Of a model of two classes with probabilities, in `buffer`. NULL for any other. */
const Sigmoid *model_sigmoid(const Model *model, Sigmoid *buffer);

/* The probabilities of one_class are ranks in ten steps, which no threshold matches. */
static inline bool model_has_threshold(const Model *model)
{
    return model->labels.count == 2 && !model->density_marks;
}

double model_threshold(const Model *model);

/* Refuses another threshold for a prediction, unless it suits the model. */
MUST_CHECK bool model_check_threshold(const Model *model, double threshold, Fault *fault);
/* The class of a row under such a threshold. */
size_t model_class_at(const Model *model, double threshold, double decision);
