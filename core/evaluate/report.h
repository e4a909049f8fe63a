/* What a report shows, from a model's verdicts on rows of some weight. Both reorder them. */
#pragma once

#include "core/evaluate/metrics.h"
#include "core/model/probability.h"

/* With two classes, it has the area under the ROC curve too. */
Scorecard *verdicts_scorecard(const Labels *labels, Verdict *verdicts, size_t count);

/* {confusion, roc, calibration} or {residuals}, without the members that do not apply. `sigmoid`
 * is the first pair's, or NULL. */
json_t *verdicts_charts(const Labels *labels, Verdict *verdicts, size_t count,
                        const Sigmoid *sigmoid);
