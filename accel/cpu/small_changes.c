#include "accel/cpu/small_changes.h"

#include <string.h>

#include "accel/cpu/reuse.h"

enum {
    MOST_FLAGS = UINT8_MAX / 2, /* so that two rows' distance fits a byte */
    MOST_USUAL_FLAGS = 48,      /* with more, a kept value is read back sooner than it is counted */
    /* With fewer active rows or small changes, a second pass costs more than it saves. */
    LEAST_ROWS = 1024,
    LEAST_CHANGES = 16,
};

/* Each factor is rounded, and so is their product. */
static const double VALUE_ERROR = 1.5 / LOOKED_UP_ONE;
/* The worst row's error may be so many times the worst witness's. */
static const double UNSEEN_EXCESS = 2;

typedef struct {
    uint32_t *vectors;
    double *coef;
    size_t count;
} Changes;

static void put_factor(uint8_t table[2][16], size_t digit, double factor)
{
    uint16_t whole = (uint16_t)fmin(round(factor), UINT16_MAX);
    table[0][digit] = whole & UINT8_MAX;
    table[1][digit] = whole >> 8;
}

/* The product of two factors is rounded down, so the first is 1 more. */
static DigitFactors factors_of(const Curve *curve)
{
    DigitFactors factors;
    for (size_t digit = 0; digit < 16; digit++) {
        double power = exp2(-curve->scale * (double)digit / 2);
        put_factor(factors.ones, digit, power * LOOKED_UP_ONE + 1);
        put_factor(factors.sixteens, digit, ldexp(pow(power, 16), 16));
    }
    return factors;
}

static double largest_size(const double errors[WITNESSES])
{
    double largest = 0;
    for (size_t w = 0; w < WITNESSES; w++)
        largest = fabs(errors[w]) > largest ? fabs(errors[w]) : largest;
    return largest;
}

/* Errors of either sign add up as the root of their number. As the room for them fills, only ever
 * smaller changes count as small. */
static void sort_changes(const AccelProblem *problem, const uint32_t *vectors, const double *coef,
                         size_t count, Changes *small, Changes *large)
{
    const SmallChanges *state = &problem->small_changes;
    double room = state->limit - largest_size(state->error);
    double largest = room / (VALUE_ERROR * sqrt((double)problem->count));
    for (size_t v = 0; v < count; v++) {
        Changes *changes = fabs(coef[v]) <= largest ? small : large;
        changes->vectors[changes->count] = vectors[v];
        changes->coef[changes->count++] = coef[v];
    }
}

static bool choose_witnesses(AccelProblem *problem, AccelError *error)
{
    uint32_t positions[WITNESSES];
    for (size_t w = 0; w < WITNESSES; w++)
        positions[w] = (2 * w + 1) * problem->count / WITNESSES / 2;
    return row_list_fill(&problem->small_changes.witnesses, problem->rows.bytes, positions,
                         WITNESSES, error);
}

/* Adds to `errors` what looking up these changes' values would do to the witnesses' sums. */
static bool try_on_witnesses(RowList *witnesses, const Changes *changes, double errors[WITNESSES],
                             AccelError *error)
{
    double *sums = witnesses->sums.bytes;
    if (!tiles_apply(witnesses, changes->vectors, changes->coef, changes->count, error))
        return false;
    for (size_t w = 0; w < WITNESSES; w++)
        sums[w] = errors[w] - sums[w];
    if (!tiles_look_up(witnesses, changes->vectors, changes->coef, changes->count, error))
        return false;
    memcpy(errors, sums, WITNESSES * sizeof *sums);
    memset(sums, 0, WITNESSES * sizeof *sums);
    return true;
}

static bool apply_by_size(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                          size_t count, AccelError *error)
{
    SmallChanges *state = &problem->small_changes;
    if (state->limit == 0 || problem->active.count < LEAST_ROWS)
        return reusing_apply(problem, vectors, coef, count, error);
    if ((state->witnesses.count == 0 && !choose_witnesses(problem, error)) ||
        !buffer_reserve(&state->sorted, &problem->data->device->budget, 2 * count,
                        sizeof *coef + sizeof *vectors, error))
        return false;
    double *sorted_coef = state->sorted.bytes;
    uint32_t *sorted_vectors = (uint32_t *)(sorted_coef + 2 * count);
    Changes small = {sorted_vectors, .coef = sorted_coef};
    Changes large = {sorted_vectors + count, .coef = sorted_coef + count};
    sort_changes(problem, vectors, coef, count, &small, &large);
    if (small.count < LEAST_CHANGES)
        return reusing_apply(problem, vectors, coef, count, error);

    double errors[WITNESSES];
    memcpy(errors, state->error, sizeof errors);
    if (!try_on_witnesses(&state->witnesses, &small, errors, error))
        return false;
    if (largest_size(errors) > state->limit)
        return reusing_apply(problem, vectors, coef, count, error);
    memcpy(state->error, errors, sizeof errors);
    return reusing_apply(problem, large.vectors, large.coef, large.count, error) &&
           apply_afresh(tiles_look_up, problem, small.vectors, small.coef, small.count, error);
}

void small_changes_plan(AccelData *data, size_t longest_row)
{
    TileShape *shape = &data->shape;
    if (data->kernels->add_looked_up && shape->curve.type == ACCEL_RBF &&
        longest_row <= MOST_FLAGS && data->row_nonzeros <= MOST_USUAL_FLAGS) {
        shape->factors = factors_of(&shape->curve);
        data->apply = apply_by_size;
    }
}

void small_changes_allow(AccelProblem *problem, double error)
{
    problem->small_changes.limit = error / UNSEEN_EXCESS;
    problem->small_changes.witnesses.data = problem->data;
}

void small_changes_clear(SmallChanges *state)
{
    row_list_clear(&state->witnesses);
    buffer_release(&state->sorted);
}
