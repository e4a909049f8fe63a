/* Turns decision values into probabilities. */
#pragma once

#include "core/model/model.h"

/* LIBSVM's constants, which an exported graph shares. */
#define LEAST_CHANCE 1e-7 /* of a class in one pair */
#define COUPLING_TOLERANCE 0.005
#define COUPLING_SWEEPS 100
#define DENSITY_DOUBT 0.001 /* keeps one class's probability from 0 and 1 */

/* The decision values or residuals of rows that were held out of training. */
typedef struct {
    size_t count;
    const double *value;
    const double *weight; /* or NULL for ones */
} Scores;

/* The first class has the chance 1 / (1 + exp(a f + b)). */
typedef struct {
    double a;
    double b;
} Sigmoid;

double sigmoid_chance(Sigmoid sigmoid, double decision);

/* Platt scaling, from the decision values of each of a pair's classes. */
Sigmoid sigmoid_fit(const Scores *first, const Scores *second);

/* The sigmoid that gives every row the first class's share, whatever its decision value. */
Sigmoid sigmoid_flat(const Scores *first, const Scores *second);

/* LIBSVM's density marks, from one class's decision values for its training rows, which ascend.
 * Half of the marks part the rows outside evenly, and half the rows inside. */
void density_marks_fit(const Scores *sorted, double marks[MODEL_DENSITY_MARKS]);

/* The scale of a Laplace distribution that fits a regression's residuals. */
double laplace_fit(const Scores *residuals);

/* The probability of each class, from a decision value and a sigmoid for each pair. `scratch` has
 * room for classes * (classes + 1) numbers. */
void couple_pairs(size_t classes, const double *decision, const double *a, const double *b,
                  double *scratch, double *probability);

/* The numbers of `scratch` that a model needs. */
static inline size_t coupling_size(const DecisionFunctions *functions)
{
    return stand_against_rest(functions) ? 0 : functions->classes * (functions->classes + 1);
}

/* The same for any model that has classes and probabilities, one_class included. They are in the
 * order of its labels. */
void class_probabilities(const Model *model, const double *decision, double *scratch,
                         double *probability);

/* In a tie it is the earliest. */
size_t likeliest_class(const double *probability, size_t classes);
