/* A linear model's decision functions as weights, a pair at a time, in the units of unscaled rows.
 */
#pragma once

#include "core/model/model.h"

/* Starts as {0}. */
typedef struct {
    const Model *model;
    size_t count;
    uint32_t *column; /* those that the model's vectors use, ascending */
    double *weight;   /* for each of them */
    double bias;
} Weights;

/* Refuses a model that is not linear. */
MUST_CHECK bool weights_init(Weights *weights, const Model *model, Fault *fault);
void weights_clear(Weights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Weights, weights_clear)

/* Replaces `weight` and `bias` with those of the pair's decision function. */
void weights_sum(Weights *weights, Pair pair);
/* Replaces `weight` with the mean over the functions that the class takes part in, each turned in
 * its favour. They apply to scaled rows. */
void weights_of_class(Weights *weights, size_t class);
