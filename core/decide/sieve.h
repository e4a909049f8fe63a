/* Finds the winning class for most rows of an RBF model in integer arithmetic, which is four to
 * seven times as fast as float64. A row is settled only if no error within a bound could change its
 * vote. The others pass from bytes to 16-bit integers, and at last are left to the caller. */
#pragma once

#include "core/decide/evaluator.h"

enum {
    SIEVE_ROWS = 32, /* fewer are not worth it */
};

typedef struct Sieve Sieve;

/* Whether this processor can sift for these vectors, which have so many entries, and gains by it.
 * Like the next three, it reads only the functions' kernel and counts. */
bool sieve_suits(const DecisionFunctions *functions, size_t entries);
/* The most that a Sieve comes to hold. */
size_t sieve_memory(const DecisionFunctions *functions);
/* For each row, in multiply-adds of float64. */
double sieve_row_work(const DecisionFunctions *functions);
/* What a thread needs while it sifts so many rows. */
size_t sieve_run_memory(const DecisionFunctions *functions, size_t rows);

/* The evaluator is of the same functions, which must outlive the Sieve. NULL if there is no memory.
 */
Sieve *sieve_new(const DecisionFunctions *functions, const Evaluator *evaluator);
void sieve_free(Sieve *sieve);

/* Fills in rough values[row * pairs + pair] for those of the listed rows of z that it settles, and
 * takes them off the list. Returns how many are left. Any threads may call it at once. */
size_t sieve_run(Sieve *sieve, const AccelMatrix *z, uint32_t *rows, size_t count, unsigned threads,
                 double *values);
