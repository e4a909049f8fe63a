/* A fixed number of threads, at which owners take turns. Any thread may call it.
 *
 * The next turn goes to the owner who has the fewest running, and among equals to the one who has
 * waited longest. A few spare threads serve only owners who have none running, so nobody waits for
 * the end of a long step of someone else's. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

typedef struct ThreadPool ThreadPool;

typedef enum {
    TURN_OVER, /* or not yet asked for */
    TURN_WAITING,
    TURN_RUNNING,
} TurnState;

/* With `run`, a thread of the pool calls that. Work that cannot be cut into such calls leaves it
 * NULL: the thread that asked then works in the place of one of the pool's, until
 * thread_pool_end(). */
typedef struct {
    GQuark owner;
    void (*run)(void *context);
    void *context;

    TurnState state; /* the rest is the pool's, and starts as zeros */
    GCond *changed;
} Turn;

ThreadPool *thread_pool_new(unsigned threads, Fault *fault);
/* For turns without `run` only, so it has places and no threads. */
ThreadPool *thread_pool_new_threadless(unsigned places);
/* Every turn must be over. */
void thread_pool_free(ThreadPool *pool);
unsigned thread_pool_size(const ThreadPool *pool);

void thread_pool_submit(ThreadPool *pool, Turn *turn);
/* Whether, by the monotonic deadline, `run` has returned, or a turn without it has begun. */
MUST_CHECK bool thread_pool_await(ThreadPool *pool, Turn *turn, int64_t deadline);
/* Does nothing unless the turn is still waiting. */
void thread_pool_withdraw(ThreadPool *pool, Turn *turn);
/* Withdraws the turn or gives it back. If `run` is being called, it waits for that. */
void thread_pool_end(ThreadPool *pool, Turn *turn);
