/* svm-train's command line, and the job that it stands for. */
#pragma once

#include "core/job/spec.h"

typedef struct {
    int type;   /* an SvmType */
    int kernel; /* an AccelKernelType */
    int degree;
    double gamma; /* 0: one over the highest index */
    double coef0;
    double c;
    double nu;
    double epsilon;
    double tolerance;
    double cache_mb; /* checked, and without effect */
    int shrinking;
    int probability;
    int folds;            /* 0: train a model */
    json_t *class_weight; /* from label to weight */
    bool quiet;

    const char *training_file;
    char *model_file;
} Settings;

extern const char SVM_TRAIN_USAGE[];

/* The settings need clearing even after a failure. */
MUST_CHECK bool settings_parse(Settings *settings, char **argv, Fault *fault);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* LIBSVM ignores what does not apply, and a job refuses it, so the job has only what applies.
 * Every such value is given, since the service's defaults differ. `dataset` is what the API
 * says of the training file. */
json_t *settings_job(const Settings *settings, const json_t *dataset);
