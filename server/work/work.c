#include "server/work/work.h"

#define FREE_SPELL (2 * G_TIME_SPAN_MILLISECOND)
#define TURN_SPELL (20 * G_TIME_SPAN_MILLISECOND)
#define LOOK_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define MEMORY_PATIENCE (20 * G_TIME_SPAN_SECOND)

struct RequestWork {
    Pool *pool;
    const Request *request;
    Turn turn;
    bool has_turn;
    int64_t spell_ends_at; /* 0 while it rests */
    Claim held;
};

RequestWork *work_new(Pool *pool, Budget *budget, const Request *request)
{
    GQuark owner = g_quark_from_string(request->owner);
    RequestWork *work = g_new(RequestWork, 1);
    *work = (RequestWork){pool, request, .turn.owner = owner, .held = {budget, owner}};
    return work;
}

void work_free(RequestWork *work)
{
    work_rest(work);
    claim_clear(&work->held);
    g_free(work);
}

bool work_is_wanted(const RequestWork *work, Fault *fault)
{
    return !request_abandoned(work->request) ||
           fault_set(fault, FAULT_CANCELLED, "cancelled", "the client has closed the connection");
}

int64_t work_next_look(void)
{
    return g_get_monotonic_time() + LOOK_INTERVAL;
}

void work_rest(RequestWork *work)
{
    if (work->has_turn)
        pool_end(work->pool, &work->turn);
    work->has_turn = false;
    work->spell_ends_at = 0;
}

void work_hand_over(RequestWork *work, Turn *turn)
{
    turn->owner = work->turn.owner;
    pool_ask(work->pool, turn);
}

bool work_await(RequestWork *work, Turn *turn, Fault *fault)
{
    work_rest(work);
    while (work_is_wanted(work, fault))
        if (pool_await(work->pool, turn, work_next_look()))
            return true;
    return false;
}

bool work_take_turn(RequestWork *work, Fault *fault)
{
    work_rest(work);
    pool_ask(work->pool, &work->turn);
    work->has_turn = work_await(work, &work->turn, fault);
    if (work->has_turn)
        work->spell_ends_at = g_get_monotonic_time() + TURN_SPELL;
    else
        pool_end(work->pool, &work->turn);
    return work->has_turn;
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

static bool refuse_size(uint64_t bytes, uint64_t most, Fault *fault)
{
    g_autofree char *needed = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *allowed = g_format_size_full(most, G_FORMAT_SIZE_IEC_UNITS);
    fault_set(fault, FAULT_LIMIT, "memory_limit",
              "this needs %s of the server's memory, and one user may have %s", needed, allowed);
    return fault_advise(fault, "give the server more memory, or raise its --request-memory");
}

bool work_reserve(RequestWork *work, Claim *claim, uint64_t bytes, Fault *fault)
{
    uint64_t most = budget_largest_claim(claim->budget);
    if (bytes > most)
        return refuse_size(bytes, most, fault);
    if (claim_resize(claim, bytes, 0))
        return true;

    bool had_turn = work->has_turn;
    work_rest(work);
    int64_t deadline = g_get_monotonic_time() + MEMORY_PATIENCE;
    while (!claim_resize(claim, bytes, work_next_look())) {
        if (!work_is_wanted(work, fault))
            return false;
        if (g_get_monotonic_time() > deadline) {
            fault_set(fault, FAULT_NO_MEMORY, "busy", "other requests hold the server's memory");
            return fault_advise(fault, "try again, with fewer requests at a time");
        }
    }
    return !had_turn || work_take_turn(work, fault);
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
