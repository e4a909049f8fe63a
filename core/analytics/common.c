#include "core/analytics/common.h"

enum {
    FEW_COLUMNS = 1 << 14
};

const AccelAnalytics *analytics_of(const Accel *accel, Fault *fault)
{
    if (!accel->plugin->analytics)
        fault_set(fault, ERR_DEVICE_UNSUPPORTED, "%s runs no profile or k-means", accel->info.id);
    return accel->plugin->analytics;
}

bool analysis_proceed(const FitMonitor *monitor, FitProgress progress, Fault *fault)
{
    return monitor_proceed(monitor, &progress) ||
           fault_set(fault, ERR_CANCELLED, "the job was cancelled");
}

bool compact_init(Compact *compact, const AccelMatrix *original, Fault *fault)
{
    *compact = (Compact){.x = *original};
    AccelMatrix *x = &compact->x;
    bool renumber = x->columns > FEW_COLUMNS;
    if (renumber && !columns_renumber(&compact->map, x, fault))
        return false;
    compact->source = NEW_ARRAY(uint32_t, x->columns);
    if (!compact->source)
        return fault_no_memory(fault);
    for (size_t c = 0; c < x->columns; c++)
        compact->source[c] = c;
    for (size_t r = 0; renumber && r < x->rows; r++)
        for (RowEntry entry = row_entries(original, r); next_entry(&entry);)
            compact->source[columns_lookup(&compact->map, entry.column)] = entry.column;
    return true;
}

void compact_clear(Compact *compact)
{
    columns_clear(&compact->map);
    free(compact->source);
}
