/* Newton's method in the primal, with an exact line search (Keerthi and DeCoste, 2005).
 *
 * The plain hinge has a corner. Tethering each coefficient to an anchor rounds it off, and moving
 * the anchors to each answer in turn leads to the exact one: the augmented Lagrangian method (Yan
 * and Li, 2020). */
#include "core/base/memory.h"
#include "core/solver/linear/hessian.h"

enum {
    MOST_TRIES = 30,   /* of a line search */
    MOST_STEPS = 1000, /* without halving the gap */
    ROW_COST = 8,      /* of best_coef(), in multiply-adds */
};

/* The share of its first slope at which a line search ends. */
static const double FLAT = 0.01;
/* The corner's first width, in mean shortfalls, and what divides it whenever the anchors move.
 */
static const double FIRST_CORNER = 2;
static const double SHARPENING = 3;

typedef struct {
    LinearState *state;
    Hessian *hessian;
    double corner; /* the width in f of the rounded corner; 0 for the squared hinge */
    double length; /* of the step that is being tried */

    double *wanted, *step;              /* by weight */
    double *anchor, *along, *curvature; /* by row; `along` is what the whole step adds to f */
} Newton;

/* Gives each row the coefficient and the curvature that it has at the end of the step. The sums
 * are the losses' slope along the step, and their curvature. */
static void try_rows(const void *context, size_t first, size_t end, double *sums)
{
    const Newton *newton = context;
    const LinearProblem *problem = &newton->state->problem;
    LinearLoss loss = problem->loss;
    double slope = 0, bend = 0;
    for (size_t i = first; i < end; i++) {
        size_t row = problem->rows->listed[i];
        Example *example = &problem->examples[row];
        double along = newton->along[row], f = newton->state->f[row] + newton->length * along;
        double stiffness = loss == LOSS_HINGE ? newton->corner / example->cost : 0;
        double coef = best_coef(loss, example, f, newton->anchor[row], stiffness);
        bool free = (coef != 0) & ((loss != LOSS_HINGE) | (fabs(coef) < example->cost));
        double curvature = free / resistance(loss, example, stiffness);
        example->coef = coef;
        newton->curvature[row] = curvature;
        slope -= coef * along;
        bend += curvature * along * along;
    }
    sums[0] += slope;
    sums[1] += bend;
}

static void try_length(Newton *newton, double length, double sums[2])
{
    newton->length = length;
    SlicedSum sum = {try_rows, newton, newton->state->problem.rows->count, ROW_COST};
    slices_add(&newton->state->slices, sum, sums, 2);
}

static void project_rows(const void *context, size_t first, size_t end,
                         double *sums __attribute__((unused)))
{
    const Newton *newton = context;
    const LinearRows *rows = newton->state->problem.rows;
    for (size_t i = first; i < end; i++)
        newton->along[rows->listed[i]] = row_value_at(rows, rows->listed[i], newton->step);
}

/* The slope rises in straight pieces. Newton's rule finds its zero, kept within a bracket. */
static void search_line(Newton *newton)
{
    const LinearProblem *problem = &newton->state->problem;
    const LinearRows *rows = problem->rows;
    SlicedSum sum = {project_rows, newton, rows->count, rows->entries / (double)rows->count};
    slices_add(&newton->state->slices, sum, NULL, 0);

    double cross = rows->kernels->dot(problem->w, newton->step, rows->width);
    double square = rows->kernels->dot(newton->step, newton->step, rows->width);
    double descent = rows->kernels->dot(newton->wanted, newton->step, rows->width);
    double length = 1, low = 0, high = INFINITY;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        double sums[2] = {cross + length * square, square};
        try_length(newton, length, sums);
        if (!(fabs(sums[0]) > FLAT * descent))
            break;
        *(sums[0] < 0 ? &low : &high) = length;
        length -= sums[0] / sums[1];
        if (!(low < length && length < high))
            length = high < INFINITY ? (low + high) / 2 : 2 * low;
    }
    for (size_t j = 0; j < rows->width; j++)
        problem->w[j] += newton->length * newton->step[j];
}

/* Measures the coefficients that suit f as it is. */
static void settle(Newton *newton)
{
    try_length(newton, 0, (double[2]){0});
    linear_measure(newton->state);
}

static void move_anchors(Newton *newton)
{
    const LinearProblem *problem = &newton->state->problem;
    for (size_t i = 0; i < problem->rows->count; i++) {
        size_t row = problem->rows->listed[i];
        newton->anchor[row] = problem->examples[row].coef;
    }
}

/* A start that is worse than none is dropped. */
static void begin(Newton *newton)
{
    LinearState *state = newton->state;
    const LinearProblem *problem = &state->problem;
    const LinearRows *rows = problem->rows;
    double at_zero = 0, costs = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Example *example = &problem->examples[rows->listed[i]];
        at_zero += primal_term(problem->loss, example, 0);
        costs += example->cost;
    }
    bool warm = rows->kernels->dot(problem->w, problem->w, rows->width) > 0;
    if (warm)
        linear_measure(state);
    if (warm && state->fit->objective < at_zero) {
        move_anchors(newton);
    } else {
        memset(problem->w, 0, rows->width * sizeof *problem->w);
        memset(state->f, 0, rows->x.rows * sizeof *state->f);
    }
    newton->corner = FIRST_CORNER * at_zero / costs;
    settle(newton);
}

static bool iterate(Newton *newton, Fault *fault)
{
    LinearState *state = newton->state;
    const LinearProblem *problem = &state->problem;
    Fit *fit = state->fit;
    double milestone = INFINITY;
    begin(newton);
    for (size_t steps = 0; steps < MOST_STEPS && isfinite(fit->gap); steps++, fit->rounds++) {
        if (linear_is_solved(state) || linear_is_cut_short(state))
            break;
        if (fit->gap < milestone / 2) {
            milestone = fit->gap;
            steps = 0;
        }
        /* The rest of the gap is the corner's doing. */
        if (problem->loss == LOSS_HINGE && state->distance <= fit->gap * fit->objective / 2) {
            move_anchors(newton);
            newton->corner /= SHARPENING;
            settle(newton);
        }
        for (size_t j = 0; j < problem->rows->width; j++)
            newton->wanted[j] = state->dual_w[j] - problem->w[j];
        if (!linear_proceed(state, fault) ||
            !hessian_solve(newton->hessian, newton->curvature, newton->wanted, newton->step, fault))
            return false;
        search_line(newton);
        linear_measure(state);
    }
    return true;
}

bool linear_newton(LinearState *state, Fault *fault)
{
    size_t width = state->problem.rows->width, rows = state->problem.rows->x.rows;
    AUTO_FREE double *by_weight = TRY_ARRAY(double, 2 * width, fault);
    AUTO_FREE double *by_row = TRY_ZEROS(double, 3 * rows, fault);
    Hessian *hessian = by_weight && by_row ? hessian_new(state, fault) : NULL;
    if (!hessian)
        return false;
    Newton newton = {state,
                     hessian,
                     .wanted = by_weight,
                     .step = by_weight + width,
                     .anchor = by_row,
                     .along = by_row + rows,
                     .curvature = by_row + 2 * rows};
    bool ended = iterate(&newton, fault);
    hessian_free(hessian);
    return ended;
}
