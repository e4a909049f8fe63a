/* What a job asks for. docs/training.md describes each parameter. A job is parsed, then resolved
 * against its dataset; the JSON of a resolved job parses and resolves to the same job. */
#pragma once

#include "core/analytics/kmeans.h"
#include "core/data/dataset.h"
#include "core/model/metric.h"
#include "core/solver/qr/options.h"
#include "core/model/scaler.h"
#include "core/solver/gilbert/gilbert.h"

#define JOB_MAX_FITS 10000 /* models trained by one job, however many class pairs each has */
#define JOB_CALIBRATION_FOLDS 5

/* Those before these are the types of SVM. */
typedef enum {
    JOB_KMEANS = SVM_KMEANS,
    JOB_PROFILE,
    JOB_GRAPH,
    JOB_PREDICT,
    JOB_AUTO, /* only in a job that is not resolved */
} JobType;

typedef enum {
    SOLVER_SMO,
    SOLVER_GILBERT,
    SOLVER_QR,
} Solver;

typedef enum {
    BACKEND_AUTO,
    BACKEND_CPU,
    BACKEND_XRT,
    BACKEND_CUDA,
    BACKEND_OPENCL,
} Backend;

typedef enum {
    GAMMA_SCALE, /* 1 / (features * variance) */
    GAMMA_AUTO,  /* 1 / features */
    GAMMA_GIVEN,
} GammaRule;

typedef enum {
    CONVENTIONS_SVMPOOL,
    CONVENTIONS_LIBSVM, /* its order of classes, its boundary of one class, and fixed defaults */
} Conventions;

/* A parameter that does not apply to the job keeps its default. */
typedef struct {
    json_t *given;      /* the job as it was written */
    char *dataset;      /* an id, which means nothing here */
    char *test_dataset; /* or NULL */
    char *name;         /* or NULL */

    JobType job_type;
    SvmType type; /* the same, if the job makes a model; for JOB_AUTO, what its parameters imply */
    Conventions conventions;
    Solver solver;
    GilbertOptions gilbert;
    QrOptions qr;
    AccelKernel kernel;
    GammaRule gamma_rule;
    double c;
    double nu;
    double epsilon;
    double tolerance;
    bool shrinking;
    json_t *class_weight; /* NULL, "balanced", or an object from label to weight */
    json_t *positive;     /* NULL, or a label */
    bool probability;
    int64_t seed;
    Scale scale;

    int64_t folds;  /* 0: no cross-validation */
    double holdout; /* the share of rows that is kept for testing */
    json_t *search; /* NULL, or an object from parameter to "auto" or, once resolved, a list */
    Metric metric;

    char *model; /* an id for the type predict, or of qr's centres; else NULL */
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
} JobSpec;

/* Faults are FAULT_INVALID, with a JSON pointer. */
JobSpec *job_spec_parse(json_t *json, Fault *fault);
void job_spec_free(JobSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSpec, job_spec_free)

/* Checks the job's parameters again for this type, and gives it that type's defaults. */
MUST_CHECK bool job_spec_set_type(JobSpec *spec, SvmType type, Fault *fault);

/* Refuses a job that cannot work on these rows, and settles the defaults that depend on them.
 * `test` is NULL without a test_dataset. Appends {code, message} objects to `warnings`. */
MUST_CHECK bool job_spec_resolve(JobSpec *spec, const Dataset *train, const Dataset *test,
                                 json_t *warnings, Fault *fault);

/* Those of its checks that read rows are made at submission only for small datasets. This makes
 * them for large ones, before the job trains. */
MUST_CHECK bool job_spec_check_rows(const JobSpec *spec, const Dataset *train, const Dataset *test,
                                    json_t *warnings, Fault *fault);

/* Refuses a dataset that has nothing to learn from. */
MUST_CHECK bool job_check_features(const Dataset *train, Fault *fault);

/* Appends the dataset's own warnings, except those that the job's scaling answers. */
void repeat_dataset_warnings(const JobSpec *spec, const Dataset *train, json_t *warnings);

/* Every parameter that applies, and no other. */
json_t *job_spec_json(const JobSpec *spec);

/* The plain job at one point of a search, given as an object from parameter to value. It borrows
 * from `spec`, and is not to be freed. */
JobSpec job_spec_at(const JobSpec *spec, json_t *settings);

/* How many models the job trains: its own, and one for each fold of it and of each trial. */
size_t job_spec_fits(const JobSpec *spec, size_t rows);

/* Sets FAULT_INVALID, pointing at a parameter or at one `member` of it, and returns false. */
G_GNUC_PRINTF(5, 6)
bool job_refuse(Fault *fault, const char *code, const char *parameter, const char *member,
                const char *format, ...);

/* Turns a fault that has been set into a refusal of this parameter, and returns false. */
bool job_blame(Fault *fault, const char *parameter);

/* Whether `value` is one of the names, in any letter case, and which. */
bool job_find_choice(const char *const *choices, json_t *value, unsigned *found);
/* Whether an object has this member, and it is not null. */
bool job_is_given(json_t *json, const char *name);

/* By JobType and by Backend, and ending in NULL. */
extern const char *const JOB_TYPE_NAMES[];
extern const char *const BACKEND_NAMES[];
