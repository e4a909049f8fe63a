/* A problem's state under SMO, after Michálek and Vaněk, "Chunking SVM Training Implementation in
 * CUDA". Only shortlists, the working set and its changes cross the bus in a round. */
#pragma once

#include "accel/gpu/problem.h"
#include "accel/gpu/working_set.h"
#include "accel/smo.h"

typedef struct Store Store;

struct Smo {
    AccelProblem *problem;
    Smo *next; /* on the device */
    DeviceDual dual;
    Span arrays;
    uint64_t activations; /* the problem's, when the state was brought up to date */

    /* Its place in the values: see plan.h. */
    Store *store;
    uint32_t *column; /* in the store, by position */
    Span columns;     /* the device's copy */
    uint64_t block;   /* room for a working set's own values, unless the store is a square */

    bool whole; /* all of its active variables are its working set */
    /* Otherwise: */
    WorkingSet set;
    bool *marks; /* by variable */
};

bool smo_begin(AccelProblem *problem, const AccelDual *dual, AccelError *error);
bool smo_read(AccelProblem *problem, double *beta, AccelError *error);
/* Frees what smo_begin() made, if anything. */
void smo_end(AccelProblem *problem);

/* Takes note of the problem's active rows, if they have changed. */
void smo_follow_activation(Smo *smo);

static inline uint32_t position_of(const Smo *smo, uint32_t variable)
{
    return variable < smo->dual.rows ? variable : variable - smo->dual.rows;
}
