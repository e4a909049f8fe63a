/* The stages of a prediction, as parts of a graph. Each takes and gives values that have a row for
 * each row of a block, and computes in float64. */
#pragma once

#include "core/model/formats/onnx/graph.h"
#include "core/model/model.h"

/* The columns of a row once it is encoded. */
static inline size_t onnx_width(const Model *model)
{
    return model_columns(model) - model->base;
}

/* features.c */

/* Declares the graph's inputs. The list ends in NULL, and is for g_free(). */
const char **onnx_declare_inputs(OnnxGraph *graph, const Model *model);

typedef struct {
    const char *x;                /* encoded and scaled */
    const char *unknown_category; /* a bool for each row, or NULL if no column has categories */
} OnnxFeatures;

OnnxFeatures onnx_features(OnnxGraph *graph, const Model *model, const char *const *inputs);

const char *onnx_is_nan(OnnxGraph *graph, const char *input);

/* dates.c */

const char *onnx_date_columns(OnnxGraph *graph, const DateEncoding *encoding, const char *input);

/* decisions.c */

/* A column for each pair of classes. */
const char *onnx_decisions(OnnxGraph *graph, const Model *model, const char *x);

/* How many numbers that stage holds. */
typedef struct {
    size_t constants;
    size_t per_row; /* in its widest value */
} OnnxSizes;

OnnxSizes onnx_decision_sizes(const Model *model);

/* classes.c */

/* The index of the class that wins most pairs. */
const char *onnx_winner(OnnxGraph *graph, const Model *model, const char *decisions);
/* A column for each class as they are listed, or NULL if the model has no probabilities. */
const char *onnx_probabilities(OnnxGraph *graph, const Model *model, const char *decisions);

/* The most memory that onnx_declare_inputs() and onnx_features() add to a graph. */
uint64_t onnx_features_memory(const Model *model);
