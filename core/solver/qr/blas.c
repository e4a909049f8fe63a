#include "core/solver/qr/blas.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "accel/simd/isa.h"

Blas blas;

static struct {
    void (*potrf)(const char *triangle, const int *size, double *a, const int *stride, int *info,
                  size_t triangle_length);
    void (*geqrf)(const int *rows, const int *columns, double *a, const int *stride, double *tau,
                  double *work, const int *work_size, int *info);
    void (*orgqr)(const int *rows, const int *columns, const int *reflectors, double *a,
                  const int *stride, const double *tau, double *work, const int *work_size,
                  int *info);
} lapack;

/* OpenBLAS reads these as it loads. Left to itself, it takes a processor that is newer than it is
 * for a Pentium 4. */
static void configure(void)
{
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    if (isa_chosen() != ISA_PORTABLE)
        setenv("OPENBLAS_CORETYPE", isa_chosen() == ISA_AVX512 ? "SkylakeX" : "Haswell", false);
}

bool blas_load(Fault *fault)
{
    if (lapack.orgqr)
        return true;
    configure();
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    bool found =
        library && (blas.gemm = dlsym(library, "cblas_dgemm")) &&
        (blas.gemv = dlsym(library, "cblas_dgemv")) &&
        (blas.syrk = dlsym(library, "cblas_dsyrk")) &&
        (blas.trsm = dlsym(library, "cblas_dtrsm")) &&
        (blas.trsv = dlsym(library, "cblas_dtrsv")) && (lapack.potrf = dlsym(library, "dpotrf_")) &&
        (lapack.geqrf = dlsym(library, "dgeqrf_")) && (lapack.orgqr = dlsym(library, "dorgqr_"));
    if (found)
        return true;
    fault_set(fault, FAULT_UNSUITED, "no_blas", "the solver qr needs OpenBLAS: %s", dlerror());
    return fault_advise(fault, "Install libopenblas0 on the worker's host.");
}

bool cholesky(double *matrix, int size)
{
    int info;
    lapack.potrf("U", &size, matrix, &size, &info, 1);
    return info == 0;
}

void cholesky_solve(const double *u, int size, double *x)
{
    blas.trsv(CblasColMajor, CblasUpper, CblasTrans, CblasNonUnit, size, u, size, x, 1);
    blas.trsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, size, u, size, x, 1);
}

void reflect(double *block, int rows, int columns, int stride, double *tau, double *work)
{
    int work_size = REFLECT_WORK * columns, info;
    lapack.geqrf(&rows, &columns, block, &stride, tau, work, &work_size, &info);
}

void reflectors_expand(double *block, int rows, int columns, int stride, const double *tau,
                       double *work)
{
    int work_size = REFLECT_WORK * columns, info;
    lapack.orgqr(&rows, &columns, &columns, block, &stride, tau, work, &work_size, &info);
}
