/* Every metric of some scored rows, each with its uncertainty. It takes the rows one at a time, and
 * its memory grows only with the number of their groups. */
#pragma once

#include "core/evaluate/ranking.h"
#include "core/evaluate/uncertainty.h"

typedef struct Assessment Assessment;

/* The labels must outlive it. */
Assessment *assessment_new(const Labels *labels);
void assessment_free(Assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)
/* The most that it comes to hold for so many rows, apart from their groups. */
size_t assessment_memory(const Labels *labels, size_t rows);

/* Its weight must be positive. */
void assessment_add(Assessment *assessment, const ScoredRow *row);
/* The areas under curves come from `rows`: those that were added, or a sample of them. */
MUST_CHECK bool assessment_finish(Assessment *assessment, const ScoredRow *rows, size_t count,
                                  Fault *fault);

/* The rest are for a finished one. */

Estimate assessment_estimate(const Assessment *assessment, Metric metric);
/* Of two classes. It points into the rows that assessment_finish() had. */
const Ranking *assessment_ranking(const Assessment *assessment);
/* What scorecard_json() gives, and each metric's `uncertainty`. */
json_t *assessment_metrics(const Assessment *assessment);
/* {metrics, confusion}. A regression, or one of very many classes, has no confusion matrix. */
json_t *assessment_report(const Assessment *assessment);
