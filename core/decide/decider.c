/* Chooses the quickest way to what the caller needs. */
#include "core/decide/decider.h"

#include <pthread.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/decide/resident.h"
#include "core/decide/sieve.h"
#include "core/decide/weighing.h"

enum {
    DEVICE_ROWS = 512, /* a device must first load the vectors, which so many rows repay */
    RESIDENT_ROWS = 128,
    /* Floats are quicker than the sieve on so few columns, or where so many are zeros to skip. */
    FEW_COLUMNS = 24,
    SPARSE_COLUMNS_A_VALUE = 4,
};

struct Decider {
    DecisionFunctions functions;
    Evaluator *evaluator;
    pthread_mutex_t making; /* guards these, which are made when a batch first needs them */
    Sieve *sieve;
    Resident *resident;
    bool tried_resident;
};

Decider *decider_new(const DecisionFunctions *functions, Fault *fault)
{
    Decider *decider = TRY_ZEROS(Decider, 1, fault);
    if (!decider)
        return NULL;
    *decider =
        (Decider){*functions, evaluator_new(functions, fault), .making = PTHREAD_MUTEX_INITIALIZER};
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
    pthread_mutex_destroy(&decider->making);
    sieve_free(decider->sieve);
    resident_free(decider->resident);
    free(decider);
}

/* A device has settled the rows that lie well away from the boundary, and the host does the rest.
 * Fails if it finds the device less accurate than was assumed. */
static bool settle_doubts(const Decider *decider, unsigned threads, const Screening *screening,
                          const AccelMatrix *z, double *values)
{
    return evaluator_run(decider->evaluator, threads, z, screening->doubtful, screening->count,
                         values, &(Fault){0}) &&
           screening_held(screening, values);
}

static bool decide_on_device(const Decider *decider, Accel *accel, const AccelMatrix *z,
                             double *values)
{
    Screening screening = {0};
    bool decided = screen_rows(&screening, accel, &decider->functions, z, values) &&
                   settle_doubts(decider, accel->host_threads, &screening, z, values);
    screening_clear(&screening);
    return decided;
}

static const Resident *resident_once(Decider *decider, Accel *accel)
{
    pthread_mutex_lock(&decider->making);
    if (!decider->tried_resident)
        decider->resident = resident_new(accel, &decider->functions, decider->evaluator);
    decider->tried_resident = true;
    pthread_mutex_unlock(&decider->making);
    return decider->resident;
}

static bool decide_by_resident(const Decider *decider, Accel *accel, const AccelMatrix *z,
                               double *values)
{
    const Resident *resident = resident_once((Decider *)decider, accel);
    Screening screening = {0};
    bool decided = resident && resident_screen(&screening, resident, accel, z, values) &&
                   settle_doubts(decider, accel->host_threads, &screening, z, values);
    screening_clear(&screening);
    return decided;
}

static Sieve *sieve_once(Decider *decider)
{
    pthread_mutex_lock(&decider->making);
    if (!decider->sieve)
        decider->sieve = sieve_new(&decider->functions, decider->evaluator);
    Sieve *sieve = decider->sieve;
    pthread_mutex_unlock(&decider->making);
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

static bool is_worth_keeping(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    bool outruns_sieve = !sieve_suits(functions, entries) || x->columns <= FEW_COLUMNS ||
                         x->rows * x->columns > SPARSE_COLUMNS_A_VALUE * entries;
    return outruns_sieve && resident_suits(functions, entries) &&
           repays_loading(functions, entries, DEVICE_ROWS);
}

static bool resident_pays(const DecisionFunctions *functions, size_t entries, DecisionNeed need,
                          size_t rows)
{
    return need != DECIDE_VALUES && rows >= RESIDENT_ROWS && is_worth_keeping(functions, entries);
}

static bool sieve_pays(const DecisionFunctions *functions, size_t entries, DecisionNeed need,
                       size_t rows)
{
    return need == DECIDE_WINNER && rows >= SIEVE_ROWS && sieve_suits(functions, entries);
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
    if (accel && accel->plugin->resident && resident_pays(functions, entries, need, rows->rows) &&
        decide_by_resident(decider, accel, rows, values))
        return true;
    if (!off_host && sieve_pays(functions, entries, need, rows->rows))
        return decide_winners(decider, threads, rows, values, fault);
    if (on_device && decide_on_device(decider, accel, rows, values))
        return true;
    return evaluator_run(decider->evaluator, threads, rows, NULL, rows->rows, values, fault);
}

size_t decider_memory(const DecisionFunctions *functions, size_t entries)
{
    return evaluator_memory(functions, entries) +
           (sieve_suits(functions, entries) ? sieve_memory(functions) : 0) +
           (is_worth_keeping(functions, entries) ? resident_memory(functions, entries) : 0);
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
    /* The memory above stays, since the other ways take over if this one fails. */
    if (resident_pays(functions, entries, need, rows))
        cost = (DecisionCost){resident_row_work(functions, entries), RESIDENT_ROWS,
                              .memory = larger(cost.memory, resident_run_memory(rows, width))};
    return cost;
}
