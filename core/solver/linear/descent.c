/* Coordinate descent in the dual (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008). A pass gives
 * each active row, in a random order, its best coefficient, and keeps w the sum of coef * x.
 *
 * The bias's feature is in every row. Beside rows of length 1 it would halve every step, so the
 * bias follows only a share of each step, and makes up that share of its lag after each pass. This
 * is the proximal point method, and has the same optimum. */
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/solver/linear/state.h"

enum {
    AHEAD = 4,                       /* rows between the fetching of something and its use */
    FETCHED_BYTES = 24 * CACHE_LINE, /* of a row; the processor then sees where it leads */
    /* Of many rows, so many neighbours stay together, since they share their pages. */
    LONGEST_RUN = 16,
    FEWEST_RUNS = 1024,
};

static const double OVERSHOOT = 1.25; /* any from 0 to 2 converges */
static const double BIAS_IN_A_NORM = 0.05;
/* The whole problem is measured whenever the gap seems to have fallen to this share. */
static const double REVIEW_AT = 0.003;
/* It gives up if the gap does not fall tenfold in the work of so many whole passes. */
static const double PATIENCE = 40;

typedef struct {
    LinearState *state;
    Random random;
    uint32_t *active;
    size_t count;
    double far;   /* a row whose f is so far from making it move is set aside */
    double share; /* of each step, that the bias follows */
    double lag;   /* of the bias's weight, behind the sum of coef * bias */
} Descent;

static void shuffle(Descent *descent)
{
    size_t run = clamp(descent->count / FEWEST_RUNS, 1, LONGEST_RUN);
    for (size_t i = 1; i < descent->count / run; i++) {
        uint32_t *own = descent->active + i * run;
        uint32_t *other = descent->active + random_below(&descent->random, i + 1) * run;
        for (size_t k = 0; k < run; k++) {
            uint32_t moved = other[k];
            other[k] = own[k];
            own[k] = moved;
        }
    }
}

SPECIALISED void prefetch(const void *begin, size_t bytes)
{
    for (size_t at = 0; at < smaller(bytes, FETCHED_BYTES) + CACHE_LINE - 1; at += CACHE_LINE)
        __builtin_prefetch((const char *)begin + at);
}

/* In a random order, waiting for memory would take most of the time. */
SPECIALISED void prefetch_rows(const LinearProblem *problem, const uint32_t *active, size_t left)
{
    const AccelMatrix *x = &problem->rows->x;
    if (left <= 2 * AHEAD)
        return;
    size_t row = active[AHEAD], first = row_start(x, row), length = row_length(x, row);
    if (!matrix_is_dense(x)) {
        __builtin_prefetch(x->start + active[2 * AHEAD]);
        prefetch(x->column + first, length * sizeof *x->column);
    }
    prefetch(x->value32 ? (const void *)(x->value32 + first) : x->value + first,
             length * value_bytes(x));
    prefetch(problem->examples + row, sizeof(Example));
    __builtin_prefetch(problem->rows->norm + row);
}

/* How far f may move before a row at one of its bounds would leave it. */
static double room(LinearLoss loss, const Example *example, double f)
{
    if (example->coef == 0)
        return -between(example->least - f, f - example->most, INFINITY);
    bool bounded = loss == LOSS_HINGE && fabs(example->coef) == example->cost;
    return !bounded ? 0 : example->coef > 0 ? example->least - f : f - example->most;
}

/* Moves the bias's weight by its share of this change. */
static void follow(Descent *descent, double change)
{
    const LinearProblem *problem = &descent->state->problem;
    problem->w[problem->rows->width - 1] += descent->share * change;
    descent->lag -= descent->share * change;
}

/* Returns the duality gap of the active rows, each as it stood when its turn came. */
static double visit_rows(Descent *descent)
{
    const LinearProblem *problem = &descent->state->problem;
    const LinearRows *rows = problem->rows;
    LinearLoss loss = problem->loss;
    double gap = 0, squares = 0, of_bias = descent->share * rows->bias * rows->bias;
    size_t kept = 0, moved = 0;
    for (size_t i = 0; i < descent->count; i++) {
        prefetch_rows(problem, descent->active + i, descent->count - i);
        size_t row = descent->active[i];
        Example *example = &problem->examples[row];
        double f = row_value_at(rows, row, problem->w);
        if (room(loss, example, f) > descent->far)
            continue;
        descent->active[kept++] = row;
        double stiffness = (rows->norm[row] + of_bias) / OVERSHOOT;
        double coef = best_coef(loss, example, f, example->coef, stiffness);
        double step = coef - example->coef, violation = step * resistance(loss, example, stiffness);
        if (step == 0)
            continue;
        gap += primal_term(loss, example, f) - dual_term(loss, example) + example->coef * f;
        squares += violation * violation;
        moved++;
        example->coef = coef;
        rows->row->add(&rows->x, row, step, problem->w);
        descent->lag += step * rows->bias;
        follow(descent, step * rows->bias);
    }
    descent->count = kept;
    descent->far = sqrt(squares / (double)larger(moved, 1));
    return gap;
}

/* The same with the bias's own part of the gap. If that is the larger, its share was too small. */
static double pass(Descent *descent)
{
    shuffle(descent);
    double of_rows = visit_rows(descent), of_bias = descent->lag * descent->lag / 2;
    if (of_bias > of_rows)
        descent->share = fmin(2 * descent->share, 1);
    follow(descent, descent->lag);
    return of_rows + of_bias;
}

/* Measures the whole problem, and takes back the rows that should not have been set aside. */
static void review(Descent *descent)
{
    LinearState *state = descent->state;
    const LinearProblem *problem = &state->problem;
    linear_measure(state);
    descent->count = 0;
    for (size_t i = 0; i < problem->rows->count; i++) {
        size_t row = problem->rows->listed[i];
        descent->active[descent->count] = row;
        descent->count +=
            room(problem->loss, &problem->examples[row], state->f[row]) <= descent->far;
    }
}

/* Makes w the sum of coef * x. */
static void begin(Descent *descent)
{
    const LinearProblem *problem = &descent->state->problem;
    const LinearRows *rows = problem->rows;
    descent->share = between(
        DBL_EPSILON, BIAS_IN_A_NORM * rows->mean_norm / (rows->bias * rows->bias + DBL_MIN), 1);
    memcpy(descent->active, rows->listed, rows->count * sizeof *descent->active);
    memset(problem->w, 0, rows->width * sizeof *problem->w);
    for (size_t i = 0; i < rows->count; i++) {
        double coef = problem->examples[rows->listed[i]].coef;
        if (coef != 0)
            row_add_to(rows, rows->listed[i], coef, problem->w);
    }
}

bool linear_descend(LinearState *state, Fault *fault)
{
    const LinearProblem *problem = &state->problem;
    const Fit *fit = state->fit;
    size_t count = problem->rows->count;
    AUTO_FREE uint32_t *active = TRY_ARRAY(uint32_t, count, fault);
    if (!active)
        return false;
    Descent descent = {state, {problem->seed}, active, count, .far = INFINITY};
    begin(&descent);

    double aim = NAN, work = 0, milestone = INFINITY;
    while (linear_proceed(state, fault)) {
        work += (double)descent.count / (double)count;
        double gap = pass(&descent);
        if (isnan(aim))
            aim = REVIEW_AT * gap;
        if (gap > aim && work < PATIENCE && !linear_is_cut_short(state))
            continue;
        review(&descent);
        work++;
        if (fit->gap < milestone / 10) {
            milestone = fit->gap;
            work = 0;
        }
        if (linear_is_solved(state) || linear_is_cut_short(state) || work >= PATIENCE)
            return true;
        aim = fit->objective * fmax(REVIEW_AT * fit->gap, problem->tolerance);
    }
    return false;
}
