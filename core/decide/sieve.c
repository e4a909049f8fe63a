#include "core/decide/sieve.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/decide/stage.h"

enum {
    LEAST_VECTORS = 64,
    MARGIN_SAMPLE = 32,
    /* With more columns than so many for each value of a vector, skipping zeros is quicker. */
    MOST_COLUMNS_A_VALUE = 6,
    /* On narrower rows the exponentials take most of the time, and bytes save little. */
    LEAST_BYTES_WIDTH = 128,
    /* So few rows take float64 no longer than a stage. */
    FEW_ROWS = 8,
};

/* In multiply-adds of float64: an exponential, and a pair's bound with its vote. */
static const double CURVE_WORK = 6, PAIR_WORK = 200;

struct Sieve {
    StageBasis basis;
    pthread_mutex_t rounding; /* guards the stages, each of which is made when it is first needed */
    Stage *stages[ROUNDED_TYPES];
    bool tried[ROUNDED_TYPES];
};

static RoundedType first_type(const DecisionFunctions *functions)
{
    return functions->vectors.columns >= LEAST_BYTES_WIDTH ? ROUNDED_BYTES : ROUNDED_SHORTS;
}

bool sieve_suits(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    return functions->kernel.type == ACCEL_RBF && x->rows >= LEAST_VECTORS &&
           x->columns <= ROUNDED_MOST_WIDTH &&
           x->rows * x->columns <= MOST_COLUMNS_A_VALUE * entries && stages_exist();
}

size_t sieve_memory(const DecisionFunctions *functions)
{
    size_t memory =
        (3 * functions->vectors.columns + class_pairs(functions->classes)) * sizeof(double);
    for (RoundedType type = first_type(functions); type < ROUNDED_TYPES; type++)
        memory += stage_memory(functions, type);
    return memory;
}

double sieve_row_work(const DecisionFunctions *functions)
{
    size_t words = rounded_words(functions->vectors.columns, first_type(functions));
    double value_work = (double)(words + functions->classes) / 2 + CURVE_WORK;
    return (double)functions->vectors.rows * value_work +
           (double)class_pairs(functions->classes) * PAIR_WORK;
}

size_t sieve_run_memory(const DecisionFunctions *functions, size_t rows)
{
    size_t lines = functions->vectors.columns / 2 + 2 * functions->classes;
    return (lines * ROUNDED_ROWS + 2 * class_pairs(functions->classes) + rows) * sizeof(double);
}

/* Training leaves every support vector on or inside the margin, which is 1. A model that was made
 * otherwise may have them further out, so a sample is measured. NaN if there is no memory. */
static double measure_margin(const DecisionFunctions *functions, const Evaluator *evaluator)
{
    const AccelMatrix *x = &functions->vectors;
    size_t stride = x->rows / MARGIN_SAMPLE, outputs = functions->classes - 1;
    size_t pairs = class_pairs(functions->classes);
    AUTO_FREE double *rows = NEW_ARRAY(double, MARGIN_SAMPLE * x->columns);
    AUTO_FREE double *values = NEW_ARRAY(double, pairs *(size_t)MARGIN_SAMPLE);
    for (size_t r = 0; rows && r < MARGIN_SAMPLE; r++)
        row_to_doubles(x, r * stride, 0, x->columns, rows + r * x->columns);
    const AccelMatrix sample = {MARGIN_SAMPLE, x->columns, .value = rows};
    if (!rows || !values ||
        !evaluator_run(evaluator, 1, &sample, NULL, MARGIN_SAMPLE, values, &(Fault){0}))
        return NAN;

    double margin = 1;
    for (size_t r = 0, own = 0; r < MARGIN_SAMPLE; r++) {
        while (r * stride >= functions->class_start[own + 1])
            own++;
        for (size_t o = 0; o < outputs; o++) {
            double coef = functions->coef[r * stride * outputs + o];
            double value = values[r * pairs + pair_of(functions->classes, own, o)];
            if (coef != 0)
                margin = fmax(margin, coef > 0 ? value : -value);
        }
    }
    return margin;
}

/* |w|^2 is the vectors' sum of c (f(v) + rho), and c f(v) is at most |c| times the margin. */
static void bound_steepness(const DecisionFunctions *functions, double margin, double *steepness)
{
    size_t classes = functions->classes, outputs = classes - 1;
    for (size_t own = 0; own < classes; own++) {
        for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
            for (size_t o = 0; o < outputs; o++) {
                size_t pair = pair_of(classes, own, o);
                double coef = functions->coef[v * outputs + o];
                steepness[pair] += margin * fabs(coef) + functions->rho[pair] * coef;
            }
        }
    }
    for (size_t pair = 0; pair < class_pairs(classes); pair++)
        steepness[pair] = sqrt(steepness[pair]);
}

Sieve *sieve_new(const DecisionFunctions *functions, const Evaluator *evaluator)
{
    Sieve *sieve = NEW_ARRAY(Sieve, 1);
    if (!sieve)
        return NULL;
    StageBasis *basis = &sieve->basis;
    *basis =
        (StageBasis){functions, .steepness = NEW_ARRAY(double, class_pairs(functions->classes))};
    pthread_mutex_init(&sieve->rounding, NULL);
    double margin = measure_margin(functions, evaluator);
    if (isnan(margin) || !basis->steepness || !frame_init(&basis->frame, functions)) {
        sieve_free(sieve);
        return NULL;
    }
    bound_steepness(functions, margin, basis->steepness);
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    if (!sieve)
        return;
    for (RoundedType type = 0; type < ROUNDED_TYPES; type++)
        stage_free(sieve->stages[type]);
    pthread_mutex_destroy(&sieve->rounding);
    frame_clear(&sieve->basis.frame);
    free(sieve->basis.steepness);
    free(sieve);
}

static const Stage *stage_of(Sieve *sieve, RoundedType type)
{
    pthread_mutex_lock(&sieve->rounding);
    if (!sieve->tried[type])
        sieve->stages[type] = stage_new(&sieve->basis, type);
    sieve->tried[type] = true;
    pthread_mutex_unlock(&sieve->rounding);
    return sieve->stages[type];
}

/* A class's votes if it loses every pair that is in doubt, and if it wins them all. */
typedef struct {
    size_t least, most;
} Votes;

static bool vote_is_settled(size_t classes, const double *values, const double *doubts,
                            Votes *votes)
{
    memset(votes, 0, classes * sizeof *votes);
    size_t leader = 0;
    for (size_t i = 0, pair = 0; i < classes; i++) {
        for (size_t j = i + 1; j < classes; j++, pair++) {
            bool first_wins = values[pair] > doubts[pair];
            bool second_wins = values[pair] < -doubts[pair];
            if (!isfinite(values[pair] + doubts[pair]))
                return false;
            votes[i].least += first_wins;
            votes[i].most += !second_wins;
            votes[j].least += second_wins;
            votes[j].most += !first_wins;
        }
        leader = votes[i].least > votes[leader].least ? i : leader;
    }
    /* A tie goes to the earlier class. */
    for (size_t c = 0; c < classes; c++)
        if (c != leader && votes[c].most + (c < leader) > votes[leader].least)
            return false;
    return true;
}

static void settle_rows(const Stage *stage, size_t classes, const AccelMatrix *z,
                        const uint32_t *rows, size_t count, unsigned threads, double *values,
                        bool *settled)
{
    size_t pairs = class_pairs(classes);
#pragma omp parallel num_threads(count > ROUNDED_ROWS ? threads : 1)
    {
        StageScratch scratch;
        AUTO_FREE double *doubts = NEW_ARRAY(double, pairs);
        AUTO_FREE Votes *votes = NEW_ARRAY(Votes, classes);
        bool ready = stage_scratch_init(&scratch, stage) && doubts && votes;
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < count; first += ROUNDED_ROWS) {
            if (!ready)
                continue;
            size_t some = smaller(count - first, ROUNDED_ROWS);
            stage_decide(stage, &scratch, z, rows + first, some, values);
            for (size_t r = 0; r < some; r++) {
                stage_doubts(stage, &scratch, r, doubts);
                settled[first + r] =
                    vote_is_settled(classes, values + rows[first + r] * pairs, doubts, votes);
            }
        }
        stage_scratch_clear(&scratch);
    }
}

/* A stage costs at most half as much as the next, so it pays if it settles half of its rows. */
static size_t run_stage(const Stage *stage, size_t classes, const AccelMatrix *z, uint32_t *rows,
                        size_t count, unsigned threads, double *values)
{
    AUTO_FREE bool *settled = NEW_ARRAY(bool, count);
    if (!settled)
        return count;
    size_t trial = smaller(count, ROUNDED_ROWS), successes = 0, left = 0;
    settle_rows(stage, classes, z, rows, trial, threads, values, settled);
    for (size_t r = 0; r < trial; r++)
        successes += settled[r];
    if (2 * successes >= trial)
        settle_rows(stage, classes, z, rows + trial, count - trial, threads, values,
                    settled + trial);
    for (size_t r = 0; r < count; r++)
        if (!settled[r])
            rows[left++] = rows[r];
    return left;
}

size_t sieve_run(Sieve *sieve, const AccelMatrix *z, uint32_t *rows, size_t count, unsigned threads,
                 double *values)
{
    const DecisionFunctions *functions = sieve->basis.functions;
    for (RoundedType type = first_type(functions); type < ROUNDED_TYPES && count > FEW_ROWS;
         type++) {
        const Stage *stage = stage_of(sieve, type);
        if (stage)
            count = run_stage(stage, functions->classes, z, rows, count, threads, values);
    }
    return count;
}
