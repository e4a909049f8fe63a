/* Blocks of rows are factored apart, their triangles are stacked, and the stack is factored in the
 * same way: first within a process, where a block fits a cache or a card, and then by the master.
 * Only Q's first columns are ever needed, and those take the place of the reflectors. */
#include "core/solver/qr/tsqr.h"

#include <omp.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/solver/qr/blas.h"

enum {
    BLOCK_ROWS = 2048
};

typedef struct {
    Trainer *trainer;
    const Dense *rows;
    size_t blocks;
    Dense stack;
    double *tau;
    double *scratch; /* for each thread */
    size_t scratch_length;
} Level;

static void level_clear(Level *level)
{
    dense_clear(&level->stack);
    g_free(level->tau);
    g_free(level->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Level, level_clear)

static Dense block_of(const Level *level, size_t b)
{
    size_t first = level->rows->rows * b / level->blocks;
    return dense_rows(level->rows, first, level->rows->rows * (b + 1) / level->blocks - first);
}

static Dense triangle_of(const Level *level, size_t b)
{
    return dense_rows(&level->stack, b * level->rows->columns, level->rows->columns);
}

/* Moves `next` past the blocks that the device has factored. */
static bool reflect_on_device(const Level *level, size_t *next, size_t end, Fault *fault)
{
    const Accel *accel = level->trainer->accel;
    for (; accel->plugin->qr && *next < end; ++*next) {
        Dense block = block_of(level, *next);
        AccelError error;
        if (!accel->plugin->qr->householder(accel->device, block.values, block.rows, block.columns,
                                            block.stride, level->tau + *next * block.columns,
                                            &error))
            return left_to_host(&error) || fault_from_accel(fault, &error);
    }
    return true;
}

static bool factor_blocks(const Level *level, size_t first, size_t end, Fault *fault)
{
    size_t first_on_host = first;
    if (!reflect_on_device(level, &first_on_host, end, fault))
        return false;
#pragma omp parallel for num_threads(level->trainer->threads)
    for (size_t b = first; b < end; b++) {
        Dense block = block_of(level, b), triangle = triangle_of(level, b);
        double *tau = level->tau + b * block.columns;
        double *work = level->scratch + omp_get_thread_num() * level->scratch_length;
        if (b >= first_on_host)
            reflect(block.values, block.rows, block.columns, block.stride, tau, work);
        for (size_t j = 0; j < block.columns; j++)
            memcpy(dense_at(&triangle, 0, j), dense_at(&block, 0, j), (j + 1) * sizeof(double));
        reflectors_expand(block.values, block.rows, block.columns, block.stride, tau, work);
    }
    return meter_tick(&level->trainer->meter, fault);
}

/* rows = rows * square, REFLECT_WORK rows at a time. */
static void multiply_in_place(const Dense *rows, const Dense *square, double *work)
{
    for (size_t first = 0; first < rows->rows; first += REFLECT_WORK) {
        Dense some = dense_rows(rows, first, MIN(REFLECT_WORK, rows->rows - first));
        Dense copy = {NULL, some.rows, some.columns, some.rows};
        copy.values = work;
        dense_copy(&copy, &some);
        blas.gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, some.rows, some.columns, some.columns,
                  1, copy.values, copy.stride, square->values, square->stride, 0, some.values,
                  some.stride);
    }
}

static bool exchange(Trainer *trainer, const Dense *triangle, double *r, Fault *fault);

/* With `together`, the last triangle goes on to the master. */
/* NOLINTNEXTLINE(misc-no-recursion): each level has under half the rows of the one before */
static bool factor_rows(Trainer *trainer, const Dense *rows, bool together, double *r, Fault *fault)
{
    size_t m = rows->columns, blocks = MAX(1, rows->rows / MAX(BLOCK_ROWS, 2 * m));
    g_auto(Level) level = {trainer,
                           rows,
                           blocks,
                           .tau = g_new(double, blocks *m),
                           .scratch = g_new(double, trainer->threads *REFLECT_WORK *m),
                           .scratch_length = REFLECT_WORK * m};
    if (!dense_init(&level.stack, blocks * m, m, fault))
        return false;
    for (size_t b = 0; b < blocks; b += trainer->threads)
        if (!factor_blocks(&level, b, MIN(b + trainer->threads, blocks), fault))
            return false;

    if (blocks == 1 && !together) {
        Dense square = dense_square(r, m);
        dense_copy(&square, &level.stack);
        return true;
    }
    if (!(blocks == 1 ? exchange(trainer, &level.stack, r, fault)
                      : factor_rows(trainer, &level.stack, together, r, fault)))
        return false;
#pragma omp parallel for num_threads(trainer->threads)
    for (size_t b = 0; b < blocks; b++) {
        Dense block = block_of(&level, b), share = triangle_of(&level, b);
        multiply_in_place(&block, &share,
                          level.scratch + omp_get_thread_num() * level.scratch_length);
    }
    return true;
}

/* Factors the squares, which lie end to end, as one stack. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool factor_squares(Trainer *trainer, double *squares, size_t m, double *r, Fault *fault)
{
    size_t count = trainer->group->size;
    g_auto(Dense) stack = {0};
    if (!dense_init(&stack, count * m, m, fault))
        return false;
    for (size_t p = 0; p < count; p++) {
        Dense square = dense_square(squares + p * m * m, m), share = dense_rows(&stack, p * m, m);
        dense_copy(&share, &square);
    }
    if (!factor_rows(trainer, &stack, false, r, fault))
        return false;
    for (size_t p = 0; p < count; p++) {
        Dense square = dense_square(squares + p * m * m, m), share = dense_rows(&stack, p * m, m);
        dense_copy(&square, &share);
    }
    return true;
}

/* Trades this process's triangle for its rows of the master's Q. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool exchange(Trainer *trainer, const Dense *triangle, double *r, Fault *fault)
{
    Group *group = trainer->group;
    size_t m = triangle->columns, area = m * m;
    g_autofree double *own = TRY_ARRAY(double, area, fault);
    g_autofree double *all = TRY_ARRAY(double, group_leads(group) ? group->size *area : 0, fault);
    if (!own || !all)
        return false;
    Dense square = dense_square(own, m);
    dense_copy(&square, triangle);
    group_gather(group, own, area, all);
    if (group_leads(group) && !factor_squares(trainer, all, m, r, fault))
        return false;
    group_scatter(group, all, area, own);
    group_broadcast(group, r, area);
    dense_copy(triangle, &square);
    return true;
}

bool tsqr(Trainer *trainer, const Dense *rows, double *r, Fault *fault)
{
    return factor_rows(trainer, rows, trainer->group->size > 1, r, fault);
}
