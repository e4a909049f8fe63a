/* A program that libsvmpool must not disturb. Its argument names a situation. It prints nothing,
 * and a failed assertion ends it. */
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <svmpool.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROWS = 900,
    COLUMNS = 30,
    THREADS = 3,
};

static double x[ROWS][COLUMNS], y[ROWS], expected[ROWS];
static const SvmpoolMatrix MATRIX = {ROWS, COLUMNS, .values = x};
static SvmpoolModel *shared;
static _Atomic int threads_started, threads_allowed = 1 << 30;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return threads_started++ < threads_allowed ? real(thread, attributes, run, argument) : EAGAIN;
}

static bool predicts_as_expected(const SvmpoolModel *model, SvmpoolError *error)
{
    double values[ROWS];
    SvmpoolOptions options = {.threads = THREADS};
    if (!svmpool_predict(model, &MATRIX, NULL, values, NULL, &options, error))
        return false;
    assert(memcmp(values, expected, sizeof values) == 0);
    return true;
}

static bool trains_as_expected(SvmpoolError *error)
{
    SvmpoolOptions options = {.threads = THREADS};
    SvmpoolModel *model = svmpool_train(&MATRIX, y, NULL, NULL, &options, error);
    bool done = model && predicts_as_expected(model, error);
    svmpool_model_free(model);
    return done;
}

static void *work(void *unused)
{
    assert(trains_as_expected(NULL) && predicts_as_expected(shared, NULL));
    return unused;
}

static int count_files(const char *folder)
{
    struct dirent **entries;
    return scandir(folder, &entries, NULL, NULL);
}

static void alone(void)
{
    int files = count_files("/proc/self/fd"), threads = count_files("/proc/self/task");
    sigset_t blocked;
    work(NULL);
    assert(threads_started > 0 && !environ[1]);
    assert(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGINT));
    assert(count_files("/proc/self/fd") == files);
    while (count_files("/proc/self/task") != threads) /* a joined thread may linger there */
        usleep(1000);
}

static void small_calls(void)
{
    SvmpoolMatrix few = {150, 4, .values = x};
    SvmpoolOptions options = {.threads = THREADS};
    SvmpoolModel *model = svmpool_train(&few, y, NULL, NULL, &options, NULL);
    assert(svmpool_predict(model, &few, expected, NULL, NULL, &options, NULL));
    assert(threads_started == 0);
}

static void several_threads(void)
{
    pthread_t threads[4];
    for (int t = 0; t < 4; t++)
        assert(pthread_create(&threads[t], NULL, work, NULL) == 0);
    for (int t = 0; t < 4; t++)
        pthread_join(threads[t], NULL);
}

static void beside_openmp(void)
{
    omp_set_num_threads(2);
#pragma omp parallel
    {
        int number = omp_get_thread_num();
        work(NULL);
        assert(omp_get_thread_num() == number && omp_get_num_threads() == 2);
    }
    assert(omp_get_max_threads() == 2);
}

static void wait_for(pid_t child, int *status)
{
    assert(waitpid(child, status, 0) == child && WIFEXITED(*status));
}

/* The program's own OpenMP has been used too, and would hang in the child. */
static void after_fork(void)
{
    beside_openmp();
    pid_t child = fork();
    if (child == 0)
        _exit(work(NULL) != NULL);
    int status;
    wait_for(child, &status);
    assert(status == 0);
}

static void refused_threads(void)
{
    for (threads_allowed = 0; threads_allowed < THREADS - 1; threads_allowed++) {
        threads_started = 0;
        work(NULL);
        assert(threads_started > threads_allowed);
    }
}

static bool trains_within(rlim_t bytes)
{
    pid_t child = fork();
    if (child == 0) {
        SvmpoolError error;
        setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
        bool done = trains_as_expected(&error);
        assert(done || error.status == SVMPOOL_NO_MEMORY);
        _exit(!done);
    }
    int status;
    wait_for(child, &status);
    return status == 0;
}

/* From no room at all, in steps that are smaller than the call's arrays. */
static void little_memory(void)
{
    char text[64] = "";
    assert(fgets(text, sizeof text, fopen("/proc/self/statm", "r")));
    rlim_t used = strtoul(text, NULL, 10) * getpagesize(), room = 0;
    while (!trains_within(used + room))
        room += 96 << 10;
    assert(room > 0 && trains_within(used + 2 * room));
}

/* The back end packs these rows into half of their size or less, and a copy would come on top. Most
 * have the weight 0, which keeps the fit short. */
static void no_copy(void)
{
    const size_t rows = 1 << 13, columns = 1 << 10, bytes = rows * columns * sizeof(double);
    double *values = malloc(bytes);
    double *weights = calloc(rows, sizeof *weights), *labels = calloc(rows, sizeof *labels);
    for (size_t at = 0; at < rows * columns; at++)
        values[at] = drand48();
    for (size_t row = 0; row < 100; row++)
        labels[row] = (double)(row % 2), weights[row] = 1;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    assert(
        svmpool_train(&(SvmpoolMatrix){rows, columns, values}, labels, weights, NULL, NULL, NULL));
    getrusage(RUSAGE_SELF, &after);
    assert((size_t)(after.ru_maxrss - before.ru_maxrss) * 1024 < bytes);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } SITUATIONS[] = {
        {"alone", alone},
        {"small calls", small_calls},
        {"several threads", several_threads},
        {"beside OpenMP", beside_openmp},
        {"after fork", after_fork},
        {"refused threads", refused_threads},
        {"little memory", little_memory},
        {"no copy", no_copy},
    };
    for (int row = 0; row < ROWS; row++) {
        y[row] = row % 2;
        for (int c = 0; c < COLUMNS; c++)
            x[row][c] = drand48() + y[row] / 5;
    }
    SvmpoolOptions one = {.threads = 1};
    shared = svmpool_train(&MATRIX, y, NULL, NULL, &one, NULL);
    assert(svmpool_predict(shared, &MATRIX, NULL, expected, NULL, &one, NULL));

    for (size_t s = 0; argc == 2 && s < sizeof SITUATIONS / sizeof *SITUATIONS; s++) {
        if (strcmp(argv[1], SITUATIONS[s].name) == 0) {
            SITUATIONS[s].run();
            return 42; /* which no exit() inside the library would give */
        }
    }
    return 1;
}
