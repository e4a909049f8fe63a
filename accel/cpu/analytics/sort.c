/* A stable distribution sort. Values are distributed into buckets of equal range, and each bucket
 * is sorted in the same way, down to a few values that are sorted by insertion.
 *
 * Most data spreads well over a range of values, and the first pass uses that. Later passes divide
 * the range of the values' bits, which bounds the depth whatever the data. */
#include <math.h>
#include <omp.h>
#include <string.h>

#include "accel/cpu/analytics/analytics.h"
#include "accel/cpu/cpu.h"

enum {
    FEW = 24,            /* values that are sorted by insertion */
    SHORT = 1 << 16,     /* values that one thread sorts, within its cache */
    LONG_BUCKETS = 2048, /* as many streams of writes as the cache bears */
};

typedef struct {
    const double *value;
    const uint32_t *place; /* NULL: 0, 1, 2 and so on */
    size_t count;
} Source;

typedef struct {
    double *value;
    uint32_t *place;
} Target;

typedef struct {
    double value[SHORT];
    uint32_t place[SHORT];
    uint32_t next[SHORT + 1];
} SortBuffers;

typedef struct {
    AccelDevice *device;
    SortBuffers *buffers; /* one for each thread */
    AccelError *error;
} Sorter;

/* Never puts a smaller value in a later bucket, nor the least and the greatest in the same one. */
typedef struct {
    double least;
    double per_value; /* 0: go by the bits */
    unsigned shift;
} Bucketing;

static uint64_t ordinal(double value)
{
    uint64_t bits, sign = UINT64_C(1) << 63;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (sign | -(bits >> 63));
}

static Bucketing bucketing_for(double least, double most, size_t buckets, bool by_value)
{
    double per_value = by_value ? (double)(buckets - 1) / (most - least) : 0;
    Bucketing bucketing = {least, isfinite(per_value) ? per_value : 0, 0};
    while ((ordinal(most) - ordinal(least)) >> bucketing.shift >= buckets)
        bucketing.shift++;
    return bucketing;
}

static inline size_t bucket_of(Bucketing bucketing, double value)
{
    return bucketing.per_value > 0 ? (uint32_t)((value - bucketing.least) * bucketing.per_value)
                                   : (ordinal(value) - ordinal(bucketing.least)) >> bucketing.shift;
}

static uint32_t place_at(Source source, size_t v)
{
    return source.place ? source.place[v] : v;
}

static Target target_at(Target target, size_t offset)
{
    return (Target){target.value + offset, target.place + offset};
}

static Source copy_of(Target from, size_t count, Target room)
{
    return (Source){memcpy(room.value, from.value, count * sizeof *room.value),
                    memcpy(room.place, from.place, count * sizeof *room.place), count};
}

/* The source may be the target. */
static void insert_all(Source source, Target target)
{
    for (size_t v = 0; v < source.count; v++) {
        double value = source.value[v];
        uint32_t place = place_at(source, v);
        size_t to = v;
        for (; to > 0 && target.value[to - 1] > value; to--) {
            target.value[to] = target.value[to - 1];
            target.place[to] = target.place[to - 1];
        }
        target.value[to] = value;
        target.place[to] = place;
    }
}

static void count_buckets(Bucketing bucketing, Source source, size_t first, size_t end,
                          uint32_t *count)
{
    for (size_t v = first; v < end; v++)
        count[bucket_of(bucketing, source.value[v])]++;
}

static void distribute(Bucketing bucketing, Source source, size_t first, size_t end, uint32_t *next,
                       Target target)
{
    for (size_t v = first; v < end; v++) {
        size_t to = next[bucket_of(bucketing, source.value[v])]++;
        target.value[to] = source.value[v];
        target.place[to] = place_at(source, v);
    }
}

static void find_range(Source source, unsigned threads, double *least, double *most)
{
    double low = source.value[0], high = low;
#pragma omp parallel for simd reduction(min                                                        \
                                        : low) reduction(max                                       \
                                                         : high)                                   \
    num_threads(threads) if (parallel                                                              \
                             : threads > 1)
    for (size_t v = 0; v < source.count; v++) {
        low = source.value[v] < low ? source.value[v] : low;
        high = source.value[v] > high ? source.value[v] : high;
    }
    *least = low;
    *most = high;
}

/* Distributes into as many buckets as there are values. One pass of insertion then finishes them
 * all, once the crowded ones are sorted. The source may lie in `work`. */
static void sort_short(Source source, Target target, SortBuffers *work, // NOLINT(misc-no-recursion)
                       bool by_value)
{
    size_t count = source.count;
    double least = 0, most = 0;
    if (count > FEW)
        find_range(source, 1, &least, &most);
    if (least == most) {
        insert_all(source, target);
        return;
    }
    Bucketing bucketing = bucketing_for(least, most, count, by_value);
    uint32_t *next = memset(work->next, 0, (count + 1) * sizeof *next), fullest = 0;
    count_buckets(bucketing, source, 0, count, next + 1);
    for (size_t b = 1; b <= count; b++) {
        fullest = next[b] > fullest ? next[b] : fullest;
        next[b] += next[b - 1];
    }
    distribute(bucketing, source, 0, count, next, target);

    for (size_t first = 0, end = 0; fullest > FEW && first < count; first = end) {
        size_t bucket = bucket_of(bucketing, target.value[first]);
        while (end < count && bucket_of(bucketing, target.value[end]) == bucket)
            end++;
        Target crowd = target_at(target, first);
        if (end - first > FEW)
            sort_short(copy_of(crowd, end - first, (Target){work->value, work->place}), crowd, work,
                       false);
    }
    insert_all((Source){target.value, target.place, count}, target);
}

/* Each thread distributes one share of the values. Bucket b starts at start[b]. */
static bool distribute_long(const Sorter *sorter, Bucketing bucketing, Source source, Target target,
                            uint32_t start[LONG_BUCKETS + 1])
{
    size_t shares = sorter->device->threads, count = source.count;
    Buffer counts = {0};
    if (!buffer_zeros(&counts, &sorter->device->budget, shares * LONG_BUCKETS, sizeof(uint32_t),
                      sorter->error))
        return false;
    uint32_t(*next)[LONG_BUCKETS] = counts.bytes;
#pragma omp parallel for num_threads(shares)
    for (size_t s = 0; s < shares; s++)
        count_buckets(bucketing, source, count * s / shares, count * (s + 1) / shares, next[s]);
    start[0] = 0;
    for (size_t b = 0; b < LONG_BUCKETS; b++) {
        start[b + 1] = start[b];
        for (size_t s = 0; s < shares; s++) {
            start[b + 1] += next[s][b];
            next[s][b] = start[b + 1] - next[s][b];
        }
    }
#pragma omp parallel for num_threads(shares)
    for (size_t s = 0; s < shares; s++)
        distribute(bucketing, source, count * s / shares, count * (s + 1) / shares, next[s],
                   target);
    buffer_release(&counts);
    return true;
}

static bool sort_long(const Sorter *sorter, Source source, // NOLINT(misc-no-recursion)
                      Target target, bool by_value)
{
    double least, most;
    find_range(source, sorter->device->threads, &least, &most);
    if (least == most) {
        insert_all(source, target);
        return true;
    }
    uint32_t start[LONG_BUCKETS + 1];
    if (!distribute_long(sorter, bucketing_for(least, most, LONG_BUCKETS, by_value), source, target,
                         start))
        return false;

#pragma omp parallel for schedule(dynamic, 8) num_threads(sorter->device->threads)
    for (size_t b = 0; b < LONG_BUCKETS; b++) {
        SortBuffers *work = &sorter->buffers[omp_get_thread_num()];
        Target bucket = target_at(target, start[b]);
        size_t count = start[b + 1] - start[b];
        if (count <= SHORT)
            sort_short(copy_of(bucket, count, (Target){work->value, work->place}), bucket, work,
                       true);
    }
    Buffer spare = {0};
    bool sorted = true;
    for (size_t b = 0; sorted && b < LONG_BUCKETS; b++) {
        Target bucket = target_at(target, start[b]);
        size_t count = start[b + 1] - start[b];
        if (count <= SHORT)
            continue;
        sorted = buffer_reserve(&spare, &sorter->device->budget, count,
                                sizeof(double) + sizeof(uint32_t), sorter->error);
        if (sorted) {
            Target room = {spare.bytes, (uint32_t *)((double *)spare.bytes + count)};
            sorted = sort_long(sorter, copy_of(bucket, count, room), bucket, false);
        }
    }
    buffer_release(&spare);
    return sorted;
}

static Source list_at(const AccelLists *lists, size_t l)
{
    return (Source){lists->value + lists->start[l], NULL, lists->start[l + 1] - lists->start[l]};
}

bool cpu_sort(AccelDevice *device, const AccelLists *lists, double *sorted, uint32_t *order,
              AccelError *error)
{
    Buffer buffers = {0};
    if (!buffer_reserve(&buffers, &device->budget, device->threads, sizeof(SortBuffers), error))
        return false;
    Sorter sorter = {device, buffers.bytes, error};
    Target all;
    all.value = sorted;
    all.place = order;

#pragma omp parallel for schedule(guided) num_threads(device->threads)
    for (size_t l = 0; l < lists->count; l++)
        if (list_at(lists, l).count <= SHORT)
            sort_short(list_at(lists, l), target_at(all, lists->start[l] - lists->start[0]),
                       &sorter.buffers[omp_get_thread_num()], true);
    bool done = true;
    for (size_t l = 0; done && l < lists->count; l++)
        if (list_at(lists, l).count > SHORT)
            done = sort_long(&sorter, list_at(lists, l),
                             target_at(all, lists->start[l] - lists->start[0]), true);
    buffer_release(&buffers);
    return done;
}
