#include "core/model/formats/onnx_graph.h"

#include <stdbool.h>
#include <string.h>

#define IR_VERSION 7
#define OPSET 13
#define ML_DOMAIN "ai.onnx.ml"
#define ML_OPSET 2
#define MAX_ATTRIBUTES 12

struct OnnxGraph {
    GPtrArray *owned;
    GHashTable *names;
    GPtrArray *inputs, *outputs, *constants, *nodes;
};

OnnxGraph *onnx_graph_new(void)
{
    OnnxGraph graph = {.owned = g_ptr_array_new_with_free_func(g_free),
                       .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .inputs = g_ptr_array_new(),
                       .outputs = g_ptr_array_new(),
                       .constants = g_ptr_array_new(),
                       .nodes = g_ptr_array_new()};
    return g_memdup2(&graph, sizeof graph);
}

void onnx_graph_free(OnnxGraph *graph)
{
    g_ptr_array_unref(graph->owned);
    g_hash_table_unref(graph->names);
    g_ptr_array_unref(graph->inputs);
    g_ptr_array_unref(graph->outputs);
    g_ptr_array_unref(graph->constants);
    g_ptr_array_unref(graph->nodes);
    g_free(graph);
}

static void *own(OnnxGraph *graph, void *memory)
{
    g_ptr_array_add(graph->owned, memory);
    return memory;
}

#define KEEP(graph, message) own(graph, g_memdup2(&(message), sizeof(message)))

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

static char *declare(OnnxGraph *graph, GPtrArray *list, const char *name, OnnxType element,
                     size_t width)
{
    Onnx__TensorShapeProto__Dimension *dimensions[] = {dimension(graph, 0),
                                                       dimension(graph, width)};
    Onnx__TensorShapeProto shape = ONNX__TENSOR_SHAPE_PROTO__INIT;
    shape.n_dim = width ? 2 : 1;
    shape.dim = KEEP(graph, dimensions);

    Onnx__TypeProto__Tensor tensor = ONNX__TYPE_PROTO__TENSOR__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = element;
    tensor.shape = KEEP(graph, shape);

    Onnx__TypeProto type = ONNX__TYPE_PROTO__INIT;
    type.value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type.tensor_type = KEEP(graph, tensor);

    Onnx__ValueInfoProto info = ONNX__VALUE_INFO_PROTO__INIT;
    info.name = claim_name(graph, name);
    info.type = KEEP(graph, type);
    g_ptr_array_add(list, KEEP(graph, info));
    return info.name;
}

const char *onnx_input(OnnxGraph *graph, const char *name, OnnxType type, size_t width)
{
    return declare(graph, graph->inputs, name, type, width);
}

void onnx_output(OnnxGraph *graph, const char *name, const char *value, OnnxType type, size_t width)
{
    OnnxNode *node = onnx_node(graph, "Identity", NAMES(value), 1);
    node->output[0] = declare(graph, graph->outputs, name, type, width);
}

static ProtobufCBinaryData *copy_texts(OnnxGraph *graph, const char *const *texts, size_t count)
{
    ProtobufCBinaryData *copies = own(graph, g_new(ProtobufCBinaryData, count));
    for (size_t i = 0; i < count; i++)
        copies[i] = (ProtobufCBinaryData){strlen(texts[i]), own(graph, g_strdup(texts[i]))};
    return copies;
}

const char *onnx_constant(OnnxGraph *graph, OnnxType type, const void *items, size_t count)
{
    int64_t length = count;
    Onnx__TensorProto tensor = ONNX__TENSOR_PROTO__INIT;
    tensor.name = fresh_name(graph);
    tensor.n_dims = 1;
    tensor.dims = KEEP(graph, length);
    tensor.has_data_type = true;
    tensor.data_type = type;
    if (type == ONNX_STRING) {
        tensor.n_string_data = count;
        tensor.string_data = copy_texts(graph, items, count);
    } else {
        size_t size = count * (type == ONNX_FLOAT ? 4 : 8);
        tensor.has_raw_data = true;
        tensor.raw_data = (ProtobufCBinaryData){size, own(graph, g_memdup2(items, size))};
    }
    g_ptr_array_add(graph->constants, KEEP(graph, tensor));
    return tensor.name;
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
    g_ptr_array_add(graph->nodes, kept);
    return kept;
}

const char *onnx_apply(OnnxGraph *graph, const char *name, const char *const *inputs)
{
    return onnx_node(graph, name, inputs, 1)->output[0];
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

int64_t *onnx_add_integers(OnnxGraph *graph, OnnxNode *node, const char *name, size_t count)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS);
    attribute->n_ints = count;
    return attribute->ints = own(graph, g_new0(int64_t, count));
}

float *onnx_add_floats(OnnxGraph *graph, OnnxNode *node, const char *name, size_t count)
{
    Onnx__AttributeProto *attribute =
        add_attribute(graph, node, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOATS);
    attribute->n_floats = count;
    return attribute->floats = own(graph, g_new0(float, count));
}

static Onnx__OperatorSetIdProto *operator_set(OnnxGraph *graph, const char *domain, int64_t version)
{
    Onnx__OperatorSetIdProto set = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    set.domain = own(graph, g_strdup(domain));
    set.has_version = true;
    set.version = version;
    return KEEP(graph, set);
}

GBytes *onnx_graph_pack(OnnxGraph *graph)
{
    Onnx__GraphProto message = ONNX__GRAPH_PROTO__INIT;
    message.name = "svm";
    message.n_input = graph->inputs->len;
    message.input = (Onnx__ValueInfoProto **)graph->inputs->pdata;
    message.n_output = graph->outputs->len;
    message.output = (Onnx__ValueInfoProto **)graph->outputs->pdata;
    message.n_initializer = graph->constants->len;
    message.initializer = (Onnx__TensorProto **)graph->constants->pdata;
    message.n_node = graph->nodes->len;
    message.node = (OnnxNode **)graph->nodes->pdata;

    Onnx__OperatorSetIdProto *sets[] = {operator_set(graph, "", OPSET),
                                        operator_set(graph, ML_DOMAIN, ML_OPSET)};
    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = "svmpool";
    model.producer_version = SVMPOOL_VERSION;
    model.n_opset_import = G_N_ELEMENTS(sets);
    model.opset_import = sets;
    model.graph = &message;

    uint8_t *bytes = g_malloc(onnx__model_proto__get_packed_size(&model));
    return g_bytes_new_take(bytes, onnx__model_proto__pack(&model, bytes));
}
