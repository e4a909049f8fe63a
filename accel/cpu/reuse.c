#include "accel/cpu/reuse.h"

#include <math.h>
#include <omp.h>

#include "accel/cpu/row_cache.h"
#include "accel/cpu/square.h"

enum {
    CACHE_BYTES = 512 << 20,
    LONG_FIT_THREAD_BYTES = 1 << 30, /* instead, for each thread */
    SCRATCH_BYTES = 32 << 20,        /* for an engine that must store its values to sum them */
    NEEDED_LISTS = 5,
    PANEL_BYTES = 3 << 20,
    FEW_ROWS = 1024,       /* so few lie in the first cache, and cheap values are quicker afresh */
    RECENT_VECTORS = 1024, /* those of the last few rounds, of which many soon change again */
    SPARSEST_HEIR = 8,     /* a problem reads a spare cache if it has one row in so many */
};

/* For a kernel value of four bytes: a cheaper one is as quick to compute as to read back. Costs
 * are in cycles of the widest vectors, so narrower ones take longer over the same cost. */
static const double CHEAP_COST[ISA_COUNT] = {
    [ISA_PORTABLE] = 1.1, [ISA_AVX2] = 1.1, [ISA_AVX512] = 4};
/* More threads than these share the memory's bandwidth, and so need dearer values. */
static const double THREADS_AT_FULL_SPEED = 4;
/* The rows may be so many times the cache, if they are dear enough. */
static const double MOST_EXCESS = 2.5;
/* From this cost, in the same terms, it pays to keep only the recent vectors' rows. */
static const double RECENT_COST = 8;
/* The share of a dear problem's rows that are expected to become vectors. */
static const double EXPECTED_VECTORS = 0.4;
/* A problem with this share of the matrix's rows keeps values for all, as other folds need them. */
static const double NEARLY_ALL = 0.75;
/* A larger cache starts empty, and its memory must be cleared. That pays once the usual one has
 * lost, and computed again, so many times what it holds. */
static const double LONG_FIT_LOSSES = 2;
/* Moving a value to a shorter row costs as much as so many reads. */
static const double NARROWING_READS = 2;
/* Rows that are longer than so many times the active rows are shortened at once. */
static const double MOST_SPARE_WIDTH = 1.3;

/* What one problem's cache may take. The caches leave room for all that a fit cannot do without:
 * the rows' tiles and postings in a few lists and precisions, and each thread's panels. */
static size_t allowance_up_to(const AccelData *data, size_t most)
{
    size_t limit = data->device->budget.limit;
    size_t list = divide_up(data->x.rows, line_words(data)) * data->shape.tile_bytes +
                  (data->rare ? matrix_length(&data->x) * 2 * data->kernels->word_bytes : 0);
    size_t needed =
        smaller(limit, NEEDED_LISTS * list + (size_t)PANEL_BYTES * data->device->threads);
    return smaller(smaller(most, limit / 4), (limit - needed) / 2) / omp_get_num_threads();
}

static size_t allowance(const AccelProblem *problem)
{
    const AccelData *data = problem->data;
    bool grows = data->value_cost >= DEAR_COST && problem->cache &&
                 (double)problem->cache->lost_bytes > LONG_FIT_LOSSES * CACHE_BYTES;
    return allowance_up_to(data, grows ? (size_t)LONG_FIT_THREAD_BYTES * data->device->threads
                                       : CACHE_BYTES);
}

/* Only tiles can sum kernel values without storing them. */
static bool must_store(const AccelData *data)
{
    return data->rows != tiles_rows;
}

static size_t square_bytes(const AccelData *data, size_t rows)
{
    return rows * stored_row_bytes(data, rows);
}

/* Whether rows of this length stay whole while the active rows shrink. */
static bool keeps_whole(const AccelData *data, size_t rows)
{
    return data->value_cost >= DEAR_COST && EXPECTED_VECTORS * (double)square_bytes(data, rows) <=
                                                (double)allowance_up_to(data, CACHE_BYTES);
}

/* Few rows are hit unless a fair share of them fit, and the dearer a row is, the smaller the share
 * that pays. */
static bool worth_keeping(const AccelProblem *problem)
{
    const AccelData *data = problem->data;
    size_t rows = problem->active.count;
    if (!problem->in_rounds)
        return false;
    double cost = data->value_cost * sizeof(float) / (double)data->kernels->value_bytes;
    double least =
        CHEAP_COST[data->device->isa] * fmax(1, data->device->threads / THREADS_AT_FULL_SPEED);
    if (cost >= RECENT_COST && allowance(problem) >= RECENT_VECTORS * stored_row_bytes(data, rows))
        return true;
    bool pays = data->value_cost >= DEAR_COST || (cost >= least && rows > FEW_ROWS);
    return pays &&
           (double)allowance(problem) * fmin(cost, MOST_EXCESS) >= (double)square_bytes(data, rows);
}

/* Gives the cache a span for the active rows, and as much room as is worth having. */
static bool restart(AccelProblem *problem, AccelError *error)
{
    AccelData *data = problem->data;
    const RowList *active = &problem->active;
    if (!problem->cache && !(problem->cache = row_cache_new(data, error)))
        return false;
    RowCache *cache = problem->cache;
    bool keeping = worth_keeping(problem);
    bool whole_matrix = keeping && keeps_whole(data, data->x.rows) &&
                        (double)active->count >= NEARLY_ALL * (double)data->x.rows;
    size_t rows = whole_matrix ? data->x.rows : active->count, row = stored_row_bytes(data, rows);
    size_t wanted =
        keeping ? larger(rows, CHUNK) * row : smaller(SCRATCH_BYTES, MOST_FETCHED * row);
    wanted = smaller(wanted, allowance(problem));
    if (!buffer_reserve(&cache->places, &data->device->budget, problem->count, sizeof(uint32_t),
                        error) ||
        !row_cache_restart(cache, whole_matrix ? NULL : active->rows.bytes, rows, error))
        return false;
    bool roomy = wanted >= CHUNK * row && row_cache_reserve(cache, wanted, error);
    if (!roomy && !(must_store(data) && row_cache_reserve(cache, CHUNK * row, error)))
        return false;
    if (keeping && square_pays(data, rows, problem->square_expected) && cache->capacity >= rows &&
        !row_cache_fill_square(cache, error))
        return false;
    return row_cache_covers(cache, active, cache->places.bytes);
}

/* Whether the problem's cache, or else the data's spare one, spans the active rows. */
static bool find_cover(AccelProblem *problem)
{
    AccelData *data = problem->data;
    if (!problem->cache && problem->count * SPARSEST_HEIR >= data->x.rows)
        problem->cache = atomic_exchange(&data->spare_cache, NULL);
    RowCache *cache = problem->cache;
    return cache && cache->capacity >= CHUNK &&
           buffer_reserve(&cache->places, &data->device->budget, problem->count, sizeof(uint32_t),
                          &(AccelError){0}) &&
           row_cache_covers(cache, &problem->active, cache->places.bytes);
}

/* A few rows have been set aside, but the rest still fit, and reading past those few has not yet
 * cost what it would to cut them out. Many fits end before it does. */
static bool is_narrow_enough(const AccelProblem *problem)
{
    const RowCache *cache = problem->cache;
    double active = (double)problem->active.count;
    return problem->in_rounds && cache->capacity >= problem->active.count &&
           (double)cache->span.count <= MOST_SPARE_WIDTH * active &&
           (double)cache->needless_reads <= NARROWING_READS * (double)cache->filled * active;
}

/* Rows that began after some shrinking serve too little of a restore to be worth their memory. */
static bool is_too_wide(const AccelProblem *problem)
{
    const RowCache *cache = problem->cache;
    bool whole =
        cache->span.count >= problem->count && keeps_whole(problem->data, cache->span.count);
    return cache->span.count > problem->active.count &&
           (cache->overflowed || !(whole || is_narrow_enough(problem)));
}

static bool is_too_small(const AccelProblem *problem)
{
    const AccelData *data = problem->data;
    return problem->cache->values.size <
           smaller(allowance(problem), square_bytes(data, problem->active.count));
}

/* Returns whether problem->cache can serve the active rows, after adapting it to them. */
static bool follow(AccelProblem *problem, AccelError *error)
{
    bool worth = worth_keeping(problem);
    bool usable = problem->followed || find_cover(problem);
    if (usable && is_too_wide(problem))
        usable = worth && row_cache_narrow(problem->cache, &problem->active, error);
    if (usable && worth && is_too_small(problem))
        usable = false;
    if (!usable && (worth || must_store(problem->data)))
        usable = restart(problem, error);
    problem->followed = usable;
    return usable;
}

RowCache *reuse_follow(AccelProblem *problem, AccelError *error)
{
    if (problem->followed && problem->excerpt && !problem->cache->overflowed)
        return problem->excerpt;
    row_cache_free(problem->excerpt);
    problem->excerpt = NULL;
    if (!follow(problem, error))
        return NULL;

    /* Whole rows are mostly skipped once few rows are active, and reading them is a waste. */
    RowCache *cache = problem->cache;
    if (problem->in_rounds && cache->span.count > FEW_ROWS + 2 * problem->active.count) {
        problem->excerpt = row_cache_new(problem->data, error);
        if (problem->excerpt && row_cache_excerpt(problem->excerpt, cache, &problem->active, error))
            return problem->excerpt;
    }
    row_cache_free(problem->excerpt);
    problem->excerpt = NULL;
    return cache;
}

static void add_rows(RowList *span, char *const *rows, const double *coef, size_t count)
{
    const AccelData *data = span->data;
    size_t lines = list_lines(span), line = line_words(data);
    size_t step = clamp(divide_up(lines, 4 * data->device->threads), 1, SPAN_LINES);
#pragma omp parallel for num_threads(threads_for(data, (double)(count * span->count)))             \
    schedule(dynamic)
    for (size_t first = 0; first < lines; first += step)
        for (size_t v = 0; v < count; v += CHUNK)
            data->kernels->add_stored(rows + v, first * line * data->kernels->value_bytes, coef + v,
                                      smaller(CHUNK, count - v), smaller(step, lines - first),
                                      (double *)span->sums.bytes + first * line);
}

static bool apply_from_cache(AccelProblem *problem, RowCache *cache, const uint32_t *vectors,
                             const double *coef, size_t count, AccelError *error)
{
    double *sums = memset(cache->span.sums.bytes, 0, cache->span.count * sizeof *sums);
    size_t batch =
        smaller(smaller(cache->capacity, problem->cache->capacity), MOST_FETCHED) / CHUNK * CHUNK;
    for (size_t first = 0; first < count; first += batch) {
        size_t some = smaller(batch, count - first);
        char *rows[MOST_FETCHED];
        if (!row_cache_fetch(cache, vectors + first, some, rows, error))
            return false;
        add_rows(&cache->span, rows, coef + first, some);
    }
    cache->needless_reads += count * (cache->span.count - problem->active.count);
    const uint32_t *places = cache->places.bytes;
    double *f = problem->active_f.bytes;
#pragma omp parallel for num_threads(threads_for_rows(problem->data, problem->active.count))
    for (size_t a = 0; a < problem->active.count; a++)
        f[a] += sums[places[a]];
    return true;
}

bool apply_afresh(SumsEngine *engine, AccelProblem *problem, const uint32_t *vectors,
                  const double *coef, size_t count, AccelError *error)
{
    if (count == 0)
        return true;
    bool applied = engine(&problem->active, vectors, coef, count, error);
    double *f = problem->active_f.bytes, *sums = problem->active.sums.bytes;
#pragma omp parallel for num_threads(threads_for_rows(problem->data, problem->active.count))
    for (size_t a = 0; a < problem->active.count; a++) {
        f[a] += sums[a];
        sums[a] = 0;
    }
    return applied;
}

bool reusing_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                   AccelError *error)
{
    if (count == 0 || problem->active.count == 0)
        return true;
    RowCache *cache = reuse_follow(problem, error);
    if (cache)
        return apply_from_cache(problem, cache, vectors, coef, count, error);
    return !must_store(problem->data) &&
           apply_afresh(tiles_apply, problem, vectors, coef, count, error);
}

void reuse_end(AccelProblem *problem)
{
    AccelData *data = problem->data;
    RowCache *cache = problem->cache;
    if (cache && cache->span.count == data->x.rows && !cache->overflowed &&
        keeps_whole(data, data->x.rows))
        cache = atomic_exchange(&data->spare_cache, cache);
    row_cache_free(cache);
    row_cache_free(problem->excerpt);
}
