/* Chooses the quickest way to what the caller needs. */
#include "core/decide/decider.h"

#include <pthread.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/decide/screen.h"
#include "core/decide/sieve.h"
#include "core/decide/weighing.h"

/* A device must first load the vectors, which is worth it only for at least so many rows. */
enum {
    DEVICE_ROWS = 512
};
/* With so many rows, and vectors so sparse, the zeros that it skips make it quicker than the sieve.
 */
enum {
    SPARSE_DEVICE_ROWS = 4096,
    SPARSE_COLUMNS_A_VALUE = 4,
};

struct Decider {
    DecisionFunctions functions;
    Evaluator *evaluator;
    pthread_mutex_t making_sieve;
    Sieve *sieve; /* it is made when a batch first needs only winners */
};

Decider *decider_new(const DecisionFunctions *functions, Fault *fault)
{
    Decider *decider = TRY_ZEROS(Decider, 1, fault);
    if (!decider)
        return NULL;
    *decider = (Decider){*functions, evaluator_new(functions, fault),
                         .making_sieve = PTHREAD_MUTEX_INITIALIZER};
    if (decider->evaluator)
        return decider;
    decider_free(decider);
    return NULL;
}

void decider_free(Decider *decider)
{
    if (!decider)
        return;
    evaluator_free(decider->evaluator);
    pthread_mutex_destroy(&decider->making_sieve);
    sieve_free(decider->sieve);
    free(decider);
}

/* The device settles the rows that lie well away from the boundary, and the host the rest. If the
 * host finds the device less accurate than was assumed, or the device fails, it does them all. */
static bool decide_signs(const Decider *decider, Accel *accel, const AccelMatrix *z, double *values,
                         Fault *fault)
{
    const Evaluator *evaluator = decider->evaluator;
    unsigned threads = accel->host_threads;
    Screening screening = {0};
    bool trusted =
        screen_rows(&screening, accel, &decider->functions, z, values) &&
        evaluator_run(evaluator, threads, z, screening.doubtful, screening.count, values, fault) &&
        screening_held(&screening, values);
    screening_clear(&screening);
    return trusted || evaluator_run(evaluator, threads, z, NULL, z->rows, values, fault);
}

static Sieve *sieve_once(Decider *decider)
{
    pthread_mutex_lock(&decider->making_sieve);
    if (!decider->sieve)
        decider->sieve = sieve_new(&decider->functions, decider->evaluator);
    Sieve *sieve = decider->sieve;
    pthread_mutex_unlock(&decider->making_sieve);
    return sieve;
}

static bool decide_winners(const Decider *decider, unsigned threads, const AccelMatrix *z,
                           double *values, Fault *fault)
{
    AUTO_FREE uint32_t *rows = TRY_ARRAY(uint32_t, z->rows, fault);
    if (!rows)
        return false;
    for (size_t r = 0; r < z->rows; r++)
        rows[r] = r;
    Sieve *sieve = sieve_once((Decider *)decider);
    size_t left = sieve ? sieve_run(sieve, z, rows, z->rows, threads, values) : z->rows;
    return evaluator_run(decider->evaluator, threads, z, rows, left, values, fault);
}

static bool repays_loading(const DecisionFunctions *functions, size_t entries, size_t rows)
{
    return rows >= DEVICE_ROWS && functions->vectors.rows >= DEVICE_ROWS &&
           evaluator_sums_kernels(functions, entries);
}

/* With more classes the host is quicker than `apply`: it computes a kernel value once for all
 * pairs.
 */
static bool device_pays(const DecisionFunctions *functions, size_t entries, DecisionNeed need,
                        size_t rows)
{
    return need != DECIDE_VALUES && functions->classes == 2 &&
           repays_loading(functions, entries, rows);
}

static bool sieve_pays(const DecisionFunctions *functions, size_t entries, DecisionNeed need,
                       size_t rows)
{
    const AccelMatrix *x = &functions->vectors;
    bool outrun = rows >= SPARSE_DEVICE_ROWS &&
                  x->rows * x->columns > SPARSE_COLUMNS_A_VALUE * entries &&
                  device_pays(functions, entries, need, rows);
    return need == DECIDE_WINNER && rows >= SIEVE_ROWS && sieve_suits(functions, entries) &&
           !outrun;
}

bool decider_run(const Decider *decider, Accel *accel, const AccelMatrix *rows, DecisionNeed need,
                 double *values, Fault *fault)
{
    const DecisionFunctions *functions = &decider->functions;
    size_t entries = evaluator_entries(decider->evaluator);
    unsigned threads = accel ? accel->host_threads : 1;
    bool on_device = accel && device_pays(functions, entries, need, rows->rows);
    bool off_host = on_device && !(accel->info.abilities & ABILITY_HOST);
    if (!on_device && accel && accel->plugin->weigh &&
        repays_loading(functions, entries, rows->rows) &&
        weigh_on_device(accel, functions, decider->evaluator, rows, values))
        return true;
    if (!off_host && sieve_pays(functions, entries, need, rows->rows))
        return decide_winners(decider, threads, rows, values, fault);
    if (on_device)
        return decide_signs(decider, accel, rows, values, fault);
    return evaluator_run(decider->evaluator, threads, rows, NULL, rows->rows, values, fault);
}

size_t decider_memory(const DecisionFunctions *functions, size_t entries)
{
    return evaluator_memory(functions, entries) +
           (sieve_suits(functions, entries) ? sieve_memory(functions) : 0);
}

DecisionCost decider_cost(const DecisionFunctions *functions, DecisionNeed need, size_t rows,
                          size_t width)
{
    const AccelMatrix *x = &functions->vectors;
    size_t entries = matrix_length(x);
    DecisionCost cost = evaluator_cost(functions, rows, width);
    if (sieve_pays(functions, entries, need, rows)) {
        cost.row_work = sieve_row_work(functions);
        cost.row_step = SIEVE_ROWS / 2;
        cost.memory += sieve_run_memory(functions, rows);
    } else if (device_pays(functions, entries, need, rows)) {
        cost.uses_device = true;
        cost.row_step = DEVICE_ROWS;
        cost.memory += screening_memory(x->rows + rows, entries + rows * width);
    }
    return cost;
}
