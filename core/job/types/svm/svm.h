/* The five types of SVM, and "auto", which becomes one of them. They share one JobFunctions. */
#pragma once

#include "core/data/statistics.h"
#include "core/search/verdict.h"
#include "core/train/training.h"

static inline bool svm_same_task(SvmType a, SvmType b)
{
    return svm_is_classifier(a) == svm_is_classifier(b) &&
           svm_is_regression(a) == svm_is_regression(b);
}

/* In svm.c. */
MUST_CHECK bool svm_check(JobSpec *spec, Fault *fault);

/* In defaults.c: the defaults that depend on the dataset. They read its statistics, and no rows. */
MUST_CHECK bool settle_type(JobSpec *spec, const Dataset *train, Fault *fault);
/* Once the type is settled. */
void settle_solver(JobSpec *spec, const Dataset *train, const Statistics *statistics);
void name_positive(JobSpec *spec, const Labels *labels, size_t class);
void settle_positive(JobSpec *spec, const Classes *classes);
/* Once the scale is settled. */
MUST_CHECK bool settle_gamma(JobSpec *spec, const Statistics *statistics, Fault *fault);
/* What the defaults of c and epsilon are multiples of. */
MUST_CHECK bool find_units(Units *units, const JobSpec *spec, const Statistics *statistics,
                           Fault *fault);
void settle_target_parameters(JobSpec *spec, Units units);
/* Once the grid is settled. `rows` are those that the job learns from. */
void settle_screening(JobSpec *spec, size_t rows);

/* In log_target.c. Both refuse a label that has no logarithm. The second reads the labels if the
 * job's target is "log", since the statistics of an older file do not tell. */
MUST_CHECK bool log_target_foresee(const Statistics *statistics, Fault *fault);
MUST_CHECK bool log_target_check(const JobSpec *spec, const Dataset *train, Fault *fault);

/* In check_split.c. None of these reads rows. */
MUST_CHECK bool settle_split(JobSpec *spec, const Dataset *train, Fault *fault);
/* By the dataset's groups and times; SIZE_MAX if those set no limit. */
size_t folds_allowed(const JobSpec *spec, const Dataset *train, const Statistics *statistics);
/* Once the folds are settled. */
MUST_CHECK bool check_split(const JobSpec *spec, const Dataset *train, const Statistics *statistics,
                            Fault *fault);

/* In one_class.c. It refuses labels that such a job cannot be scored on. `test` may be NULL. */
MUST_CHECK bool settle_anomalies(JobSpec *spec, const Dataset *train, const Dataset *test,
                                 Fault *fault);

/* In kept_settings.c. The live model's are taken once the type is settled. The JSON is what a
 * model's description keeps for both. */
MUST_CHECK bool take_warm_settings(JobSpec *spec, const Dataset *train, Fault *fault);
MUST_CHECK bool take_live_settings(JobSpec *spec, const Dataset *train, Fault *fault);
json_t *kept_settings_json(const JobSpec *spec);

/* In check_warm_start.c. It comes before any default is settled. */
MUST_CHECK bool settle_warm_start(JobSpec *spec, const Dataset *train, Fault *fault);

/* In resolve.c. Checks that read rows are made at submission only for small datasets, and the
 * second function makes them for the others. */
MUST_CHECK bool svm_resolve(JobSpec *spec, const Dataset *train, const Dataset *test,
                            json_t *warnings, Fault *fault);
MUST_CHECK bool svm_check_large_datasets(const JobTask *task, json_t *warnings, Fault *fault);

/* In estimate.c. */
JobNeeds svm_needs(const JobSpec *spec, const Dataset *train);

/* In result.c. `search` is NULL unless the job is a search. */
MUST_CHECK bool svm_describe(Training *training, JobRun *run, const Search *search,
                             JobOutcome *outcome, Fault *fault);

/* In explain.c. Completes the report of a job that has one, and writes the job's output. It may
 * load the workspace for other rows, after which the training's draft is not to be used. */
MUST_CHECK bool svm_explain(Training *training, JobRun *run, json_t *report, Fault *fault);
