#include "core/solver/qr/primal.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/solver/qr/blas.h"

enum {
    BAND_ROWS = 512,
    PART_BANDS = 8,       /* whose sums one thread adds up, if there are many */
    PARTS_PER_THREAD = 8, /* between reports of progress */
    FEW_BANDS = 64,
};

/* `sums` is the loss, then B'slack, then the triangle of B'B by columns, all over the rows that
 * have slack, and weighted. */
static size_t sums_length(size_t m, bool with_hessian)
{
    return 1 + m + (with_hessian ? m * (m + 1) / 2 : 0);
}

/* One thread's memory. */
typedef struct {
    double *loss;
    double *gradient;
    double *square; /* m by m */
    double *rows;   /* those of a band that have slack */
} Scratch;

static size_t scratch_length(size_t m)
{
    return 1 + m + m * m + BAND_ROWS * m;
}

static Scratch own_scratch(const Primal *primal)
{
    size_t m = primal->m;
    double *at = primal->scratch + omp_get_thread_num() * scratch_length(m);
    return (Scratch){at, at + 1, at + 1 + m, at + 1 + m + m * m};
}

bool primal_init(Primal *primal, Trainer *trainer, const Factor *factor, Fault *fault)
{
    size_t m = factor->rank + 1, rows = factor->a.rows;
    *primal = (Primal){
        .trainer = trainer,
        .a = {factor->a.values, rows, m, factor->a.stride},
        .m = m,
        .c = trainer->settings->c,
        .bands = g_new(Band, rows / BAND_ROWS + 2),
        .w = g_new(double, m),
        .slack = TRY_ARRAY(double, rows, fault),
        .change = TRY_ARRAY(double, rows, fault),
        .gradient = g_new(double, m),
        .hessian = TRY_ARRAY(double, m *m, fault),
        .sums = TRY_ARRAY(double, sums_length(m, true), fault),
        .scratch = TRY_ARRAY(double, trainer->threads *scratch_length(m), fault),
    };
    return primal->slack && primal->change && primal->hessian && primal->sums && primal->scratch;
}

void primal_clear(Primal *primal)
{
    g_free(primal->bands);
    g_free(primal->w);
    g_free(primal->slack);
    g_free(primal->change);
    g_free(primal->gradient);
    g_free(primal->hessian);
    g_free(primal->sums);
    g_free(primal->scratch);
    *primal = (Primal){0};
}

static void add_class(Primal *primal, size_t class, double sign)
{
    const uint64_t *start = primal->trainer->shard->class_start + class;
    for (size_t first = start[0]; first < start[1]; first += BAND_ROWS)
        primal->bands[primal->band_count++] = (Band){first, MIN(BAND_ROWS, start[1] - first), sign};
    for (size_t i = start[0]; i < start[1]; i++)
        primal->slack[i] = 1;
}

void primal_select(Primal *primal, size_t positive, size_t negative)
{
    primal->band_count = primal->iterations = 0;
    add_class(primal, positive, 1);
    add_class(primal, negative, -1);
    memset(primal->w, 0, primal->m * sizeof *primal->w);
}

void primal_multiply(Primal *primal, const double *v)
{
#pragma omp parallel for num_threads(primal->trainer->threads) schedule(guided)
    for (size_t b = 0; b < primal->band_count; b++) {
        const Band *band = &primal->bands[b];
        Dense rows = dense_rows(&primal->a, band->first, band->count);
        dense_times(&rows, band->sign, v, primal->change + band->first);
    }
}

double primal_try(const Primal *primal, const double *v, double step)
{
    const Trainer *trainer = primal->trainer;
    double loss = 0, norm = 0;
    for (const Band *band = primal->bands; band < primal->bands + primal->band_count; band++) {
        double own = 0;
#pragma omp simd reduction(+ : own)
        for (size_t i = band->first; i < band->first + band->count; i++) {
            double slack = primal->slack[i] - step * primal->change[i];
            own += weight_or_one(trainer->shard->weight, i) * slack * (slack + fabs(slack)) / 2;
        }
        loss += own;
    }
    group_sum(trainer->group, &loss, 1);
    for (size_t j = 0; j < primal->m; j++)
        norm += (primal->w[j] + step * v[j]) * (primal->w[j] + step * v[j]);
    return norm / 2 + primal->c * loss;
}

void primal_move(Primal *primal, const double *v, double step)
{
    for (const Band *band = primal->bands; band < primal->bands + primal->band_count; band++)
        for (size_t i = band->first; i < band->first + band->count; i++)
            primal->slack[i] -= step * primal->change[i];
    for (size_t j = 0; j < primal->m; j++)
        primal->w[j] += step * v[j];
}

/* Packs the rows that have slack, each times the root of its weight, and adds up their parts. */
static void measure_band(const Primal *primal, const Band *band, const Scratch *scratch,
                         bool with_hessian)
{
    uint32_t index[BAND_ROWS] = {0};
    double root[BAND_ROWS], slack[BAND_ROWS];
    size_t count = 0, m = primal->m;
    for (size_t i = 0; i < band->count; i++) {
        index[count] = i;
        count += primal->slack[band->first + i] > 0;
    }
    if (!count)
        return;
    for (size_t k = 0; k < count; k++) {
        root[k] = sqrt(weight_or_one(primal->trainer->shard->weight, band->first + index[k]));
        slack[k] = root[k] * primal->slack[band->first + index[k]];
    }
    for (size_t j = 0; j < m; j++) {
        const double *column = dense_at(&primal->a, band->first, j);
        double *packed = scratch->rows + j * count;
        const double *ahead = dense_at(&primal->a, band->first, MIN(j + 2, m - 1));
        for (size_t k = 0; k < count; k++) {
            __builtin_prefetch(ahead + index[k]);
            packed[k] = root[k] * column[index[k]];
        }
    }

    *scratch->loss += dense_norm(slack, count);
    blas.gemv(CblasColMajor, CblasTrans, count, m, band->sign, scratch->rows, count, slack, 1, 1,
              scratch->gradient, 1);
    if (with_hessian)
        blas.syrk(CblasColMajor, CblasUpper, CblasTrans, m, count, 1, scratch->rows, count, 1,
                  scratch->square, m);
}

static void add_scratch(const Primal *primal, const Scratch *scratch, bool with_hessian)
{
    size_t m = primal->m;
    double *sum = primal->sums;
    *sum++ += *scratch->loss;
    for (size_t j = 0; j < m; j++)
        *sum++ += scratch->gradient[j];
    for (size_t j = 0; with_hessian && j < m; j++)
        for (size_t i = 0; i <= j; i++)
            *sum++ += scratch->square[j * m + i];
}

/* Parts are added in order, so the sums do not depend on the number of threads. */
static void measure_bands(const Primal *primal, size_t first, size_t end, size_t part,
                          bool with_hessian)
{
    size_t m = primal->m;
#pragma omp parallel for num_threads(primal->trainer->threads) schedule(dynamic) ordered
    for (size_t at = first; at < end; at += part) {
        Scratch scratch = own_scratch(primal);
        memset(scratch.loss, 0, (1 + m + (with_hessian ? m * m : 0)) * sizeof(double));
        for (size_t b = at; b < MIN(at + part, end); b++)
            measure_band(primal, &primal->bands[b], &scratch, with_hessian);
#pragma omp ordered
        add_scratch(primal, &scratch, with_hessian);
    }
}

bool primal_measure(Primal *primal, bool with_hessian, Fault *fault)
{
    Trainer *trainer = primal->trainer;
    size_t m = primal->m, length = sums_length(m, with_hessian);
    size_t part = primal->band_count > FEW_BANDS ? PART_BANDS : 1;
    size_t step = part * trainer->threads * PARTS_PER_THREAD;
    memset(primal->sums, 0, length * sizeof *primal->sums);
    for (size_t first = 0; first < primal->band_count; first += step) {
        measure_bands(primal, first, MIN(first + step, primal->band_count), part, with_hessian);
        if (!meter_tick(&trainer->meter, fault))
            return false;
    }
    group_sum(trainer->group, primal->sums, length);

    double c = primal->c;
    const double *sum = primal->sums;
    primal->objective = dense_norm(primal->w, m) / 2 + c * *sum++;
    for (size_t j = 0; j < m; j++)
        primal->gradient[j] = primal->w[j] - 2 * c * *sum++;
    for (size_t j = 0; with_hessian && j < m; j++)
        for (size_t i = 0; i <= j; i++)
            primal->hessian[j * m + i] = (i == j) + 2 * c * *sum++;
    /* P is at least as convex as |w|^2 / 2, so it can fall by no more than this. */
    primal->gap = dense_norm(primal->gradient, m) / 2 / primal->objective;
    return isfinite(primal->gap + primal->objective) || primal_lost(fault);
}

bool primal_count(Primal *primal, uint64_t most, Fault *fault)
{
    Trainer *trainer = primal->trainer;
    if (primal->iterations == most) {
        fault_set(fault, ERR_NOT_CONVERGED,
                  "after %zu iterations the gap is %.3g, and the tolerance is %.3g", (size_t)most,
                  primal->gap, trainer->settings->tolerance);
        return fault_advise(fault, "Use the method newton, scale the features, lower c, or raise "
                                   "the tolerance.");
    }
    primal->iterations++;
    trainer->meter.progress.iterations++;
    trainer->meter.progress.gap = primal->gap;
    return meter_tick(&trainer->meter, fault);
}

bool primal_lost(Fault *fault)
{
    fault_set(fault, ERR_PRECISION_LOST,
              "the problem is too badly conditioned to solve in float64");
    return fault_advise(fault, "Scale the features, or lower c.");
}
