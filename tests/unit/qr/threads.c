#include "tests/unit/qr/threads.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

enum {
    MOST_THREADS = 8
};

static struct {
    unsigned size;
    void (*work)(Group *group, void *context);
    void *context;
    pthread_barrier_t barrier;
    const double *offered[MOST_THREADS];
} world;

static _Thread_local unsigned self;

static void offer(const double *values)
{
    world.offered[self] = values;
    pthread_barrier_wait(&world.barrier);
}

static void sum(double *values, size_t count)
{
    g_autofree double *own = g_memdup2(values, count * sizeof *values);
    offer(own);
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        for (unsigned other = 0; other < world.size; other++)
            values[i] += world.offered[other][i];
    }
    pthread_barrier_wait(&world.barrier);
}

static void broadcast(double *values, size_t count)
{
    offer(values);
    memmove(values, world.offered[0], self ? count * sizeof *values : 0);
    pthread_barrier_wait(&world.barrier);
}

static void gather(const double *own, size_t count, double *all)
{
    offer(own);
    for (unsigned other = 0; self == 0 && other < world.size; other++)
        memcpy(all + other * count, world.offered[other], count * sizeof *all);
    pthread_barrier_wait(&world.barrier);
}

static void scatter(const double *all, size_t count, double *own)
{
    offer(all);
    memcpy(own, world.offered[0] + self * count, count * sizeof *own);
    pthread_barrier_wait(&world.barrier);
}

static void *join_group(void *number)
{
    static const Transport TRANSPORT = {sum, broadcast, gather, scatter};
    self = GPOINTER_TO_UINT(number);
    world.work(&(Group){.self = self, .size = world.size, .transport = &TRANSPORT}, world.context);
    return NULL;
}

void run_as_group(unsigned size, void (*work)(Group *group, void *context), void *context)
{
    world.size = size;
    world.work = work;
    world.context = context;
    pthread_barrier_init(&world.barrier, NULL, size);
    GThread *threads[MOST_THREADS];
    for (unsigned t = 0; t < size; t++)
        threads[t] = g_thread_new("process", join_group, GUINT_TO_POINTER(t));
    for (unsigned t = 0; t < size; t++)
        g_thread_join(threads[t]);
    pthread_barrier_destroy(&world.barrier);
}
