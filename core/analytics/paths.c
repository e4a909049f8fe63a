/* One breadth-first search from each vertex gives every measure. Betweenness follows Brandes, "A
 * faster algorithm for betweenness centrality" (2001). */
#include <math.h>
#include <omp.h>

#include "core/analytics/graph.h"

#define UNREACHED UINT32_MAX
#define STEPS_BETWEEN_REPORTS (1 << 23) /* by each thread */

/* In units of 2^-62. Sums of integers do not depend on which thread made which search. */
typedef unsigned __int128 Fixed;

typedef struct {
    uint64_t end_of_onward; /* of this vertex's part of BreadthFirst.onward */
    uint32_t vertex;
} Visit;

/* One thread's. Arrays go by vertex unless noted. */
typedef struct {
    uint32_t *distance; /* UNREACHED between searches */
    double *paths;      /* how many shortest ones lead here */
    double *share;      /* (1 + the source's dependency on it) / paths */
    Visit *visits;      /* in order */
    uint32_t *onward;   /* for each visit in turn, the neighbours that are a step farther */

    /* Over all of its searches. */
    Fixed *dependency;
    uint64_t *pairs_at; /* by distance */
    bool overflowed;
} BreadthFirst;

static bool search_init(BreadthFirst *search, const Graph *graph)
{
    size_t vertices = graph->vertices;
    *search = (BreadthFirst){
        .distance = NEW_ARRAY(uint32_t, vertices),
        .paths = NEW_ARRAY(double, vertices),
        .share = NEW_ARRAY(double, vertices),
        .visits = NEW_ARRAY(Visit, vertices),
        .onward = NEW_ARRAY(uint32_t, graph_edges(graph)),
        .dependency = NEW_ARRAY(Fixed, vertices),
        .pairs_at = NEW_ARRAY(uint64_t, vertices),
    };
    for (size_t v = 0; search->distance && v < vertices; v++)
        search->distance[v] = UNREACHED;
    return search->distance && search->paths && search->share && search->visits && search->onward &&
           search->dependency && search->pairs_at;
}

static void search_clear(BreadthFirst *search)
{
    free(search->distance);
    free(search->paths);
    free(search->share);
    free(search->visits);
    free(search->onward);
    free(search->dependency);
    free(search->pairs_at);
}

/* Returns how many vertices it reached. Most edges lead nowhere new, and are sifted out without a
 * branch. */
static size_t spread(BreadthFirst *search, const Graph *graph, uint32_t source)
{
    uint32_t *distance = search->distance, *onward = search->onward;
    size_t reached = 1, end = 0;
    search->visits[0].vertex = source;
    distance[source] = 0;
    search->paths[source] = 1;
    for (size_t i = 0; i < reached; i++) {
        uint32_t v = search->visits[i].vertex, here = distance[v];
        size_t first = end;
        for (uint64_t e = graph->start[v], last = graph->start[v + 1]; e < last; e++) {
            uint32_t w = graph->neighbour[e];
            onward[end] = w;
            end += distance[w] > here;
        }
        search->visits[i].end_of_onward = end;
        for (size_t o = first; o < end; o++) {
            uint32_t w = onward[o];
            if (distance[w] == UNREACHED) {
                distance[w] = here + 1;
                search->paths[w] = 0;
                search->visits[reached++].vertex = w;
            }
            search->paths[w] += search->paths[v];
        }
    }
    return reached;
}

static void gather_dependencies(BreadthFirst *search, size_t reached)
{
    for (size_t i = reached - 1; i > 0; i--) {
        uint32_t v = search->visits[i].vertex;
        if (search->paths[v] > 0x1p1000) {
            search->overflowed = true;
            return;
        }
        double shares = 0;
        for (uint64_t o = search->visits[i - 1].end_of_onward; o < search->visits[i].end_of_onward;
             o++)
            shares += search->share[search->onward[o]];
        search->share[v] = shares + 1 / search->paths[v];
        double dependency = shares * search->paths[v];
        int64_t whole = (int64_t)dependency;
        search->dependency[v] +=
            ((Fixed)whole << 62) + (int64_t)((dependency - (double)whole) * 0x1p62);
    }
}

static uint64_t count_triangles(const BreadthFirst *search, const Graph *graph, uint32_t source)
{
    uint64_t ends = 0;
    for (uint64_t e = graph->start[source]; e < graph->start[source + 1]; e++) {
        uint32_t v = graph->neighbour[e];
        for (uint64_t f = graph->start[v]; f < graph->start[v + 1]; f++)
            ends += search->distance[graph->neighbour[f]] == 1;
    }
    return ends / 2;
}

static double pairs_among(size_t count)
{
    return (double)count * ((double)count - 1) / 2;
}

static VertexMeasures search_from(BreadthFirst *search, const Graph *graph, uint32_t source)
{
    size_t reached = spread(search, graph, source), degree = graph_degree(graph, source);
    gather_dependencies(search, reached);
    VertexMeasures measures = {
        .component = source,
        .reach = reached,
        .eccentricity = search->distance[search->visits[reached - 1].vertex],
        .triangles = count_triangles(search, graph, source),
    };
    uint64_t total = 0;
    for (size_t i = 0; i < reached; i++) {
        uint32_t v = search->visits[i].vertex;
        measures.component = v < measures.component ? v : measures.component;
        total += search->distance[v];
        search->pairs_at[search->distance[v]]++;
        search->distance[v] = UNREACHED;
    }
    double others = (double)reached - 1;
    if (degree > 0)
        measures.closeness = others / (double)total * others / ((double)graph->vertices - 1);
    if (degree > 1)
        measures.clustering = (double)measures.triangles / pairs_among(degree);
    return measures;
}

static bool search_all(const Graph *graph, BreadthFirst *searches, unsigned threads,
                       const FitMonitor *monitor, VertexMeasures *vertex, Fault *fault)
{
    size_t batch = threads * (1 + STEPS_BETWEEN_REPORTS / (graph_edges(graph) + 1));
    for (size_t first = 0; first < graph->vertices; first += batch) {
        size_t end = first + batch < graph->vertices ? first + batch : graph->vertices;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (size_t source = first; source < end; source++)
            vertex[source] = search_from(&searches[omp_get_thread_num()], graph, source);
        for (unsigned t = 0; t < threads; t++)
            if (searches[t].overflowed)
                return fault_set(fault, ERR_TOO_MANY_PATHS,
                                 "two vertices are joined by more than 2^1000 shortest paths, "
                                 "which is the most that betweenness can count");
        if (!analysis_proceed(monitor, (FitProgress){.finished = end}, fault))
            return false;
    }
    return true;
}

/* Every pair was counted from both of its ends. */
static void join_searches(const Graph *graph, const BreadthFirst *searches, unsigned threads,
                          GraphMeasures *measures)
{
    for (size_t v = 0; v < graph->vertices; v++) {
        Fixed dependency = 0;
        uint64_t pairs = 0;
        for (unsigned t = 0; t < threads; t++) {
            dependency += searches[t].dependency[v];
            pairs += searches[t].pairs_at[v];
        }
        measures->vertex[v].betweenness = (double)dependency * 0x1p-63;
        measures->pairs_at[v] = pairs / 2;
        measures->diameter = pairs ? v : measures->diameter;
    }
}

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

static double assortativity(const Graph *graph)
{
    double sum = 0, squares = 0, products = 0;
    for (size_t v = 0; v < graph->vertices; v++)
        sum += (double)graph_degree(graph, v) * (double)graph_degree(graph, v);
    double mean = ratio(sum, 2 * (double)graph_edges(graph)); /* over the ends of edges */
    for (size_t v = 0; v < graph->vertices; v++) {
        double own = (double)graph_degree(graph, v) - mean;
        for (uint64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
            squares += own * own;
            products += own * ((double)graph_degree(graph, graph->neighbour[e]) - mean);
        }
    }
    return ratio(products, squares);
}

static void sum_up(const Graph *graph, GraphMeasures *measures)
{
    double wedges = 0, pairs = 0, lengths = 0, inverses = 0;
    for (size_t v = 0; v < graph->vertices; v++) {
        const VertexMeasures *vertex = &measures->vertex[v];
        measures->components += vertex->component == v;
        if (vertex->reach > measures->largest_component)
            measures->largest_component = vertex->reach;
        measures->triangles += vertex->triangles;
        measures->clustering += vertex->clustering;
        measures->mean_betweenness += vertex->betweenness;
        measures->mean_closeness += vertex->closeness;
        wedges += pairs_among(graph_degree(graph, v));
    }
    measures->clustering /= (double)graph->vertices;
    measures->mean_betweenness /= (double)graph->vertices;
    measures->mean_closeness /= (double)graph->vertices;
    measures->transitivity = ratio((double)measures->triangles, wedges);
    measures->triangles /= 3;

    for (size_t distance = 1; distance <= measures->diameter; distance++) {
        pairs += (double)measures->pairs_at[distance];
        lengths += (double)measures->pairs_at[distance] * (double)distance;
        inverses += (double)measures->pairs_at[distance] / (double)distance;
    }
    measures->average_path = ratio(lengths, pairs);
    measures->efficiency = ratio(inverses, pairs_among(graph->vertices));
    measures->assortativity = assortativity(graph);
}

bool graph_measure(const Graph *graph, unsigned threads, const FitMonitor *monitor,
                   GraphMeasures *measures, Fault *fault)
{
    *measures = (GraphMeasures){.vertex = NEW_ARRAY(VertexMeasures, graph->vertices),
                                .pairs_at = NEW_ARRAY(uint64_t, graph->vertices)};
    AUTO_FREE BreadthFirst *searches = NEW_ARRAY(BreadthFirst, threads);
    if (!measures->vertex || !measures->pairs_at || !searches)
        return fault_no_memory(fault);
    bool ready = search_init(&searches[0], graph);
    for (unsigned t = 1; ready && t < threads; t++)
        ready = search_init(&searches[t], graph);
    bool done = ready ? search_all(graph, searches, threads, monitor, measures->vertex, fault)
                      : fault_no_memory(fault);
    if (done) {
        join_searches(graph, searches, threads, measures);
        sum_up(graph, measures);
    }
    for (unsigned t = 0; t < threads; t++)
        search_clear(&searches[t]);
    return done;
}

void graph_measures_clear(GraphMeasures *measures)
{
    free(measures->vertex);
    free(measures->pairs_at);
}
