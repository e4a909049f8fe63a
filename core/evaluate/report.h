/* The charts of a report, from scored rows whose weights are positive. */
#pragma once

#include "core/evaluate/assessment.h"
#include "core/model/probability.h"

/* Sets those of `roc`, `precision_recall`, `calibration` and `residuals` that apply. `sigmoid` is a
 * two-class model's, or NULL. The rows are those that finished the assessment. */
MUST_CHECK bool report_add_charts(json_t *report, const Assessment *assessment,
                                  const Labels *labels, const ScoredRow *rows, size_t count,
                                  const Sigmoid *sigmoid, Fault *fault);
