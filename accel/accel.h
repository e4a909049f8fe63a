/* The contract between the solvers and a device. Each back end is a plug-in that exports one
 * AccelPlugin, named accel_plugin.
 *
 * Three objects nest. A device holds loaded data: a matrix with its kernel function. Loaded data
 * holds problems. A problem is some of the matrix's rows (a class pair, a fold) and one float64
 * sum f for each. Several of each may exist at once, and each is released before its parent.
 *
 * An entry that returns false or NULL has filled in its AccelError. None aborts or prints. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ACCEL_VERSION 7

#define MUST_CHECK __attribute__((warn_unused_result))

typedef enum {
    ACCEL_UNAVAILABLE = 1, /* no such plug-in, driver or device, or another process owns it */
    ACCEL_UNSUPPORTED,     /* a kernel function, precision or width that the device lacks */
    ACCEL_TOO_LARGE,       /* the device's memory is too small */
    ACCEL_FAILED,          /* the device or its driver reported an error */
    ACCEL_HUNG,            /* no answer in time: only a new process can use the device again */
} AccelStatus;

typedef struct {
    AccelStatus status;
    char message[384];
} AccelError;

/* Text files often hold k/255 to six digits. In float32, a device may move a value by this share of
 * it, onto such a lattice. That moves kernel values about as far as float32 sums would. */
#define ACCEL_LATTICE_SLACK 5.1e-6

typedef enum {
    ACCEL_FLOAT32,
    ACCEL_FLOAT64,
    /* Floats, from rows that the device has rounded to 16 bits. The values are those of one fixed,
     * symmetric kernel near the true one, and the solver corrects the difference. `load` refuses
     * it as ACCEL_UNSUPPORTED wherever it would not be quicker. */
    ACCEL_INT16,
    /* The same from bytes. The solver uses these values only to find the rows near the margin. */
    ACCEL_INT8,
} AccelPrecision;

enum {
    ACCEL_PRECISIONS = ACCEL_INT8 + 1
};

static inline bool accel_rounds_rows(AccelPrecision precision)
{
    return precision >= ACCEL_INT16;
}

/* Models store these numbers. core/gram/kernel_functions.c has a row for each. */
typedef enum {
    ACCEL_LINEAR,      /* x.z */
    ACCEL_POLY,        /* (gamma x.z + coef0)^degree */
    ACCEL_RBF,         /* exp(-gamma |x - z|^2) */
    ACCEL_SIGMOID,     /* tanh(gamma x.z + coef0) */
    ACCEL_PRECOMPUTED, /* x[z[0]]: column 0 holds a row's serial number, as in LIBSVM */
} AccelKernelType;

typedef struct {
    AccelKernelType type;
    unsigned degree;
    double gamma;
    double coef0;
} AccelKernel;

/* Rows of finite values, which accel/matrix.h reads. A plug-in repacks them to suit its device.
 *
 * Sparse rows are compressed: row r's entries are start[r] up to start[r + 1], by ascending column.
 * start[0] need not be 0, so a range of rows is a matrix too.
 *
 * Dense rows have neither `start` nor `column`. They lie one after another, and each holds the
 * columns from `first_column` up to `columns`. So an array of n by d in C's order is LIBSVM's
 * features 1 to d as {.rows = n, .columns = 1 + d, .first_column = 1, .value = array}. */
typedef struct {
    size_t rows;    /* below 2^32 */
    size_t columns; /* above every column number */
    const uint64_t *start;
    const uint32_t *column;
    const double *value;
    const float *value32; /* if not NULL, the values, in place of `value` */
    size_t first_column;  /* of dense rows; the columns before it are zeros */
} AccelMatrix;

/* What a device or a back end can do is a set of these bits. */
enum {
    ABILITY_HOST = 1,        /* it is the host's own processor, and works in the host's memory */
    ABILITY_ANALYTICS = 2,   /* see accel/analytics.h */
    ABILITY_FIXED_POINT = 4, /* see accel/gilbert.h */
};
#define ABILITY_KERNEL(type) (8U << (type))
/* The kernel functions that follow from x.z and the rows' norms. */
#define ABILITY_DOT_KERNELS                                                                        \
    (ABILITY_KERNEL(ACCEL_LINEAR) | ABILITY_KERNEL(ACCEL_POLY) | ABILITY_KERNEL(ACCEL_RBF) |       \
     ABILITY_KERNEL(ACCEL_SIGMOID))

typedef struct {
    char id[24];   /* as --device names it: "cpu", "xrt:sim", "cuda:0" */
    char name[96]; /* as its maker names it */
    uint64_t memory_bytes;
    size_t max_columns; /* 0: no limit */
    unsigned threads;   /* above 1: so many threads may each drive problems of their own */
    bool float64;
    bool int16;
    bool int8;
    bool simulated;
    bool last_resort; /* another back end serves the same hardware better: "auto" avoids it */
    unsigned abilities;
} AccelInfo;

static inline bool accel_has_precision(const AccelInfo *info, AccelPrecision precision)
{
    const bool has[ACCEL_PRECISIONS] = {true, info->float64, info->int16, info->int8};
    return has[precision];
}

/* Zeros ask for the defaults. */
typedef struct {
    const char *xclbin;
    uint64_t memory_bytes; /* a ceiling on what the plug-in allocates */
    unsigned threads;
    bool time_kernels; /* for AccelUsage, at the price of waiting for each launch */
} AccelOptions;

enum {
    ACCEL_MOST_KERNELS = 16
};

/* What a device has been asked to do since it was opened. */
typedef struct {
    uint64_t launches;
    uint64_t allocations;
    struct {
        const char *name; /* NULL after the last */
        uint64_t launches;
        double seconds;
    } kernels[ACCEL_MOST_KERNELS];
} AccelUsage;

typedef struct AccelDevice AccelDevice;
typedef struct AccelData AccelData;
typedef struct AccelProblem AccelProblem;
typedef struct AccelSmo AccelSmo;
typedef struct AccelAnalytics AccelAnalytics;
typedef struct AccelGilbert AccelGilbert;
typedef struct AccelQr AccelQr;
typedef struct AccelResident AccelResident;

typedef struct {
    unsigned version;

    /* Describes up to `capacity` devices without claiming them, and returns how many. */
    size_t (*probe)(AccelInfo *found, size_t capacity);
    /* `unit` is what follows the colon in the device's id, or "". */
    AccelDevice *(*open)(const char *unit, const AccelOptions *options, AccelInfo *info,
                         AccelError *error);
    void (*close)(AccelDevice *device);

    /* The matrix's arrays stay valid until unload. Callers renumber very sparse columns first, so
     * a plug-in may spend a few words on each of x->columns. */
    AccelData *(*load)(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                       AccelPrecision precision, AccelError *error);
    void (*unload)(AccelData *data);

    /* Copies `rows`, which are row numbers in the matrix. A row's index in that list is its
     * position. At first every f is 0 and no row is active. */
    AccelProblem *(*problem)(AccelData *data, const uint32_t *rows, size_t count,
                             AccelError *error);
    void (*release)(AccelProblem *problem);

    /* Makes these distinct positions the active rows, in this order. The other rows keep their f
     * until they are active again. SMO activates every working set, so the cost should follow
     * `count`, not the size of the problem. */
    bool (*activate)(AccelProblem *problem, const uint32_t *positions, size_t count,
                     AccelError *error);
    /* f[a] = the sum of active row a. */
    bool (*read)(AccelProblem *problem, double *f, AccelError *error);

    /* In both entries below, `vectors` are any row numbers in the matrix, and may repeat. */

    /* out[v * stride + a] = K(vectors[v], active row a), as double in ACCEL_FLOAT64 and
     * otherwise as float. Nothing else in `out` is written. */
    bool (*rows)(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                 size_t stride, AccelError *error);
    /* f of each active row += the sum over v of coef[v] K(vectors[v], that row). The same calls
     * give the same bits, at any thread count. */
    bool (*apply)(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error);

    /* Optional, from here on. */

    /* For a device that keeps kernel values. These are hints, and change no result. */

    /* `borrower` will ask for values that `lender` needs too, again and again. It is used by the
     * same thread, and released first. */
    void (*borrow)(AccelProblem *borrower, AccelProblem *lender);
    /* Nearly all of the active rows will be vectors, again and again. */
    void (*expect_square)(AccelProblem *problem);
    /* Many problems will need the values within each group of rows, such as a class. Group g is
     * rows[start[g]] up to rows[start[g + 1]]. No problem is open. */
    void (*share)(AccelData *data, const uint32_t *rows, const uint64_t *start, size_t groups);

    /* Gives loaded data another kernel function of the same type. No problem is open. */
    void (*change_kernel)(AccelData *data, const AccelKernel *kernel);
    /* Many sums from one pass over the kernel values. It leaves f alone:
     * sums[o * rows + p] = the sum over v of coef[v * outputs + o] K(vectors[v], row at position
     * p), where `rows` is the problem's count. The sums of rows that are not active are 0. */
    bool (*weigh)(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  size_t outputs, double *sums, AccelError *error);
    void (*usage)(AccelDevice *device, AccelUsage *usage);

    /* Whole rounds of SMO on the device: see accel/smo.h. */
    const AccelSmo *smo;
    /* Gilbert's steps in fixed point: see accel/gilbert.h. */
    const AccelGilbert *gilbert;
    /* A simulated device's modelled clock cycles since it was opened. */
    uint64_t (*modelled_cycles)(AccelDevice *device);
    /* Those of them that were counted by simulating the hardware itself, cycle by cycle. */
    uint64_t (*counted_cycles)(AccelDevice *device);
    /* Statistics, sorting, correlation and k-means: see accel/analytics.h. */
    const AccelAnalytics *analytics;
    /* The steps of the solver qr: see accel/qr.h. */
    const AccelQr *qr;
    /* Loads the rows that `chosen` marks a second time, from data in ACCEL_INT16, and rounds them
     * more finely. Only those may be active or vectors. Both arguments stay valid until unload.
     * It may refuse as ACCEL_UNSUPPORTED. */
    AccelData *(*load_finer)(const AccelData *data, const bool *chosen, AccelError *error);
    /* `apply` takes so many vectors in each pass, and a pass with fewer costs as much. Or 0. */
    size_t (*pass_vectors)(const AccelData *data);
    /* Lets `apply` use fewer digits for small coefficients. Over all later calls, that may move
     * each f by up to about `error`. The same calls still give the same bits. */
    void (*allow_error)(AccelProblem *problem, double error);
    /* A model's vectors that stay between predictions: see accel/resident.h. */
    const AccelResident *resident;
} AccelPlugin;

/* Fills in the error and returns false. */
__attribute__((format(printf, 3, 4))) static inline bool
accel_fail(AccelError *error, AccelStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
