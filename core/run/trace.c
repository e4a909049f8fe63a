#include "core/run/trace.h"

#include <math.h>

static void halve(Trace *trace)
{
    trace->count /= 2;
    trace->halvings++;
    for (size_t i = 0; i < trace->count; i++) {
        trace->iterations[i] = trace->iterations[2 * i];
        trace->gap[i] = trace->gap[2 * i];
    }
}

void trace_offer(Trace *trace, uint64_t iterations, double gap)
{
    if (!isfinite(gap) || (trace->count && iterations <= trace->iterations[trace->count - 1]) ||
        trace->offers++ % (UINT64_C(1) << trace->halvings))
        return;
    if (trace->count == TRACE_POINTS)
        halve(trace);
    trace->iterations[trace->count] = iterations;
    trace->gap[trace->count++] = gap;
}

json_t *trace_json(const Trace *trace, uint64_t iterations, double gap)
{
    json_t *points = json_array();
    for (size_t i = 0; i < trace->count && trace->iterations[i] < iterations; i++)
        json_array_append_new(points,
                              json_pack("[If]", (json_int_t)trace->iterations[i], trace->gap[i]));
    json_array_append_new(points, json_pack("[If]", (json_int_t)iterations, gap));
    return points;
}
