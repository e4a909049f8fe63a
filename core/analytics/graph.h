/* An undirected graph without loops or repeated edges, and its measures. docs/analytics.md defines
 * them. A measure that is undefined is NAN. */
#pragma once

#include "core/analytics/common.h"

typedef struct {
    size_t vertices;
    double *id;      /* ascending: vertex v is called id[v] */
    uint64_t *start; /* its neighbours are neighbour[start[v]] up to neighbour[start[v + 1]] */
    uint32_t *neighbour;
    uint64_t self_loops; /* these two count the edges that were dropped */
    uint64_t repeated_edges;
} Graph;

/* Each row of `edges` names two vertices, in columns 1 and 2. Clear it even after a failure. */
MUST_CHECK bool graph_init(Graph *graph, const AccelMatrix *edges, Fault *fault);
void graph_clear(Graph *graph);

static inline size_t graph_degree(const Graph *graph, size_t vertex)
{
    return graph->start[vertex + 1] - graph->start[vertex];
}

static inline uint64_t graph_edges(const Graph *graph)
{
    return graph->start[graph->vertices] / 2;
}

typedef struct {
    uint32_t component;    /* the first vertex of its component */
    uint32_t reach;        /* the size of its component */
    uint32_t eccentricity; /* within it */
    uint64_t triangles;
    double clustering;
    double closeness;
    double betweenness;
} VertexMeasures;

typedef struct {
    VertexMeasures *vertex;
    uint64_t *pairs_at; /* by distance, from 1 to the diameter */
    size_t diameter;
    size_t components;
    size_t largest_component;
    uint64_t triangles;
    double average_path;
    double efficiency;
    double clustering;
    double transitivity;
    double assortativity;
    double mean_betweenness;
    double mean_closeness;
} GraphMeasures;

/* Takes time in proportion to vertices times edges, and gives the same bits at any thread count.
 * The monitor is told how many vertices are finished. Clear the measures even after a failure. */
MUST_CHECK bool graph_measure(const Graph *graph, unsigned threads, const FitMonitor *monitor,
                              GraphMeasures *measures, Fault *fault);
void graph_measures_clear(GraphMeasures *measures);
