/* Predicts in this process, with a model in a file of svmpool's own format. */
#pragma once

#include "core/predict/batch_plan.h"

typedef struct {
    const char *model;
    const char *rows; /* "-" is standard input */
    json_t *table;    /* the options for reading them */
    PredictOptions options;
} FilePrediction;

/* Whether it has a slash, or names a file in svmpool's own format. A model on the server may have
 * any other file's name. */
bool is_model_file(const char *path);

/* Returns what a server would answer. With `csv`, the rows go there instead, and the answer is what
 * its header Svmpool-Report would hold. */
json_t *predict_with_file(const FilePrediction *prediction, GString *csv, Fault *fault);
