/* From rows to decision values. ONNX's own SVM operators are not used, because they sum in float32,
 * which with a large c changes the predictions. */
#include <string.h>

#include "accel/matrix.h"
#include "core/model/formats/onnx/stages.h"

/* Up to this value of gamma |v|^2, a squared distance that is found from dot products is right to
 * about 1e-10 of the kernel's width. */
#define MAX_CANCELLATION 1e6

/* A linear model has weights in place of its vectors, unless it has so many classes that they
 * would be more. A model without vectors has weights too, which are all 0. */
static bool uses_weights(const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    size_t vectors = functions->vectors.rows, width = onnx_width(model);
    return !vectors || functions->weights ||
           (functions->kernel.type == ACCEL_LINEAR &&
            class_pairs(functions->classes) * width <= vectors * (width + functions->classes));
}

static bool needs_differences(const DecisionFunctions *functions)
{
    for (size_t v = 0; functions->kernel.type == ACCEL_RBF && v < functions->vectors.rows; v++)
        if (functions->kernel.gamma * row_norm(&functions->vectors, v) > MAX_CANCELLATION)
            return true;
    return false;
}

OnnxSizes onnx_decision_sizes(const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    size_t vectors = functions->vectors.rows, width = onnx_width(model);
    if (uses_weights(model))
        return (OnnxSizes){function_count(functions) * width, width};
    return (OnnxSizes){vectors * (width + functions->classes),
                       needs_differences(functions) ? vectors * width : MAX(vectors, width)};
}

static void add_vector(const Model *model, size_t v, double times, double *values)
{
    const AccelMatrix *x = &model->functions.vectors;
    for (RowEntry entry = row_entries(x, v); times != 0 && next_entry(&entry);)
        if (entry.column >= model->base)
            values[entry.column - model->base] += times * entry.value;
}

static void add_class(const Model *model, size_t own, size_t other, double *values)
{
    const DecisionFunctions *functions = &model->functions;
    for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++)
        add_vector(model, v, vector_coef(functions, v, own, other), values);
}

static void fill_weights(const OnnxMatrix *matrix, size_t pair, double *values)
{
    const Model *model = matrix->source;
    size_t classes = model->functions.classes, first = 0;
    while (pair > pair_index(first, classes - 1, classes))
        first++;
    size_t second = classes - 1 - (pair_index(first, classes - 1, classes) - pair);
    add_class(model, first, second, values);
    add_class(model, second, first, values);
}

static void fill_vector(const OnnxMatrix *matrix, size_t v, double *values)
{
    add_vector(matrix->source, v, 1, values);
}

/* Times what the kernel multiplies a dot product by. A runtime would fold a Mul node into its
 * neighbour's float32 attribute. */
static void fill_multiplied_vector(const OnnxMatrix *matrix, size_t v, double *values)
{
    const Model *model = matrix->source;
    const AccelKernel *kernel = &model->functions.kernel;
    double times = kernel_takes(kernel->type, TAKES_GAMMA) ? kernel->gamma : 1;
    add_vector(model, v, kernel->type == ACCEL_RBF ? 2 * times : times, values);
}

/* What the kernel then adds, for each vector. */
static void fill_offsets(const OnnxMatrix *matrix, G_GNUC_UNUSED size_t row, double *values)
{
    const DecisionFunctions *functions = &((const Model *)matrix->source)->functions;
    const AccelKernel *kernel = &functions->kernel;
    for (size_t v = 0; v < matrix->columns; v++)
        if (kernel->type == ACCEL_RBF)
            values[v] = -kernel->gamma * row_norm(&functions->vectors, v);
        else if (kernel_takes(kernel->type, TAKES_COEF0))
            values[v] = kernel->coef0;
}

static void fill_from_array(const OnnxMatrix *matrix, size_t row, double *values)
{
    memcpy(values, (const double *)matrix->source + row * matrix->columns,
           matrix->columns * sizeof *values);
}

/* The dot product of each of x's rows with each of the matrix's. */
static const char *dot_products(OnnxGraph *graph, const char *x, OnnxMatrix matrix)
{
    return onnx_op_with(graph, "Gemm", "transB", 1, NAMES(x, onnx_matrix(graph, matrix)));
}

static const char *rbf_from_differences(OnnxGraph *graph, const Model *model, const char *x)
{
    const DecisionFunctions *functions = &model->functions;
    const char *vectors = onnx_matrix(
        graph, (OnnxMatrix){functions->vectors.rows, onnx_width(model), fill_vector, model});
    const char *rows = ONNX_OP(graph, "Unsqueeze", x, ONNX_INTEGERS(graph, 1));
    const char *distances =
        onnx_reduce(graph, "ReduceSumSquare", ONNX_OP(graph, "Sub", rows, vectors), false);
    return ONNX_OP(graph, "Exp",
                   ONNX_OP(graph, "Mul", distances, onnx_number(graph, -functions->kernel.gamma)));
}

/* A column for each vector. */
static const char *kernel_values(OnnxGraph *graph, const Model *model, const char *x)
{
    const AccelKernel *kernel = &model->functions.kernel;
    if (needs_differences(&model->functions))
        return rbf_from_differences(graph, model, x);

    size_t vectors = model->functions.vectors.rows;
    const char *products = dot_products(
        graph, x, (OnnxMatrix){vectors, onnx_width(model), fill_multiplied_vector, model});
    const char *inner = ONNX_OP(graph, "Add", products,
                                onnx_matrix(graph, (OnnxMatrix){1, vectors, fill_offsets, model}));
    switch (kernel->type) {
    case ACCEL_POLY:
        return ONNX_OP(graph, "Pow", inner, onnx_number(graph, kernel->degree));
    case ACCEL_SIGMOID:
        return ONNX_OP(graph, "Tanh", inner);
    case ACCEL_RBF: {
        const char *own = ONNX_OP(graph, "Mul", onnx_reduce(graph, "ReduceSumSquare", x, true),
                                  onnx_number(graph, kernel->gamma));
        return ONNX_OP(graph, "Exp", ONNX_OP(graph, "Sub", inner, own));
    }
    case ACCEL_LINEAR:
    case ACCEL_PRECOMPUTED: /* which the export has refused */
        break;
    }
    return inner;
}

/* Weighs the kernel values of `count` vectors from `first`: a column for each coefficient. */
static const char *weigh(OnnxGraph *graph, const DecisionFunctions *functions, const char *kernels,
                         size_t first, size_t count)
{
    size_t slots = functions->classes - 1;
    OnnxMatrix coefficients = {count, slots, fill_from_array, functions->coef + first * slots};
    return ONNX_OP(graph, "MatMul", kernels, onnx_matrix(graph, coefficients));
}

/* What one class adds to each of its pairs. */
static const char *class_sums(OnnxGraph *graph, const DecisionFunctions *functions,
                              const char *kernels, size_t class)
{
    size_t first = functions->class_start[class], end = functions->class_start[class + 1];
    if (first == end) {
        const char *any = onnx_columns(graph, kernels, &(int64_t){0}, 1);
        const char *zero = ONNX_OP(graph, "Sub", any, any);
        return ONNX_OP(graph, "Expand", zero, ONNX_INTEGERS(graph, functions->classes - 1));
    }
    const char *own = ONNX_OP(graph, "Slice", kernels, ONNX_INTEGERS(graph, first),
                              ONNX_INTEGERS(graph, end), ONNX_INTEGERS(graph, 1));
    return weigh(graph, functions, own, first, end - first);
}

static const char *pair_sums(OnnxGraph *graph, const DecisionFunctions *functions,
                             const char *kernels)
{
    size_t classes = functions->classes, pairs = class_pairs(classes);
    if (pairs == 1)
        return weigh(graph, functions, kernels, 0, functions->vectors.rows);

    g_autofree const char **parts = g_new0(const char *, classes + 1);
    for (size_t c = 0; c < classes; c++)
        parts[c] = class_sums(graph, functions, kernels, c);
    const char *sums = onnx_op_with(graph, "Concat", "axis", 1, parts);

    g_autofree int64_t *firsts = g_new(int64_t, pairs), *seconds = g_new(int64_t, pairs);
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        firsts[pair.index] = pair.first * (classes - 1) + pair_slot(pair.first, pair.second);
        seconds[pair.index] = pair.second * (classes - 1) + pair_slot(pair.second, pair.first);
    }
    return ONNX_OP(graph, "Add", onnx_columns(graph, sums, firsts, pairs),
                   onnx_columns(graph, sums, seconds, pairs));
}

const char *onnx_decisions(OnnxGraph *graph, const Model *model, const char *x)
{
    const DecisionFunctions *functions = &model->functions;
    size_t pairs = function_count(functions);
    OnnxMatrix weights = {pairs, onnx_width(model), functions->weights ? fill_vector : fill_weights,
                          model};
    const char *sums = uses_weights(model)
                           ? dot_products(graph, x, weights)
                           : pair_sums(graph, functions, kernel_values(graph, model, x));
    return ONNX_OP(graph, "Sub", sums, onnx_list(graph, ONNX_DOUBLE, functions->rho, pairs));
}
