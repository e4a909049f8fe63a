/* The processes that train one model together. All call the same functions in the same order, with
 * the same counts. Nothing here fails: a process that is lost takes the others with it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Process 0 is the master. `all` holds `count` numbers for each process, and only it has them. */
typedef struct {
    void (*sum)(double *values, size_t count);
    void (*broadcast)(double *values, size_t count);
    void (*gather)(const double *own, size_t count, double *all);
    void (*scatter)(const double *all, size_t count, double *own);
} Transport;

typedef struct {
    unsigned self;
    unsigned size;
    const Transport *transport; /* not used by a group of one */

    uint64_t bytes_sent; /* what this process has handed to the transport */
    double seconds;      /* spent in it, waiting included */
} Group;

#define GROUP_OF_ONE ((Group){.size = 1})

static inline bool group_leads(const Group *group)
{
    return group->self == 0;
}

void group_sum(Group *group, double *values, size_t count);
void group_broadcast(Group *group, double *values, size_t count);
/* These two are only for a group of several. */
void group_gather(Group *group, const double *own, size_t count, double *all);
void group_scatter(Group *group, const double *all, size_t count, double *own);

/* Every process's few numbers, end to end, for g_free(). */
double *group_share(Group *group, const double *own, size_t count);
double group_max(Group *group, double value);
