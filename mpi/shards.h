/* Files that already lie on each host, as one training set: the one that they would make if they
 * were joined in the order of the processes. */
#pragma once

#include "core/job/solvers/qr/task.h"
#include "core/job/spec.h"
#include "core/model/labels.h"

typedef struct {
    Dataset *dataset; /* this process's */
    QrTask task;
    double *label; /* by class */

    /* Of all shards together. */
    Labels labels;
    size_t rows;
    unsigned base;
} Shards;

/* Also settles the job's gamma and rank. Every process calls it. */
MUST_CHECK bool shards_open(Shards *shards, const char *path, Group *group, JobSpec *spec,
                            Fault *fault);
void shards_clear(Shards *shards);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shards, shards_clear)
