/* Scores the job's model and the live one on the same rows, in the same way. */
#pragma once

#include "core/predict/scored_rows.h"
#include "core/promote/unseen.h"

/* Starts as {0}. Rows are in the order of the unseen ones. */
typedef struct {
    /* The job's model's, borrowed. If the rows have classes that only the live model knows, those
     * follow, and only the count is set. */
    Labels labels;
    ScoredRows own;
    ScoredRows live; /* only the common rows; none without a live model */
} Contest;

MUST_CHECK bool contest_run(Contest *contest, JobRun *run, const Model *own,
                            const UnseenRows *unseen, Fault *fault);
void contest_clear(Contest *contest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)
