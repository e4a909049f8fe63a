/* Preprocessing runs in float64, so that a large offset is gone before ONNX's SVM operators round
 * to float32. A single machine is an SVMRegressor, whose sign and label are then our own. */
#include <float.h>
#include <math.h>

#include "accel/matrix.h"
#include "core/model/formats/export.h"
#include "core/model/formats/onnx_graph.h"

#define MAX_CELLS (1 << 26) /* in the vectors and coefficients, which are dense there */
#define MAX_ROUNDING 0.01   /* of a decision value, as estimated below */

static const char *const KERNEL_TYPES[] = {"LINEAR", "POLY", "RBF", "SIGMOID"};

static size_t width_of(const Model *model)
{
    return model_columns(model) - model->base;
}

/* What rounding one kernel value's terms to float32 may change it by. */
static double kernel_rounding(const AccelKernel *kernel, double squared_norm)
{
    double inner = kernel->gamma * squared_norm + fabs(kernel->coef0);
    switch (kernel->type) {
    case ACCEL_LINEAR:
        return FLT_EPSILON * squared_norm;
    case ACCEL_RBF:
        return FLT_EPSILON * (1 + sqrt(kernel->gamma * squared_norm));
    case ACCEL_POLY:
        return FLT_EPSILON * kernel->degree * pow(inner, kernel->degree);
    default:
        return FLT_EPSILON * (1 + inner);
    }
}

/* The terms' errors are taken to be independent. A regression's is relative to its bias. */
static double decision_rounding(const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    size_t slots = functions->classes - 1;
    double squares = 0, largest = 0;
    for (size_t v = 0; v < functions->vectors.rows; v++) {
        double rounding = kernel_rounding(&functions->kernel, row_norm(&functions->vectors, v));
        for (const double *coef = functions->coef + v * slots;
             coef < functions->coef + (v + 1) * slots; coef++) {
            squares += *coef * rounding * *coef * rounding;
            largest = fmax(largest, fabs(*coef));
        }
    }
    if (largest > FLT_MAX)
        return INFINITY;
    double size = svm_is_classifier(model->type) ? 1 : fmax(1, fabs(*functions->rho));
    return sqrt(squares / class_pairs(functions->classes)) / size;
}

static bool check_exportable(const Model *model, Fault *fault)
{
    const DecisionFunctions *functions = &model->functions;
    const char *code = "not_exportable";
    if (model->type > SVM_NU_SVR || functions->kernel.type == ACCEL_PRECOMPUTED)
        return fault_set(fault, FAULT_INVALID, code,
                         "ONNX holds only an SVM whose kernel is linear, poly, rbf or sigmoid");
    if (!width_of(model))
        return fault_set(fault, FAULT_INVALID, code, "the model has no features");
    if (width_of(model) + functions->classes > MAX_CELLS / (functions->vectors.rows + 8))
        return fault_set(fault, FAULT_INVALID, code,
                         "ONNX stores vectors densely, and %zu of %zu features are past the limit "
                         "of %d values",
                         functions->vectors.rows, width_of(model), MAX_CELLS);
    if (decision_rounding(model) <= MAX_ROUNDING)
        return true;
    fault_set(fault, FAULT_INVALID, code,
              "ONNX computes an SVM in float32, which would change this model's predictions");
    return fault_advise(fault, "Train with \"scale\": \"standard\", or a smaller c.");
}

static const char *cast(OnnxGraph *graph, const char *value, OnnxType type)
{
    OnnxNode *node = onnx_node(graph, "Cast", NAMES(value), 1);
    onnx_set_integer(graph, node, "to", type);
    return node->output[0];
}

static const char *side_by_side(OnnxGraph *graph, const char *const *values)
{
    OnnxNode *node = onnx_node(graph, "Concat", values, 1);
    onnx_set_integer(graph, node, "axis", 1);
    return node->output[0];
}

static const char *reshape(OnnxGraph *graph, const char *value, int64_t width)
{
    const char *shape = onnx_constant(graph, ONNX_INT64, (int64_t[]){-1, width}, width ? 2 : 1);
    return onnx_apply(graph, "Reshape", NAMES(value, shape));
}

static const char *encode_number(OnnxGraph *graph, const char *input, double fill)
{
    const char *missing = onnx_apply(graph, "IsNaN", NAMES(cast(graph, input, ONNX_FLOAT)));
    return onnx_apply(graph, "Where",
                      NAMES(missing, onnx_constant(graph, ONNX_DOUBLE, &fill, 1), input));
}

/* The empty string stands for a missing cell. */
static const char *encode_category(OnnxGraph *graph, const char *input, const TableFeature *feature)
{
    size_t count = feature->category_count + 1;
    g_autofree const char **levels = g_new(const char *, count);
    for (size_t c = 0; c < count; c++)
        levels[c] = c < feature->category_count ? feature->categories[c] : "";
    OnnxNode *node = onnx_node(graph, "ai.onnx.ml.OneHotEncoder", NAMES(input), 1);
    onnx_set_texts(graph, node, "cats_strings", levels, count);
    onnx_set_integer(graph, node, "zeros", true);
    return cast(graph, reshape(graph, node->output[0], count), ONNX_DOUBLE);
}

static const char *encode_table(OnnxGraph *graph, const Encoder *encoder)
{
    const Table *table = encoder->table;
    g_autofree const char **inputs = g_new(const char *, table->count);
    for (size_t f = 0; f < table->count; f++)
        inputs[f] = onnx_input(graph, table->features[f].name,
                               table->features[f].category_count ? ONNX_STRING : ONNX_DOUBLE, 1);

    g_autofree const char **parts = g_new0(const char *, table->count + 1);
    for (size_t f = 0, number = 0, category = encoder->numbers; f < table->count; f++) {
        if (table->features[f].category_count) {
            parts[category++] = encode_category(graph, inputs[f], &table->features[f]);
        } else {
            parts[number] = encode_number(graph, inputs[f], encoder->fill[number]);
            number++;
        }
    }
    return side_by_side(graph, parts);
}

static const char *preprocess(OnnxGraph *graph, const Model *model)
{
    size_t width = width_of(model);
    const char *x = model->table ? encode_table(graph, &model->encoder)
                                 : onnx_input(graph, "x", ONNX_DOUBLE, width);
    if (!model->table && !model->scaler.count)
        return cast(graph, x, ONNX_FLOAT);

    g_autofree double *shift = g_new0(double, width), *factor = g_new(double, width);
    for (size_t c = 0; c < width; c++)
        factor[c] = !model->table || model->encoder.known[c];
    const Scaler *scaler = &model->scaler;
    for (size_t c = 0; c < scaler->count; c++) {
        if (scaler->column[c] >= model->base) {
            shift[scaler->column[c] - model->base] = scaler->shift[c];
            factor[scaler->column[c] - model->base] = scaler->factor[c];
        }
    }
    x = onnx_apply(graph, "Sub", NAMES(x, onnx_constant(graph, ONNX_DOUBLE, shift, width)));
    x = onnx_apply(graph, "Mul", NAMES(x, onnx_constant(graph, ONNX_DOUBLE, factor, width)));
    return cast(graph, x, ONNX_FLOAT);
}

static void set_floats(OnnxGraph *graph, OnnxNode *node, const char *name, const double *numbers,
                       size_t count, double sign)
{
    float *floats = onnx_add_floats(graph, node, name, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)(sign * numbers[i]);
}

/* Without any vector the operators would turn linear, so such a model gets one of no weight. */
static size_t vectors_in_graph(const Model *model)
{
    return MAX(model->functions.vectors.rows, 1);
}

static void set_machines(OnnxGraph *graph, OnnxNode *node, const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    const AccelKernel *kernel = &functions->kernel;
    onnx_set_text(graph, node, "kernel_type", KERNEL_TYPES[kernel->type]);
    set_floats(graph, node, "kernel_params",
               (double[]){kernel->gamma, kernel->coef0, kernel->degree}, 3, 1);
    set_floats(graph, node, "rho", functions->rho, class_pairs(functions->classes), -1);

    const AccelMatrix *x = &functions->vectors;
    size_t width = width_of(model), slots = functions->classes - 1, count = vectors_in_graph(model);
    float *dense = onnx_add_floats(graph, node, "support_vectors", count * width);
    float *coef = onnx_add_floats(graph, node, "coefficients", slots * count);
    for (size_t v = 0; v < x->rows; v++) {
        for (size_t e = x->start[v]; e < x->start[v + 1]; e++)
            if (x->column[e] >= model->base)
                dense[v * width + x->column[e] - model->base] = (float)x->value[e];
        for (size_t slot = 0; slot < slots; slot++)
            coef[slot * count + v] = (float)functions->coef[v * slots + slot];
    }
}

static void output_label(OnnxGraph *graph, const Labels *labels, const char *index)
{
    OnnxType type = labels->name ? ONNX_STRING : ONNX_DOUBLE;
    const void *items = labels->name ? (const void *)labels->name : labels->value;
    const char *list = onnx_constant(graph, type, items, labels->count);
    onnx_output(graph, "prediction", onnx_apply(graph, "Gather", NAMES(list, index)), type, 0);
}

static const char *pair_probabilities(OnnxGraph *graph, const Model *model, const char *decision)
{
    const float a[] = {(float)-*model->prob_a, (float)*model->prob_a};
    const float b[] = {(float)-*model->prob_b, (float)*model->prob_b};
    const char *z =
        onnx_apply(graph, "Mul", NAMES(decision, onnx_constant(graph, ONNX_FLOAT, a, 2)));
    z = onnx_apply(graph, "Add", NAMES(z, onnx_constant(graph, ONNX_FLOAT, b, 2)));
    return onnx_apply(graph, "Sigmoid", NAMES(z));
}

static void add_one_machine(OnnxGraph *graph, const Model *model, const char *x)
{
    OnnxNode *node = onnx_node(graph, "ai.onnx.ml.SVMRegressor", NAMES(x), 1);
    onnx_set_integer(graph, node, "n_supports", vectors_in_graph(model));
    set_machines(graph, node, model);
    const char *decision = node->output[0], *flat = reshape(graph, decision, 0);
    if (!model->labels.count) {
        onnx_output(graph, "prediction", flat, ONNX_FLOAT, 0);
        return;
    }
    const char *zero = onnx_constant(graph, ONNX_FLOAT, &(float){0}, 1);
    const char *second = onnx_apply(graph, "LessOrEqual", NAMES(flat, zero));
    output_label(graph, &model->labels, cast(graph, second, ONNX_INT64));
    onnx_output(graph, "decision_values", decision, ONNX_FLOAT, 1);
    if (model->prob_b)
        onnx_output(graph, "probabilities", pair_probabilities(graph, model, decision), ONNX_FLOAT,
                    2);
}

static void add_voting_machines(OnnxGraph *graph, const Model *model, const char *x)
{
    size_t classes = model->functions.classes, pairs = class_pairs(classes);
    OnnxNode *node = onnx_node(graph, "ai.onnx.ml.SVMClassifier", NAMES(x), 2);
    set_machines(graph, node, model);
    int64_t *index = onnx_add_integers(graph, node, "classlabels_ints", classes);
    int64_t *vectors = onnx_add_integers(graph, node, "vectors_per_class", classes);
    for (size_t c = 0; c < classes; c++) {
        index[c] = c;
        vectors[c] = model->functions.class_start[c + 1] - model->functions.class_start[c];
    }
    vectors[0] += !model->functions.vectors.rows;
    output_label(graph, &model->labels, node->output[0]);
    if (!model->prob_b) {
        onnx_output(graph, "decision_values", node->output[1], ONNX_FLOAT, pairs);
        return;
    }
    set_floats(graph, node, "prob_a", model->prob_a, pairs, 1);
    set_floats(graph, node, "prob_b", model->prob_b, pairs, 1);
    onnx_output(graph, "probabilities", node->output[1], ONNX_FLOAT, classes);
}

static bool write_onnx(const Model *model, const Sink *sink, Fault *fault)
{
    g_autoptr(OnnxGraph) graph = onnx_graph_new();
    const char *x = preprocess(graph, model);
    if (model->functions.classes > 2)
        add_voting_machines(graph, model, x);
    else
        add_one_machine(graph, model, x);
    g_autoptr(GBytes) bytes = onnx_graph_pack(graph);
    return sink_write(sink, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), fault);
}

const ExportFormat ONNX_FORMAT = {"onnx", "application/octet-stream", ".onnx", check_exportable,
                                  write_onnx};
