/* A working set's own kernel values, picked out of the rows that its problem has kept. */
#include "accel/cpu/gather.h"
#include "accel/cpu/reuse.h"
#include "accel/cpu/row_cache.h"

/* Of the vectors in one call. */
typedef struct {
    const char *stored[MOST_FETCHED]; /* each one's row, or NULL */
    size_t misses;
    uint32_t miss[MOST_FETCHED]; /* the places in the call of those that have none */
    uint32_t missing_vector[MOST_FETCHED];
    char *missing_out[MOST_FETCHED];
} Lookup;

static void look_up(Lookup *lookup, const RowCache *cache, const uint32_t *vectors, size_t count,
                    char *const *out)
{
    lookup->misses = 0;
    for (size_t v = 0; v < count; v++) {
        lookup->stored[v] = row_cache_find(cache, vectors[v]);
        lookup->miss[lookup->misses] = v;
        lookup->missing_vector[lookup->misses] = vectors[v];
        lookup->missing_out[lookup->misses] = out[v];
        lookup->misses += !lookup->stored[v];
    }
}

/* Of the vectors after v, or else v's own. */
static const char *next_stored(const Lookup *lookup, size_t v, size_t count)
{
    for (size_t next = v + 1; next < count; next++)
        if (lookup->stored[next])
            return lookup->stored[next];
    return lookup->stored[v];
}

/* A missing row holds, at its front, its values against the other missing vectors. They move to
 * their places, and the rest come from across the diagonal. */
SPECIALISED void complete_row(size_t size, const Lookup *lookup, size_t count, char *const *out,
                              size_t own)
{
    for (size_t v = count, left = lookup->misses; v-- > 0;)
        memmove(out[own] + v * size,
                lookup->stored[v] ? out[v] + own * size : out[own] + --left * size, size);
}

static bool complete_square(AccelProblem *problem, const Lookup *lookup, size_t count,
                            char *const *out, AccelError *error)
{
    if (!row_list_fill(&problem->strangers, lookup->missing_vector, NULL, lookup->misses, error) ||
        !tiles_rows(&problem->strangers, lookup->missing_vector, lookup->misses,
                    lookup->missing_out, error))
        return false;
    size_t size = problem->data->kernels->value_bytes;
#pragma omp parallel for num_threads(                                                              \
    threads_for(problem->data, 4.0 * (double)(lookup->misses * count)))
    for (size_t m = 0; m < lookup->misses; m++)
        BY_SIZE(size, complete_row, lookup, count, out, lookup->miss[m]);
    return true;
}

static bool pick_values(AccelProblem *problem, const RowCache *cache, const uint32_t *places,
                        const uint32_t *vectors, size_t count, char *const *out, AccelError *error)
{
    const AccelData *data = problem->data;
    RowList *active = &problem->active;
    Lookup lookup;
    look_up(&lookup, cache, vectors, count, out);
#pragma omp parallel for num_threads(threads_for(data, (double)(count * active->count)))           \
    schedule(dynamic, 16)
    for (size_t v = 0; v < count; v++)
        if (lookup.stored[v])
            gather_ahead(data->kernels->value_bytes, out[v], lookup.stored[v],
                         next_stored(&lookup, v, count), places, active->count);
    if (lookup.misses == 0)
        return true;

    /* Only the dense layout gives K(x, z) and K(z, x) the same bits. */
    bool square = data->shape.dense && count == active->count &&
                  memcmp(vectors, active->rows.bytes, count * sizeof *vectors) == 0;
    return square ? complete_square(problem, &lookup, count, out, error)
                  : data->rows(active, lookup.missing_vector, lookup.misses, lookup.missing_out,
                               error);
}

bool borrowed_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, char *const *out,
                   AccelError *error)
{
    const AccelData *data = problem->data;
    RowList *active = &problem->active;
    AccelProblem *lender = problem->lender;
    if (lender)
        lender->in_rounds = true;
    bool worth_picking = lender && data->apply != linear_apply && data->value_cost >= DEAR_COST;
    RowCache *cache = worth_picking ? reuse_follow(lender, error) : NULL;
    Buffer places = {0};
    bool kept =
        cache &&
        buffer_reserve(&places, &data->device->budget, active->count, sizeof(uint32_t), error) &&
        row_cache_covers(cache, active, places.bytes);
    bool done = kept ? pick_values(problem, cache, places.bytes, vectors, count, out, error)
                     : data->rows(active, vectors, count, out, error);
    buffer_release(&places);
    return done;
}
