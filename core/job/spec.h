/* What a job asks for. core/job/parameters.c states each parameter. A job is parsed, then resolved
 * against its dataset; the JSON of a resolved job parses and resolves to the same job. */
#pragma once

#include "core/analytics/kmeans.h"
#include "core/data/dataset.h"
#include "core/evaluate/metric.h"
#include "core/job/grid.h"
#include "core/model/model.h"
#include "core/solver/gilbert/gilbert.h"
#include "core/solver/linear/options.h"
#include "core/solver/qr/qr.h"

#define JOB_MAX_FITS 10000 /* models trained by one job, however many class pairs each has */
#define JOB_CALIBRATION_FOLDS 5

typedef enum {
    GAMMA_SCALE, /* 1 / (features * variance) */
    GAMMA_AUTO,  /* 1 / features */
    GAMMA_GIVEN,
} GammaRule;

typedef enum {
    CONVENTIONS_SVMPOOL,
    CONVENTIONS_LIBSVM, /* its order of classes, its boundary of one class, and fixed defaults */
} Conventions;

typedef enum {
    SPLIT_AUTO, /* in a resolved job: by both groups and times, or else keeping duplicates together
                 */
    SPLIT_RANDOM,
    SPLIT_GROUP,
    SPLIT_TIME,
} SplitRule;

typedef struct {
    bool balanced;
    size_t count; /* of the classes that are named */
    char **label;
    double *weight;
} ClassWeights;

typedef struct {
    char *text;    /* NULL if there is none */
    double number; /* NAN for a label that is only text */
} GivenLabel;

typedef enum {
    THRESHOLD_NONE, /* the boundary stays where the solver put it */
    THRESHOLD_AUTO,
    THRESHOLD_GIVEN,
} ThresholdRule;

typedef struct {
    ThresholdRule rule;
    double value; /* if it is given */
} Threshold;

typedef enum {
    PREPROCESSING_REFIT,
    PREPROCESSING_KEEP, /* that of the model of warm_start */
} Preprocessing;

/* A parameter that does not apply to the job keeps its default. */
struct JobSpec {
    uint64_t given;            /* a bit for each row of PARAMETERS: see job_gives() */
    char *dataset;             /* an id, which only the server looks up */
    char *test_dataset;        /* or NULL */
    char *name;                /* or NULL */
    char *model;               /* an id for the type predict, or of qr's centres; else NULL */
    const Model *opened_model; /* that model, lent by the caller that resolves or runs the job */

    char *promote_alias;     /* or NULL */
    const Model *live_model; /* lent likewise: that alias's model at submission, or NULL */
    json_t *live_settings;   /* lent only to resolve: its description's `settings`, or NULL */

    char *warm_start;        /* an id, or NULL */
    const Model *warm_model; /* that model, lent likewise */
    json_t *warm_settings;   /* and its settings */
    Preprocessing preprocessing;

    unsigned job_type; /* a row of JOB_TYPES */
    SvmType type;      /* of the job's model; until "auto" is resolved, what the parameters imply */
    Conventions conventions;
    unsigned solver; /* a row of SOLVERS */
    SmoOptions smo;
    GilbertOptions gilbert;
    QrOptions qr;
    LinearOptions linear;
    AccelKernel kernel;
    GammaRule gamma_rule;
    double c;
    double nu;
    double epsilon;
    double tolerance;
    ClassWeights class_weight;
    GivenLabel positive;
    bool probability;
    Threshold threshold;
    Target target;
    int64_t seed;
    Scale scale;

    int64_t folds;  /* 0: no cross-validation */
    double holdout; /* the share of rows that is kept for testing */
    SplitRule split;
    bool importance;
    Grid search;
    double screening_tolerance; /* of an adaptive search's trials; 0 if the grid is run whole */
    Metric metric;

    bool probabilities;
    bool decision_values;

    int64_t clusters;
    KmeansInit init;
    int64_t restarts;
    int64_t max_iterations; /* 0: no limit */

    Backend backend;
    Precision precision;
    double time_limit_s; /* 0: none */
    int64_t priority;
};

/* Faults are FAULT_INVALID, with a JSON pointer. */
JobSpec *job_spec_parse(json_t *json, Fault *fault);
void job_spec_free(JobSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSpec, job_spec_free)

/* Every parameter that applies, and no other. */
json_t *job_spec_json(const JobSpec *spec);

/* Whether the job gave this parameter a value other than null. */
bool job_gives(const JobSpec *spec, const char *name);
/* Refuses a parameter that was given, and that the job's type, solver or kernel has no use for. */
MUST_CHECK bool job_check_unused(const JobSpec *spec, Fault *fault);

/* Refuses a job that cannot work on these rows, and settles the defaults that depend on them.
 * `test` is NULL without a test_dataset. Appends {code, message} objects to `warnings`. */
MUST_CHECK bool job_spec_resolve(JobSpec *spec, const Dataset *train, const Dataset *test,
                                 json_t *warnings, Fault *fault);

static inline bool job_searches_adaptively(const JobSpec *spec)
{
    return spec->screening_tolerance > 0;
}

/* Whether `importance` is measured on folds, for want of a holdout or a test set. */
static inline bool importance_is_of_folds(const JobSpec *spec)
{
    return spec->importance && spec->holdout == 0 && !spec->test_dataset;
}

/* Whether it cross-validates even if it names no folds. */
static inline bool job_needs_folds(const JobSpec *spec)
{
    return spec->search.wanted || spec->threshold.rule == THRESHOLD_AUTO ||
           importance_is_of_folds(spec);
}

/* Whether it is scored on rows of its own dataset, which it holds out. */
static inline bool job_scores_own_rows(const JobSpec *spec)
{
    return spec->folds || spec->holdout > 0 || job_needs_folds(spec);
}

static inline bool job_holds_rows_out(const JobSpec *spec)
{
    return job_scores_own_rows(spec) || (spec->probability && spec->type != SVM_ONE_CLASS);
}

/* How many folds score the rows for its probabilities; or 0. A cross-validation with as many has
 * the same folds, and trains them for both. */
size_t job_calibration_folds(const JobSpec *spec, size_t most_folds);
/* How many models the job trains: its own, and one for each fold of it and of each trial. */
size_t job_spec_fits(const JobSpec *spec, size_t most_folds);
