#include "server/work/work.h"

#define FREE_SLICE (2 * G_TIME_SPAN_MILLISECOND)
#define TIME_SLICE (20 * G_TIME_SPAN_MILLISECOND)
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define MEMORY_TIMEOUT (20 * G_TIME_SPAN_SECOND)
#define ALLOWANCE_STEP (1 << 20)

struct RequestWork {
    ThreadPool *pool;
    const Request *request;
    Turn turn;
    ThreadPool *turn_at;   /* or NULL if it has none */
    int64_t slice_ends_at; /* 0 while it is not working */
    Claim held;
    Claim added; /* for what has been allowed, in whole steps */
    uint64_t allowed;
};

RequestWork *work_new(ThreadPool *pool, Budget *budget, const Request *request)
{
    GQuark owner = g_quark_from_string(request->owner);
    RequestWork *work = g_new(RequestWork, 1);
    *work = (RequestWork){pool, request, .turn.owner = owner, .held = {budget, owner, 0},
                          .added = {budget, owner, 0}};
    return work;
}

void work_free(RequestWork *work)
{
    work_finish(work, 0);
    g_free(work);
}

bool work_is_wanted(const RequestWork *work, Fault *fault)
{
    return !request_abandoned(work->request) ||
           fault_set(fault, ERR_CANCELLED, "the client has closed the connection");
}

int64_t work_poll_deadline(void)
{
    return g_get_monotonic_time() + POLL_INTERVAL;
}

void work_end_turn(RequestWork *work)
{
    if (work->turn_at)
        thread_pool_end(g_steal_pointer(&work->turn_at), &work->turn);
    work->slice_ends_at = 0;
}

void work_submit(RequestWork *work, Turn *turn)
{
    turn->owner = work->turn.owner;
    thread_pool_submit(work->pool, turn);
}

static bool await_at(const RequestWork *work, ThreadPool *pool, Turn *turn, Fault *fault)
{
    while (work_is_wanted(work, fault))
        if (thread_pool_await(pool, turn, work_poll_deadline()))
            return true;
    return false;
}

bool work_await(RequestWork *work, Turn *turn, Fault *fault)
{
    work_end_turn(work);
    return await_at(work, work->pool, turn, fault);
}

bool work_take_turn_at(RequestWork *work, ThreadPool *pool, Fault *fault)
{
    work_end_turn(work);
    thread_pool_submit(pool, &work->turn);
    if (!await_at(work, pool, &work->turn, fault)) {
        thread_pool_end(pool, &work->turn);
        return false;
    }
    work->turn_at = pool;
    work->slice_ends_at = g_get_monotonic_time() + TIME_SLICE;
    return true;
}

bool work_take_turn(RequestWork *work, Fault *fault)
{
    return work_take_turn_at(work, work->pool, fault);
}

bool work_proceed(RequestWork *work, Fault *fault)
{
    int64_t now = g_get_monotonic_time();
    if (!work->slice_ends_at)
        work->slice_ends_at = now + FREE_SLICE;
    return now < work->slice_ends_at || work_take_turn(work, fault);
}

static bool proceed(void *work, Fault *fault)
{
    return work_proceed(work, fault);
}

Pace work_pace(RequestWork *work)
{
    return (Pace){proceed, work};
}

Claim work_claim(const RequestWork *work)
{
    return (Claim){work->held.budget, work->held.owner, 0};
}

static bool check_fits(const RequestWork *work, uint64_t bytes, Fault *fault)
{
    uint64_t most = budget_largest_claim(work->held.budget);
    if (bytes <= most)
        return true;
    g_autofree char *needed = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *allowed = g_format_size_full(most, G_FORMAT_SIZE_IEC_UNITS);
    fault_set(fault, ERR_MEMORY_LIMIT,
              "this needs %s of the server's memory, and one user may have %s", needed, allowed);
    return fault_advise(fault, "give the server more memory, or raise its --request-memory");
}

bool refuse_as_busy(Fault *fault)
{
    fault_set(fault, ERR_BUSY, "other requests hold the server's memory");
    return fault_advise(fault, "try again, with fewer requests at a time");
}

bool work_reserve(RequestWork *work, Claim *claim, uint64_t bytes, Fault *fault)
{
    if (!check_fits(work, bytes, fault))
        return false;
    if (claim_resize(claim, bytes, 0))
        return true;

    ThreadPool *turn_at = work->turn_at;
    work_end_turn(work);
    int64_t deadline = g_get_monotonic_time() + MEMORY_TIMEOUT;
    while (!claim_resize(claim, bytes, work_poll_deadline())) {
        if (!work_is_wanted(work, fault))
            return false;
        if (g_get_monotonic_time() > deadline)
            return refuse_as_busy(fault);
    }
    return !turn_at || work_take_turn_at(work, turn_at, fault);
}

bool work_hold(RequestWork *work, uint64_t bytes, Fault *fault)
{
    return bytes <= work->held.bytes || work_reserve(work, &work->held, bytes, fault);
}

bool work_try_hold(RequestWork *work, uint64_t bytes)
{
    return bytes <= work->held.bytes || (bytes <= budget_largest_claim(work->held.budget) &&
                                         claim_resize(&work->held, bytes, 0));
}

static bool allow(void *self, uint64_t growth, Fault *fault)
{
    RequestWork *work = self;
    work->allowed += growth;
    uint64_t steps = work->allowed - work->allowed % ALLOWANCE_STEP;
    return check_fits(work, work->held.bytes + steps, fault) &&
           work_reserve(work, &work->added, steps, fault);
}

Allowance work_allowance(RequestWork *work)
{
    return (Allowance){allow, work};
}

void work_finish(RequestWork *work, uint64_t bytes)
{
    work_end_turn(work);
    claim_clear(&work->added);
    claim_shrink(&work->held, bytes);
}
