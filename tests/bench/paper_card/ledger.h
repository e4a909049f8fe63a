/* The account of a projected card's time, in seconds. It is a mapping of the file that
 * SVMPOOL_LEDGER names, which tests/bench/projection.py reads. */
#pragma once

#include <omp.h>

typedef struct {
    double stand_in;  /* that the CPU took to do the card's work: no part of the projection */
    double transfers; /* these two a real card would add to the host's own time */
    double launches;  /* starting kernels, and waiting for them */
} Ledger;

extern Ledger *ledger;

static inline void set_aside(const double *began)
{
    ledger->stand_in += omp_get_wtime() - *began;
}

/* The rest of the block is the stand-in's time. */
#define STANDING_IN __attribute__((cleanup(set_aside))) const double began = omp_get_wtime()
