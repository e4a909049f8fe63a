#include "core/model/weights.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/model/centres.h"

bool weights_init(Weights *weights, const Model *model, Fault *fault)
{
    const DecisionFunctions *functions = &model->functions;
    if (!model_is_svm(model, "weights", fault))
        return false;
    if (functions->kernel.type != ACCEL_LINEAR)
        return fault_set(fault, ERR_NOT_LINEAR,
                         "only a linear model has weights, and this one's kernel is %s",
                         KERNEL_FUNCTIONS[functions->kernel.type].name);
    weights->model = model;
    weights->column = matrix_used_columns(&functions->vectors, &weights->count, fault);
    weights->weight = weights->column ? TRY_ARRAY(double, weights->count, fault) : NULL;
    return weights->weight;
}

void weights_clear(Weights *weights)
{
    g_free(weights->column);
    g_free(weights->weight);
}

static void add_vectors(const Weights *weights, size_t own, size_t other, double factor)
{
    const DecisionFunctions *functions = &weights->model->functions;
    const AccelMatrix *x = &functions->vectors;
    for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
        double coef = factor * vector_coef(functions, v, own, other);
        for (RowEntry entry = row_entries(x, v); coef != 0 && next_entry(&entry);)
            weights->weight[columns_find(weights->column, weights->count, entry.column)] +=
                coef * entry.value;
    }
}

void weights_sum(Weights *weights, Pair pair)
{
    memset(weights->weight, 0, weights->count * sizeof *weights->weight);
    add_vectors(weights, pair.first, pair.second, 1);
    if (pair.second != PAIR_REST)
        add_vectors(weights, pair.second, pair.first, 1);

    const Scaler *scaler = &weights->model->scaler;
    weights->bias = -weights->model->functions.rho[pair.index];
    for (size_t i = 0; i < weights->count; i++) {
        size_t c = columns_find(scaler->column, scaler->count, weights->column[i]);
        if (c < scaler->count) {
            weights->weight[i] *= scaler->factor[c];
            weights->bias -= weights->weight[i] * scaler->shift[c];
        }
    }
}

void weights_of_class(Weights *weights, size_t class)
{
    const DecisionFunctions *functions = &weights->model->functions;
    memset(weights->weight, 0, weights->count * sizeof *weights->weight);
    if (function_first(functions).second == PAIR_REST) {
        add_vectors(weights, class, PAIR_REST, 1);
        return;
    }
    for (size_t other = 0; other < functions->classes; other++) {
        if (other == class)
            continue;
        double factor = (class < other ? 1 : -1) / (double)(functions->classes - 1);
        add_vectors(weights, class, other, factor);
        add_vectors(weights, other, class, factor);
    }
}
