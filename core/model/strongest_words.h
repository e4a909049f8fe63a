/* The terms of a linear model's texts that speak most for each class. */
#pragma once

#include "core/model/weights.h"

#define STRONGEST_WORDS 20 /* for each class */

/* [{label, words: [{column, word, weight}]}], strongest first. A regression has two items, with a
 * `direction` of "up" or "down" in place of the label. It overwrites the weights. */
json_t *strongest_words(Weights *weights);
