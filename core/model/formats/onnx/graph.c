#include "core/model/formats/onnx/graph.h"

#include <string.h>

#include "core/model/formats/onnx/file.h"

#define IR_VERSION 7
#define OPSET 13
#define ML_DOMAIN "ai.onnx.ml"
#define ML_OPSET 2
#define MAX_ATTRIBUTES 3

/* The graph's top level, or the body of a loop. */
typedef struct Scope {
    struct Scope *outer;
    GPtrArray *inputs, *outputs, *nodes;
    GPtrArray *arguments; /* of the Loop node */
} Scope;

struct OnnxGraph {
    GPtrArray *owned, *lists;
    GHashTable *names;
    GPtrArray *metadata, *constants;
    GArray *streamed;
    Scope *top, *scope;
};

static void *own(OnnxGraph *graph, void *memory)
{
    g_ptr_array_add(graph->owned, memory);
    return memory;
}

#define KEEP(graph, message) own(graph, g_memdup2(&(message), sizeof(message)))

static GPtrArray *new_list(OnnxGraph *graph)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(graph->lists, list);
    return list;
}

static Scope *enter_scope(OnnxGraph *graph)
{
    Scope scope = {graph->scope, new_list(graph), new_list(graph), new_list(graph),
                   new_list(graph)};
    return graph->scope = KEEP(graph, scope);
}

OnnxGraph *onnx_graph_new(void)
{
    OnnxGraph *graph = g_new0(OnnxGraph, 1);
    graph->owned = g_ptr_array_new_with_free_func(g_free);
    graph->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    graph->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    graph->metadata = new_list(graph);
    graph->constants = new_list(graph);
    graph->streamed = g_array_new(false, false, sizeof(StreamedTensor));
    graph->top = enter_scope(graph);
    return graph;
}

void onnx_graph_free(OnnxGraph *graph)
{
    g_ptr_array_unref(graph->owned);
    g_ptr_array_unref(graph->lists);
    g_hash_table_unref(graph->names);
    g_array_unref(graph->streamed);
    g_free(graph);
}

static char *claim_name(OnnxGraph *graph, const char *wanted)
{
    GString *name = g_string_new(wanted);
    while (!name->len || g_hash_table_contains(graph->names, name->str))
        g_string_append_c(name, '_');
    char *claimed = g_string_free(name, false);
    g_hash_table_add(graph->names, claimed);
    return claimed;
}

static char *fresh_name(OnnxGraph *graph)
{
    g_autofree char *name = g_strdup_printf("svmpool_%u", g_hash_table_size(graph->names));
    return claim_name(graph, name);
}

void onnx_metadata(OnnxGraph *graph, const char *key, const char *text)
{
    Onnx__StringStringEntryProto entry = ONNX__STRING_STRING_ENTRY_PROTO__INIT;
    entry.key = own(graph, g_strdup(key));
    entry.value = own(graph, g_strdup(text));
    g_ptr_array_add(graph->metadata, KEEP(graph, entry));
}

static Onnx__TensorShapeProto__Dimension *dimension(OnnxGraph *graph, size_t size)
{
    Onnx__TensorShapeProto__Dimension message = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT;
    if (size) {
        message.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        message.dim_value = size;
    } else {
        message.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
        message.dim_param = "rows";
    }
    return KEEP(graph, message);
}

static Onnx__TensorShapeProto *scalar_shape(OnnxGraph *graph)
{
    Onnx__TensorShapeProto shape = ONNX__TENSOR_SHAPE_PROTO__INIT;
    return KEEP(graph, shape);
}

static Onnx__TensorShapeProto *batch_shape(OnnxGraph *graph, size_t width)
{
    Onnx__TensorShapeProto__Dimension *dimensions[] = {dimension(graph, 0),
                                                       dimension(graph, width)};
    Onnx__TensorShapeProto *shape = scalar_shape(graph);
    shape->n_dim = width ? 2 : 1;
    shape->dim = KEEP(graph, dimensions);
    return shape;
}

/* Without a name it gets a fresh one, and without a shape it may have any. */
static char *declare(OnnxGraph *graph, GPtrArray *list, const char *name, OnnxType element,
                     Onnx__TensorShapeProto *shape)
{
    Onnx__TypeProto__Tensor tensor = ONNX__TYPE_PROTO__TENSOR__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = element;
    tensor.shape = shape;

    Onnx__TypeProto type = ONNX__TYPE_PROTO__INIT;
    type.value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type.tensor_type = KEEP(graph, tensor);

    Onnx__ValueInfoProto info = ONNX__VALUE_INFO_PROTO__INIT;
    info.name = name ? claim_name(graph, name) : fresh_name(graph);
    info.type = KEEP(graph, type);
    g_ptr_array_add(list, KEEP(graph, info));
    return info.name;
}

static void declare_output(OnnxGraph *graph, const char *name, const char *value, OnnxType type,
                           Onnx__TensorShapeProto *shape)
{
    OnnxNode *node = onnx_node(graph, "Identity", NAMES(value), 1);
    node->output[0] = declare(graph, graph->scope->outputs, name, type, shape);
}

const char *onnx_input(OnnxGraph *graph, const char *name, OnnxType type, size_t width)
{
    return declare(graph, graph->top->inputs, name, type, batch_shape(graph, width));
}

void onnx_output(OnnxGraph *graph, const char *name, const char *value, OnnxType type, size_t width)
{
    declare_output(graph, name, value, type, batch_shape(graph, width));
}

static ProtobufCBinaryData *copy_texts(OnnxGraph *graph, const char *const *texts, size_t count)
{
    ProtobufCBinaryData *copies = own(graph, g_new(ProtobufCBinaryData, count));
    for (size_t i = 0; i < count; i++)
        copies[i] = (ProtobufCBinaryData){strlen(texts[i]), own(graph, g_strdup(texts[i]))};
    return copies;
}

static size_t item_bytes(OnnxType type)
{
    return type == ONNX_INT32 ? sizeof(int32_t) : sizeof(double);
}

static Onnx__TensorProto tensor_header(OnnxGraph *graph, OnnxType type, const int64_t *shape,
                                       size_t rank)
{
    Onnx__TensorProto tensor = ONNX__TENSOR_PROTO__INIT;
    tensor.name = fresh_name(graph);
    tensor.n_dims = rank;
    tensor.dims = own(graph, g_memdup2(shape, rank * sizeof *shape));
    tensor.has_data_type = true;
    tensor.data_type = type;
    return tensor;
}

static const char *constant(OnnxGraph *graph, OnnxType type, const void *items, size_t count,
                            size_t rank)
{
    Onnx__TensorProto tensor = tensor_header(graph, type, &(int64_t){count}, rank);
    if (type == ONNX_STRING) {
        tensor.n_string_data = count;
        tensor.string_data = copy_texts(graph, items, count);
    } else {
        size_t size = count * item_bytes(type);
        tensor.has_raw_data = true;
        tensor.raw_data = (ProtobufCBinaryData){size, own(graph, g_memdup2(items, size))};
    }
    g_ptr_array_add(graph->constants, KEEP(graph, tensor));
    return tensor.name;
}

const char *onnx_number(OnnxGraph *graph, double number)
{
    return constant(graph, ONNX_DOUBLE, &number, 1, 0);
}

const char *onnx_integer(OnnxGraph *graph, int64_t integer)
{
    return constant(graph, ONNX_INT64, &integer, 1, 0);
}

const char *onnx_list(OnnxGraph *graph, OnnxType type, const void *items, size_t count)
{
    return constant(graph, type, items, count, 1);
}

static const char *stream(OnnxGraph *graph, const OnnxMatrix *matrix, MatrixPart part, size_t count)
{
    OnnxType type = part == NONZERO_PLACES ? ONNX_INT32 : ONNX_DOUBLE;
    StreamedTensor tensor = {
        part == ALL_VALUES
            ? tensor_header(graph, type, (int64_t[]){matrix->rows, matrix->columns}, 2)
            : tensor_header(graph, type, &(int64_t){count}, 1),
        count * item_bytes(type), *matrix, part};
    g_array_append_val(graph->streamed, tensor);
    return tensor.header.name;
}

const char *onnx_matrix(OnnxGraph *graph, OnnxMatrix matrix)
{
    size_t cells = matrix.rows * matrix.columns, nonzeros = onnx_matrix_nonzeros(&matrix);
    if (2 * nonzeros >= cells)
        return stream(graph, &matrix, ALL_VALUES, cells);

    /* Outside any loop, where a runtime does it once, as it loads the graph. */
    Scope *scope = graph->scope;
    graph->scope = graph->top;
    const char *flat = ONNX_OP(graph, "Expand", onnx_number(graph, 0), ONNX_INTEGERS(graph, cells));
    if (nonzeros)
        flat = ONNX_OP(graph, "ScatterElements", flat,
                       stream(graph, &matrix, NONZERO_PLACES, nonzeros),
                       stream(graph, &matrix, NONZERO_VALUES, nonzeros));
    const char *whole =
        ONNX_OP(graph, "Reshape", flat, ONNX_INTEGERS(graph, matrix.rows, matrix.columns));
    graph->scope = scope;
    return whole;
}

OnnxNode *onnx_node(OnnxGraph *graph, const char *name, const char *const *inputs, size_t outputs)
{
    bool ml = g_str_has_prefix(name, ML_DOMAIN);
    OnnxNode node = ONNX__NODE_PROTO__INIT;
    node.domain = ml ? ML_DOMAIN : "";
    node.op_type = own(graph, g_strdup(ml ? name + sizeof ML_DOMAIN : name));
    node.n_input = g_strv_length((char **)inputs);
    node.input = own(graph, g_memdup2(inputs, node.n_input * sizeof *inputs));
    node.output = own(graph, g_new(char *, outputs));
    while (node.n_output < outputs)
        node.output[node.n_output++] = fresh_name(graph);
    node.attribute = own(graph, g_new(Onnx__AttributeProto *, MAX_ATTRIBUTES));
    OnnxNode *kept = KEEP(graph, node);
    g_ptr_array_add(graph->scope->nodes, kept);
    return kept;
}

static Onnx__AttributeProto *add_attribute(OnnxGraph *graph, OnnxNode *node, const char *name,
                                           Onnx__AttributeProto__AttributeType type)
{
    g_assert(node->n_attribute < MAX_ATTRIBUTES);
    Onnx__AttributeProto attribute = ONNX__ATTRIBUTE_PROTO__INIT;
    attribute.name = own(graph, g_strdup(name));
    attribute.has_type = true;
    attribute.type = type;
    return node->attribute[node->n_attribute++] = KEEP(graph, attribute);
}

void onnx_set_integer(OnnxGraph *graph, OnnxNode *node, const char *name, int64_t value)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT);
    attribute->has_i = true;
    attribute->i = value;
}

void onnx_set_integers(OnnxGraph *graph, OnnxNode *node, const char *name, const int64_t *values,
                       size_t count)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS);
    attribute->n_ints = count;
    attribute->ints = own(graph, g_memdup2(values, count * sizeof *values));
}

void onnx_set_text(OnnxGraph *graph, OnnxNode *node, const char *name, const char *text)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__STRING);
    attribute->has_s = true;
    attribute->s = *copy_texts(graph, &text, 1);
}

void onnx_set_texts(OnnxGraph *graph, OnnxNode *node, const char *name, const char *const *texts,
                    size_t count)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__STRINGS);
    attribute->n_strings = count;
    attribute->strings = copy_texts(graph, texts, count);
}

const char *onnx_op_with(OnnxGraph *graph, const char *name, const char *attribute, int64_t value,
                         const char *const *inputs)
{
    OnnxNode *node = onnx_node(graph, name, inputs, 1);
    onnx_set_integer(graph, node, attribute, value);
    return node->output[0];
}

const char *onnx_cast(OnnxGraph *graph, const char *value, OnnxType type)
{
    return onnx_op_with(graph, "Cast", "to", type, NAMES(value));
}

const char *onnx_columns(OnnxGraph *graph, const char *value, const int64_t *columns, size_t count)
{
    return onnx_op_with(graph, "Gather", "axis", 1,
                        NAMES(value, onnx_list(graph, ONNX_INT64, columns, count)));
}

const char *onnx_reduce(OnnxGraph *graph, const char *name, const char *value, bool keep)
{
    /* In this operator set, ReduceSum alone takes its axes as an input. */
    bool is_sum = g_str_equal(name, "ReduceSum");
    OnnxNode *node =
        onnx_node(graph, name, NAMES(value, is_sum ? ONNX_INTEGERS(graph, -1) : NULL), 1);
    if (!is_sum)
        onnx_set_integers(graph, node, "axes", &(int64_t){-1}, 1);
    onnx_set_integer(graph, node, "keepdims", keep);
    return node->output[0];
}

const char *onnx_range(OnnxGraph *graph, const char *count)
{
    return ONNX_OP(graph, "Range", onnx_integer(graph, 0), count, onnx_integer(graph, 1));
}

static const char *truth(OnnxGraph *graph)
{
    return onnx_cast(graph, onnx_integer(graph, 1), ONNX_BOOL);
}

const char *onnx_loop_begin(OnnxGraph *graph, const char *passes)
{
    const char *start = truth(graph);
    Scope *body = enter_scope(graph);
    g_ptr_array_add(body->arguments, (char *)passes);
    g_ptr_array_add(body->arguments, (char *)start);
    const char *pass = declare(graph, body->inputs, NULL, ONNX_INT64, scalar_shape(graph));
    declare(graph, body->inputs, NULL, ONNX_BOOL, scalar_shape(graph));
    return pass;
}

const char *onnx_loop_carry(OnnxGraph *graph, const char *first)
{
    g_ptr_array_add(graph->scope->arguments, (char *)first);
    return declare(graph, graph->scope->inputs, NULL, ONNX_DOUBLE, NULL);
}

void onnx_loop_output(OnnxGraph *graph, const char *value, OnnxType type)
{
    declare_output(graph, NULL, value, type, NULL);
}

static Onnx__GraphProto message_of(const Scope *scope, char *name)
{
    Onnx__GraphProto message = ONNX__GRAPH_PROTO__INIT;
    message.name = name;
    message.n_input = scope->inputs->len;
    message.input = (Onnx__ValueInfoProto **)scope->inputs->pdata;
    message.n_output = scope->outputs->len;
    message.output = (Onnx__ValueInfoProto **)scope->outputs->pdata;
    message.n_node = scope->nodes->len;
    message.node = (OnnxNode **)scope->nodes->pdata;
    return message;
}

char *const *onnx_loop_end(OnnxGraph *graph, const char *again)
{
    Scope *body = graph->scope;
    size_t results = body->outputs->len;
    /* ONNX wants the condition as the body's first output. */
    declare_output(graph, NULL, again ? again : truth(graph), ONNX_BOOL, scalar_shape(graph));
    g_ptr_array_insert(body->outputs, 0, g_ptr_array_steal_index(body->outputs, results));

    graph->scope = body->outer;
    g_ptr_array_add(body->arguments, NULL);
    OnnxNode *node = onnx_node(graph, "Loop", (const char *const *)body->arguments->pdata, results);
    Onnx__GraphProto message = message_of(body, "loop");
    add_attribute(graph, node, "body", ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__GRAPH)->g =
        KEEP(graph, message);
    return node->output;
}

static Onnx__OperatorSetIdProto *operator_set(OnnxGraph *graph, const char *domain, int64_t version)
{
    Onnx__OperatorSetIdProto set = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    set.domain = own(graph, g_strdup(domain));
    set.has_version = true;
    set.version = version;
    return KEEP(graph, set);
}

bool onnx_graph_write(OnnxGraph *graph, const Sink *sink, Fault *fault)
{
    OnnxFile file = {ONNX__MODEL_PROTO__INIT, message_of(graph->top, "svm"), graph->streamed};
    file.graph.n_initializer = graph->constants->len;
    file.graph.initializer = (Onnx__TensorProto **)graph->constants->pdata;

    Onnx__OperatorSetIdProto *sets[] = {operator_set(graph, "", OPSET),
                                        operator_set(graph, ML_DOMAIN, ML_OPSET)};
    file.model.has_ir_version = true;
    file.model.ir_version = IR_VERSION;
    file.model.producer_name = "svmpool";
    file.model.producer_version = SVMPOOL_VERSION;
    file.model.n_opset_import = G_N_ELEMENTS(sets);
    file.model.opset_import = sets;
    file.model.n_metadata_props = graph->metadata->len;
    file.model.metadata_props = (Onnx__StringStringEntryProto **)graph->metadata->pdata;
    return onnx_file_write(&file, sink, fault);
}
