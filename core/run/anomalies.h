/* A one-class job may name a label as `positive`. Rows with that label are anomalies, which it is
 * scored on and never learns from. They are the second of its two classes. */
#pragma once

#include "core/evaluate/scorecard.h"
#include "core/job/spec.h"

static inline bool job_names_anomalies(const JobSpec *spec)
{
    return spec->type == SVM_ONE_CLASS && spec->positive.text;
}

/* The place of the anomalies among the dataset's classes, or its class_count if it has none. */
size_t find_anomalies(const JobSpec *spec, const Dataset *dataset);
/* Their label as it stands in the dataset's y, or NAN. */
double anomaly_label(const JobSpec *spec, const Dataset *dataset);
/* Gives each of a test set's rows its true class. */
void mark_anomalies(const JobSpec *spec, const Dataset *test, ScoredRow *rows, size_t count);
