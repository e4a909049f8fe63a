#include "core/solver/qr/blas.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "accel/simd/isa.h"

enum {
    WORK_SPACE_BYTES = 129 << 20, /* that OpenBLAS maps for each thread that is inside it */
    MOST_WORK_SPACES = 64,
};

Blas blas;

static struct {
    void *(*take)(int unused);
    void (*give)(void *space); /* it stays mapped, for the next to take */
    unsigned count;
} spaces;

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
        library && (spaces.take = dlsym(library, "blas_memory_alloc")) &&
        (spaces.give = dlsym(library, "blas_memory_free")) &&
        (blas.gemm = dlsym(library, "cblas_dgemm")) &&
        (blas.gemv = dlsym(library, "cblas_dgemv")) &&
        (blas.syrk = dlsym(library, "cblas_dsyrk")) &&
        (blas.trsm = dlsym(library, "cblas_dtrsm")) &&
        (blas.trsv = dlsym(library, "cblas_dtrsv")) && (lapack.potrf = dlsym(library, "dpotrf_")) &&
        (lapack.geqrf = dlsym(library, "dgeqrf_")) && (lapack.orgqr = dlsym(library, "dorgqr_"));
    if (found)
        return true;
    fault_set(fault, ERR_NO_BLAS, "the solver qr needs OpenBLAS: %s", dlerror());
    return fault_advise(fault, "Install libopenblas0 on the worker's host.");
}

static bool can_map(size_t size)
{
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

bool blas_reserve(unsigned threads, Fault *fault)
{
    void *taken[MOST_WORK_SPACES];
    unsigned wanted = threads < MOST_WORK_SPACES ? threads : MOST_WORK_SPACES, count = 0;
    while (count < wanted && (count < spaces.count || can_map(WORK_SPACE_BYTES)))
        taken[count++] = spaces.take(0);
    spaces.count = count > spaces.count ? count : spaces.count;
    for (unsigned s = 0; s < count; s++)
        spaces.give(taken[s]);
    return count == wanted || fault_no_memory(fault);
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
