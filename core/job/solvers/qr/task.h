/* What passes between an executor and the svmpool-qr processes that it launches. The rows go out in
 * one file, of which each process reads its own section. Messages come back as lines of JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "core/solver/qr/qr.h"

/* One process's work, and the memory that it points to. */
typedef struct {
    QrSettings settings;
    QrShard shard;

    Matrix x;
    Matrix landmarks;
    uint32_t *rows;
    uint32_t *id;
    double *weight;
    uint64_t *class_start;
} QrTask;

/* Gives each process an equal share of every class. */
MUST_CHECK bool qr_task_write(FILE *file, unsigned processes, const QrShard *whole,
                              const QrSettings *settings, const FitMonitor *monitor, Fault *fault);
MUST_CHECK bool qr_task_read(QrTask *task, const char *path, const Group *group, Fault *fault);
/* Makes room for so many rows and classes, and points the shard at it. */
MUST_CHECK bool qr_task_allocate(QrTask *task, size_t count, size_t classes, Fault *fault);
void qr_task_clear(QrTask *task);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QrTask, qr_task_clear)

/* A message of type "progress", and back. */
json_t *qr_progress_json(const FitProgress *progress);
FitProgress qr_progress_parse(json_t *message);

/* A message of type "result", and back. It leaves out the landmarks, which `origin` names. */
json_t *qr_model_json(const QrModel *model);
MUST_CHECK bool qr_model_parse(QrModel *model, json_t *message, Fault *fault);
