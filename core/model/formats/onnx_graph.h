/* Builds an ONNX graph. It copies or takes over all that it is given, and owns every name and node
 * that it returns. */
#pragma once

#include <glib.h>

#include "core/model/formats/onnx.pb-c.h"

#define ONNX_FLOAT ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT
#define ONNX_DOUBLE ONNX__TENSOR_PROTO__DATA_TYPE__DOUBLE
#define ONNX_INT64 ONNX__TENSOR_PROTO__DATA_TYPE__INT64
#define ONNX_STRING ONNX__TENSOR_PROTO__DATA_TYPE__STRING

/* A list that ends in NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef Onnx__TensorProto__DataType OnnxType;
typedef Onnx__NodeProto OnnxNode;
typedef struct OnnxGraph OnnxGraph;

OnnxGraph *onnx_graph_new(void);
void onnx_graph_free(OnnxGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OnnxGraph, onnx_graph_free)
GBytes *onnx_graph_pack(OnnxGraph *graph);

/* Each has a row for each row of a batch, and `width` columns: with 0, one dimension alone. A name
 * that is taken gets underscores after it. */
const char *onnx_input(OnnxGraph *graph, const char *name, OnnxType type, size_t width);
void onnx_output(OnnxGraph *graph, const char *name, const char *value, OnnxType type,
                 size_t width);

/* Of one dimension. The items of ONNX_STRING are `const char *`. */
const char *onnx_constant(OnnxGraph *graph, OnnxType type, const void *items, size_t count);

/* An operator with a name like "ai.onnx.ml.Scaler" is of that domain. */
OnnxNode *onnx_node(OnnxGraph *graph, const char *name, const char *const *inputs, size_t outputs);
/* The output of a node that has one, and no attributes. */
const char *onnx_apply(OnnxGraph *graph, const char *name, const char *const *inputs);

void onnx_set_integer(OnnxGraph *graph, OnnxNode *node, const char *name, int64_t value);
void onnx_set_text(OnnxGraph *graph, OnnxNode *node, const char *name, const char *text);
void onnx_set_texts(OnnxGraph *graph, OnnxNode *node, const char *name, const char *const *texts,
                    size_t count);
/* These return zeros, for the caller to fill in. */
int64_t *onnx_add_integers(OnnxGraph *graph, OnnxNode *node, const char *name, size_t count);
float *onnx_add_floats(OnnxGraph *graph, OnnxNode *node, const char *name, size_t count);
