/* GCC turns OpenMP's directives into calls of the GOMP_ functions below. */
#include "library/team.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "accel/host.h"
#include "accel/sizes.h"
#include "library/headroom.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    STACK_BYTES = 8 << 20,
    MOST_THREADS = 1023,
    /* Team.order counts the regions in units of this, and adds the latest one's threads. */
    NEXT_REGION = MOST_THREADS + 1,
};

/* A number that threads wait on. */
typedef struct {
    _Alignas(64) atomic_uint value;
    atomic_uint sleepers;
} Event;

static unsigned event_wait(Event *event, unsigned old)
{
    for (unsigned spin = 0; spin < HOST_SPINS && event->value == old; spin++) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    while (event->value == old) {
        event->sleepers++;
        syscall(SYS_futex, &event->value, FUTEX_WAIT_PRIVATE, old, NULL);
        event->sleepers--;
    }
    return event->value;
}

static void event_set(Event *event, unsigned value)
{
    event->value = value;
    if (event->sleepers)
        syscall(SYS_futex, &event->value, FUTEX_WAKE_PRIVATE, INT_MAX);
}

typedef void Body(void *data);

typedef struct Team Team;

typedef struct {
    Team *team;
    pthread_t thread;
} Member;

struct Team {
    Event order;  /* a region of no threads disbands the team */
    Event passed; /* counts the barriers */
    _Alignas(64) atomic_uint arrived;
    _Atomic uint64_t taken; /* iterations of the region's loops, as if they were one */
    pthread_mutex_t critical;
    Body *body;
    void *data;

    unsigned size; /* the calling thread included, which has number 0 */
    bool full;     /* the system has refused a thread */
    Member members[MOST_THREADS];
};

/* A loop whose iterations go to whichever thread is free. */
typedef struct {
    uint64_t first, step; /* of its variable */
    uint64_t begin, end;  /* in Team.taken */
    uint64_t chunk;
    bool guided;
} Loop;

/* One thread's part in a region. */
typedef struct {
    Team *team; /* NULL if it is alone */
    unsigned number, threads;
    bool nested; /* in a region of several threads */
    Loop loop;
} Part;

static _Thread_local Team *own_team;
static _Thread_local Part part = {.threads = 1};

/* Returns once all have arrived, or at once unless it `waits`. */
static void arrive(Team *team, unsigned threads, bool waits)
{
    unsigned passed = team->passed.value;
    if (++team->arrived == threads) {
        team->arrived = 0;
        event_set(&team->passed, passed + 1);
    } else if (waits) {
        event_wait(&team->passed, passed);
    }
}

static void take_part(Team *team, unsigned number, unsigned threads)
{
    part = (Part){team, number, threads, .nested = true};
    team->body(team->data);
    arrive(team, threads, number == 0);
}

/* A new thread may see an order from before its time, which is for lower numbers than its own. */
static void *serve(void *argument)
{
    const Member *member = argument;
    Team *team = member->team;
    unsigned number = member - team->members;
    for (unsigned order = 0; (order = event_wait(&team->order, order)) % NEXT_REGION;)
        if (number < order % NEXT_REGION)
            take_part(team, number, order % NEXT_REGION);
    return NULL;
}

/* The program's signals are for its own threads. */
static void recruit(Team *team, unsigned size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (team->size < size && !team->full) {
        Member *member = &team->members[team->size];
        member->team = team;
        team->full = !headroom_after(STACK_BYTES) ||
                     pthread_create(&member->thread, &attributes, serve, member) != 0;
        team->size += !team->full;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

/* How many of the wanted threads there are. */
static unsigned muster(unsigned wanted)
{
    if (wanted == 1 || part.nested)
        return 1;
    if (!own_team && (own_team = host_allocate(1, sizeof *own_team)))
        *own_team = (Team){.critical = PTHREAD_MUTEX_INITIALIZER, .size = 1};
    if (own_team && own_team->size < wanted && !own_team->full)
        recruit(own_team, smaller(wanted, MOST_THREADS));
    return own_team ? smaller(wanted, own_team->size) : 1;
}

void team_disband(void)
{
    Team *team = own_team;
    if (!team || part.nested)
        return;
    event_set(&team->order, NEXT_REGION);
    for (unsigned t = 1; t < team->size; t++)
        pthread_join(team->members[t].thread, NULL);
    free(team);
    own_team = NULL;
}

void GOMP_parallel(Body *body, void *data, unsigned wanted, unsigned flags __attribute__((unused)))
{
    Part outer = part;
    unsigned threads = muster(wanted ? wanted : host_threads());
    if (threads > 1) {
        own_team->body = body;
        own_team->data = data;
        own_team->taken = 0;
        event_set(&own_team->order, (own_team->order.value | MOST_THREADS) + 1 + threads);
        take_part(own_team, 0, threads);
    } else {
        part = (Part){.threads = 1, .nested = outer.nested};
        body(data);
    }
    part = outer;
}

void GOMP_barrier(void)
{
    if (part.team)
        arrive(part.team, part.threads, true);
}

void GOMP_critical_start(void)
{
    if (part.team)
        pthread_mutex_lock(&part.team->critical);
}

void GOMP_critical_end(void)
{
    if (part.team)
        pthread_mutex_unlock(&part.team->critical);
}

/* No thread counts past the end of its own loop, so one may go on to the next loop while others
 * are still in this one. */
static bool loop_next(uint64_t *from, uint64_t *to)
{
    Loop *loop = &part.loop;
    uint64_t at = part.team ? part.team->taken : loop->begin, count = loop->end - at;
    while (part.team && at < loop->end) {
        uint64_t left = loop->end - at;
        count = clamp(loop->guided ? divide_up(left, part.threads) : 0, smaller(loop->chunk, left),
                      left);
        if (atomic_compare_exchange_weak(&part.team->taken, &at, at + count))
            break;
    }
    if (at >= loop->end)
        return false;
    *from = loop->first + (at - loop->begin) * loop->step;
    *to = *from + count * loop->step;
    if (!part.team)
        loop->begin = loop->end;
    return true;
}

static void loop_begin(bool guided, uint64_t first, uint64_t step, uint64_t count, uint64_t chunk)
{
    part.loop = (Loop){first, step, part.loop.end, part.loop.end + count, chunk, guided};
}

static bool unsigned_loop(bool guided, bool up, uint64_t first, uint64_t end, uint64_t step,
                          uint64_t chunk, uint64_t *from, uint64_t *to)
{
    uint64_t length = up ? larger(first, end) - first : larger(first, end) - end;
    loop_begin(guided, first, step, divide_up(length, up ? step : -step), chunk);
    return loop_next(from, to);
}

static void signed_loop(bool guided, long first, long end, long step, long chunk)
{
    long length = step > 0 ? end - first : first - end;
    loop_begin(guided, first, step, length > 0 ? divide_up(length, labs(step)) : 0, chunk);
}

bool GOMP_loop_ull_nonmonotonic_dynamic_start(bool up, uint64_t first, uint64_t end, uint64_t step,
                                              uint64_t chunk, uint64_t *from, uint64_t *to)
{
    return unsigned_loop(false, up, first, end, step, chunk, from, to);
}

bool GOMP_loop_ull_nonmonotonic_guided_start(bool up, uint64_t first, uint64_t end, uint64_t step,
                                             uint64_t chunk, uint64_t *from, uint64_t *to)
{
    return unsigned_loop(true, up, first, end, step, chunk, from, to);
}

bool GOMP_loop_nonmonotonic_dynamic_start(long first, long end, long step, long chunk,
                                          uint64_t *from, uint64_t *to)
{
    signed_loop(false, first, end, step, chunk);
    return loop_next(from, to);
}

bool GOMP_loop_nonmonotonic_guided_start(long first, long end, long step, long chunk,
                                         uint64_t *from, uint64_t *to)
{
    signed_loop(true, first, end, step, chunk);
    return loop_next(from, to);
}

/* A region that is one loop, whose body asks only for the next iterations. */
typedef struct {
    Body *body;
    void *data;
    bool guided;
    long first, end, step, chunk;
} LoopRegion;

static void run_loop_region(void *argument)
{
    const LoopRegion *region = argument;
    signed_loop(region->guided, region->first, region->end, region->step, region->chunk);
    region->body(region->data);
}

void GOMP_parallel_loop_nonmonotonic_dynamic(Body *body, void *data, unsigned wanted, long first,
                                             long end, long step, long chunk, unsigned flags)
{
    GOMP_parallel(run_loop_region, &(LoopRegion){body, data, false, first, end, step, chunk},
                  wanted, flags);
}

void GOMP_parallel_loop_nonmonotonic_guided(Body *body, void *data, unsigned wanted, long first,
                                            long end, long step, long chunk, unsigned flags)
{
    GOMP_parallel(run_loop_region, &(LoopRegion){body, data, true, first, end, step, chunk}, wanted,
                  flags);
}

void GOMP_loop_end_nowait(void)
{
}

bool GOMP_single_start(void)
{
    loop_begin(false, 0, 1, 1, 1);
    return loop_next(&(uint64_t){0}, &(uint64_t){0});
}

#define SAME_AS(function, name) __typeof__(function)(name) __attribute__((alias(#function)))

SAME_AS(loop_next, GOMP_loop_ull_nonmonotonic_dynamic_next);
SAME_AS(loop_next, GOMP_loop_ull_nonmonotonic_guided_next);
SAME_AS(loop_next, GOMP_loop_nonmonotonic_dynamic_next);
SAME_AS(loop_next, GOMP_loop_nonmonotonic_guided_next);
SAME_AS(GOMP_barrier, GOMP_loop_end);
SAME_AS(GOMP_critical_start, GOMP_atomic_start);
SAME_AS(GOMP_critical_end, GOMP_atomic_end);

int omp_get_thread_num(void)
{
    return (int)part.number;
}

int omp_get_num_threads(void)
{
    return (int)part.threads;
}

int omp_get_max_threads(void)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    long threads = asked ? strtol(asked, NULL, 10) : 0;
    cpu_set_t cores;
    if (threads < 1)
        threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
    return (int)smaller(threads, MOST_THREADS);
}

double omp_get_wtime(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
