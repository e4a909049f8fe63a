/* Refuses a warm start that cannot work. */
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/predict/match.h"
#include "core/train/solver.h"

static bool refuse_model(Fault *fault, const char *cause)
{
    return job_refuse(fault, ERR_UNSUITABLE_WARM_START, "warm_start", NULL,
                      "the job cannot begin at this model: %s", cause);
}

static bool check_job(const JobSpec *spec, Fault *fault)
{
    const Model *model = spec->warm_model;
    if (!svm_same_task(spec->type, model->type)) {
        g_autofree char *cause =
            g_strdup_printf("its type is %s, and the job's is %s", SVM_TYPE_NAMES[model->type],
                            SVM_TYPE_NAMES[spec->type]);
        return refuse_model(fault, cause);
    }
    if (job_solver(spec)->why_cold) {
        job_refuse(fault, ERR_UNSUITABLE_WARM_START, "warm_start", NULL,
                   "the solver %s cannot begin at a model: %s", SOLVERS[spec->solver].name,
                   job_solver(spec)->why_cold);
        return fault_advise(fault, "Leave out \"warm_start\", or use \"solver\": \"smo\".");
    }
    if (model->functions.weights != job_fits_weights(spec))
        return refuse_model(fault,
                            model->functions.weights
                                ? "it has only weights, which only the solver linear takes"
                                : "it has support vectors, and the solver linear takes weights");
    if ((model->functions.kernel.type == ACCEL_PRECOMPUTED) !=
        (spec->kernel.type == ACCEL_PRECOMPUTED))
        return refuse_model(fault, "only one of the two has a precomputed kernel");
    return !spec->max_iterations ||
           refuse_model(fault, "with max_iterations the result would depend on where it began");
}

/* The dataset may have more columns and categories than the model. */
static bool check_columns(const Model *model, const Dataset *train, Fault *fault)
{
    if (!model->table != !train->table)
        return refuse_model(fault, model->table
                                       ? "it was trained on a table, and the dataset is none"
                                       : "it was trained on a matrix, and the dataset is a table");
    if (!model->table) {
        json_auto_t *unused = json_array();
        if (model->functions.kernel.type == ACCEL_PRECOMPUTED ||
            model_check_rows(model, train, unused, fault))
            return true;
        fault_prefix(fault, "warm_start");
        return job_blame(fault, "warm_start");
    }
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t f = 0; f < train->table->count; f++)
        g_hash_table_insert(features, (char *)train->table->features[f].name,
                            (void *)&train->table->features[f]);
    for (size_t f = 0; f < model->table->count; f++) {
        const TableFeature *earlier = &model->table->features[f];
        const TableFeature *own = g_hash_table_lookup(features, earlier->name);
        if (own && own->kind == earlier->kind)
            continue;
        g_autofree char *cause =
            g_strdup_printf("its column \"%s\" is a %s, and the dataset has no such feature",
                            earlier->name, FEATURE_KIND_NAMES[earlier->kind]);
        return refuse_model(fault, cause);
    }
    return true;
}

bool settle_warm_start(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (!spec->warm_start)
        return true;
    if (spec->warm_model->type == SVM_KMEANS)
        return refuse_model(fault, "it holds k-means's centres, and is no SVM");
    return take_warm_settings(spec, train, fault) && check_job(spec, fault) &&
           job_check_unused(spec, fault) && svm_check(spec, fault) &&
           check_columns(spec->warm_model, train, fault);
}
