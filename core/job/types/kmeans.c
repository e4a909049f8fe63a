#include "core/analytics/kmeans.h"
#include "core/data/warning.h"
#include "core/job/types/analysis.h"

#define MOST_CENTRE_VALUES 10000 /* in a result */

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clustering, clustering_clear)

/* By column name for a table, and else by index, without the zeros. */
static json_t *centres_json(const AccelMatrix *centres, const Encoder *encoder)
{
    g_auto(GStrv) names = encoder->table ? encoder_names(encoder) : NULL;
    json_t *list = json_array();
    for (size_t c = 0; c < centres->rows; c++) {
        json_t *centre = json_object();
        for (uint64_t e = centres->start[c]; e < centres->start[c + 1]; e++) {
            NumberText index = number_text(centres->column[e]);
            json_object_set_new(centre, names ? names[centres->column[e] - 1] : index.text,
                                number_json(centres->value[e]));
        }
        json_array_append_new(list, centre);
    }
    return list;
}

static json_t *result_json(const Session *session, const Clustering *clustering)
{
    json_t *sizes = json_array(), *costs = json_array();
    for (size_t c = 0; c < clustering->centres.rows; c++)
        json_array_append_new(sizes, json_integer((json_int_t)clustering->sizes[c]));
    for (int64_t r = 0; r < session->spec->restarts; r++)
        json_array_append_new(costs, number_json(clustering->costs[r]));
    json_t *centres = matrix_entries(&clustering->centres) <= MOST_CENTRE_VALUES
                          ? centres_json(&clustering->centres, &session->runner->encoder)
                          : NULL;
    return json_pack("{so sI sb sI so so so*}",                        //
                     "objective", number_json(clustering->cost),       //
                     "iterations", (json_int_t)clustering->iterations, //
                     "converged", clustering->converged,               //
                     "rows", (json_int_t)session->sample.count,        //
                     "sizes", sizes,                                   //
                     "costs", costs,                                   //
                     "centres", centres);
}

static bool make_model(Model draft, const Clustering *clustering, JobOutcome *outcome, Fault *fault)
{
    size_t count = clustering->centres.rows;
    g_autofree double *sizes = g_new(double, count);
    for (size_t c = 0; c < count; c++)
        sizes[c] = (double)clustering->sizes[c];
    draft.type = SVM_KMEANS;
    draft.functions = (DecisionFunctions){
        .vectors = clustering->centres,
        .classes = 2,
        .class_start = (const uint64_t[]){0, count, count},
        .coef = sizes,
        .rho = &(const double){0},
    };
    outcome->description = model_describe(&draft);
    outcome->model = model_encode(&draft, NULL, fault);
    return outcome->model;
}

bool analyse_clusters(Session *session, JobOutcome *outcome, Fault *fault)
{
    const JobSpec *spec = session->spec;
    const Dataset *train = session->train;
    JobRunner *runner = session->runner;
    if (!classes_find(&session->classes, spec, train, fault) ||
        !sample_all(&session->sample, &session->classes, spec, train, fault) ||
        !runner_prepare(runner, spec, train, &session->sample, fault))
        return false;
    session->load_s = session_elapsed_s(session);
    session->done.total = spec->restarts;

    KmeansOptions options = {spec->clusters,       spec->init,      spec->restarts,
                             spec->max_iterations, spec->tolerance, spec->seed};
    FitMonitor monitor = session_monitor(session);
    g_auto(Clustering) clustering = {0};
    if (!kmeans_fit(runner->accel, &runner->x, train->weight, &options, &monitor, &clustering,
                    fault))
        return false;
    if (!clustering.converged)
        warning_add(session->warnings, "not_converged",
                    "the cost was still falling at max_iterations");
    outcome->result = result_json(session, &clustering);
    return make_model(runner_draft(runner, spec), &clustering, outcome, fault);
}
