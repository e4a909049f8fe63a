/* A search tries a grid of settings by cross-validation. It is split into parts, one for each fold
 * and gamma, which any workers may run in any order. A last task then chooses the best setting and
 * trains the job's model there. */
#pragma once

#include "core/run/job_run.h"

typedef struct {
    const char *code; /* NULL if there is no error */
    const char *detail;
} TrialError;

/* One point of the grid on one fold. */
typedef struct {
    bool ended;
    double weight; /* of the fold's rows */
    double seconds;
    double score; /* not finite if it has none */
    TrialError error;
} FoldTrial;

typedef struct {
    const JobSpec *spec;
    FoldTrial *trials;  /* [point * folds + fold] */
    GStringChunk *text; /* of the errors */
} Search;

/* Nothing has ended yet. */
Search search_new(const JobSpec *spec);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* For a resolved job. 0 if it is not a search. */
size_t search_parts(const JobSpec *spec);
/* How many points a part tries, and its trial of one of them. Parts count from 0. */
size_t search_part_size(const JobSpec *spec);
FoldTrial *search_part_trial(const Search *search, size_t part, size_t index);
TrialError search_keep_error(const Search *search, const char *code, const char *detail);

/* The run's rows must be selected. A trial that fails or runs out of time is only recorded. */
MUST_CHECK bool search_run_part(Search *search, JobRun *run, size_t part, Fault *fault);

/* One point over all of its folds. */
typedef struct {
    bool pending;
    double score; /* the mean of the folds' by their weight; NAN if it is pending or failed */
    double seconds;
    TrialError error; /* the first */
} Trial;

Trial search_trial(const Search *search, size_t point);

typedef struct {
    size_t point;
    double score;
    size_t failed; /* trials */
} Winner;

/* Once every part has ended. It warns of failed trials, and of a winner at the grid's edge. */
MUST_CHECK bool search_choose(const Search *search, Winner *winner, json_t *warnings, Fault *fault);
