/* Conjugate gradients solve the system until they have once cost more than a factor would. From
 * then on the matrix is written out, and no scaling of the features can slow it. */
#include "core/solver/linear/hessian.h"

#include "core/base/memory.h"
#include "core/solver/linear/square.h"

#define MOST_FACTORED_WIDTH 4096
/* How many times as fast as a pass's are the multiply-adds of dense blocks. */
#define BLOCK_SPEED 4
/* Conjugate gradients seldom need fewer passes than these, and get no more than those. */
#define FEWEST_PASSES 8
#define MOST_PASSES 2000
/* The share of `wanted` that they may leave. */
#define RESIDUAL 0.1

struct Hessian {
    LinearState *state;
    Square square; /* zeros until it is needed */
    const double *curvature;
    uint32_t *curved; /* the rows whose curvature is not 0 */
    size_t count;
    double *diagonal, *residual, *direction, *product; /* in one block */
};

double hessian_passes(const LinearRows *rows)
{
    double width = (double)rows->width;
    double building = rows->products / (matrix_is_dense(&rows->x) ? BLOCK_SPEED : 1);
    double factoring = width * width * width / 6 / BLOCK_SPEED;
    return width > MOST_FACTORED_WIDTH ? INFINITY : (building + factoring) / (2 * rows->entries);
}

Hessian *hessian_new(LinearState *state, Fault *fault)
{
    const LinearRows *rows = state->problem.rows;
    Hessian *hessian = TRY_ZEROS(Hessian, 1, fault);
    if (!hessian)
        return NULL;
    hessian->state = state;
    hessian->curved = TRY_ARRAY(uint32_t, rows->count, fault);
    hessian->diagonal = TRY_ARRAY(double, 4 * rows->width, fault);
    if (!hessian->curved || !hessian->diagonal) {
        hessian_free(hessian);
        return NULL;
    }
    hessian->residual = hessian->diagonal + rows->width;
    hessian->direction = hessian->residual + rows->width;
    hessian->product = hessian->direction + rows->width;
    return hessian;
}

void hessian_free(Hessian *hessian)
{
    if (!hessian)
        return;
    square_clear(&hessian->square);
    free(hessian->curved);
    free(hessian->diagonal);
    free(hessian);
}

static void add_diagonal(const void *context, size_t first, size_t end, double *diagonal)
{
    const Hessian *hessian = context;
    const LinearRows *rows = hessian->state->problem.rows;
    for (size_t i = first; i < end; i++) {
        double curvature = hessian->curvature[hessian->curved[i]];
        for (RowEntry entry = row_entries(&rows->x, hessian->curved[i]); next_entry(&entry);)
            diagonal[entry.column] += curvature * entry.value * entry.value;
        diagonal[rows->width - 1] += curvature * rows->bias * rows->bias;
    }
}

static void add_product(const void *context, size_t first, size_t end, double *product)
{
    const Hessian *hessian = context;
    const LinearRows *rows = hessian->state->problem.rows;
    for (size_t i = first; i < end; i++) {
        size_t row = hessian->curved[i];
        double along = row_value_at(rows, row, hessian->direction);
        row_add_to(rows, row, hessian->curvature[row] * along, product);
    }
}

static void add_curved_rows(const Hessian *hessian, SliceWork *work, double *sums)
{
    const LinearRows *rows = hessian->state->problem.rows;
    SlicedSum sum = {work, hessian, hessian->count, 2 * rows->entries / (double)rows->count};
    slices_add(&hessian->state->slices, sum, sums, rows->width);
}

/* The whole diagonal would spoil a matrix that is mostly the identity, as text's is. So only a
 * share of it counts (Hsia, Chiang and Lin, 2018). */
static void precondition(Hessian *hessian)
{
    const double share = 0.01;
    const LinearRows *rows = hessian->state->problem.rows;
    hessian->count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        hessian->curved[hessian->count] = rows->listed[i];
        hessian->count += hessian->curvature[rows->listed[i]] != 0;
    }
    memset(hessian->diagonal, 0, rows->width * sizeof *hessian->diagonal);
    add_curved_rows(hessian, add_diagonal, hessian->diagonal);
    for (size_t j = 0; j < rows->width; j++)
        hessian->diagonal[j] = 1 / (1 + share * hessian->diagonal[j]);
}

/* Turns the direction towards the residual, and returns the residual's preconditioned square. */
static double turn(Hessian *hessian, double last_square)
{
    size_t width = hessian->state->problem.rows->width;
    double *scaled = hessian->product;
    for (size_t j = 0; j < width; j++)
        scaled[j] = hessian->residual[j] * hessian->diagonal[j];
    double square = hessian->state->problem.rows->kernels->dot(scaled, hessian->residual, width);
    for (size_t j = 0; j < width; j++)
        hessian->direction[j] = scaled[j] + square / last_square * hessian->direction[j];
    return square;
}

static void advance(Hessian *hessian, double square, double *step)
{
    const LinearRows *rows = hessian->state->problem.rows;
    memcpy(hessian->product, hessian->direction, rows->width * sizeof *step);
    add_curved_rows(hessian, add_product, hessian->product);
    double length = square / rows->kernels->dot(hessian->direction, hessian->product, rows->width);
    for (size_t j = 0; j < rows->width; j++) {
        step[j] += length * hessian->direction[j];
        hessian->residual[j] -= length * hessian->product[j];
    }
}

static bool conjugate_gradients(Hessian *hessian, const double *wanted, double *step, double passes,
                                bool *converged, Fault *fault)
{
    size_t width = hessian->state->problem.rows->width;
    precondition(hessian);
    memset(step, 0, width * sizeof *step);
    memset(hessian->direction, 0, width * sizeof *step);
    memcpy(hessian->residual, wanted, width * sizeof *step);
    double square = turn(hessian, 1), enough = RESIDUAL * RESIDUAL * square;
    for (size_t pass = 0; square > enough && (double)pass < passes; pass++) {
        if (!linear_proceed(hessian->state, fault))
            return false;
        advance(hessian, square, step);
        square = turn(hessian, square);
    }
    *converged = square <= enough;
    return true;
}

bool hessian_solve(Hessian *hessian, const double *curvature, const double *wanted, double *step,
                   Fault *fault)
{
    Square *square = &hessian->square;
    double passes = hessian_passes(hessian->state->problem.rows);
    hessian->curvature = curvature;
    if (!square->sum && passes > FEWEST_PASSES) {
        bool converged;
        if (!conjugate_gradients(hessian, wanted, step, fmin(passes, MOST_PASSES), &converged,
                                 fault))
            return false;
        if (converged || passes > MOST_PASSES)
            return true;
    }
    if (!square->sum && !square_init(square, hessian->state, fault))
        return false;
    square_solve(square, curvature, wanted, step);
    return true;
}
