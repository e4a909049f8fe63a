/* The dual is to minimise alpha'(B B' + I / 2c) alpha / 2 - e'alpha over alpha >= 0. In Q's basis
 * its matrix is F = R R' + I / 2c in the first m places, and I / 2c in the others. So, given beta,
 *
 *     w = R' inverse(F) Q'(e + beta),    alpha = 2c (e + beta - Q R w),
 *
 * and the step is beta = max(0, beta - eta alpha). A row of weight u is scaled by the root of u,
 * in B and in e. */
#include "core/solver/qr/ascent.h"

#include <math.h>
#include <string.h>

#include "accel/sizes.h"
#include "core/base/memory.h"
#include "core/solver/qr/blas.h"
#include "core/solver/qr/tsqr.h"

enum {
    MOST_ITERATIONS = 1000000,
    CHECK_INTERVAL = 32, /* iterations between looks at the gap */
    AUDITED_SWEEPS = 3,  /* the first of a device, which the host repeats */
    SWEEP_ROWS = 1024,   /* of Q, which stay in the cache from one product to the next */
};

/* eta times c. The ascent diverges from 1 on. */
static const double STEP = 0.9;
/* How far Q R may miss B, or a device's sweep the host's, beside its size. Both are good to about
 * 1e-15. */
static const double MOST_ERROR = 1e-9;

void ascent_clear(Ascent *ascent)
{
    if (ascent->on_device)
        ascent->primal->trainer->accel->plugin->qr->unload(ascent->on_device);
    dense_clear(&ascent->q);
    g_free(ascent->e);
    g_free(ascent->beta);
    g_free(ascent->r);
    g_free(ascent->f);
    g_free(ascent->shares);
    *ascent = (Ascent){0};
}

static bool allocate(Ascent *ascent, Fault *fault)
{
    const Primal *primal = ascent->primal;
    size_t m = primal->m, rows = 0;
    for (size_t b = 0; b < primal->band_count; b++)
        rows += primal->bands[b].count;
    rows = MAX(rows, m);
    ascent->e = TRY_ZEROS(double, rows, fault);
    ascent->beta = TRY_ZEROS(double, rows, fault);
    ascent->r = TRY_ARRAY(double, m *m, fault);
    ascent->f = TRY_ZEROS(double, m *m, fault);
    ascent->shares = TRY_ARRAY(double, divide_up(rows, SWEEP_ROWS) * m, fault);
    return ascent->e && ascent->beta && ascent->r && ascent->f && ascent->shares &&
           dense_init(&ascent->q, rows, m, fault);
}

static void copy_pair(const Ascent *ascent)
{
    const Primal *primal = ascent->primal;
    const Band *end = primal->bands + primal->band_count;
    double *e = ascent->e;
    for (const Band *band = primal->bands; band < end; band++)
        for (size_t i = 0; i < band->count; i++)
            *e++ = sqrt(weight_or_one(primal->trainer->shard->weight, band->first + i));
#pragma omp parallel for num_threads(primal->trainer->threads)
    for (size_t j = 0; j < primal->m; j++) {
        const double *from = dense_at(&primal->a, 0, j);
        double *to = dense_at(&ascent->q, 0, j);
        size_t row = 0;
        for (const Band *band = primal->bands; band < end; band++)
            for (size_t i = 0; i < band->count; i++, row++)
                to[row] = band->sign * ascent->e[row] * from[band->first + i];
    }
}

/* A wrong Q or R would show only as an ascent that never ends, so Q R 1 is held against B 1. */
static bool factor_checked(Ascent *ascent, Fault *fault)
{
    Trainer *trainer = ascent->primal->trainer;
    size_t m = ascent->q.columns, rows = ascent->q.rows;
    g_autofree double *before = TRY_ZEROS(double, 2 * rows + 2 * m, fault);
    if (!before)
        return false;
    double *after = before + rows, *ones = after + rows, *r_ones = ones + m;
    for (size_t j = 0; j < m; j++)
        ones[j] = 1;
    dense_times(&ascent->q, 1, ones, before);
    if (!tsqr(trainer, &ascent->q, ascent->r, fault))
        return false;

    Dense r = dense_square(ascent->r, m);
    dense_times(&r, 1, ones, r_ones);
    dense_times(&ascent->q, 1, r_ones, after);
    for (size_t i = 0; i < rows; i++)
        after[i] -= before[i];
    double error = sqrt(dense_norm(after, rows) / dense_norm(ascent->r, m * m));
    return error <= MOST_ERROR ||
           fault_set(fault, ERR_AUDIT_FAILED, "Q R from %s is off by %.3g of its size",
                     trainer->accel->info.id, error);
}

static bool send_to_device(Ascent *ascent, Fault *fault)
{
    const Accel *accel = ascent->primal->trainer->accel;
    const Dense *q = &ascent->q;
    if (!accel->plugin->qr)
        return true;
    AccelError error;
    ascent->on_device = accel->plugin->qr->load(accel->device, q->values, q->rows, q->columns,
                                                q->stride, ascent->e, &error);
    return ascent->on_device || left_to_host(&error) || fault_from_accel(fault, &error);
}

bool ascent_init(Ascent *ascent, Primal *primal, Fault *fault)
{
    *ascent = (Ascent){.primal = primal};
    /* This refuses values that overflow, which would otherwise be blamed on the device. */
    if (!primal_measure(primal, false, fault) || !allocate(ascent, fault))
        return false;
    copy_pair(ascent);
    if (!factor_checked(ascent, fault) || !send_to_device(ascent, fault))
        return false;
    size_t m = primal->m;
    for (size_t j = 0; j < m; j++)
        ascent->f[j * m + j] = 1 / (2 * primal->trainer->settings->c);
    blas.syrk(CblasColMajor, CblasUpper, CblasNoTrans, m, m, 1, ascent->r, m, 1, ascent->f, m);
    return cholesky(ascent->f, m) || primal_lost(fault);
}

static void sweep_on_host(const Ascent *ascent, double step, const double *rw, double *head)
{
    const Trainer *trainer = ascent->primal->trainer;
    size_t m = ascent->q.columns, rows = ascent->q.rows, pieces = divide_up(rows, SWEEP_ROWS);
#pragma omp parallel for num_threads(trainer->threads) if (pieces > 2)
    for (size_t piece = 0; piece < pieces; piece++) {
        size_t first = piece * SWEEP_ROWS;
        Dense q = dense_rows(&ascent->q, first, MIN(SWEEP_ROWS, rows - first));
        const double *e = ascent->e + first;
        double *beta = ascent->beta + first, values[SWEEP_ROWS];
        dense_times(&q, 1, rw, values);
        for (size_t i = 0; i < q.rows; i++)
            beta[i] = MAX(0, beta[i] - step * (e[i] + beta[i] - values[i]));
        for (size_t i = 0; i < q.rows; i++)
            values[i] = e[i] + beta[i];
        dense_transposed_times(&q, values, ascent->shares + piece * m);
    }
    memset(head, 0, m * sizeof *head);
    for (size_t piece = 0; piece < pieces; piece++)
        for (size_t j = 0; j < m; j++)
            head[j] += ascent->shares[piece * m + j];
}

/* The host's own gap keeps a wrong sweep from giving a wrong model, but not from running for long.
 */
static bool audit_sweep(const Ascent *ascent, double step, const double *rw, const double *head,
                        Fault *fault)
{
    size_t m = ascent->q.columns, rows = ascent->q.rows;
    g_autofree double *miss = g_new(double, m);
    sweep_on_host(ascent, step, rw, miss);
    for (size_t j = 0; j < m; j++)
        miss[j] -= head[j];
    double error = sqrt(dense_norm(miss, m));
    double size = sqrt(dense_norm(ascent->e, rows) + dense_norm(ascent->beta, rows));
    return error <= MOST_ERROR * size ||
           fault_set(fault, ERR_AUDIT_FAILED,
                     "a step of dual ascent on %s is off by %.3g of its size",
                     ascent->primal->trainer->accel->info.id, error / size);
}

/* Takes a step from R w, and leaves this process's share of Q'(e + beta) in `head`. */
static bool sweep(const Ascent *ascent, double step, const double *rw, double *head, Fault *fault)
{
    if (!ascent->on_device) {
        sweep_on_host(ascent, step, rw, head);
        return true;
    }
    const Primal *primal = ascent->primal;
    AccelError error;
    if (!primal->trainer->accel->plugin->qr->sweep(ascent->on_device, step, rw, head, &error))
        return fault_from_accel(fault, &error);
    return primal->iterations > AUDITED_SWEEPS || audit_sweep(ascent, step, rw, head, fault);
}

/* The gap is measured on the factor itself, so it owes nothing to Q and R. */
static bool measure_at(Primal *primal, double *w, Fault *fault)
{
    for (size_t j = 0; j < primal->m; j++)
        w[j] -= primal->w[j];
    primal_multiply(primal, w);
    primal_move(primal, w, 1);
    return primal_measure(primal, false, fault);
}

bool ascent_solve(Ascent *ascent, Fault *fault)
{
    Primal *primal = ascent->primal;
    size_t m = primal->m;
    Dense r = dense_square(ascent->r, m);
    g_autofree double *head = g_new0(double, 3 * m);
    double *w = head + m, *rw = w + m;
    while (primal->gap > primal->trainer->settings->tolerance) {
        double step = primal->iterations ? 2 * STEP : 0; /* at first there is no R w */
        if (!primal_count(primal, MOST_ITERATIONS, fault) || !sweep(ascent, step, rw, head, fault))
            return false;
        group_sum(primal->trainer->group, head, m);
        cholesky_solve(ascent->f, m, head);
        dense_transposed_times(&r, head, w);
        dense_times(&r, 1, w, rw);
        if (primal->iterations % CHECK_INTERVAL)
            continue;
        group_broadcast(primal->trainer->group, w, m);
        if (!measure_at(primal, w, fault))
            return false;
    }
    return true;
}
