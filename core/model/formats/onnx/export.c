/* An ONNX graph that goes from raw rows to predictions. docs/exports.md gives its inputs and
 * outputs. It takes a batch in blocks of rows, so that its memory does not grow with the batch. */
#include "core/model/formats/export.h"

#include "core/model/formats/onnx/stages.h"
#include "core/model/formats/without_text.h"
#include "core/model/threshold.h"

#define MAX_CONSTANTS (1 << 27) /* an ONNX file holds under 2 GiB */
#define MAX_WIDTH (1 << 23)
#define BLOCK_VALUES (1 << 20)
#define MAX_OUTPUTS 4

/* Voting and coupling hold a few squares of the classes. */
static size_t square_of(const DecisionFunctions *functions)
{
    return functions->classes * (stand_against_rest(functions) ? 1 : functions->classes);
}

static OnnxSizes sizes_of(const Model *model)
{
    size_t square = square_of(&model->functions);
    OnnxSizes sizes = onnx_decision_sizes(model);
    return (OnnxSizes){sizes.constants + 4 * square, MAX(sizes.per_row, square)};
}

static bool check_exportable(const Model *model, Fault *fault)
{
    if (model->type == SVM_KMEANS || model->functions.kernel.type == ACCEL_PRECOMPUTED)
        return fault_set(fault, ERR_NOT_EXPORTABLE,
                         "ONNX holds only an SVM whose kernel is linear, poly, rbf or sigmoid");
    if (!check_without_text(model, "ONNX", fault))
        return false;
    if (!onnx_width(model))
        return fault_set(fault, ERR_NOT_EXPORTABLE, "the model has no features");
    if (onnx_width(model) > MAX_WIDTH)
        return fault_set(fault, ERR_NOT_EXPORTABLE,
                         "ONNX holds rows densely, and %zu features are past the limit of %d",
                         onnx_width(model), MAX_WIDTH);
    size_t constants = sizes_of(model).constants;
    return constants <= MAX_CONSTANTS ||
           fault_set(fault, ERR_NOT_EXPORTABLE,
                     "ONNX holds a model densely, and its %zu values are past the limit of %d",
                     constants, MAX_CONSTANTS);
}

static void add_json_metadata(OnnxGraph *graph, const char *key, json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    onnx_metadata(graph, key, text);
    json_decref(value);
}

static void name_classes(OnnxGraph *graph, const Model *model)
{
    const Labels *labels = &model->labels;
    json_t *classes = json_array();
    for (size_t place = 0; place < labels->count; place++)
        json_array_append_new(classes, label_json(labels, labels_listed(labels, place)));
    add_json_metadata(graph, "classes", classes);
    if (labels->count != 2)
        return;
    add_json_metadata(graph, "positive", label_json(labels, labels_positive(labels)));
    add_json_metadata(graph, "pair", pair_json(labels, FIRST_PAIR));
    if (model_has_threshold(model))
        add_json_metadata(graph, "threshold", number_json(model_threshold(model)));
}

typedef struct {
    const char *name;
    const char *value;
    OnnxType type;
    size_t width;         /* 0: one item for each row */
    const Labels *labels; /* unless NULL, the value is a class's index, and the output its label */
} Output;

typedef struct {
    size_t count;
    Output items[MAX_OUTPUTS];
} Outputs;

static void add_output(Outputs *outputs, Output output)
{
    if (output.value)
        outputs->items[outputs->count++] = output;
}

static Output float_output(OnnxGraph *graph, const char *name, const char *value, size_t width)
{
    return (Output){name, value ? onnx_cast(graph, value, ONNX_FLOAT) : NULL, ONNX_FLOAT, width,
                    NULL};
}

static Outputs predict(OnnxGraph *graph, const Model *model, const char *const *inputs)
{
    OnnxFeatures features = onnx_features(graph, model, inputs);
    const char *decisions = onnx_decisions(graph, model, features.x);
    size_t classes = model->labels.count;
    Outputs outputs = {0};
    if (classes) {
        Output values =
            float_output(graph, "decision_values", decisions, function_count(&model->functions));
        Output chances = float_output(graph, "probabilities",
                                      onnx_probabilities(graph, model, decisions), classes);
        /* Programs may take outputs by their place, so this order is fixed. */
        add_output(&outputs, (Output){"prediction", onnx_winner(graph, model, decisions),
                                      ONNX_INT64, 0, &model->labels});
        add_output(&outputs, classes == 2 ? values : chances);
        add_output(&outputs, classes == 2 ? chances : values);
    } else {
        const char *values =
            model->target == TARGET_LOG ? ONNX_OP(graph, "Exp", decisions) : decisions;
        add_output(&outputs, (Output){"prediction", values, ONNX_DOUBLE, 0, NULL});
    }
    add_output(&outputs,
               (Output){"unknown_category", features.unknown_category, ONNX_BOOL, 0, NULL});
    return outputs;
}

static const char *divide_rounding_up(OnnxGraph *graph, const char *count, const char *divisor)
{
    const char *spare = ONNX_OP(graph, "Sub", divisor, onnx_integer(graph, 1));
    return ONNX_OP(graph, "Div", ONNX_OP(graph, "Add", count, spare), divisor);
}

/* Begins a loop over blocks, and replaces each input with its rows in the block. A loop's results
 * must have one shape, so the blocks are of one size, and the last repeats its last row. */
static void begin_blocks(OnnxGraph *graph, const char *rows, size_t most_rows, const char **inputs)
{
    const char *one = onnx_integer(graph, 1);
    const char *blocks = divide_rounding_up(graph, rows, onnx_integer(graph, most_rows));
    const char *size = divide_rounding_up(graph, rows, ONNX_OP(graph, "Max", blocks, one));
    const char *last = ONNX_OP(graph, "Sub", rows, one), *within = onnx_range(graph, size);

    const char *first = ONNX_OP(graph, "Mul", onnx_loop_begin(graph, blocks), size);
    const char *chosen = ONNX_OP(graph, "Min", ONNX_OP(graph, "Add", first, within), last);
    for (; *inputs; inputs++)
        *inputs = ONNX_OP(graph, "Gather", *inputs, chosen);
}

/* This is done after the loop, because onnxruntime crashes if a loop collects strings. */
static void output_labels(OnnxGraph *graph, const Output *output, const char *classes)
{
    const Labels *labels = output->labels;
    OnnxType type = labels->name ? ONNX_STRING : ONNX_DOUBLE;
    const void *items = labels->name ? (const void *)labels->name : labels->value;
    const char *list = onnx_list(graph, type, items, labels->count);
    onnx_output(graph, output->name, ONNX_OP(graph, "Gather", list, classes), type, 0);
}

static void end_blocks(OnnxGraph *graph, const char *rows, const Outputs *outputs)
{
    for (size_t o = 0; o < outputs->count; o++)
        onnx_loop_output(graph, outputs->items[o].value, outputs->items[o].type);
    char *const *stacked = onnx_loop_end(graph, NULL);

    const char *batch = onnx_range(graph, rows);
    for (size_t o = 0; o < outputs->count; o++) {
        const Output *output = &outputs->items[o];
        const char *shape =
            onnx_list(graph, ONNX_INT64, (int64_t[]){-1, output->width}, output->width ? 2 : 1);
        const char *value =
            ONNX_OP(graph, "Gather", ONNX_OP(graph, "Reshape", stacked[o], shape), batch);
        if (output->labels)
            output_labels(graph, output, value);
        else
            onnx_output(graph, output->name, value, output->type, output->width);
    }
}

static bool write_onnx(const Model *model, const Sink *sink, Fault *fault)
{
    g_autoptr(OnnxGraph) graph = onnx_graph_new();
    if (model->labels.count)
        name_classes(graph, model);
    g_autofree const char **inputs = onnx_declare_inputs(graph, model);
    const char *rows =
        ONNX_OP(graph, "Gather", ONNX_OP(graph, "Shape", inputs[0]), onnx_integer(graph, 0));

    size_t fitting = BLOCK_VALUES / sizes_of(model).per_row;
    begin_blocks(graph, rows, MAX(fitting, 1), inputs);
    Outputs outputs = predict(graph, model, inputs);
    end_blocks(graph, rows, &outputs);
    return onnx_graph_write(graph, sink, fault);
}

/* Matrices are written a row at a time. The rest of the graph is built in memory. */
static uint64_t graph_memory(const Model *model)
{
    size_t row = MAX(onnx_width(model), model->functions.vectors.rows);
    return (2 * row + 4 * square_of(&model->functions)) * sizeof(double) +
           onnx_features_memory(model);
}

const ExportFormat ONNX_FORMAT = {
    "onnx", "application/octet-stream", ".onnx", check_exportable, write_onnx, graph_memory};
