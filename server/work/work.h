/* One request's use of the pool and of the budget. Only the request's own thread may call it.
 * Whatever waits here fails once the client has left, or the server has begun to stop. */
#pragma once

#include "core/base/allowance.h"
#include "core/base/pace.h"
#include "server/http/request.h"
#include "server/work/budget.h"
#include "server/work/thread_pool.h"

RequestWork *work_new(ThreadPool *pool, Budget *budget, const Request *request);
void work_free(RequestWork *work);

/* Long work calls it often. The first moment of work needs no turn. After that it waits for
 * one time slice after another. */
MUST_CHECK bool work_proceed(RequestWork *work, Fault *fault);
Pace work_pace(RequestWork *work);
/* Waits for a turn before a long step that cannot pause. */
MUST_CHECK bool work_take_turn(RequestWork *work, Fault *fault);
/* The same at another pool. */
MUST_CHECK bool work_take_turn_at(RequestWork *work, ThreadPool *pool, Fault *fault);
/* Gives up the turn, if it has one. Call it before waiting for anything else. */
void work_end_turn(RequestWork *work);

/* Has a thread of the pool call the turn's `run`. Call thread_pool_end() before freeing the turn.
 *
 * A caller that shares out work should keep one share. If it wakes a thread for every processor and
 * then sleeps, Linux often puts two on the same one, and leaves the caller's idle for milliseconds.
 */
void work_submit(RequestWork *work, Turn *turn);
MUST_CHECK bool work_await(RequestWork *work, Turn *turn, Fault *fault);

/* An empty claim in the name of the request's owner. It may outlive the request. */
Claim work_claim(const RequestWork *work);
/* Resizes the claim. It waits a while for the memory, and then fails as "busy". */
MUST_CHECK bool work_reserve(RequestWork *work, Claim *claim, uint64_t bytes, Fault *fault);
/* The same for a claim that only grows, until work_finish(). */
MUST_CHECK bool work_hold(RequestWork *work, uint64_t bytes, Fault *fault);
/* The same without waiting. */
MUST_CHECK bool work_try_hold(RequestWork *work, uint64_t bytes);
/* For memory that the request takes bit by bit, on top of that. */
Allowance work_allowance(RequestWork *work);
/* Gives up the turn, and shrinks what it holds to so many bytes. */
void work_finish(RequestWork *work, uint64_t bytes);
/* Returns false. */
bool refuse_as_busy(Fault *fault);

/* Fails as "cancelled" if nobody is left to answer. */
MUST_CHECK bool work_is_wanted(const RequestWork *work, Fault *fault);
/* A monotonic deadline for one stretch of waiting, after which to ask that again. */
int64_t work_poll_deadline(void);
