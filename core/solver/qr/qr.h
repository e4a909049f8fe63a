/* QR-SVM, after Dass, Sarin and Mahapatra, "Fast and Communication-Efficient Algorithm for
 * Distributed Support Vector Machine Training" (2018). The kernel matrix is replaced by A A', where
 * A has a column for each of a few landmarks, and each pair of classes then minimises
 *
 *     P(w) = |w|^2 / 2 + c sum of weight_i max(0, 1 - y_i [A_i 1] w)^2.
 *
 * docs/qr.md describes the steps. */
#pragma once

#include "core/base/matrix.h"
#include "core/solver/fit.h"
#include "core/solver/qr/group.h"

#define QR_MAX_RANK 4096

typedef enum {
    QR_NEWTON,
    QR_DUAL_ASCENT,
} QrMethod;

typedef enum {
    LANDMARKS_PIVOTS,
    LANDMARKS_KMEANS,
} Landmarks;

/* A job's "qr" object. docs/qr.md describes its members. */
typedef struct {
    unsigned rank;
    QrMethod method;
    Landmarks landmarks;
    unsigned processes;
} QrOptions;

/* The same in every process. */
typedef struct {
    QrMethod method;
    size_t rank; /* the most landmarks */
    AccelKernel kernel;
    Precision precision; /* of kernel values; all else is float64 */
    double c;
    double tolerance; /* on P's excess over its minimum, as a share of P */
    uint64_t seed;
} QrSettings;

/* One process's rows, which may be none. A row's index in `rows` is its position. */
typedef struct {
    AccelMatrix x; /* every process has the same number of columns */
    size_t count;
    const uint32_t *rows; /* grouped by class */
    const uint32_t *id;   /* by position: the row's number among those of all processes */
    const double *weight; /* by position, and positive; or NULL for ones */
    size_t classes;
    const uint64_t *class_start;
    AccelMatrix landmarks; /* the same in every process; without rows, they are drawn from x */
    FitKeeper *keepers;    /* by pair, or NULL; only a process that works alone uses them */
} QrShard;

/* Times are this process's, and the first three leave communication out. */
typedef struct {
    double trace_left; /* the share of the kernel's trace that A A' lacks */
    double factor_s;
    double qr_s;
    double solve_s;
    double communication_s;
    double bytes_sent;  /* by all processes */
    double solve_bytes; /* those of them that were sent in iterations */
    double kernel_evaluations;
    double modelled_cycles; /* of the busiest simulated device, since it was opened */
} QrReport;

/* The same in every process, but for the times. */
typedef struct {
    size_t rank;
    Matrix landmarks;
    uint32_t *origin; /* each landmark's id, or its row among those that were given */
    size_t pairs;
    Fit *fits; /* by pair, with a coef for each landmark; none if a class has no rows */
    QrReport report;
} QrModel;

/* After a failure the other processes may be waiting for this one, so the caller must end them. */
MUST_CHECK bool qr_train(Accel *accel, Group *group, const QrShard *shard,
                         const QrSettings *settings, const FitMonitor *monitor, QrModel *model,
                         Fault *fault);
void qr_model_clear(QrModel *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QrModel, qr_model_clear)

/* Refuses so many rows if their factor would not fit this host's memory. */
MUST_CHECK bool qr_check_memory(const Accel *accel, const QrSettings *settings, size_t rows,
                                Fault *fault);
