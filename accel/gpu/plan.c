#include "accel/gpu/plan.h"
#include "accel/gpu/batch.h"
#include "accel/gpu/store.h"
#include "accel/host_memory.h"

enum {
    PROBES = 16,
    /* A batch is not worth a cache that holds fewer than a few working sets. */
    LINES_IN_A_BATCH = 4 * SET,
    /* The heap and the mail, with their room to grow. */
    BYTES_FOR_A_VARIABLE = 512,
};

/* A line of a shared store is longer than any one user needs, by at most this factor. That admits
 * four folds or more, but no two pairs of equal classes. Two squares never grow by sharing. */
static const double MOST_STRETCH = 4.0 / 3;

typedef struct {
    Store **stores;
    size_t count;
    uint32_t *marks; /* for each row of the largest matrix */
} Plan;

/* The problem's rows are marked. */
static bool is_worth_sharing(const Store *store, const Smo *smo, const uint32_t *marks)
{
    if (store->data != smo->problem->data || store->square != smo->whole || !store->width)
        return false;
    size_t found = 0; /* a few probes rule out most of many class pairs */
    for (size_t probe = 0; probe < PROBES; probe++)
        found += marks[store->rows[store->width * (2 * probe + 1) / PROBES / 2]];
    if (2 * found <= PROBES)
        return false;
    size_t rows = smo->problem->count, width = rows;
    for (size_t c = 0; c < store->width; c++)
        width += !marks[store->rows[c]];
    return (double)width <= MOST_STRETCH * (double)smaller(rows, store->fewest_rows);
}

static void mark_rows(uint32_t *marks, const AccelProblem *problem, bool mark)
{
    for (size_t p = 0; p < problem->count; p++)
        marks[problem->rows[p]] = mark;
}

static bool find_store(Plan *plan, Smo *smo, AccelError *error)
{
    Store *store = NULL;
    mark_rows(plan->marks, smo->problem, true);
    for (size_t s = 0; s < plan->count && !store; s++)
        if (is_worth_sharing(plan->stores[s], smo, plan->marks))
            store = plan->stores[s];
    mark_rows(plan->marks, smo->problem, false);
    if (!store_join(smo, store, plan->marks, error))
        return false;
    if (!store)
        plan->stores[plan->count++] = smo->store;
    return true;
}

static uint64_t block_bytes(const Smo *smo)
{
    return smo->whole ? 0 : smo->problem->data->real_size * SET * SET;
}

/* It is rounded up, so that whatever follows is aligned for either precision. */
static uint64_t line_bytes(const Store *store)
{
    return divide_up(store->width * store->data->real_size, sizeof(double)) * sizeof(double);
}

static size_t fewest_lines(const Store *store)
{
    return store->square ? store->width : 1;
}

/* Every cache gets the same share of the lines that it could use. */
static bool place(AccelDevice *device, const Plan *plan, AccelError *error)
{
    uint64_t used = 0;
    for (Smo *smo = device->smos; smo; smo = smo->next) {
        smo->block = used;
        used += block_bytes(smo);
    }
    uint64_t least = used;
    double more = 0;
    for (size_t s = 0; s < plan->count; s++) {
        const Store *store = plan->stores[s];
        least += fewest_lines(store) * line_bytes(store);
        more += (double)(store->width - fewest_lines(store)) * (double)line_bytes(store);
    }
    Budget *budget = &device->budget;
    uint64_t wanted = least + (more < (double)budget->total ? (uint64_t)more : budget->total);
    if (!budget_renew_values(budget, least, wanted, error))
        return false;

    uint64_t spare = budget->values.bytes - least;
    double share = (double)spare < more ? (double)spare / more : 1;
    for (size_t s = 0; s < plan->count; s++) {
        Store *store = plan->stores[s];
        size_t extra = (size_t)(share * (double)(store->width - fewest_lines(store)));
        extra = smaller(extra, spare / larger(line_bytes(store), 1));
        spare -= extra * line_bytes(store);
        if (!store_settle(store, used, fewest_lines(store) + extra, error))
            return false;
        used += store->line_count * line_bytes(store);
    }
    return true;
}

bool plan_values(AccelDevice *device, AccelError *error)
{
    if (device->planned && device->budget.values.memory)
        return true;
    size_t problems = 0, rows = 0;
    for (Smo *smo = device->smos; smo; smo = smo->next, problems++) {
        store_leave(smo);
        rows = larger(rows, smo->problem->data->rows);
    }
    Plan plan = {host_new(problems, sizeof(Store *), error),
                 .marks = host_new(rows, sizeof(uint32_t), error)};
    bool found = plan.stores && plan.marks;
    for (Smo *smo = device->smos; found && smo; smo = smo->next)
        found = find_store(&plan, smo, error);
    device->planned = found && place(device, &plan, error);
    free(plan.stores);
    free(plan.marks);
    return device->planned;
}

/* It counts on no sharing, and on float64, in which any fit may have to go on. */
size_t plan_batch_size(AccelDevice *device, size_t rows, size_t halves)
{
    uint64_t values = rows * halves <= WHOLE ? rows * rows : rows * LINES_IN_A_BATCH + SET * SET;
    uint64_t room = budget_for_values(&device->budget);
    /* Rounds find their other memory in the eighth that the values leave. */
    uint64_t bytes = larger(values * sizeof(double), 8 * rows * halves * BYTES_FOR_A_VARIABLE);
    return clamp(room / larger(bytes, 1), 1, MOST_MEMBERS);
}
