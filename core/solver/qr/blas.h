/* OpenBLAS, loaded on first use: linked, it would slow the start of every program and give each a
 * second pool of threads. It runs on the calling thread, and OpenMP shares the work out in pieces
 * of a fixed size, so results do not depend on the number of threads. Matrices are by columns. */
#pragma once

#include <cblas.h>

#include "core/base/fault.h"

#define BLAS_MAX_THREADS 64 /* that Debian's build has buffers for */

typedef struct {
    __typeof__(cblas_dgemm) *gemm;
    __typeof__(cblas_dgemv) *gemv;
    __typeof__(cblas_dsyrk) *syrk;
    __typeof__(cblas_dtrsm) *trsm;
    __typeof__(cblas_dtrsv) *trsv;
} Blas;

/* Once blas_load() has succeeded. */
extern Blas blas;

MUST_CHECK bool blas_load(Fault *fault);
/* Makes OpenBLAS map its work space for so many threads now. If it cannot later, it tries for ever.
 */
MUST_CHECK bool blas_reserve(unsigned threads, Fault *fault);

/* Turns the upper triangle of a symmetric matrix into U, where U'U is the matrix. False if it is
 * not positive definite. */
MUST_CHECK bool cholesky(double *matrix, int size);
/* x = inverse(U'U) x */
void cholesky_solve(const double *u, int size, double *x);

enum {
    REFLECT_WORK = 64 /* doubles of `work` for each column */
};

/* Householder QR: R on and above the diagonal, and the reflectors below it and in `tau`. */
void reflect(double *block, int rows, int columns, int stride, double *tau, double *work);
/* Replaces the reflectors with the first columns of their product, Q. */
void reflectors_expand(double *block, int rows, int columns, int stride, const double *tau,
                       double *work);
