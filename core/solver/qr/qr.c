#include "core/solver/qr/qr.h"

#include <omp.h>
#include <string.h>

#include "accel/host.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/decide/decider.h"
#include "core/solver/keeper.h"
#include "core/solver/qr/ascent.h"
#include "core/solver/qr/blas.h"
#include "core/solver/qr/slab.h"

#define MAX_ROWS 2000000000 /* BLAS counts in 32 bits */

/* How far a decision value of the model may be from that of the factor, beside a margin of 1. */
static const double AUDIT_TOLERANCE = 2e-3;

/* A few rows, on which the host checks that the model decides as the factor does. */
typedef struct {
    size_t count;
    size_t position[AUDIT_ROWS];
    Slab *slab;
} AuditRows;

static bool choose_audit_rows(AuditRows *audited, const Trainer *trainer, const Factor *factor,
                              Fault *fault)
{
    const QrShard *shard = trainer->shard;
    size_t count = audited->count = MIN(shard->count, AUDIT_ROWS);
    Random random = {trainer->settings->seed};
    uint32_t rows[AUDIT_ROWS];
    for (size_t k = 0; k < count; k++) {
        audited->position[k] = (k * shard->count + random_below(&random, shard->count)) / count;
        rows[k] = shard->rows[audited->position[k]];
    }
    AccelMatrix landmarks = matrix_view(&factor->landmarks);
    return slab_init(audited->slab, trainer, &landmarks, &shard->x, rows, count, fault);
}

static bool audit(const AuditRows *audited, const Primal *primal, Fit *fit, Fault *fault)
{
    const Slab *slab = audited->slab;
    double f[AUDIT_ROWS] = {0};
    for (size_t k = 0; k < audited->count; k++)
        for (size_t j = 0; j < slab->vectors; j++)
            f[k] += *dense_at(&primal->a, audited->position[k], j) * primal->w[j];
    AuditClaim claim = {.rows = slab->numbers + slab->vectors,
                        .f = f,
                        .count = audited->count,
                        .vectors = slab->numbers,
                        .coef = fit->coef,
                        .vector_count = slab->vectors,
                        .precision = fit->precision,
                        .tolerance = AUDIT_TOLERANCE};
    if (gram_audit(slab->gram, &claim, &fit->audit_error, fault) != AUDIT_PASSED)
        return false;
    double rows = audited->count;
    group_sum(primal->trainer->group, &rows, 1);
    fit->audit_rows = (size_t)rows;
    fit->audit_error = group_max(primal->trainer->group, fit->audit_error);
    return true;
}

/* A clock that stands still during communication. */
static double computing_s(const Group *group)
{
    return omp_get_wtime() - group->seconds;
}

static bool minimise(Primal *primal, QrReport *report, Fault *fault)
{
    const Group *group = primal->trainer->group;
    bool newton = primal->trainer->settings->method == QR_NEWTON;
    g_auto(Ascent) ascent = {0};
    if (!newton) {
        double began_s = computing_s(group);
        if (!ascent_init(&ascent, primal, fault))
            return false;
        report->qr_s += computing_s(group) - began_s;
    }
    double began_s = computing_s(group);
    uint64_t sent = group->bytes_sent;
    bool solved = newton ? newton_solve(primal, fault) : ascent_solve(&ascent, fault);
    report->solve_s += computing_s(group) - began_s;
    report->solve_bytes += group->bytes_sent - sent;
    return solved;
}

static bool make_fit(Fit *fit, const Primal *primal, const Factor *factor, Fault *fault)
{
    *fit = (Fit){.coef = TRY_ARRAY(double, factor->rank, fault),
                 .rho = -primal->w[factor->rank],
                 .objective = primal->objective,
                 .gap = primal->gap,
                 .iterations = primal->iterations,
                 .precision = primal->trainer->precision};
    if (fit->coef)
        factor_coefficients(factor, primal->w, fit->coef);
    return fit->coef;
}

/* The rows of each class in all processes, for g_free(). */
static double *count_classes(const Trainer *trainer)
{
    const QrShard *shard = trainer->shard;
    double *rows = g_new(double, shard->classes);
    for (size_t c = 0; c < shard->classes; c++)
        rows[c] = shard->class_start[c + 1] - shard->class_start[c];
    group_sum(trainer->group, rows, shard->classes);
    return rows;
}

/* Another device may choose other landmarks, to which a kept fit does not belong. */
static uint64_t hash_landmarks(const Factor *factor)
{
    AccelMatrix landmarks = matrix_view(&factor->landmarks);
    uint64_t hash = 0, bits;
    for (size_t row = 0; row < landmarks.rows; row++) {
        for (RowEntry entry = row_entries(&landmarks, row); next_entry(&entry);) {
            memcpy(&bits, &entry.value, sizeof bits);
            hash = random_mix(random_mix(hash + entry.column) + bits);
        }
        hash = random_mix(hash + row);
    }
    return hash;
}

static bool fit_pairs(Trainer *trainer, const Factor *factor, QrModel *model, Fault *fault)
{
    size_t classes = trainer->shard->classes;
    g_autofree double *rows = count_classes(trainer);
    g_auto(Primal) primal = {0};
    g_auto(Slab) slab = {0};
    AuditRows audited = {.slab = &slab};
    model->fits = TRY_ZEROS(Fit, class_pairs(classes), fault);
    if (!model->fits || !primal_init(&primal, trainer, factor, fault) ||
        !choose_audit_rows(&audited, trainer, factor, fault))
        return false;

    FitKeeper *keepers = trainer->shard->keepers;
    uint64_t basis = keepers ? hash_landmarks(factor) : 0;
    for (size_t first = 0; first < classes; first++) {
        for (size_t second = first + 1; second < classes; second++) {
            FitKeeper *keeper = keepers ? &keepers[model->pairs] : NULL;
            Fit *fit = &model->fits[model->pairs++];
            keeper_set_basis(keeper, basis);
            if (!rows[first] || !rows[second]) {
                fit->rho = rows[first] ? -1 : 1; /* a vote for whichever class has rows */
            } else if (!keeper_recall_fit(keeper, factor->rank, fit)) {
                primal_select(&primal, first, second);
                if (!minimise(&primal, &model->report, fault) ||
                    !make_fit(fit, &primal, factor, fault) || !audit(&audited, &primal, fit, fault))
                    return false;
                keeper_keep_fit(keeper, factor->rank, fit);
            }
            trainer->meter.progress.finished++;
        }
    }
    return true;
}

bool qr_check_memory(const Accel *accel, const QrSettings *settings, size_t rows, Fault *fault)
{
    double offered =
        accel->info.abilities & ABILITY_HOST ? accel->info.memory_bytes : host_memory();
    size_t copies = settings->method == QR_DUAL_ASCENT ? 2 : 1;
    double needed = (double)rows * (settings->rank + 1) * copies * sizeof(double);
    if (rows > MAX_ROWS)
        fault_set(fault, ERR_FACTOR_TOO_LARGE, "one process has %zu rows, and the limit is %d",
                  rows, MAX_ROWS);
    else if (needed > offered)
        fault_set(fault, ERR_FACTOR_TOO_LARGE,
                  "%zu rows at rank %zu need %.3g GB, and the limit on memory is %.3g GB", rows,
                  settings->rank, needed / 1e9, offered / 1e9);
    else
        return true;
    return fault_advise(fault, "Lower the rank, or use processes on more hosts.");
}

static void total_report(QrReport *report, const Trainer *trainer)
{
    Group *group = trainer->group;
    double totals[] = {group->bytes_sent, report->solve_bytes, trainer->meter.kernel_evaluations};
    group_sum(group, totals, G_N_ELEMENTS(totals));
    report->bytes_sent = totals[0];
    report->solve_bytes = totals[1];
    report->kernel_evaluations = totals[2];
    const Accel *accel = trainer->accel;
    report->modelled_cycles = group_max(
        group, accel->plugin->modelled_cycles ? accel->plugin->modelled_cycles(accel->device) : 0);
    report->communication_s = group->seconds;
}

bool qr_train(Accel *accel, Group *group, const QrShard *shard, const QrSettings *settings,
              const FitMonitor *monitor, QrModel *model, Fault *fault)
{
    bool floats = settings->precision == PRECISION_FLOAT32 ||
                  (settings->precision == PRECISION_AUTO && !accel->info.float64);
    Trainer trainer = {.accel = accel,
                       .group = group,
                       .shard = shard,
                       .settings = settings,
                       .precision = floats ? ACCEL_FLOAT32 : ACCEL_FLOAT64,
                       .threads = MIN(accel->host_threads, BLAS_MAX_THREADS),
                       .meter = {accel->plugin, .monitor = monitor}};
    *model = (QrModel){0};
    group->seconds = group->bytes_sent = 0;
    double began_s = computing_s(group);
    g_auto(Factor) factor = {0};
    if (!qr_check_memory(accel, settings, shard->count, fault) || !blas_load(fault) ||
        !blas_reserve(accel->host_threads, fault) || !factor_build(&factor, &trainer, fault))
        return false;
    model->report.factor_s = computing_s(group) - began_s;
    model->report.trace_left = factor.trace_left;
    if (!fit_pairs(&trainer, &factor, model, fault)) {
        qr_model_clear(model);
        return false;
    }
    total_report(&model->report, &trainer);
    model->rank = factor.rank;
    model->origin = g_steal_pointer(&factor.origin);
    model->landmarks = factor.landmarks;
    factor.landmarks = (Matrix){0};
    return true;
}

void qr_model_clear(QrModel *model)
{
    for (size_t pair = 0; pair < model->pairs; pair++)
        fit_clear(&model->fits[pair]);
    g_free(model->fits);
    g_free(model->origin);
    matrix_clear(&model->landmarks);
    *model = (QrModel){0};
}
