#include "core/solver/fit.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "accel/sizes.h"
#include "accel/smo.h"
#include "core/gram/gram_device.h"
#include "core/solver/keeper.h"

enum {
    /* A fit of fewer rows spends too much of its time in serial steps to use many threads well. */
    SMALL_FIT_ROWS = 8192,
    /* On the host, correcting the sums of so few rows would cost what 16 bits save. */
    MOST_ROWS_IN_FLOATS = 3000,
};

/* The tasks of one fit_all(). */
typedef struct {
    const FitMonitor *monitor;
    pthread_mutex_t lock; /* guards the monitor and all below */
    FitProgress progress;
    atomic_bool stopped;
    Fault fault; /* the first */
} FitBatch;

/* Passes one task's progress on to the batch's monitor. */
typedef struct {
    FitBatch *batch;
    uint64_t reported; /* iterations */
} TaskRelay;

void fit_clear(Fit *fit)
{
    free(fit->coef);
    *fit = (Fit){0};
}

double sum_of_weights(const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weight_or_one(weights, i);
    return total;
}

bool monitor_proceed(const FitMonitor *monitor, const FitProgress *progress)
{
    return !monitor || !monitor->proceed || monitor->proceed(monitor->context, progress);
}

double fit_unit_bound(const FitTask *task)
{
    return task->type == SVM_NU_SVC || task->type == SVM_ONE_CLASS ? 1 : task->c;
}

AccelPrecision fit_precision(Gram *gram, const FitTask *task)
{
    /* Gilbert's tolerance is relative to a distance that is not known yet, and may be tiny. */
    if (task->gilbert)
        return gram_precision(gram, 1, 0);
    double squares = 0;
    for (size_t i = 0; i < task->count; i++)
        squares += task->weight ? task->weight[i] * task->weight[i] : 1;
    AccelPrecision precision =
        gram_precision(gram, fit_unit_bound(task) * sqrt(squares), task->tolerance);
    bool small = (gram->accel->info.abilities & ABILITY_HOST) && task->count <= MOST_ROWS_IN_FLOATS;
    /* A fit that may be cut short would end uncorrected. */
    if (precision != ACCEL_FLOAT32 || small || task->smo.max_steps)
        return precision;
    bool screened = task->type == SVM_C_SVC && gram_offers(gram, ACCEL_INT8);
    return screened ? ACCEL_INT8 : gram_finer(gram, ACCEL_INT8);
}

static bool relay(void *context, const FitProgress *progress)
{
    TaskRelay *own = context;
    FitBatch *batch = own->batch;
    if (pthread_mutex_trylock(&batch->lock) != 0)
        return !batch->stopped;
    batch->progress.gap = progress->gap;
    batch->progress.iterations += progress->iterations - own->reported;
    own->reported = progress->iterations;
    bool proceed = !batch->stopped && monitor_proceed(batch->monitor, &batch->progress);
    pthread_mutex_unlock(&batch->lock);
    return proceed;
}

static Gram *gram_of(const FitTask *task, Gram *usual)
{
    return task->gram ? task->gram : usual;
}

/* Among many tasks, loading these would have only one thread. */
static bool load_for(Gram *gram, const FitTask *task, Fault *fault)
{
    return gram_data(gram, fit_precision(gram, task), fault) && gram_first_copies(gram, fault);
}

static void run_task(FitBatch *batch, Fitter *fitter, Gram *gram, const FitTask *task, Fit *fit)
{
    TaskRelay own = {batch, 0};
    Fault fault;
    bool fitted =
        fit_or_recall(fitter, gram_of(task, gram), task, &(FitMonitor){relay, &own}, fit, &fault);
    pthread_mutex_lock(&batch->lock);
    if (fitted) {
        batch->progress.iterations += fit->iterations - own.reported;
        batch->progress.finished++;
    } else if (!atomic_exchange(&batch->stopped, true)) {
        batch->fault = fault;
    }
    pthread_mutex_unlock(&batch->lock);
}

static bool better_side_by_side(const FitTask *tasks, size_t count, unsigned threads)
{
    size_t rows = 0, largest = 0;
    for (size_t t = 0; t < count; t++) {
        rows += tasks[t].count;
        largest = tasks[t].count > largest ? tasks[t].count : largest;
    }
    bool even_shares = rows >= 2 * (size_t)threads * largest;
    return threads > 1 && count > 1 && (even_shares || largest < SMALL_FIT_ROWS);
}

/* Each task gets a thread, which mostly waits while the device serves them all at once. */
static void run_together(FitBatch *batch, Gram *gram, const FitTask *tasks, size_t count, Fit *fits)
{
    const Accel *accel = gram->accel;
#pragma omp parallel num_threads(count)
    {
        accel->plugin->smo->join(accel->device);
#pragma omp barrier
        for (size_t t = omp_get_thread_num(); t < count; t += omp_get_num_threads())
            run_task(batch, smo_fit, gram, &tasks[t], &fits[t]);
        accel->plugin->smo->leave(accel->device);
    }
}

static bool run_in_batches(FitBatch *batch, Gram *gram, const FitTask *tasks, size_t count,
                           Fit *fits, Fault *fault)
{
    size_t rows = 0;
    for (size_t t = 0; t < count; t++) {
        rows = larger(rows, tasks[t].count);
        if ((!t || tasks[t].gram != tasks[t - 1].gram) &&
            !load_for(gram_of(&tasks[t], gram), &tasks[t], fault))
            return false;
    }
    const Accel *accel = gram->accel;
    size_t most =
        accel->plugin->smo->batch_size(accel->device, rows, svm_is_regression(tasks->type) ? 2 : 1);
    size_t size = divide_up(count, divide_up(count, most));
    for (size_t first = 0; first < count && !batch->stopped; first += size)
        run_together(batch, gram, tasks + first, smaller(size, count - first), fits + first);
    return true;
}

bool fit_all(Fitter *fitter, Gram *gram, const FitTask *tasks, size_t count,
             const FitMonitor *monitor, Fit *fits, Fault *fault)
{
    FitBatch batch = {monitor, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t t = 0; t < count; t++)
        fits[t] = (Fit){0};

    unsigned threads = gram->accel->info.threads;
    if (count > 1 && fitter == smo_fit && gram->accel->plugin->smo) {
        if (!run_in_batches(&batch, gram, tasks, count, fits, fault))
            return false;
    } else if (better_side_by_side(tasks, count, threads)) {
        if (!load_for(gram, &tasks[0], fault))
            return false;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (size_t t = 0; t < count; t++)
            if (!batch.stopped)
                run_task(&batch, fitter, gram, &tasks[t], &fits[t]);
    } else {
        for (size_t t = 0; t < count && !batch.stopped; t++)
            run_task(&batch, fitter, gram, &tasks[t], &fits[t]);
    }
    if (!batch.stopped)
        return true;

    for (size_t t = 0; t < count; t++)
        fit_clear(&fits[t]);
    *fault = batch.fault;
    return false;
}

void fit_share(Gram *gram, const FitTask *typical, const uint32_t *rows, const uint64_t *start,
               size_t groups)
{
    const AccelPlugin *plugin = gram->accel->plugin;
    AccelData *data =
        plugin->share ? gram_data(gram, fit_precision(gram, typical), &(Fault){0}) : NULL;
    if (data)
        plugin->share(data, rows, start, groups);
}
