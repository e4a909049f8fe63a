/* Randomly pivoted Cholesky, a block of pivots at a time: Epperly, Tropp and Webber, "Embrace
 * Rejection: Kernel Matrix Approximation by Accelerated Randomly Pivoted Cholesky" (2024).
 *
 * A row's residual is the part of K(row, row) that the landmarks so far do not explain. A round
 * draws candidates by their residuals, and keeps each with the chance that its residual has
 * survived those kept before it. So near duplicates seldom both become landmarks. */
#include "core/solver/qr/factor.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "core/solver/qr/blas.h"
#include "core/solver/qr/candidates.h"
#include "core/solver/qr/slab.h"

enum {
    BAND_ROWS = 512,         /* in one call of BLAS; a slab is a whole number of bands */
    HOST_SLAB_BANDS = 8,     /* a slab stays in the processor's cache */
    DEVICE_SLAB_BANDS = 128, /* or repays a card's launches */
    BAND_ENTRIES = 1 << 15,  /* with more, a slab has fewer bands */
    SLABS_PER_THREAD = 4,    /* between reports of progress */
};

/* A residual below this share of K(row, row) may be all rounding. The index is the precision. */
static const double NOISE[] = {1e-4, 1e-10};

typedef struct {
    Factor *factor;
    Trainer *trainer;
    double *diagonal; /* by position, as is the residual */
    double *residual;
    Random random;
    Candidates candidates;
} Builder;

static void builder_clear(Builder *builder)
{
    g_free(builder->diagonal);
    g_free(builder->residual);
    matrix_clear(&builder->candidates.x);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static Dense columns_of(const Dense *dense, size_t from, size_t to)
{
    return (Dense){dense_at(dense, 0, from), dense->rows, to - from, dense->stride};
}

/* Turns the kernel values in these columns of `a` into the factor's, given its earlier columns. */
static void project(const Dense *a, const Dense *u, size_t from, size_t to)
{
    double *fresh = dense_at(a, 0, from);
    blas.gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, a->rows, to - from, from, -1, a->values,
              a->stride, dense_at(u, 0, from), u->stride, 1, fresh, a->stride);
    blas.trsm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, a->rows, to - from,
              1, dense_at(u, from, from), u->stride, fresh, a->stride);
}

/* The candidates' own rows of the factor, and in `left` what those leave of their kernel matrix. */
static bool place_candidates(const Builder *builder, const Dense *own, const Dense *left,
                             double *noise, Fault *fault)
{
    const Factor *factor = builder->factor;
    AccelMatrix x = matrix_view(&builder->candidates.x);
    if (!slab_kernel(builder->trainer, &x, &x, NULL, left, fault))
        return false;
    for (size_t c = 0; c < x.rows; c++)
        noise[c] = NOISE[builder->trainer->precision] * fabs(*dense_at(left, c, c));
    if (!factor->rank)
        return true;

    AccelMatrix landmarks = matrix_view(&factor->landmarks);
    Dense known = columns_of(own, 0, factor->rank);
    if (!slab_kernel(builder->trainer, &landmarks, &x, NULL, &known, fault))
        return false;
    project(own, &factor->u, 0, factor->rank);
    blas.syrk(CblasColMajor, CblasLower, CblasNoTrans, x.rows, factor->rank, -1, own->values,
              own->stride, 1, left->values, left->stride);
    return true;
}

/* One step of Cholesky's method among the candidates from `pivot` on. */
static void eliminate(const Dense *left, size_t pivot, double *column)
{
    double root = sqrt(*dense_at(left, pivot, pivot));
    for (size_t i = pivot; i < left->rows; i++)
        column[i] = *dense_at(left, i, pivot) / root;
    for (size_t j = pivot + 1; j < left->rows; j++)
        for (size_t i = j; i < left->rows; i++)
            *dense_at(left, i, j) -= column[i] * column[j];
}

/* Sets `kept` to 1 for each candidate that becomes a landmark, and gives it its column of U. */
static bool choose(const Builder *builder, uint64_t seed, double *kept, Fault *fault)
{
    const Candidates *candidates = &builder->candidates;
    const Dense *u = &builder->factor->u;
    size_t count = candidates->x.rows, rank = builder->factor->rank;
    g_auto(Dense) own = {0};
    g_auto(Dense) left = {0};
    double noise[MAX_CANDIDATES];
    if (!dense_init(&own, count, u->columns, fault) || !dense_init(&left, count, count, fault) ||
        !place_candidates(builder, &own, &left, noise, fault))
        return false;

    Random random = {seed};
    for (size_t c = 0; c < count && rank < u->columns; c++) {
        double needed = fmax(noise[c], random_unit(&random) * candidates->residual[c]);
        if (!(*dense_at(&left, c, c) > needed))
            continue;
        eliminate(&left, c, dense_at(&own, 0, rank));
        for (size_t j = 0; j <= rank; j++)
            *dense_at(u, j, rank) = *dense_at(&own, c, j);
        kept[c] = 1;
        rank++;
    }
    return true;
}

/* The master alone chooses: hosts that round differently must not come to different landmarks. */
static bool add_landmarks(Builder *builder, Fault *fault)
{
    Factor *factor = builder->factor;
    Group *group = builder->trainer->group;
    AccelMatrix x = matrix_view(&builder->candidates.x);
    uint64_t seed = random_bits(&builder->random);
    double kept[MAX_CANDIDATES] = {0};
    if ((group_leads(group) && !choose(builder, seed, kept, fault)) ||
        !matrix_reserve(&factor->landmarks, factor->rank + x.rows,
                        factor->landmarks.entries + matrix_length(&x), fault))
        return false;
    group_broadcast(group, kept, x.rows);

    size_t from = factor->rank;
    for (size_t c = 0; c < x.rows; c++) {
        if (!kept[c])
            continue;
        matrix_append_entries(&factor->landmarks, &x, c);
        matrix_end_row(&factor->landmarks);
        factor->origin[factor->rank++] = builder->candidates.origin[c];
    }
    group_broadcast(group, dense_at(&factor->u, 0, from), (factor->rank - from) * factor->u.stride);
    return true;
}

static size_t slab_rows(const Trainer *trainer)
{
    const Accel *accel = trainer->accel;
    const AccelMatrix *x = &trainer->shard->x;
    bool on_host = accel->info.abilities & ABILITY_HOST || accel->info.simulated;
    size_t most = on_host ? HOST_SLAB_BANDS : DEVICE_SLAB_BANDS;
    size_t band_entries = 1 + BAND_ROWS * matrix_nonzeros(x) / MAX(x->rows, 1);
    return BAND_ROWS * CLAMP(most * BAND_ENTRIES / band_entries, 1, most);
}

/* Puts the kernel values of the landmarks from `from` on into these rows of A. */
static bool fill_rows(const Builder *builder, size_t from, size_t first, size_t end, Fault *fault)
{
    const Factor *factor = builder->factor;
    const Trainer *trainer = builder->trainer;
    AccelMatrix landmarks = matrix_view(&factor->landmarks);
    AccelMatrix fresh = matrix_slice(&landmarks, from, factor->rank - from);
    Dense columns = columns_of(&factor->a, from, factor->rank);
    size_t step = slab_rows(trainer);
    bool filled = true;
#pragma omp parallel for num_threads(trainer->accel->info.threads) schedule(dynamic)
    for (size_t at = first; at < end; at += step) {
        Dense out = dense_rows(&columns, at, MIN(step, end - at));
        Fault own;
        if (!slab_kernel(trainer, &fresh, &trainer->shard->x, trainer->shard->rows + at, &out,
                         &own)) {
#pragma omp critical(qr_fault)
            filled = false, *fault = own;
        }
    }
    return filled;
}

static void project_rows(const Builder *builder, size_t from, size_t first, size_t end)
{
    const Factor *factor = builder->factor;
    double noise = NOISE[builder->trainer->precision];
#pragma omp parallel for num_threads(builder->trainer->threads) schedule(dynamic)
    for (size_t at = first; at < end; at += BAND_ROWS) {
        Dense band = dense_rows(&factor->a, at, MIN(BAND_ROWS, end - at));
        project(&band, &factor->u, from, factor->rank);
        double *residual = builder->residual + at;
        for (size_t j = from; j < factor->rank; j++) {
            const double *column = dense_at(&band, 0, j);
#pragma omp simd
            for (size_t i = 0; i < band.rows; i++)
                residual[i] -= column[i] * column[i];
        }
        for (size_t i = 0; i < band.rows; i++)
            if (!(residual[i] > noise * builder->diagonal[at + i]))
                residual[i] = 0;
    }
}

static bool add_columns(const Builder *builder, size_t from, Fault *fault)
{
    Trainer *trainer = builder->trainer;
    size_t count = trainer->shard->count, threads = trainer->accel->info.threads;
    size_t step = slab_rows(trainer) * (threads > 1 ? threads * SLABS_PER_THREAD : 1);
    for (size_t first = 0; first < count; first += step) {
        size_t end = MIN(first + step, count);
        if (!fill_rows(builder, from, first, end, fault))
            return false;
        project_rows(builder, from, first, end);
        if (!meter_tick(&trainer->meter, fault))
            return false;
    }
    trainer->meter.kernel_evaluations += count * (builder->factor->rank - from);
    return true;
}

static bool add_block(Builder *builder, Fault *fault)
{
    size_t from = builder->factor->rank;
    if (!builder->candidates.x.rows)
        return true;
    return add_landmarks(builder, fault) &&
           (builder->factor->rank == from || add_columns(builder, from, fault));
}

static bool use_drawn(Builder *builder, Fault *fault)
{
    const Factor *factor = builder->factor;
    size_t most = factor->u.columns;
    for (size_t before = SIZE_MAX; factor->rank != before && factor->rank < most;) {
        before = factor->rank;
        if (!candidates_draw(&builder->candidates, builder->trainer, builder->residual,
                             random_bits(&builder->random), fault) ||
            !add_block(builder, fault))
            return false;
    }
    return true;
}

static bool use_given(Builder *builder, const AccelMatrix *given, Fault *fault)
{
    for (size_t first = 0; first < given->rows; first += MAX_CANDIDATES)
        if (!candidates_take(&builder->candidates, given, first, fault) ||
            !add_block(builder, fault))
            return false;
    return true;
}

static bool builder_init(Builder *builder, Fault *fault)
{
    const Trainer *trainer = builder->trainer;
    const QrShard *shard = trainer->shard;
    builder->diagonal = TRY_ARRAY(double, shard->count, fault);
    builder->residual = TRY_ARRAY(double, shard->count, fault);
    if (!builder->diagonal || !builder->residual)
        return false;
    const AccelKernel *kernel = &trainer->settings->kernel;
    const KernelFunction *function = &KERNEL_FUNCTIONS[kernel->type];
#pragma omp parallel for num_threads(trainer->threads)
    for (size_t i = 0; i < shard->count; i++) {
        uint32_t row = shard->rows[i];
        builder->residual[i] = builder->diagonal[i] =
            function->shift_invariant ? function->value(kernel, 0, 0)
                                      : reference_kernel(kernel, &shard->x, row, &shard->x, row);
    }
    return true;
}

static double trace_left(const Builder *builder)
{
    const QrShard *shard = builder->trainer->shard;
    double sums[2] = {0};
    for (size_t i = 0; i < shard->count; i++) {
        sums[0] += weight_or_one(shard->weight, i) * builder->residual[i];
        sums[1] += weight_or_one(shard->weight, i) * builder->diagonal[i];
    }
    group_sum(builder->trainer->group, sums, 2);
    return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

bool factor_build(Factor *factor, Trainer *trainer, Fault *fault)
{
    const QrShard *shard = trainer->shard;
    size_t most = trainer->settings->rank;
    *factor = (Factor){.origin = g_new(uint32_t, most)};
    g_auto(Builder) builder = {factor, trainer, .random = {trainer->settings->seed}};
    if (!dense_init(&factor->a, shard->count, most + 1, fault) ||
        !dense_init(&factor->u, most, most, fault) ||
        !matrix_restart(&factor->landmarks, shard->x.columns, most, 0, fault) ||
        !builder_init(&builder, fault) ||
        !(shard->landmarks.rows ? use_given(&builder, &shard->landmarks, fault)
                                : use_drawn(&builder, fault)))
        return false;
    if (!factor->rank)
        return fault_set(fault, ERR_NO_LANDMARKS,
                         "the kernel of every row with itself is 0 or less") ||
               fault_advise(fault, "Scale the features, or use the rbf kernel.");

    for (size_t i = 0; i < shard->count; i++)
        *dense_at(&factor->a, i, factor->rank) = 1;
    factor->trace_left = trace_left(&builder);
    return true;
}

void factor_clear(Factor *factor)
{
    dense_clear(&factor->a);
    dense_clear(&factor->u);
    matrix_clear(&factor->landmarks);
    g_free(factor->origin);
    *factor = (Factor){0};
}

void factor_coefficients(const Factor *factor, const double *w, double *coef)
{
    memcpy(coef, w, factor->rank * sizeof *w);
    blas.trsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, factor->rank, factor->u.values,
              factor->u.stride, coef, 1);
}
