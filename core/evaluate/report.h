/* What a report shows, from scored rows whose weights are positive. Both functions reorder them. */
#pragma once

#include "core/evaluate/scorecard.h"
#include "core/model/probability.h"

/* With two classes, it has the area under the ROC curve too. */
Scorecard *report_scorecard(const Labels *labels, ScoredRow *rows, size_t count);

/* {confusion, roc, calibration} or {residuals}, without the members that do not apply. `sigmoid`
 * is the first pair's, or NULL. */
json_t *report_charts(const Labels *labels, ScoredRow *rows, size_t count, const Sigmoid *sigmoid);
