/* What the tests of jobs and models share. JSON is written with ' for ". */
#pragma once

#include <math.h>

#include "core/predict/predictor.h"
#include "core/run/job_run.h"
#include "tests/unit/data/checks.h"

/* cmocka's own comparison of reals is in float. */
#define assert_near(a, b, margin) check_near(a, b, margin, __FILE__, __LINE__)
void check_near(double a, double b, double margin, const char *file, int line);

json_t *json_of(const char *text);
void assert_json(json_t *json, const char *expected);
/* `path` is keys joined by dots: "cv.score". */
double number_at(json_t *json, const char *path);
bool has_warning(json_t *warnings, const char *code);
/* `words` are in its message. */
void assert_fault(const Fault *fault, const char *code, const char *words);

/* From the members of a job, less its dataset: "'c': 2". */
JobSpec *try_spec(const char *members, Fault *fault);
JobSpec *resolved(const char *members, const Dataset *train);

/* The whole job as one task. `test` and `monitor` may be NULL. */
bool job_run(Workspace *workspace, const JobSpec *spec, const Dataset *train, const Dataset *test,
             const JobMonitor *monitor, JobOutcome *outcome, Fault *fault);

Dataset *dataset_of(const char *json);
/* Two features, and a cloud for each of the labels 1, 2 and so on. They overlap a little. */
Dataset *clouds(size_t rows, size_t classes);

/* Fails the test if the bytes, which it takes over, are refused. */
Model *opened(GBytes *bytes);

/* All of a Predictor's batches together. */
typedef struct {
    double *y;        /* targets, or the labels' values */
    double *decision; /* [row * pairs + pair] */
    json_t *metrics;
} Prediction;

bool model_predict(const Model *model, const Dataset *rows, const PredictOptions *options,
                   Prediction *prediction, Fault *fault);
void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)
