/* A search may try several variants of its job, which differ in their kernel, target, class weights
 * and the like. Each is a whole job with a grid and defaults of its own. The job itself is the
 * first variant, and holds the others. In JSON, its `search` lists what sets each apart. */
#pragma once

#include "core/job/spec.h"

#define MAX_VARIANTS 64

static inline bool job_has_variants(const JobSpec *spec)
{
    return spec->search.other_variants;
}

/* A job without variants counts as its own only one. */
static inline size_t job_variant_count(const JobSpec *spec)
{
    return 1 + (job_has_variants(spec) ? spec->search.other_variants->len : 0);
}

static inline const JobSpec *job_variant(const JobSpec *spec, size_t index)
{
    return index ? spec->search.other_variants->pdata[index - 1] : spec;
}

/* Whether the job's `search` is a list of variants, or names a parameter that makes some. */
bool asks_for_variants(const json_t *job);

/* These three are job_spec_parse(), job_spec_resolve() and job_spec_json() for such a job. */
JobSpec *variants_parse(json_t *job, Fault *fault);
MUST_CHECK bool variants_resolve(JobSpec *spec, const Dataset *train, const Dataset *test,
                                 json_t *warnings, Fault *fault);
json_t *variants_json(const JobSpec *spec);

/* An object for each variant, with as few of its parameters as tell them all apart. */
json_t *variants_settings(const JobSpec *spec);

/* In spec.c: the same three for one variant. */
JobSpec *variant_parse(json_t *json, Fault *fault);
MUST_CHECK bool variant_resolve(JobSpec *spec, const Dataset *train, const Dataset *test,
                                json_t *warnings, Fault *fault);
json_t *variant_json(const JobSpec *spec);
