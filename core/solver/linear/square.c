#include "core/solver/linear/square.h"

#include "core/base/memory.h"

/* As a share of the diagonal. It outweighs rounding where large columns repeat each other. */
static const double RIDGE = 1e-13;

enum {
    PANEL_VALUES = 1 << 15, /* which a thread's stack holds twice */
    FACTOR_BLOCK = 32,
};

bool square_init(Square *square, const LinearState *state, Fault *fault)
{
    const LinearRows *rows = state->problem.rows;
    size_t side = divide_up(rows->width, PANEL_STEP) * PANEL_STEP;
    *square = (Square){state,
                       side,
                       TRY_ZEROS(double, side *side, fault),
                       TRY_ZEROS(double, rows->x.rows, fault),
                       TRY_ARRAY(double, side *side, fault),
                       TRY_ARRAY(uint32_t, rows->count, fault)};
    return square->sum && square->curvature && square->factor && square->changed;
}

void square_clear(Square *square)
{
    free(square->sum);
    free(square->curvature);
    free(square->factor);
    free(square->changed);
}

/* While the sum is brought up to date, square->curvature holds each listed row's change. */

static void add_sparse_rows(const void *context, size_t first, size_t end, double *sum)
{
    const Square *square = context;
    const LinearRows *rows = square->state->problem.rows;
    const AccelMatrix x = rows->x;
    for (size_t i = first; i < end; i++) {
        size_t row = square->changed[i];
        double change = square->curvature[row];
        for (uint64_t begin = x.start[row], at = begin; at < x.start[row + 1]; at++) {
            double *line = sum + x.column[at] * square->side, times = change * stored_value(&x, at);
            for (uint64_t before = begin; before <= at; before++)
                line[x.column[before]] += times * stored_value(&x, before);
        }
        row_add_to(rows, row, change * rows->bias, sum + (rows->width - 1) * square->side);
    }
}

static void add_dense_rows(const void *context, size_t first, size_t end, double *sum)
{
    const Square *square = context;
    const LinearRows *rows = square->state->problem.rows;
    size_t side = square->side, most = smaller(PANEL_ROWS, PANEL_VALUES / side);
    double plain[PANEL_VALUES], weighed[PANEL_VALUES];
    for (; first < end; first += most) {
        size_t count = smaller(most, end - first);
        memset(plain, 0, count * side * sizeof *plain);
        for (size_t i = 0; i < count; i++) {
            size_t row = square->changed[first + i];
            double change = square->curvature[row];
            row_add_to(rows, row, 1, plain + i * side);
            for (size_t at = i * side; at < (i + 1) * side; at++)
                weighed[at] = change * plain[at];
        }
        rows->kernels->add_products(weighed, plain, count, side, sum);
    }
}

/* Late in a fit few rows change. If most do, beginning again is quicker, and sheds rounding. */
static void update(Square *square, const double *curvature)
{
    const LinearRows *rows = square->state->problem.rows;
    size_t changed = 0, curved = 0, cells = square->side * square->side;
    for (size_t i = 0; i < rows->count; i++) {
        changed += curvature[rows->listed[i]] != square->curvature[rows->listed[i]];
        curved += curvature[rows->listed[i]] != 0;
    }
    bool afresh = changed >= curved;
    if (afresh)
        memset(square->sum, 0, cells * sizeof *square->sum);

    changed = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t row = square->changed[changed] = rows->listed[i];
        square->curvature[row] = curvature[row] - (afresh ? 0 : square->curvature[row]);
        changed += square->curvature[row] != 0;
    }
    SlicedSum sum = {matrix_is_dense(&rows->x) ? add_dense_rows : add_sparse_rows, square, changed,
                     rows->products / (double)rows->count};
    slices_add(&square->state->slices, sum, square->sum, cells);
    memcpy(square->curvature, curvature, rows->x.rows * sizeof *curvature);
}

/* Fills in some cells of the factor's row i, all of whose cells before them are known. */
static void factor_cells(const Square *square, size_t i, size_t first, size_t end)
{
    const LinearKernels *kernels = square->state->problem.rows->kernels;
    const double *sum = square->sum + i * square->side;
    double *own = square->factor + i * square->side;
    for (size_t j = first; j < end; j++) {
        const double *other = square->factor + j * square->side;
        double rest = sum[j] - kernels->dot(own, other, j);
        /* In exact arithmetic, no pivot is below the identity's. */
        own[j] = j < i ? rest / other[j] : sqrt(fmax(rest, 0) + 1 + RIDGE * fabs(sum[i]));
    }
}

static void factorise(const Square *square)
{
    size_t width = square->state->problem.rows->width;
    for (size_t first = 0; first < width; first += FACTOR_BLOCK) {
        size_t end = smaller(first + FACTOR_BLOCK, width);
        for (size_t i = first; i < end; i++)
            factor_cells(square, i, first, i + 1);
        bool shared = (width - end) * end * FACTOR_BLOCK > SLICE_WORK;
#pragma omp parallel for num_threads(shared ? square->state->slices.threads : 1)
        for (size_t i = end; i < width; i++)
            factor_cells(square, i, first, end);
    }
}

void square_solve(Square *square, const double *curvature, const double *wanted, double *step)
{
    const LinearRows *rows = square->state->problem.rows;
    update(square, curvature);
    factorise(square);
    for (size_t i = 0; i < rows->width; i++) {
        const double *line = square->factor + i * square->side;
        step[i] = (wanted[i] - rows->kernels->dot(line, step, i)) / line[i];
    }
    for (size_t i = rows->width; i--;) {
        const double *line = square->factor + i * square->side;
        step[i] /= line[i];
        for (size_t j = 0; j < i; j++)
            step[j] -= step[i] * line[j];
    }
}
