/* A search runs in rounds of parts. Any workers may run a round's parts, in any order, and the next
 * round depends only on their scores. A last task then trains the job's model at the best setting.
 */
#pragma once

#include "core/run/job_run.h"
#include "core/search/trials.h"

/* Some settings on one fold. They have one gamma, and so one Gram. */
typedef struct {
    size_t fold;
    GArray *settings; /* in rising order */
} Part;

/* It has no settings yet. */
Part *part_new(size_t fold);
void part_free(Part *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_free)

static inline const TrialSetting *part_setting(const Part *part, size_t index)
{
    return &g_array_index(part->settings, TrialSetting, index);
}

/* Whether each part needs a plan, since its number does not say what it is. */
static inline bool search_has_plans(const JobSpec *spec)
{
    return job_searches_adaptively(spec) || job_has_variants(spec);
}

/* A whole grid is one round, with a part for each gamma and fold. These count from 0. A job that is
 * not a search has none, and one with plans has about as many. */
size_t search_parts(const JobSpec *spec);
Part *grid_part(const JobSpec *spec, size_t index);

/* The run's rows must be selected. A trial that fails or runs out of time is only recorded. */
MUST_CHECK bool part_run(const Part *part, Search *search, JobRun *run, Fault *fault);
