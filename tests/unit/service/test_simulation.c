/* Runs the scheduler through seeded histories in which messages are lost, late and doubled, the
 * disk fills, checkpoints are damaged, and workers and the server crash. Then the trouble stops,
 * and every job must end, once. SVMPOOL_HISTORIES sets how many histories. */
#include "tests/unit/service/promotions.h"

#define JOBS 12
#define WORKERS 4
#define TICK (SECOND / 2)
#define TROUBLE (120 * SECOND)
#define PATIENCE (600 * SECOND)
#define CHECKPOINT_EVERY (2 * SECOND)
#define CRASH_AFTER (6 * SECOND)
/* These two crash their worker after that long, even once the trouble has stopped. The first can
 * still succeed through its checkpoints. Those of the second are always damaged. */
#define FRAGILE_JOB 0
#define HOPELESS_JOB 1

static const char *const KINDS[WORKERS] = {"cpu", "cpu", "cuda", "xrt-sim"};

typedef char Name[24];

typedef enum {
    UNSUBMITTED,
    OPEN,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    STATES,
} State;

/* What the database holds, and so all that survives a restart. */
typedef struct {
    State state;
    Name job, lease, holder;
    Task task;
    int64_t work;       /* the time that it takes in all */
    int64_t checkpoint; /* the work in its latest */
    unsigned crashes;
} Record;

typedef struct {
    Name id, lease;
    int64_t task; /* of that lease */
    int64_t done_at;
    int64_t work;      /* so far, with what its checkpoint held */
    FaultKind outcome; /* 0: success */
} Agent;

typedef enum {
    STATUS, /* the first three go to the server */
    CHECKPOINT,
    OUTCOME,
    TASK,
    RELEASE,
} Subject;

typedef struct {
    Subject subject;
    Agent agent; /* its sender or receiver, with the lease that it is about */
    int64_t due;
} Message;

typedef struct {
    GRand *random;
    int64_t now;
    int names;
    Scheduler *scheduler;
    Record records[JOBS];
    Agent agents[WORKERS];
    GArray *network;
} World;

/* Over all histories, to show that they reach the cases that matter. */
static unsigned endings[STATES], stale_outcomes, retries, saved_by_checkpoints;

static bool keeps_crashing(int64_t job)
{
    return job == FRAGILE_JOB || job == HOPELESS_JOB;
}

static bool mishap(World *world, double chance)
{
    return world->now < TROUBLE && g_rand_double(world->random) < chance;
}

static int pick(World *world, int count)
{
    return g_rand_int_range(world->random, 0, count);
}

static void post(World *world, Subject subject, const Agent *agent)
{
    for (int copies = !mishap(world, 0.1) + mishap(world, 0.1); copies > 0; copies--) {
        int64_t delay = mishap(world, 0.05) ? pick(world, 30) * SECOND : 0;
        Message message = {subject, *agent, world->now + delay};
        g_array_append_val(world->network, message);
    }
}

static bool disk_works(World *world)
{
    return !mishap(world, 0.1);
}

/* Every change must be to an open job, under the lease that the database knows. */
static Record *record_of(World *world, const Task *task)
{
    Record *record = &world->records[task->seq];
    assert_int_equal(record->state, OPEN);
    assert_string_equal(record->lease, task->lease ? task->lease : "");
    return record;
}

static void end(Record *record, State state)
{
    record->state = state;
    endings[state]++;
    saved_by_checkpoints += state == SUCCEEDED && record->crashes > MAX_RETRIES;
    assert_false(state == SUCCEEDED && record->task.seq == HOPELESS_JOB);
}

static char *lease(void *context, const Task *task, const Worker *worker)
{
    World *world = context;
    Record *record = record_of(world, task);
    assert_null(task->lease);
    if (task->needs.backend != BACKEND_AUTO)
        assert_string_equal(BACKENDS[task->needs.backend].name, worker->device.backend);
    if (!disk_works(world))
        return NULL;

    g_snprintf(record->lease, sizeof(Name), "lease-%d", ++world->names);
    g_strlcpy(record->holder, worker->id, sizeof(Name));
    promotions_lease(task, record->lease);
    record->task.progressed = false;
    bool damaged = task->seq == HOPELESS_JOB || mishap(world, 0.1);
    Agent receiver = {.task = task->seq, .work = damaged ? 0 : record->checkpoint};
    g_strlcpy(receiver.id, worker->id, sizeof(Name));
    g_strlcpy(receiver.lease, record->lease, sizeof(Name));
    post(world, TASK, &receiver);
    return g_strdup(record->lease);
}

static bool requeue(void *context, const Task *task, const Fault *why)
{
    Record *record = record_of(context, task);
    bool crashed = why->kind == FAULT_DEVICE;
    assert_int_equal(task->losses, record->task.losses + (crashed && !record->task.progressed));
    assert_in_range(task->losses, 0, MAX_RETRIES);
    if (!disk_works(context))
        return false;
    promotions_end_attempt(task, why, false);
    *record->lease = '\0';
    record->task.losses = task->losses;
    record->task.refused_by = task->refused_by;
    record->crashes += crashed;
    retries++;
    return true;
}

static bool give_up(void *context, const Task *task, const Fault *why)
{
    Record *record = record_of(context, task);
    assert_int_not_equal(why->kind, FAULT_CANCELLED);
    if (why->kind == FAULT_DEVICE)
        assert_true(record->task.losses == MAX_RETRIES && !record->task.progressed);
    if (!disk_works(context))
        return false;
    promotions_end_attempt(task, why, true);
    end(record, FAILED);
    return true;
}

static void add_recorded(World *world, Record *record)
{
    Task task = record->task;
    task.job = record->job;
    task.lease = *record->lease ? record->lease : NULL;
    task.holder = *record->lease ? record->holder : NULL;
    scheduler_add(world->scheduler, &task, world->now);
}

static void restart_server(World *world)
{
    g_clear_pointer(&world->scheduler, scheduler_free);
    world->scheduler = scheduler_new(&(SchedulerRules){.lease_timeout = TIMEOUT},
                                     &(SchedulerPort){world, lease, requeue, give_up}, world->now);
    for (Record *record = world->records; record < world->records + JOBS; record++)
        if (record->state == OPEN)
            add_recorded(world, record);
}

static void restart_agent(World *world, int w)
{
    world->agents[w] = (Agent){0};
    g_snprintf(world->agents[w].id, sizeof(Name), "%s-%d", KINDS[w], ++world->names);
}

static void submit(World *world, int j)
{
    const Backend asked[] = {BACKEND_AUTO, BACKEND_AUTO, BACKEND_HOST, backend_of("xrt")};
    Record *record = &world->records[j];
    record->state = OPEN;
    g_snprintf(record->job, sizeof(Name), "job-%d", j);
    record->task = (Task){.seq = j, .owner = j % 3 ? "ada" : "bo", .priority = pick(world, 3)};
    record->work = keeps_crashing(j) ? 5 * CRASH_AFTER : pick(world, 20) * SECOND;
    record->task.needs.backend = asked[pick(world, G_N_ELEMENTS(asked))];
    record->task.needs.work.products = pick(world, 2) * 1e12;
    promotions_submit(&record->task, record->job);
    add_recorded(world, record);
}

static void save_checkpoint(World *world, Task *task, int64_t work)
{
    Record *record = record_of(world, task);
    double saved_s = (double)work / SECOND;
    record->checkpoint = work;
    record->task.progressed |= saved_s > record->task.saved_s;
    record->task.saved_s = MAX(record->task.saved_s, saved_s);
    scheduler_checkpoint_saved(task, saved_s);
}

static void server_receives(World *world, Message *message)
{
    Agent *sender = &message->agent;
    Task *task = scheduler_leased(world->scheduler, sender->lease);
    if (message->subject == STATUS) {
        Worker status = worker_named(sender->id);
        status.idle = !*sender->lease;
        if (g_str_equal(status.device.backend, "xrt"))
            status.rates.column_s *= 5; /* so that some tasks wait for a faster worker */
        status.lease = sender->lease;
        scheduler_hear(world->scheduler, &status, world->now);
    } else if (message->subject == CHECKPOINT) {
        if (task && disk_works(world))
            save_checkpoint(world, task, sender->work);
    } else if (!task) {
        stale_outcomes++;
        promotions_repeat(&world->records[sender->task].task, sender->lease);
    } else if (sender->outcome) {
        Fault why = fault_of(sender->outcome);
        scheduler_attempt_failed(world->scheduler, task, &why, world->now);
    } else if (disk_works(world)) {
        end(record_of(world, task), SUCCEEDED);
        promotions_succeed(task);
        scheduler_complete(world->scheduler, task);
    }
    if (*sender->lease && !scheduler_leased(world->scheduler, sender->lease))
        post(world, RELEASE, sender);
}

static void agent_receives(World *world, Agent *agent, const Message *message)
{
    static const FaultKind FAULTS[] = {FAULT_DEVICE, FAULT_DEVICE, FAULT_UNSUITED, FAULT_UNSOLVED};
    bool ours = g_str_equal(agent->lease, message->agent.lease);
    if (message->subject == RELEASE && ours) {
        *agent->lease = '\0';
    } else if (message->subject == TASK && !ours) {
        *agent = message->agent;
        int64_t left = world->records[agent->task].work - agent->work;
        bool crashes = keeps_crashing(agent->task) && left > CRASH_AFTER;
        agent->done_at = world->now + (crashes ? CRASH_AFTER : left);
        agent->outcome = crashes              ? FAULT_DEVICE
                         : mishap(world, 0.3) ? FAULTS[pick(world, G_N_ELEMENTS(FAULTS))]
                                              : 0;
    }
}

static void deliver(World *world)
{
    for (unsigned m = 0; m < world->network->len;) {
        Message message = g_array_index(world->network, Message, m);
        if (message.due > world->now) {
            m++;
            continue;
        }
        g_array_remove_index_fast(world->network, m);
        if (message.subject <= OUTCOME)
            server_receives(world, &message);
        else
            for (Agent *agent = world->agents; agent < world->agents + WORKERS; agent++)
                if (g_str_equal(agent->id, message.agent.id))
                    agent_receives(world, agent, &message);
    }
}

static void make_trouble(World *world)
{
    if (mishap(world, 0.01))
        restart_server(world);
    if (mishap(world, 0.04)) {
        int w = pick(world, WORKERS);
        Fault why = fault_of(pick(world, 2) ? FAULT_DEVICE : FAULT_CANCELLED);
        if (pick(world, 2)) /* else nobody notices */
            scheduler_worker_left(world->scheduler, world->agents[w].id, &why, world->now);
        restart_agent(world, w);
    }
    Record *record = &world->records[pick(world, JOBS)];
    if (record->state == OPEN && mishap(world, 0.01)) {
        end(record, CANCELLED);
        promotions_cancel(record->job);
        scheduler_remove_job(world->scheduler, record->job);
    }
}

/* Returns whether any job has yet to end. */
static bool tick(World *world)
{
    world->now += TICK;
    make_trouble(world);
    for (Agent *agent = world->agents; agent < world->agents + WORKERS; agent++) {
        post(world, STATUS, agent);
        agent->work += TICK;
        if (*agent->lease && world->now >= agent->done_at)
            post(world, OUTCOME, agent);
        else if (*agent->lease && agent->work % CHECKPOINT_EVERY == 0)
            post(world, CHECKPOINT, agent);
    }
    deliver(world);
    scheduler_step(world->scheduler, world->now);

    bool unfinished = false;
    for (int j = 0; j < JOBS; j++) {
        const Record *record = &world->records[j];
        if (record->state == UNSUBMITTED && pick(world, 50) == 0)
            submit(world, j);
        bool known = scheduler_job_tasks(world->scheduler, record->job);
        assert_int_equal(known, record->state == OPEN);
        unfinished |= record->state <= OPEN;
    }
    return unfinished;
}

static void run_history(uint32_t seed)
{
    World world = {
        .random = g_rand_new_with_seed(seed),
        .network = g_array_new(false, false, sizeof(Message)),
    };
    restart_server(&world);
    for (int w = 0; w < WORKERS; w++)
        restart_agent(&world, w);
    while (tick(&world))
        if (world.now > TROUBLE + PATIENCE)
            fail_msg("with seed %u, a job never ends", seed);
    scheduler_free(world.scheduler);
    g_array_unref(world.network);
    g_rand_free(world.random);
}

TEST(every_job_ends_exactly_once)
{
    const char *wanted = g_getenv("SVMPOOL_HISTORIES");
    uint32_t histories = wanted ? (uint32_t)g_ascii_strtoull(wanted, NULL, 10) : 300;
    for (uint32_t seed = 0; seed < histories; seed++)
        run_history(seed);

    print_message("%u succeeded, %u failed, %u cancelled; %u retries, %u stale outcomes\n",
                  endings[SUCCEEDED], endings[FAILED], endings[CANCELLED], retries, stale_outcomes);
    print_message("%u succeeded only through checkpoints\n", saved_by_checkpoints);
    assert_int_equal(endings[SUCCEEDED] + endings[FAILED] + endings[CANCELLED], histories * JOBS);
    assert_true(endings[SUCCEEDED] > 2 * endings[FAILED]);
    assert_true(endings[FAILED] && endings[CANCELLED] && retries && stale_outcomes);
    assert_true(saved_by_checkpoints > histories / 10);
}

TEST(an_alias_moves_exactly_once_for_each_promotion)
{
    G_STATIC_ASSERT(JOBS <= MOST_PROMOTIONS);
    for (uint32_t seed = 0; seed < 8; seed++) {
        promotions_begin();
        run_history(seed);
        promotions_end();
    }
    print_message("%u promotions, %u overtaken, %u repeated results\n", promotions.made,
                  promotions.overtaken, promotions.repeats_refused);
    assert_true(promotions.made && promotions.overtaken && promotions.repeats_refused);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_ends_exactly_once),
        cmocka_unit_test(an_alias_moves_exactly_once_for_each_promotion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
