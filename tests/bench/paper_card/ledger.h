/* The account of a projected card's time, in seconds. It is a mapping of the file that
 * SVMPOOL_LEDGER names, which tests/bench/projection.py reads. */
#pragma once

typedef struct {
    double stand_in; /* that the CPU took to compute the card's values: no part of the projection */
    double transfers; /* these two a real card would add to the host's own time */
    double launches;  /* starting kernels, and waiting for them */
} Ledger;

extern Ledger *ledger;
