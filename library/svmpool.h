/* libsvmpool trains support vector machines, and predicts with them, in the caller's process.
 *
 * Any threads may call these functions at once, on the same model too, and so may the child of a
 * fork(). None prints, ends the process, changes its environment or leaves a thread behind.
 *
 * A function that returns false or NULL has filled in its SvmpoolError, which may be NULL. */
#ifndef SVMPOOL_H
#define SVMPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    SVMPOOL_INVALID = 1, /* the rows, the parameters or the bytes of a model */
    SVMPOOL_UNSOLVED,    /* training gave no model that can be trusted */
    SVMPOOL_CANCELLED,
    SVMPOOL_NO_MEMORY,
    SVMPOOL_FAILED, /* anything else, such as a file that cannot be written */
} SvmpoolStatus;

typedef struct {
    SvmpoolStatus status;
    char code[32];     /* as the service gives it: "infeasible_nu" */
    char message[384]; /* names the cause */
    char advice[256];  /* what to try instead, or "" */
} SvmpoolError;

typedef enum {
    SVMPOOL_FLOAT64,
    SVMPOOL_FLOAT32,
} SvmpoolValueType;

typedef enum {
    SVMPOOL_INT32,
    SVMPOOL_INT64,
} SvmpoolIndexType;

/* Dense rows lie one after another in `values`, and are not copied. Sparse rows are compressed as
 * in SciPy: row r has the entries from row_start[r] up to row_start[r + 1], whose columns ascend
 * and count from 0. Every value must be finite.
 *
 * For a precomputed kernel, column j holds the kernel's value for training row j. */
typedef struct {
    size_t rows;
    size_t columns;
    const void *values;
    const void *row_start; /* NULL for dense rows */
    const void *column;
    SvmpoolValueType value_type;
    SvmpoolIndexType index_type; /* of row_start and column */
} SvmpoolMatrix;

typedef struct {
    const char *stage; /* "loading", "calibrating", "training", "predicting" and so on */
    uint64_t finished; /* two-class models, or rows predicted */
    uint64_t total;
    uint64_t iterations;
    double gap; /* a fit ends when this falls below the tolerance */
} SvmpoolProgress;

/* How one call runs. NULL or zeros ask for the defaults. */
typedef struct {
    /* By default OMP_NUM_THREADS, or else the cores that the process may use. Small calls take
     * fewer. The results are the same for any number. */
    unsigned threads;
    /* Called many times a second, by one thread at a time, which need not be the caller's.
     * Returning false cancels the call. */
    bool (*progress)(void *context, const SvmpoolProgress *progress);
    void *context;
    /* Another thread or a signal handler cancels the call by setting this int to 1. */
    const volatile int *cancel;
} SvmpoolOptions;

/* It never changes, and keeps no pointer to what it was made from. */
typedef struct SvmpoolModel SvmpoolModel;

/* `y` has a label or a target for each row, and may be NULL for one_class. `weights` may be NULL,
 * and a row of weight 0 is left out. `parameters` is NULL, or a job of the service without its
 * dataset, as in {"type": "c_svc", "c": 10}. */
SvmpoolModel *svmpool_train(const SvmpoolMatrix *x, const double *y, const double *weights,
                            const char *parameters, const SvmpoolOptions *options,
                            SvmpoolError *error);
void svmpool_model_free(SvmpoolModel *model);

/* The JSON text {"parameters", "result", "warnings"}, as the service reports them for a job. It
 * belongs to the model, and is NULL unless the model came from svmpool_train(). */
const char *svmpool_model_report(const SvmpoolModel *model);

/* The JSON text that the service shows for a model, with its type, classes and a table's columns.
 * It is for free(). */
char *svmpool_model_describe(const SvmpoolModel *model, SvmpoolError *error);

/* Fills in those of the three arrays that are not NULL. For each row, `predictions` takes a label,
 * a target or a cluster, `decision_values` a value for each of the model's functions, and
 * `probabilities` one for each of its labels. */
bool svmpool_predict(const SvmpoolModel *model, const SvmpoolMatrix *x, double *predictions,
                     double *decision_values, double *probabilities, const SvmpoolOptions *options,
                     SvmpoolError *error);

/* Cells as a CSV file would hold them, without quotes: "41.5", "$1,200", "2024-03-01", "north". */
typedef struct {
    size_t rows;
    size_t columns;
    const char *const *names; /* by column */
    const char *const *cells; /* row by row, in UTF-8; NULL or "" is a missing one */
} SvmpoolTable;

/* The same for a model that the service trained on a table. It finds its columns by name. */
bool svmpool_predict_table(const SvmpoolModel *model, const SvmpoolTable *table,
                           double *predictions, double *decision_values, double *probabilities,
                           const SvmpoolOptions *options, SvmpoolError *error);

/* These two are numbered as in LIBSVM. */
typedef enum {
    SVMPOOL_C_SVC,
    SVMPOOL_NU_SVC,
    SVMPOOL_ONE_CLASS,
    SVMPOOL_EPSILON_SVR,
    SVMPOOL_NU_SVR,
    SVMPOOL_KMEANS, /* only from a file of the service's: its vectors are the centres */
} SvmpoolType;

typedef enum {
    SVMPOOL_LINEAR,
    SVMPOOL_POLY,
    SVMPOOL_RBF,
    SVMPOOL_SIGMOID,
    SVMPOOL_PRECOMPUTED,
} SvmpoolKernel;

/* A model's numbers. A classifier has a decision function for each pair of classes, in the order
 * (0,1), (0,2) ... (1,2) ..., and a value above 0 speaks for the earlier class. Other models have
 * one function. Each is a weighted sum of kernel values, less its rho. */
typedef struct {
    SvmpoolType type;
    SvmpoolKernel kernel;
    unsigned degree;
    double gamma;
    double coef0;

    size_t classes;              /* 2 unless it is a classifier */
    const double *labels;        /* by class; 1 and -1 for one_class; NULL for a regression */
    const uint64_t *class_start; /* classes + 1: where each class's vectors begin; only a
                                    classifier has any in its second class */

    /* The support vectors, after any scaling. A precomputed kernel's have no values. */
    SvmpoolMatrix vectors;
    /* Each vector's row in the training set, from 0. It may be NULL unless the kernel is
     * precomputed. */
    const uint32_t *support;
    /* classes - 1 for each vector, vector by vector. Function (i,j) weighs the vectors of class i
     * by their coefficient j - 1, and those of class j by their coefficient i. */
    const double *coefficients;
    const double *rho; /* by function */

    /* NULL without probabilities. A function's earlier class has the chance 1 / (1 + exp(a f + b)).
     * A regression has one a, its Laplace scale, and one_class has LIBSVM's ten density marks. */
    const double *prob_a;
    const double *prob_b;
    const double *density_marks;

    /* A model of the solver linear. Each function has one vector, its weights, with the one
     * coefficient 1. More than two classes have a function each, against all the rest. */
    bool weights;

    /* NULL unless the labels are text. A class's number in `labels` is then its place here.
     * svmpool_model_from_parts() does not read them. */
    const char *const *label_names;

    bool log_target; /* a regression predicts the exponential of its decision value */
} SvmpoolParts;

/* They belong to the model. */
const SvmpoolParts *svmpool_model_parts(const SvmpoolModel *model);
SvmpoolModel *svmpool_model_from_parts(const SvmpoolParts *parts, SvmpoolError *error);

typedef enum {
    SVMPOOL_NATIVE, /* the service's own format, which keeps everything */
    SVMPOOL_LIBSVM, /* LIBSVM's text */
} SvmpoolFormat;

/* The bytes are for free(). */
void *svmpool_model_to_bytes(const SvmpoolModel *model, SvmpoolFormat format, size_t *size,
                             SvmpoolError *error);
bool svmpool_model_save(const SvmpoolModel *model, SvmpoolFormat format, const char *path,
                        SvmpoolError *error);
/* These two read either format, and LIBLINEAR's. */
SvmpoolModel *svmpool_model_from_bytes(const void *bytes, size_t size, SvmpoolError *error);
SvmpoolModel *svmpool_model_load(const char *path, SvmpoolError *error);

const char *svmpool_version(void);

#ifdef __cplusplus
}
#endif

#endif
