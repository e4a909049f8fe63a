/* From a list of edges to lists of neighbours. */
#include "core/analytics/graph.h"

#include "accel/matrix.h"
#include "core/base/compare.h"

static int compare_arcs(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool find_vertices(Graph *graph, const AccelMatrix *edges, Fault *fault)
{
    size_t ends = 2 * edges->rows;
    double *id = graph->id = NEW_ARRAY(double, ends);
    if (!id)
        return fault_no_memory(fault);
    for (size_t end = 0; end < ends; end++)
        id[end] = row_value(edges, end / 2, 1 + end % 2);
    qsort(id, ends, sizeof *id, compare_doubles);
    for (size_t end = 0; end < ends; end++)
        if (graph->vertices == 0 || id[end] != id[graph->vertices - 1])
            id[graph->vertices++] = id[end];
    return graph->vertices < UINT32_MAX ||
           fault_set(fault, ERR_TOO_MANY_VERTICES, "the graph is past the limit of %u vertices",
                     UINT32_MAX - 1);
}

static uint64_t vertex_called(const Graph *graph, double id)
{
    return (const double *)bsearch(&id, graph->id, graph->vertices, sizeof id, compare_doubles) -
           graph->id;
}

/* Each edge in both directions, as from << 32 | to, ascending. Returns how many. */
static size_t list_arcs(Graph *graph, const AccelMatrix *edges, uint64_t *arcs)
{
    size_t count = 0;
    for (size_t row = 0; row < edges->rows; row++) {
        uint64_t from = vertex_called(graph, row_value(edges, row, 1));
        uint64_t to = vertex_called(graph, row_value(edges, row, 2));
        if (from == to) {
            graph->self_loops++;
            continue;
        }
        arcs[count++] = from << 32 | to;
        arcs[count++] = to << 32 | from;
    }
    qsort(arcs, count, sizeof *arcs, compare_arcs);
    return count;
}

bool graph_init(Graph *graph, const AccelMatrix *edges, Fault *fault)
{
    *graph = (Graph){0};
    if (!find_vertices(graph, edges, fault))
        return false;
    AUTO_FREE uint64_t *arcs = NEW_ARRAY(uint64_t, 2 * edges->rows);
    graph->start = NEW_ARRAY(uint64_t, graph->vertices + 1);
    graph->neighbour = NEW_ARRAY(uint32_t, 2 * edges->rows);
    if (!arcs || !graph->start || !graph->neighbour)
        return fault_no_memory(fault);

    size_t count = list_arcs(graph, edges, arcs), kept = 0;
    for (size_t a = 0; a < count; a++) {
        if (a > 0 && arcs[a] == arcs[a - 1])
            continue;
        graph->neighbour[kept++] = (uint32_t)arcs[a];
        graph->start[(arcs[a] >> 32) + 1]++;
    }
    for (size_t v = 0; v < graph->vertices; v++)
        graph->start[v + 1] += graph->start[v];
    graph->repeated_edges = (count - kept) / 2;
    return true;
}

void graph_clear(Graph *graph)
{
    free(graph->id);
    free(graph->start);
    free(graph->neighbour);
}
