#include "server/work/limits.h"

#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "accel/host.h"
#include "core/program/address_space.h"

#define MAX_CONNECTIONS 1000
#define CONNECTION_BYTES (256 << 10) /* its buffers and stack, roughly */
#define SERVER_THREADS 8             /* beside --threads and the connections */
#define AGENT_THREADS 3
#define STACK_BYTES (256 << 10)
#define ADDRESS_SPACE_FOR_AN_ARENA (UINT64_C(2) << 30)
#define LARGE_BLOCK_BYTES (1 << 20)

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static uint64_t without(uint64_t total, uint64_t taken)
{
    return total - MIN(taken, total);
}

unsigned process_connection_limit(unsigned threads, unsigned workers)
{
    uint64_t container = host_task_limit(), user = limit_of(RLIMIT_NPROC);
    uint64_t left = without(MIN(container, user), threads + SERVER_THREADS);
    for (unsigned w = 0; w < workers; w++) {
        left = without(left, AGENT_THREADS);
        left -= MIN(threads, left / 2); /* an executor takes no more than half */
    }
    /* Half of the rest is for evicted connections that are still closing, and for uploads' writes.
     */
    uint64_t by_threads = left / 2, by_memory = host_memory() / 4 / CONNECTION_BYTES;
    return CLAMP(MIN(by_threads, by_memory), 1, MAX_CONNECTIONS);
}

static bool can_allocate(size_t size)
{
    bool limited = limit_of(RLIMIT_AS) != RLIM_INFINITY || limit_of(RLIMIT_DATA) != RLIM_INFINITY;
    return !limited || can_map(size, PROT_READ | PROT_WRITE);
}

bool address_space_has_room(uint64_t bytes)
{
    return can_allocate(bytes + SPARE_ADDRESS_SPACE);
}

bool address_space_has_room_for_connection(void)
{
    return can_allocate(SPARE_ADDRESS_SPACE / 2);
}

/* An upload holds a socket and several files open. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* Each connection has a thread, whose stack would otherwise take 8 MiB of address space. */
static void shrink_stacks(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* glibc has up to eight arenas for each core. Each takes 64 MiB of address space, and would keep
 * as much of what was freed in it. */
static void limit_allocator(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK_BYTES);
    uint64_t space = limit_of(RLIMIT_AS);
    if (space != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, (int)MIN(1 + space / ADDRESS_SPACE_FOR_AN_ARENA, 8 * host_threads()));
}

void process_fit_limits(void)
{
    allow_many_files();
    shrink_stacks();
    limit_allocator();
}
