/* A search's table: each setting's score on each fold, and how the settings rank. */
#pragma once

#include "core/job/variants.h"

typedef struct {
    const char *code; /* NULL if there is no error */
    const char *detail;
} TrialError;

/* One setting on one fold. */
typedef struct {
    bool ended;
    double weight; /* of the fold's rows */
    double rows;   /* how many rows of equal influence would make the score as certain */
    double seconds;
    double score; /* not finite if it has none */
    TrialError error;
} FoldTrial;

/* A trial against the leader, over the folds on which both have a score. */
typedef struct {
    double rows;
    double leader_score;
    double deficit; /* negative if the trial is ahead there; NAN if there is no such fold */
} Standing;

typedef struct {
    TrialSetting setting;
    Standing standing; /* from search_rank() */
    FoldTrial folds[];
} Trial;

typedef struct {
    const JobSpec *spec;
    GPtrArray *trials;                /* in the order of their settings */
    GStringChunk *text;               /* of the errors */
    TrialSetting least[MAX_VARIANTS]; /* on each axis, over all of a variant's trials */
    TrialSetting most[MAX_VARIANTS];
    json_t *variants; /* what variants_settings() gives */
    bool running;     /* some part has not ended */
    Trial *leader;    /* from search_rank(); NULL while no trial has a score */
    bool confirmed;   /* see search_confirm() */
} Search;

/* It has a trial for each point of each variant's grid, and nothing has ended. */
Search search_new(const JobSpec *spec);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static inline const Grid *search_grid(const Search *search, size_t variant)
{
    return &job_variant(search->spec, variant)->search;
}

/* NULL if there is none. */
Trial *search_find(const Search *search, const TrialSetting *setting);
Trial *search_find_or_add(Search *search, const TrialSetting *setting);
TrialError search_keep_error(const Search *search, const char *code, const char *detail);

/* What a trial's folds add up to so far. */
typedef struct {
    size_t ended;
    double score; /* the mean by their weight; NAN if none has one */
    double seconds;
    TrialError error; /* the first */
} TrialTotals;

TrialTotals trial_totals(const Search *search, const Trial *trial);

/* Finds the leader, which is the best of the trials that have run on most folds, and how each trial
 * stands against it. */
void search_rank(Search *search);

/* Counts the axes on which no trial lies beyond the setting, though the parameter could go further.
 * Warns of each, unless `warnings` is NULL. */
size_t search_edges(const Search *search, const TrialSetting *setting, json_t *warnings);
