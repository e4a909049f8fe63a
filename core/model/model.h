/* A trained model. It needs nothing but its own bytes, whose layout docs/models.md gives. It never
 * changes, so any number of threads may use it. */
#pragma once

#include "core/base/allowance.h"
#include "core/data/moments.h"
#include "core/decide/decider.h"
#include "core/gram/kernel_functions.h"
#include "core/model/labels.h"
#include "core/model/target.h"
#include "core/prepare/encoder.h"
#include "core/solver/fit.h"

#define MODEL_MAGIC "SVMPOOLM" /* its first bytes */
#define MODEL_MAX_CLASSES 65536
#define MODEL_DENSITY_MARKS 10
#define MODEL_NO_ROW UINT32_MAX /* the source_row of a vector that training made up */

typedef struct ModelStorage ModelStorage;

typedef struct {
    SvmType type;
    DecisionFunctions functions; /* over scaled rows */
    Labels labels;               /* in the functions' order; one_class: 1, -1; regression: none */
    Target target;               /* of a regression */
    const Table *table;          /* that it was trained on, or NULL */
    Encoder encoder;             /* of that table; it comes before the scaler */
    Scaler scaler;

    unsigned base;   /* the first feature's column: read positional rows with zero_based = !base */
    size_t features; /* of the training set; if imported, up to the vectors' highest column */
    bool dense;      /* `features` is an exact width */
    bool hinge;      /* its functions are weights, whose loss was not squared */
    const uint32_t *source_row; /* each vector's row in the training set, from 0; NULL: imported */

    /* Both NULL without probabilities. A classifier has one of each for every function, whose first
     * class has the chance 1 / (1 + exp(a f + b)). A regression has one a: the Laplace scale. */
    const double *prob_a;
    const double *prob_b;
    /* In their place, one_class has MODEL_DENSITY_MARKS ascending decision values, or NULL. */
    const double *density_marks;

    /* Of some of the training set's columns, as they were before encoding and scaling. */
    size_t range_count;
    const ColumnRange *ranges; /* by ascending column */

    /* Of the rows that it was trained on, or NULL if those are not known: see fingerprints.h. */
    size_t fingerprint_count;
    const uint32_t *fingerprints;
    /* NULL, or for each of those its one decision function's sum, before rho is taken off. */
    const float *sums;

    ModelStorage *storage;
} Model;

/* By SvmType, and ending in NULL. */
extern const char *const SVM_TYPE_NAMES[];

static inline bool model_has_probabilities(const Model *model)
{
    return model->prob_a || model->density_marks;
}

/* Above every column that its vectors may use. */
static inline size_t model_columns(const Model *model)
{
    return model->table ? model->encoder.width + 1 : model->base + model->features;
}

static inline bool model_is_imported(const Model *model)
{
    return !model->source_row && model->type != SVM_KMEANS;
}

/* The serial number that a row of a precomputed kernel has in column 0, or 0 if that names no
 * column of x. */
uint32_t row_serial(const AccelMatrix *x, size_t row);

/* Two classes, and the index of their decision function. Starts as FIRST_PAIR; the last is followed
 * by one whose `second` is no class. */
typedef struct {
    size_t first;
    size_t second;
    size_t index;
} Pair;

#define FIRST_PAIR ((Pair){0, 1, 0})

static inline Pair pair_next(Pair pair, size_t classes)
{
    if (pair.second + 1 < classes)
        return (Pair){pair.first, pair.second + 1, pair.index + 1};
    return (Pair){pair.first + 1, pair.first + 2, pair.index + 1};
}

#define PAIR_REST SIZE_MAX /* the `second` of a class that stands against all the others */

static inline Pair function_first(const DecisionFunctions *functions)
{
    return stand_against_rest(functions) ? (Pair){0, PAIR_REST, 0} : FIRST_PAIR;
}

static inline Pair function_next(const DecisionFunctions *functions, Pair pair)
{
    return stand_against_rest(functions) ? (Pair){pair.first + 1, PAIR_REST, pair.index + 1}
                                         : pair_next(pair, functions->classes);
}

#define FOR_EACH_FUNCTION(pair, functions)                                                         \
    for (Pair pair = function_first(functions); (pair).index < function_count(functions);          \
         (pair) = function_next(functions, pair))

/* Which of a vector's coefficients counts in the decision function that sets its class against
 * `other`. */
static inline size_t pair_slot(size_t own, size_t other)
{
    return other - (other > own);
}

/* That coefficient, of vector v. */
static inline double vector_coef(const DecisionFunctions *functions, size_t v, size_t own,
                                 size_t other)
{
    return functions->weights
               ? 1
               : functions->coef[v * (functions->classes - 1) + pair_slot(own, other)];
}

/* [label, label], or [label, null] against the rest. */
json_t *pair_json(const Labels *labels, Pair pair);

/* Checks every byte, and keeps a reference to them: "model_corrupt" or "model_version". It takes
 * time in proportion to the size, so keep a model open between predictions. */
Model *model_open(GBytes *bytes, Fault *fault);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* What it was opened from. */
GBytes *model_bytes(const Model *model);

/* The most that an open model comes to hold: its bytes, its unpacked vectors and its decider. */
size_t model_memory(const Model *model);

/* model_open(), which asks for model_memory() before it unpacks the vectors. */
Model *model_open_within(GBytes *bytes, const Allowance *memory, Fault *fault);

/* The bytes of a model whose fields the caller has filled in. With a `source`, the vectors are
 * its rows draft->source_row, and of draft->functions.vectors only `rows` is read. */
GBytes *model_encode(const Model *draft, const AccelMatrix *source, unsigned threads, Fault *fault);

/* Made on first use, and owned by the model. */
const Decider *model_decider(const Model *model, Fault *fault);

/* {type, kernel, gamma, degree, coef0 (those that apply), features, base, scale, probability,
 *  support_vectors, classes: [{label, support_vectors}] (classifiers), laplace_scale, imported} */
json_t *model_describe(const Model *model);
