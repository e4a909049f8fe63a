/* svm-train's command line, and the job that it stands for. */
#pragma once

#include "core/job/spec.h"
#include "library/libsvm/job.h"

typedef struct {
    struct svm_parameter param; /* a gamma of 0 is one over the highest index */
    int folds;                  /* 0: train a model */
    json_t *class_weight;       /* from label to weight */
    bool quiet;

    const char *training_file;
    char *model_file;
} Settings;

extern const char SVM_TRAIN_USAGE[];

/* The settings need clearing even after a failure. */
MUST_CHECK bool settings_parse(Settings *settings, char **argv, Fault *fault);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* `dataset` is what the API says of the training file. */
json_t *settings_job(const Settings *settings, const json_t *dataset);
