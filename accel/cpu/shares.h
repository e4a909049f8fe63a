/* Deals numbered items among the threads of a parallel region. A thread begins with the same share
 * on every call, so its items stay in its own cache. It then helps the next few threads, in case
 * their cores are slower. OpenMP's schedules do only one or the other. */
#pragma once

#include <omp.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "accel/sizes.h"

enum {
    MOST_SHARES = 64, /* more threads than these take the same shares */
    SHARES_VISITED = 3,
};

/* Starts as zeros, but for `items`. */
typedef struct {
    size_t items;
    struct {
        alignas(64) atomic_size_t taken;
    } share[MOST_SHARES];
} Shares;

/* Gives the calling thread an item, or returns false if it is done. `finished` is the thread's own
 * count of shares, which starts at 0. */
static inline bool shares_take(Shares *shares, size_t *finished, size_t *item)
{
    size_t count = smaller(omp_get_num_threads(), MOST_SHARES);
    for (; *finished < smaller(count, SHARES_VISITED); ++*finished) {
        size_t s = (omp_get_thread_num() + *finished) % count;
        *item = shares->items * s / count +
                atomic_fetch_add_explicit(&shares->share[s].taken, 1, memory_order_relaxed);
        if (*item < shares->items * (s + 1) / count)
            return true;
    }
    return false;
}
