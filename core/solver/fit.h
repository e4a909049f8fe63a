/* One decision function to train (a class pair, a regression, a fold), and what comes of it. */
#pragma once

#include "core/gram/gram.h"

/* In LIBSVM's order. */
typedef enum {
    SVM_C_SVC,
    SVM_NU_SVC,
    SVM_ONE_CLASS,
    SVM_EPSILON_SVR,
    SVM_NU_SVR,
    SVM_KMEANS, /* only of a model: see core/model/centres.h */
} SvmType;

static inline bool svm_is_classifier(SvmType type)
{
    return type == SVM_C_SVC || type == SVM_NU_SVC;
}

static inline bool svm_is_regression(SvmType type)
{
    return type == SVM_EPSILON_SVR || type == SVM_NU_SVR;
}

/* A list of weights may be NULL, which stands for ones. */
static inline double weight_or_one(const double *weights, size_t i)
{
    return weights ? weights[i] : 1;
}

double sum_of_weights(const double *weights, size_t count);

typedef struct FitKeeper FitKeeper;
typedef struct GilbertOptions GilbertOptions;

typedef struct {
    bool shrinking;
    uint64_t max_steps;     /* after which the fit is returned as it stands; 0: no limit */
    bool leads_to_larger_c; /* a later fit multiplies this one's sums, and their errors too */
} SmoOptions;

/* Where to begin, such as at a fit of other rows or another c. The solver makes it feasible. */
typedef struct {
    const double *coef; /* finite, one for each of the task's rows; or NULL to begin at zero */
    double curvature;   /* about that fit's, by which the guess is scaled to suit c; or 0 */
    const double *sums; /* K coef at each of the task's rows, or NAN where unknown; or NULL */
} FitGuess;

typedef struct {
    SvmType type;
    size_t count;
    const uint32_t *rows; /* row numbers in the Gram's matrix */
    const double *y;      /* for each of those: +1 or -1, or the target; unused by one_class */
    const double *weight; /* positive, or NULL for ones: a row of weight 2 counts as two rows */
    double c;
    double nu; /* feasible: the caller has checked */
    double epsilon;
    double tolerance;
    SmoOptions smo;
    uint64_t seed;
    FitGuess guess;
    FitKeeper *keeper;             /* or NULL: see core/solver/keeper.h */
    const GilbertOptions *gilbert; /* NULL for SMO */
    Gram *gram;                    /* in place of fit_all()'s, on the same device; or NULL */
} FitTask;

/* The decision function is the sum of coef[i] K(rows[i], x), less rho. Both are scaled as LIBSVM
 * scales them, and `objective` is its obj. */
typedef struct {
    double *coef;     /* one for each of the task's rows */
    double *sums;     /* SMO's: the function's sum at each of those rows; it lies behind coef */
    double sum_doubt; /* what rounded rows may add to a sum's error, beyond the tolerance */
    bool screened;    /* so the sums beyond the margin are rougher still */
    double rho;
    double objective;
    double curvature; /* coef' K coef, from SMO */
    double implied;   /* what LIBSVM prints: nu for c_svc and epsilon_svr, C for nu_svc, epsilon for
                         nu_svr */
    double gap;
    size_t bounded; /* rows whose coefficient is at its limit */
    uint64_t iterations;
    uint64_t rounds;
    uint64_t kernel_evaluations;
    AccelPrecision precision; /* in which it finished */
    size_t audit_rows;
    double audit_error; /* the largest difference between the device's f and the host's */
    double bound;       /* Gilbert's c_svc: no model has a lower objective */
    double quantum;     /* Gilbert's array rounded the features to multiples of this */
} Fit;

void fit_clear(Fit *fit);

/* Whether its sums can go into a guess. The audit reads only a sample, so they must all be as
 * exact as those that the next fit computes beside them: plain float32 ones. */
static inline bool fit_lends_sums(const Fit *fit)
{
    return fit->sums && fit->precision == ACCEL_FLOAT32 && fit->sum_doubt == 0 && !fit->screened;
}

typedef struct {
    double gap;
    uint64_t iterations;
    size_t finished; /* tasks, in fit_all */
} FitProgress;

/* Called many times a second, by one thread at a time. Returning false stops the fit with
 * FAULT_CANCELLED. `proceed` may be NULL. */
typedef struct {
    bool (*proceed)(void *context, const FitProgress *progress);
    void *context;
} FitMonitor;

/* Reports to a monitor, which may be NULL, and returns whether the work should go on. */
bool monitor_proceed(const FitMonitor *monitor, const FitProgress *progress);

/* The limit on the alpha of a row of weight 1. */
double fit_unit_bound(const FitTask *task);
/* The precision in which a task should begin. */
AccelPrecision fit_precision(Gram *gram, const FitTask *task);

/* Success means a finite fit that met its stopping rule, or the limit on steps that the task asked
 * for, and passed the float64 audit. */
typedef bool Fitter(Gram *gram, const FitTask *task, const FitMonitor *monitor, Fit *fit,
                    Fault *fault);

/* Working-set SMO, for all five types. */
MUST_CHECK Fitter smo_fit;

/* Runs the tasks: side by side where that is faster, or in batches on a GPU. After a failure no fit
 * needs clearing. */
MUST_CHECK bool fit_all(Fitter *fitter, Gram *gram, const FitTask *tasks, size_t count,
                        const FitMonitor *monitor, Fit *fits, Fault *fault);
/* Says that many tasks like this one will need the kernel values within each group of rows, as
 * pairs of classes do. Group g is rows[start[g]] up to rows[start[g + 1]]. No fit may be running.
 */
void fit_share(Gram *gram, const FitTask *typical, const uint32_t *rows, const uint64_t *start,
               size_t groups);
