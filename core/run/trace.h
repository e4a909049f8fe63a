/* How the gap fell during one fit, in a bounded number of points. Most jobs end too soon for their
 * progress to show it. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#define TRACE_POINTS 64

/* Starts as {0}. */
typedef struct {
    size_t count;
    unsigned halvings; /* one offer in 2^halvings is kept */
    uint64_t offers;
    uint64_t iterations[TRACE_POINTS];
    double gap[TRACE_POINTS];
} Trace;

void trace_offer(Trace *trace, uint64_t iterations, double gap);
/* [[iterations, gap], ...], ending at this point. */
json_t *trace_json(const Trace *trace, uint64_t iterations, double gap);
