/* Second-order SMO (Fan, Chen and Lin, 2005) within one working set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LOCAL_MOST = 2048, /* variables: a power of two */
    LOCAL_PADDING = 16,
};

typedef struct {
    size_t count;
    size_t groups;
    uint8_t group[LOCAL_MOST];
    double gradient[LOCAL_MOST];
    double lower[LOCAL_MOST];
    double upper[LOCAL_MOST];
    double start[LOCAL_MOST];
    double beta[LOCAL_MOST]; /* equals `start` at first */

    /* K among the variables, aligned to 64 bytes. The stride is a multiple of LOCAL_PADDING, and
     * the values past `count` are finite. */
    const void *block;
    size_t stride;

    double gap;  /* about the present one */
    double goal; /* the gap at which to stop */
    uint64_t most_steps;
    /* Whether those that have moved then go on among themselves, to a smaller gap. Each will cost a
     * kernel row however far it moves, so it had better move to the right place. */
    bool polish;
    /* If not 0, the device takes those that have moved in passes of so many, and the steps go on
     * until the last pass is full. */
    size_t pass_vectors;
} LocalProblem;

/* Changes only beta, and returns how many steps it took. */
typedef uint64_t LocalSolver(LocalProblem *problem);

LocalSolver local_solve_portable_f32, local_solve_portable_f64;
LocalSolver local_solve_avx2_f32, local_solve_avx2_f64;
LocalSolver local_solve_avx512_f32, local_solve_avx512_f64;
