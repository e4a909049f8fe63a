/* What is said of each trial, and of the whole search. The search must have been ranked. */
#pragma once

#include "core/search/trials.h"

typedef enum {
    TRIAL_PENDING,
    TRIAL_SUCCEEDED, /* it was scored on every fold, at the job's tolerance */
    TRIAL_FAILED,
    TRIAL_SKIPPED,
} TrialState;

typedef struct {
    TrialState state;
    double score;    /* NAN unless it succeeded */
    double estimate; /* of the score that it lacks; NAN if nothing is known */
    double seconds;
    TrialError error;
} Verdict;

Verdict trial_verdict(const Search *search, const Trial *trial);
size_t search_count(const Search *search, TrialState state);

/* Once every part has ended: fails unless there is a leader, which is then the winner. It warns of
 * failed trials, and of a winner at an edge. */
MUST_CHECK bool search_choose(const Search *search, json_t *warnings, Fault *fault);

/* The last task cross-validates the winner for its report. If the trials were only screened at a
 * looser tolerance, this gives the winner those scores in place of its own. */
void search_confirm(Search *search, const double *fold_scores);
