#include <math.h>

#include "core/analytics/graph.h"
#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/job/refusal.h"
#include "core/job/types/analysis.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphMeasures, graph_measures_clear)

static GString *vertices_csv(const Graph *graph, const GraphMeasures *measures)
{
    GString *csv = g_string_new("id");
    for (size_t v = 0; v < graph->vertices; v++) {
        const VertexMeasures *vertex = &measures->vertex[v];
        const Figure figures[] = {
            {"degree", graph_degree(graph, v)},   {"triangles", vertex->triangles},
            {"clustering", vertex->clustering},   {"closeness", vertex->closeness},
            {"betweenness", vertex->betweenness}, {"eccentricity", vertex->eccentricity},
            {"component_size", vertex->reach},
        };
        if (v == 0)
            figures_to_heading(figures, G_N_ELEMENTS(figures), csv);
        g_string_append_printf(csv, "%.0f", graph->id[v]);
        figures_to_row(figures, G_N_ELEMENTS(figures), csv);
    }
    return csv;
}

static json_t *degree_histogram(const Graph *graph, Fault *fault)
{
    g_autofree uint32_t *count = TRY_ZEROS(uint32_t, graph->vertices, fault);
    if (!count)
        return NULL;
    for (size_t v = 0; v < graph->vertices; v++)
        count[graph_degree(graph, v)]++;
    json_t *histogram = json_array();
    for (size_t degree = 0; degree < graph->vertices; degree++)
        if (count[degree])
            json_array_append_new(histogram, json_pack("{sI sI}", "degree", (json_int_t)degree,
                                                       "vertices", (json_int_t)count[degree]));
    return histogram;
}

static json_t *result_json(const Graph *graph, const GraphMeasures *measures, Fault *fault)
{
    json_t *degrees = degree_histogram(graph, fault);
    if (!degrees)
        return NULL;
    double vertices = graph->vertices, edges = graph_edges(graph);
    const Figure figures[] = {
        {"vertices", vertices},
        {"edges", edges},
        {"self_loops", graph->self_loops},
        {"repeated_edges", graph->repeated_edges},
        {"components", measures->components},
        {"largest_component", measures->largest_component},
        {"triangles", measures->triangles},
        {"density", vertices > 1 ? 2 * edges / vertices / (vertices - 1) : NAN},
        {"mean_degree", 2 * edges / vertices},
        {"average_path", measures->average_path},
        {"diameter", measures->diameter},
        {"efficiency", measures->efficiency},
        {"clustering", measures->clustering},
        {"transitivity", measures->transitivity},
        {"assortativity", measures->assortativity},
        {"mean_betweenness", measures->mean_betweenness},
        {"mean_closeness", measures->mean_closeness},
    };
    json_t *result = json_object(), *distances = json_array();
    figures_to_json(figures, G_N_ELEMENTS(figures), result);
    for (size_t distance = 1; distance <= measures->diameter; distance++)
        json_array_append_new(distances, json_integer((json_int_t)measures->pairs_at[distance]));
    json_object_set_new(result, "degree_histogram", degrees);
    json_object_set_new(result, "distance_histogram", distances);
    return result;
}

static bool measure(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    g_auto(Graph) graph = {0};
    if (!graph_init(&graph, &run->train->x, fault))
        return false;
    run->load_s = run_elapsed_s(run);
    run->done.total = graph.vertices;

    FitMonitor monitor = run_monitor(run);
    g_auto(GraphMeasures) measures = {0};
    if (!graph_measure(&graph, run->workspace->accel->host_threads, &monitor, &measures, fault))
        return false;
    if (measures.components > 1)
        warning_add(run->warnings, WARN_DISCONNECTED,
                    "the graph has %zu components: average_path and diameter cover only the pairs "
                    "that a path joins",
                    measures.components);
    outcome->result = result_json(&graph, &measures, fault);
    return outcome->result && analysis_output(run, vertices_csv(&graph, &measures), fault);
}

static bool check(JobSpec *spec, Fault *fault)
{
    if (!backend_can(spec->backend, ABILITY_HOST))
        return job_refuse(fault, ERR_INVALID_PARAMETER, "backend", NULL,
                          "only the CPU runs a graph job");
    return analysis_check(spec, fault);
}

static bool resolve(JobSpec *spec G_GNUC_UNUSED, const Dataset *dataset,
                    const Dataset *test G_GNUC_UNUSED, json_t *warnings, Fault *fault)
{
    if (dataset->format != DATASET_EDGES) {
        job_refuse(fault, ERR_NOT_A_GRAPH, "dataset", NULL,
                   "a graph job needs an edge list, and the dataset was read as %s",
                   dataset_format_name(dataset->format));
        return fault_advise(fault, "Upload it with format=edges.");
    }
    if (dataset->features > 2)
        warning_add(warnings, WARN_UNWEIGHTED,
                    "the edges have weights or times, which play no part in these measures");
    return true;
}

static JobNeeds needs(const JobSpec *spec, const Dataset *dataset)
{
    double edges = dataset->x.rows;
    double vertices = fmin(edges, dataset->widest.range + 1);
    /* A search from each vertex follows each edge both ways. */
    JobNeeds on_host = analysis_needs(spec, BYTES_PER_ITEM * 2 * edges,
                                      (JobWork){.parallel_steps = 2 * vertices * edges});
    on_host.backend = BACKEND_HOST;
    return on_host;
}

const JobFunctions GRAPH_JOB = {check, resolve, needs, measure, "analysing", .takes_edges = true};
