/* Predictions as a table that a spreadsheet can open safely. After a header, each row has its id if
 * it has one, the prediction, and whatever the options ask for. */
#pragma once

#include "core/base/sink.h"
#include "core/predict/predictor.h"

/* How long a row can be, its id apart. */
typedef struct {
    size_t least;
    size_t most;
} CsvRowBytes;

CsvRowBytes predict_csv_row_bytes(const Model *model, const PredictOptions *options);

MUST_CHECK bool predict_csv_header(const Predictor *predictor, const Sink *sink, Fault *fault);
/* Appends a computed batch. Any thread may call it. */
void predict_csv_rows(const Predictor *predictor, const Batch *batch, GString *csv);
/* Computes and writes the whole table, on this thread. */
MUST_CHECK bool predict_csv_all(Predictor *predictor, const Sink *sink, Fault *fault);
/* What CSV has no place for, once the predictor has finished: {model, threshold, metrics,
 * warnings}. */
json_t *predict_csv_report(const Predictor *predictor, const char *model);
