/* Which labels a one-class job is scored on. */
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/run/anomalies.h"

static bool labels_are_signs(const Dataset *dataset)
{
    for (size_t c = 0; c < dataset->class_count; c++)
        if (fabs(dataset->classes[c].label) != 1)
            return false;
    return dataset->labels == LABELS_NUMBER && dataset->class_count;
}

/* Of two labels, the one that a classifier would detect, unless all training rows have it. */
static bool choose_anomalies(JobSpec *spec, const Dataset *labelled, const Dataset *train,
                             Fault *fault)
{
    JobSpec classifier = {.type = SVM_C_SVC};
    g_auto(Classes) both = {0};
    if (!classes_find(&both, &classifier, labelled, fault))
        return false;
    if (both.count != 2)
        return true;
    size_t positive = labels_positive(&both.labels);
    name_positive(spec, &both.labels, positive);
    if (train->class_count == 1 && find_anomalies(spec, train) == 0)
        name_positive(spec, &both.labels, 1 - positive);
    return true;
}

static bool check_scored(const JobSpec *spec, const Dataset *dataset, const char *parameter,
                         Fault *fault)
{
    if (job_names_anomalies(spec) ? dataset->class_count : labels_are_signs(dataset))
        return true;
    job_refuse(fault, ERR_UNSUITABLE_LABELS, parameter, NULL,
               "one_class can be scored only on labels that tell normal rows from anomalies");
    return fault_advise(fault, "Name the anomalies' label as \"positive\", or use the labels 1 "
                               "(inside) and -1 (outside).");
}

static bool has_anomalies(const JobSpec *spec, const Dataset *dataset)
{
    return dataset && find_anomalies(spec, dataset) < dataset->class_count;
}

bool settle_anomalies(JobSpec *spec, const Dataset *train, const Dataset *test, Fault *fault)
{
    bool on_train = job_scores_own_rows(spec);
    bool has_signs = (!on_train || labels_are_signs(train)) && (!test || labels_are_signs(test));
    const Dataset *labelled = on_train || train->class_count == 2 ? train : test;
    if (!spec->positive.text && !has_signs && !choose_anomalies(spec, labelled, train, fault))
        return false;
    if ((on_train && !check_scored(spec, train, "dataset", fault)) ||
        (test && !check_scored(spec, test, "test_dataset", fault)))
        return false;
    if (!job_names_anomalies(spec))
        return true;

    if (!has_anomalies(spec, train) && (on_train || !has_anomalies(spec, test)))
        return job_refuse(fault, ERR_UNKNOWN_LABEL, "positive", NULL,
                          "no row of the dataset has the label \"%s\"", spec->positive.text);
    if (!job_gives(spec, "metric"))
        spec->metric = METRIC_ROC_AUC;
    return true;
}
