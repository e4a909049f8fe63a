#include "server/work/thread_pool.h"

#define SPARE_THREADS 2

typedef struct {
    unsigned running;
    GQueue waiting; /* of turns */
} Owner;

struct ThreadPool {
    unsigned threads; /* without the spare ones */
    GThreadPool *runners;

    GMutex lock;        /* over what follows, and over every turn's state */
    GHashTable *owners; /* by quark */
    GQueue in_line;     /* the owners who have a turn waiting, the longest unserved first */
    unsigned running;
};

static Owner *owner_of(ThreadPool *pool, const Turn *turn)
{
    Owner *owner = g_hash_table_lookup(pool->owners, GUINT_TO_POINTER(turn->owner));
    if (!owner) {
        owner = g_new0(Owner, 1);
        g_hash_table_insert(pool->owners, GUINT_TO_POINTER(turn->owner), owner);
    }
    return owner;
}

static void set_state(Turn *turn, TurnState state)
{
    turn->state = state;
    if (turn->changed)
        g_cond_signal(turn->changed);
}

/* NULL if nobody may begin a turn now. */
static Owner *next_owner(const ThreadPool *pool)
{
    Owner *next = NULL;
    for (const GList *each = pool->in_line.head; each; each = each->next)
        if (!next || ((Owner *)each->data)->running < next->running)
            next = each->data;
    unsigned spare = next && next->running == 0 ? SPARE_THREADS : 0;
    return pool->running < pool->threads + spare ? next : NULL;
}

static void begin_turns(ThreadPool *pool)
{
    for (Owner *owner; (owner = next_owner(pool));) {
        Turn *turn = g_queue_pop_head(&owner->waiting);
        g_queue_remove(&pool->in_line, owner);
        if (owner->waiting.length)
            g_queue_push_tail(&pool->in_line, owner);
        owner->running++;
        pool->running++;
        set_state(turn, TURN_RUNNING);
        if (turn->run)
            g_thread_pool_push(pool->runners, turn, NULL);
    }
}

static void finish(ThreadPool *pool, Turn *turn)
{
    owner_of(pool, turn)->running--;
    pool->running--;
    set_state(turn, TURN_OVER);
    begin_turns(pool);
}

static void run_turn(void *pointer, void *self)
{
    ThreadPool *pool = self;
    Turn *turn = pointer;
    turn->run(turn->context);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&pool->lock);
    finish(pool, turn);
}

ThreadPool *thread_pool_new_threadless(unsigned places)
{
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pool->threads = places;
    pool->owners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&pool->lock);
    return pool;
}

ThreadPool *thread_pool_new(unsigned threads, Fault *fault)
{
    ThreadPool *pool = thread_pool_new_threadless(threads);
    g_autoptr(GError) error = NULL;
    pool->runners = g_thread_pool_new(run_turn, pool, (int)threads + SPARE_THREADS, true, &error);
    if (!error)
        return pool;
    fault_set(fault, ERR_SYSTEM_ERROR, "cannot start %u threads: %s", threads + SPARE_THREADS,
              error->message);
    fault_advise(fault, "lower --threads, or raise the limit on threads");
    thread_pool_free(pool);
    return NULL;
}

void thread_pool_free(ThreadPool *pool)
{
    if (pool->runners)
        g_thread_pool_free(pool->runners, false, true);
    g_hash_table_destroy(pool->owners);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

unsigned thread_pool_size(const ThreadPool *pool)
{
    return pool->threads;
}

void thread_pool_submit(ThreadPool *pool, Turn *turn)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&pool->lock);
    Owner *owner = owner_of(pool, turn);
    if (!owner->waiting.length)
        g_queue_push_tail(&pool->in_line, owner);
    g_queue_push_tail(&owner->waiting, turn);
    turn->state = TURN_WAITING;
    begin_turns(pool);
}

static bool wait_for(ThreadPool *pool, Turn *turn, TurnState state, int64_t deadline)
{
    GCond changed;
    g_cond_init(&changed);
    turn->changed = &changed;
    while (turn->state != state && g_cond_wait_until(&changed, &pool->lock, deadline))
        continue;
    turn->changed = NULL;
    g_cond_clear(&changed);
    return turn->state == state;
}

bool thread_pool_await(ThreadPool *pool, Turn *turn, int64_t deadline)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&pool->lock);
    return wait_for(pool, turn, turn->run ? TURN_OVER : TURN_RUNNING, deadline);
}

void thread_pool_withdraw(ThreadPool *pool, Turn *turn)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&pool->lock);
    if (turn->state != TURN_WAITING)
        return;
    Owner *owner = owner_of(pool, turn);
    g_queue_remove(&owner->waiting, turn);
    if (!owner->waiting.length)
        g_queue_remove(&pool->in_line, owner);
    turn->state = TURN_OVER;
}

void thread_pool_end(ThreadPool *pool, Turn *turn)
{
    thread_pool_withdraw(pool, turn);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&pool->lock);
    if (turn->state == TURN_RUNNING && turn->run)
        wait_for(pool, turn, TURN_OVER, G_MAXINT64);
    else if (turn->state == TURN_RUNNING)
        finish(pool, turn);
}
