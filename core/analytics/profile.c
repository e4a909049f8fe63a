/* The device sums and sorts a batch of columns at a time, and the host reads the results. */
#include "core/analytics/profile.h"

#include <math.h>
#include <omp.h>

#include "core/analytics/correlation.h"
#include "core/analytics/distribution.h"

enum {
    BATCH_ENTRIES = 1 << 22,
    TALLY_PADDING = 32, /* keeps one thread's counts out of the next one's cache line */
};

typedef struct {
    const Accel *accel;
    const ProfileInput *input;
    const FitMonitor *monitor;
    Profile *profile;
    Compact compact;
    Transposed transposed;
    uint32_t *class_sizes;
    uint32_t *tallies;
} Profiler;

typedef struct {
    size_t first; /* column */
    AccelLists lists;
    AccelMoments *moments;
    double *sorted;
    uint32_t *order;
} Batch;

static bool prepare(Profiler *profiler, Fault *fault)
{
    const ProfileInput *input = profiler->input;
    Profile *profile = profiler->profile;
    unsigned threads = profiler->accel->host_threads;
    if (!compact_init(&profiler->compact, &input->x, fault) ||
        !transposed_init(&profiler->transposed, &profiler->compact.x, input->label, threads, fault))
        return false;
    Transposed *transposed = &profiler->transposed;
    transposed->rank = BIG_ARRAY(double, transposed->start[transposed->columns]);
    profile->count = profiler->compact.x.columns;
    profile->columns = NEW_ARRAY(ColumnProfile, profile->count + 1);
    profiler->class_sizes = NEW_ARRAY(uint32_t, input->classes);
    profiler->tallies = NEW_ARRAY(uint32_t, (input->classes + TALLY_PADDING) * threads);
    if (!transposed->rank || !profile->columns || !profiler->class_sizes || !profiler->tallies)
        return fault_no_memory(fault);

    for (size_t c = 0; c <= profile->count; c++) {
        ColumnProfile *column = &profile->columns[c];
        *column = (ColumnProfile){.with_label = {NAN, NAN}, .separation = NAN};
        if (c == profile->count) {
            column->is_category = input->label_is_category;
            profile->label = input->label ? column : NULL;
        } else {
            column->column = profiler->compact.source[c];
            column->is_category = input->is_category && input->is_category[column->column];
        }
    }
    for (size_t row = 0; input->classes && row < input->x.rows; row++)
        profiler->class_sizes[input->class[row]]++;
    return true;
}

/* Where the batch that starts at this column ends. It has a column for each thread at least. */
static size_t end_of_batch(const Profiler *profiler, size_t first)
{
    const Transposed *transposed = &profiler->transposed;
    size_t end = first, filled = 0;
    for (; end < transposed->columns; end++) {
        if (filled >= profiler->accel->host_threads &&
            transposed->start[end + 1] - transposed->start[first] > BATCH_ENTRIES)
            break;
        filled += column_entries(transposed, end) > 0;
    }
    return end;
}

static void read_column(Profiler *profiler, const Batch *batch, size_t column)
{
    Transposed *transposed = &profiler->transposed;
    const ProfileInput *input = profiler->input;
    ColumnProfile *profile = &profiler->profile->columns[column];
    size_t offset = transposed->start[column] - transposed->start[batch->first];
    SortedColumn sorted = sorted_column(transposed, column, batch->sorted + offset, //
                                        batch->order + offset);
    describe_column(transposed, &sorted, batch->moments[column - batch->first], profile);
    if (input->classes && profile != profiler->profile->label)
        profile->separation = class_separation(
            transposed, &sorted, profile->is_category,
            &(RowClasses){input->classes, input->class, profiler->class_sizes},
            profiler->tallies + (input->classes + TALLY_PADDING) * omp_get_thread_num());
}

static bool read_batch(Profiler *profiler, const Batch *batch, Fault *fault)
{
    const Accel *accel = profiler->accel;
    const AccelAnalytics *device = accel->plugin->analytics;
    AccelError error;
    if (!device->summarise(accel->device, &batch->lists, batch->moments, &error) ||
        !device->sort(accel->device, &batch->lists, batch->sorted, batch->order, &error))
        return fault_from_accel(fault, &error);
    size_t end = batch->first + batch->lists.count;
#pragma omp parallel for schedule(dynamic) num_threads(accel->host_threads)
    for (size_t column = batch->first; column < end; column++)
        read_column(profiler, batch, column);
    return analysis_proceed(profiler->monitor, (FitProgress){.finished = end}, fault);
}

static bool read_columns(Profiler *profiler, Fault *fault)
{
    const Transposed *transposed = &profiler->transposed;
    size_t room = 0;
    for (size_t first = 0, end; first < transposed->columns; first = end) {
        end = end_of_batch(profiler, first);
        size_t entries = transposed->start[end] - transposed->start[first];
        room = entries > room ? entries : room;
    }
    AUTO_FREE AccelMoments *moments = NEW_ARRAY(AccelMoments, transposed->columns);
    AUTO_FREE double *sorted = BIG_ARRAY(double, room);
    AUTO_FREE uint32_t *order = BIG_ARRAY(uint32_t, room);
    if (!moments || !sorted || !order)
        return fault_no_memory(fault);
    for (size_t first = 0, end; first < transposed->columns; first = end) {
        end = end_of_batch(profiler, first);
        AccelLists lists = {end - first, transposed->start + first, transposed->value};
        if (!read_batch(profiler, &(Batch){first, lists, moments, sorted, order}, fault))
            return false;
    }
    return true;
}

bool profile_make(const Accel *accel, const ProfileInput *input, const FitMonitor *monitor,
                  Profile *profile, Fault *fault)
{
    *profile = (Profile){0};
    Profiler profiler = {.accel = accel, .input = input, .monitor = monitor, .profile = profile};
    Correlator correlator = {accel, &profiler.transposed, monitor, profile};
    bool made = analytics_of(accel, fault) && prepare(&profiler, fault) &&
                read_columns(&profiler, fault) && correlate_with_label(&correlator, fault) &&
                correlate_pairs(&correlator, fault);
    compact_clear(&profiler.compact);
    transposed_clear(&profiler.transposed);
    free(profiler.class_sizes);
    free(profiler.tallies);
    return made;
}

void profile_clear(Profile *profile)
{
    free(profile->columns);
    free(profile->compared_columns);
    for (Coefficient k = 0; k < COEFFICIENTS; k++)
        free(profile->correlation[k]);
}
