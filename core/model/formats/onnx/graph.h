/* Builds an ONNX graph. It copies all that it is given, and owns every name and node that it
 * returns. A value is known by its name. */
#pragma once

#include <glib.h>

#include "core/base/sink.h"
#include "core/model/formats/onnx.pb-c.h"
#include "core/model/formats/onnx/matrix.h"

#define ONNX_BOOL ONNX__TENSOR_PROTO__DATA_TYPE__BOOL
#define ONNX_FLOAT ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT
#define ONNX_DOUBLE ONNX__TENSOR_PROTO__DATA_TYPE__DOUBLE
#define ONNX_INT32 ONNX__TENSOR_PROTO__DATA_TYPE__INT32
#define ONNX_INT64 ONNX__TENSOR_PROTO__DATA_TYPE__INT64
#define ONNX_STRING ONNX__TENSOR_PROTO__DATA_TYPE__STRING

typedef Onnx__TensorProto__DataType OnnxType;
typedef Onnx__NodeProto OnnxNode;
typedef struct OnnxGraph OnnxGraph;

OnnxGraph *onnx_graph_new(void);
void onnx_graph_free(OnnxGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OnnxGraph, onnx_graph_free)
MUST_CHECK bool onnx_graph_write(OnnxGraph *graph, const Sink *sink, Fault *fault);

void onnx_metadata(OnnxGraph *graph, const char *key, const char *text);

/* Each has a row for each row of a batch, and `width` columns: with 0, one dimension alone. A name
 * that is taken gets underscores after it. */
const char *onnx_input(OnnxGraph *graph, const char *name, OnnxType type, size_t width);
void onnx_output(OnnxGraph *graph, const char *name, const char *value, OnnxType type,
                 size_t width);

/* Constants. A list has one dimension, and items of double, int64_t or `const char *`. */

const char *onnx_number(OnnxGraph *graph, double number);
const char *onnx_integer(OnnxGraph *graph, int64_t integer);
const char *onnx_list(OnnxGraph *graph, OnnxType type, const void *items, size_t count);
#define ONNX_INTEGERS(graph, ...)                                                                  \
    onnx_list(graph, ONNX_INT64, (int64_t[]){__VA_ARGS__}, G_N_ELEMENTS(((int64_t[]){__VA_ARGS__})))
/* Of under 2^31 values. One that is mostly zeros is stored without them. */
const char *onnx_matrix(OnnxGraph *graph, OnnxMatrix matrix);

/* Operators. One with a name like "ai.onnx.ml.Scaler" is of that domain. */

/* A list that ends in NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

OnnxNode *onnx_node(OnnxGraph *graph, const char *name, const char *const *inputs, size_t outputs);
void onnx_set_integer(OnnxGraph *graph, OnnxNode *node, const char *name, int64_t value);
void onnx_set_integers(OnnxGraph *graph, OnnxNode *node, const char *name, const int64_t *values,
                       size_t count);
void onnx_set_text(OnnxGraph *graph, OnnxNode *node, const char *name, const char *text);
void onnx_set_texts(OnnxGraph *graph, OnnxNode *node, const char *name, const char *const *texts,
                    size_t count);

/* These give the output of a node that has one. */
#define ONNX_OP(graph, name, ...) (onnx_node(graph, name, NAMES(__VA_ARGS__), 1)->output[0])
const char *onnx_op_with(OnnxGraph *graph, const char *name, const char *attribute, int64_t value,
                         const char *const *inputs);
const char *onnx_cast(OnnxGraph *graph, const char *value, OnnxType type);
const char *onnx_columns(OnnxGraph *graph, const char *value, const int64_t *columns, size_t count);
/* Applies a Reduce operator along the last dimension, and keeps that as one of length 1 or drops
 * it. */
const char *onnx_reduce(OnnxGraph *graph, const char *name, const char *value, bool keep);
/* From 0 up to `count`, which is a value. */
const char *onnx_range(OnnxGraph *graph, const char *count);

/* Loops. The nodes that are made between a beginning and its end run `passes` times, and can read
 * every earlier value. */

/* Returns the number of the pass, from 0. */
const char *onnx_loop_begin(OnnxGraph *graph, const char *passes);
/* A tensor of doubles that each pass hands to the next. Returns it as the pass receives it. */
const char *onnx_loop_carry(OnnxGraph *graph, const char *first);
/* What a pass puts out: first the next value of each carried tensor, in their order, and then any
 * values to collect from every pass. Those are stacked along a new first dimension. */
void onnx_loop_output(OnnxGraph *graph, const char *value, OnnxType type);
/* `again`, unless NULL, is a bool that ends the loop early when it is false. Returns the carried
 * values and then the collected ones. */
char *const *onnx_loop_end(OnnxGraph *graph, const char *again);
