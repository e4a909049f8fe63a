#include "accel/gpu/round.h"
#include "accel/gpu/batch.h"
#include "accel/gpu/plan.h"
#include "accel/gpu/store.h"
#include "accel/host_memory.h"

#include <math.h>

enum {
    MAX_BUCKETS = 4 * SET,
    GAP_BUCKETS = 64,          /* where only the gap is needed, and no shortlist */
    MAX_ITERATIONS = 16 * SET, /* a round's: keeps it short of a display driver's watchdog */
};

/* The share of the gap that a round leaves. Solving a set closely is wasted while the other
 * variables are far from their optimum. A whole problem is limited by the digits of float32. */
static const double SET_GAP_LEFT = 0.1, WHOLE_GAP_LEFT = 1.0 / 4096;

/* One problem's part in the round. */
typedef struct {
    Request request;
    double tolerance;
    AccelRound *result;
    Smo *smo;

    Choice choice;
    LocalProblem local; /* it has no members if the gap leaves nothing to do */
    const Move *moves;
    size_t applied; /* the members before this one have been added to f */
} Turn;

#define FOR_EACH_TURN(turn, first)                                                                 \
    for (Turn * (turn) = (first); (turn); (turn) = (Turn *)(turn)->request.next)

/* Room in the heap for a step's kernels. Its head is their replies, which one copy fetches. */
typedef struct {
    Span span;
    uint64_t reply_bytes;
    char *replies;
} Workspace;

typedef struct {
    AccelDevice *device;
    AccelPrecision precision;
    Turn *turns;
    Workspace work;
} Round;

static void close_workspace(Round *round)
{
    heap_give_back(&round->device->heap, &round->work.span);
    free(round->work.replies);
    round->work = (Workspace){0};
}

static bool open_workspace(Round *round, uint64_t reply_bytes, uint64_t other_bytes,
                           AccelError *error)
{
    close_workspace(round);
    mail_restart(&round->device->mail);
    round->work.reply_bytes = reply_bytes;
    round->work.replies = host_new(reply_bytes, 1, error);
    return round->work.replies &&
           heap_take(&round->device->heap, &round->work.span, reply_bytes + other_bytes, error);
}

/* Returns `*next`, and moves it on. */
static uint64_t carve(uint64_t *next, uint64_t bytes)
{
    *next += bytes;
    return *next - bytes;
}

static bool fetch_replies(Round *round, AccelError *error)
{
    Workspace *work = &round->work;
    return heap_read(&round->device->heap, work->span.start, work->replies, work->reply_bytes,
                     error);
}

static const void *reply_at(const Round *round, uint64_t start)
{
    return round->work.replies + (start - round->work.span.start);
}

static bool launch(const Round *round, Jobs *jobs, KernelId kernel, Buffer values,
                   AccelError *error)
{
    return jobs_launch(jobs, round->device, round->precision, kernel, values, error);
}

static size_t active_variables(const Smo *smo)
{
    return (size_t)smo->dual.variables / smo->dual.rows * smo->dual.active_count;
}

static Choice choice_for(const Smo *smo)
{
    size_t candidates = active_variables(smo);
    return (Choice){smo->dual,
                    .buckets = smaller(candidates, smo->whole ? GAP_BUCKETS : MAX_BUCKETS),
                    .length = smaller(candidates, smo->whole ? GAP_BUCKETS : SET)};
}

static uint64_t list_bytes(const Choice *choice, size_t length)
{
    return 2 * choice->dual.sums * length * sizeof(Nominee);
}

/* A whole problem's nominees serve as its shortlists, unranked. */
static bool fetch_shortlists(Round *round, AccelError *error)
{
    uint64_t reply_bytes = 0, other_bytes = 0;
    FOR_EACH_TURN (turn, round->turns) {
        turn->choice = choice_for(turn->smo);
        reply_bytes += list_bytes(&turn->choice, turn->choice.length);
        other_bytes += turn->smo->whole ? 0 : list_bytes(&turn->choice, turn->choice.buckets);
    }
    if (!open_workspace(round, reply_bytes, other_bytes, error))
        return false;

    Jobs nominate = {0}, rank = {0};
    uint64_t reply = round->work.span.start, other = reply + reply_bytes;
    FOR_EACH_TURN (turn, round->turns) {
        Choice *choice = &turn->choice;
        size_t groups = 2 * choice->dual.sums * divide_up(choice->buckets, GROUP);
        choice->nominees = choice->shortlists = carve(&reply, list_bytes(choice, choice->length));
        if (!turn->smo->whole) {
            choice->nominees = carve(&other, list_bytes(choice, choice->buckets));
            jobs_add(&rank, choice, sizeof *choice, groups);
        }
        jobs_add(&nominate, choice, sizeof *choice, groups);
    }
    bool fetched = launch(round, &nominate, KERNEL_NOMINATE, (Buffer){0}, error) &&
                   launch(round, &rank, KERNEL_SHORTLIST, (Buffer){0}, error) &&
                   fetch_replies(round, error);
    jobs_clear(&rank);
    return fetched;
}

static double worst_score(const Shortlists *lists, size_t list)
{
    double worst = -INFINITY;
    for (size_t rank = 0; rank < lists->length; rank++)
        worst = fmax(worst, lists->nominees[list * lists->length + rank].score);
    return worst;
}

static double measure_gap(const Shortlists *lists, double middle[2])
{
    double gap = -INFINITY;
    for (size_t sum = 0; sum < lists->count / 2; sum++) {
        double lowest = -worst_score(lists, 2 * sum), highest = worst_score(lists, 2 * sum + 1);
        gap = fmax(gap, highest - lowest);
        middle[sum] = isfinite(highest - lowest) ? lowest + (highest - lowest) / 2 : 0;
    }
    return gap;
}

static void choose_set(const Round *round, Turn *turn)
{
    Smo *smo = turn->smo;
    Shortlists lists = {2 * smo->dual.sums, turn->choice.length,
                        reply_at(round, turn->choice.shortlists)};
    LocalProblem *local = &turn->local;
    *local = (LocalProblem){smo->dual, .max_iterations = MAX_ITERATIONS};
    double gap = turn->result->gap = measure_gap(&lists, local->middle);
    if (gap < turn->tolerance || !isfinite(gap))
        return;
    local->tolerance =
        fmax(gap * (smo->whole ? WHOLE_GAP_LEFT : SET_GAP_LEFT), turn->tolerance / 2);
    if (!smo->whole)
        working_set_renew(&smo->set, &lists, smo->marks);
    local->member_count = smo->whole ? active_variables(smo) : smo->set.count;
}

static uint32_t variable_of(const Smo *smo, size_t member)
{
    if (!smo->whole)
        return smo->set.members[member].place;
    size_t active = smo->dual.active_count;
    return member / active * smo->dual.rows + smo->problem->active[member % active].place;
}

/* Returns how many values it has queued. */
static uint64_t queue_block(Smo *smo, Lines *block)
{
    if (smo->whole) {
        *block = smo->store->lines;
        return store_queue(smo->store);
    }
    AccelData *data = smo->problem->data;
    size_t count = smo->set.count;
    uint64_t rows = mail_end(&data->device->mail);
    for (size_t m = 0; m < count; m++)
        MAIL_POST(&data->device->mail, Entry, smo->set.members[m].row, m);
    *block = (Lines){smo->block, count};
    data_queue(data, (Patch){*block, rows, rows, count, count, .flags = TARGETS_POSTED});
    return count * count;
}

static uint64_t post_members(Mail *mail, const Smo *smo, size_t count)
{
    uint64_t members = mail_end(mail);
    for (size_t m = 0; m < count; m++) {
        uint32_t v = variable_of(smo, m);
        MAIL_POST(mail, Member, v, smo->whole ? smo->column[position_of(smo, v)] : m);
    }
    return members;
}

static void take_solution(const Round *round, Turn *turn)
{
    turn->result->iterations = *(const uint64_t *)reply_at(round, turn->local.iterations);
    turn->moves = reply_at(round, turn->local.moves);
    for (size_t m = 0; m < turn->smo->set.count; m++)
        turn->smo->set.standing[m] = turn->moves[m].standing;
}

static bool solve_sets(Round *round, AccelError *error)
{
    size_t sets = 0, members = 0;
    FOR_EACH_TURN (turn, round->turns) {
        choose_set(round, turn);
        sets += turn->local.member_count > 0;
        members += turn->local.member_count;
    }
    uint64_t reply_bytes = sets * sizeof(uint64_t) + members * sizeof(Move);
    if (!open_workspace(round, reply_bytes, members * sizeof(Variable), error))
        return false;

    Jobs jobs = {0};
    uint64_t reply = round->work.span.start, other = reply + reply_bytes;
    FOR_EACH_TURN (turn, round->turns) {
        LocalProblem *local = &turn->local;
        if (!local->member_count)
            continue;
        turn->result->kernel_evaluations += queue_block(turn->smo, &local->block);
        local->members = post_members(&round->device->mail, turn->smo, local->member_count);
        local->iterations = carve(&reply, sizeof(uint64_t));
        local->moves = carve(&reply, local->member_count * sizeof(Move));
        local->variables = carve(&other, local->member_count * sizeof(Variable));
        jobs_add(&jobs, local, sizeof *local, 1);
    }
    Buffer values = round->device->budget.values;
    bool solved = batch_compute(&round->turns->request, values, error) &&
                  launch(round, &jobs, KERNEL_SOLVE, values, error) && fetch_replies(round, error);
    jobs_clear(&jobs);
    FOR_EACH_TURN (turn, round->turns)
        if (solved && turn->local.member_count)
            take_solution(round, turn);
    return solved;
}

/* Takes the changed members, as far as their lines fit in the store in this step. */
static void add_update(Mail *mail, Turn *turn, Jobs *jobs)
{
    const Smo *smo = turn->smo;
    Sum sum = {smo->store->lines, mail_end(mail),     smo->dual.active,
               smo->dual.f,       smo->columns.start, .target_count = smo->dual.active_count};
    for (; turn->applied < turn->local.member_count; turn->applied++) {
        double change = turn->moves[turn->applied].change;
        if (change == 0)
            continue;
        uint32_t position = position_of(smo, variable_of(smo, turn->applied)), line;
        if (!store_claim(smo->store, smo->column[position], &line))
            break;
        MAIL_POST(mail, Term, change, line);
        sum.term_count++;
    }
    if (sum.term_count)
        jobs_add(jobs, &sum, sizeof sum, divide_up(sum.target_count, GROUP));
}

static bool update_gradients(Round *round, AccelError *error)
{
    Mail *mail = &round->device->mail;
    Buffer values = round->device->budget.values;
    for (;;) {
        mail_restart(mail);
        Jobs jobs = {0};
        FOR_EACH_TURN (turn, round->turns)
            add_update(mail, turn, &jobs);
        if (!jobs.count)
            return true;
        FOR_EACH_TURN (turn, round->turns)
            if (!turn->smo->whole)
                turn->result->kernel_evaluations += store_queue(turn->smo->store);
        bool updated = batch_compute(&round->turns->request, values, error) &&
                       launch(round, &jobs, KERNEL_ACCUMULATE, values, error);
        jobs_clear(&jobs);
        if (!updated)
            return false;
    }
}

static bool follow_activations(const Round *round, AccelError *error)
{
    FOR_EACH_TURN (turn, round->turns)
        smo_follow_activation(turn->smo);
    FOR_EACH_TURN (turn, round->turns)
        if (!store_follow_users(turn->smo->store, error))
            return false;
    return true;
}

static bool run_together(Request *requests, AccelError *error)
{
    AccelDevice *device = requests->problem->data->device;
    Round round = {device, requests->problem->data->precision, .turns = (Turn *)requests};
    device->budget.pinned = true;
    bool done = plan_values(device, error) && follow_activations(&round, error) &&
                fetch_shortlists(&round, error) && solve_sets(&round, error) &&
                update_gradients(&round, error);
    close_workspace(&round);
    device->budget.pinned = false;
    device->planned &= done; /* or a store might count on values that were never computed */
    return done;
}

bool round_run(AccelProblem *problem, double tolerance, AccelRound *round, AccelError *error)
{
    *round = (AccelRound){.gap = -INFINITY};
    Turn turn = {{run_together, .problem = problem}, tolerance, round, .smo = problem->smo};
    return !problem->active_count || batch_submit(&turn.request, error);
}
