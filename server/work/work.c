#include "server/work/work.h"

#define FREE_SPELL (2 * G_TIME_SPAN_MILLISECOND)
#define TURN_SPELL (20 * G_TIME_SPAN_MILLISECOND)
#define LOOK_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define MEMORY_PATIENCE (20 * G_TIME_SPAN_SECOND)
#define ALLOWANCE_STEP (1 << 20)

struct RequestWork {
    Pool *pool;
    const Request *request;
    Turn turn;
    Pool *turn_at;         /* or NULL if it has none */
    int64_t spell_ends_at; /* 0 while it rests */
    Claim held;
    Claim added; /* for what has been allowed, in whole steps */
    uint64_t allowed;
};

RequestWork *work_new(Pool *pool, Budget *budget, const Request *request)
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

int64_t work_next_look(void)
{
    return g_get_monotonic_time() + LOOK_INTERVAL;
}

void work_rest(RequestWork *work)
{
    if (work->turn_at)
        pool_end(g_steal_pointer(&work->turn_at), &work->turn);
    work->spell_ends_at = 0;
}

void work_hand_over(RequestWork *work, Turn *turn)
{
    turn->owner = work->turn.owner;
    pool_ask(work->pool, turn);
}

static bool await_at(const RequestWork *work, Pool *pool, Turn *turn, Fault *fault)
{
    while (work_is_wanted(work, fault))
        if (pool_await(pool, turn, work_next_look()))
            return true;
    return false;
}

bool work_await(RequestWork *work, Turn *turn, Fault *fault)
{
    work_rest(work);
    return await_at(work, work->pool, turn, fault);
}

bool work_take_turn_at(RequestWork *work, Pool *pool, Fault *fault)
{
    work_rest(work);
    pool_ask(pool, &work->turn);
    if (!await_at(work, pool, &work->turn, fault)) {
        pool_end(pool, &work->turn);
        return false;
    }
    work->turn_at = pool;
    work->spell_ends_at = g_get_monotonic_time() + TURN_SPELL;
    return true;
}

bool work_take_turn(RequestWork *work, Fault *fault)
{
    return work_take_turn_at(work, work->pool, fault);
}

bool work_proceed(RequestWork *work, Fault *fault)
{
    int64_t now = g_get_monotonic_time();
    if (!work->spell_ends_at)
        work->spell_ends_at = now + FREE_SPELL;
    return now < work->spell_ends_at || work_take_turn(work, fault);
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

    Pool *turn_at = work->turn_at;
    work_rest(work);
    int64_t deadline = g_get_monotonic_time() + MEMORY_PATIENCE;
    while (!claim_resize(claim, bytes, work_next_look())) {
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
    work_rest(work);
    claim_clear(&work->added);
    claim_shrink(&work->held, bytes);
}
