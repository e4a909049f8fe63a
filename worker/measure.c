#include "worker/measure.h"

#include <glib.h>
#include <math.h>
#include <time.h>

#include "accel/host.h"
#include "core/base/random.h"

enum {
    VECTORS = 128, /* in a call, as in a round of SMO */
    SIMULATED_VECTORS = 8,
    REPEATS = 4, /* the fastest counts: the others were cold, or were interrupted */
    /* Over all shapes, since threads that share a core for a while spoil all of a shape's repeats.
     */
    PASSES = 3,
    GROWTH = 4,
    HOST_STEPS = 20000,
};

/* A call that lasts so long keeps all of a device busy, and is more than its latency. */
#define LONG_CALL_S 4e-4
/* One that lasts so long need not be repeated. */
#define SLOW_CALL_S 0.02

typedef struct {
    size_t columns;
    size_t nonzeros; /* which divides the columns */
    AccelKernelType kernel;
    size_t most_rows;
    bool all_ones;
    AccelPrecision precision;
} Shape;

enum {
    NARROW,
    WIDE,
    SPARSE,
    ONE_HOT,
    LINEAR,
    WIDE_INT16,
    WIDEST_INT16,
    SHAPE_COUNT
};

static const Shape SHAPES[SHAPE_COUNT] = {
    [NARROW] = {8, 8, ACCEL_RBF, .most_rows = 32768},
    [WIDE] = {128, 128, ACCEL_RBF, .most_rows = 32768},
    [SPARSE] = {256, 16, ACCEL_RBF, .most_rows = 32768},
    [ONE_HOT] = {256, 16, ACCEL_RBF, .most_rows = 32768, .all_ones = true},
    [LINEAR] = {16, 16, ACCEL_LINEAR, .most_rows = 8192},
    [WIDE_INT16] = {128, 128, ACCEL_RBF, .most_rows = 32768, .precision = ACCEL_INT16},
    [WIDEST_INT16] = {512, 512, ACCEL_RBF, .most_rows = 8192, .precision = ACCEL_INT16},
};

typedef struct {
    double value_s; /* with its inner product */
    double call_s;
    double load_s;
} Timing;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Each repeat has other vectors, so that no cache can answer it. */
static bool time_calls(const AccelPlugin *plugin, AccelProblem *problem, const uint32_t *rows,
                       size_t active, size_t vectors, double *fastest_s, AccelError *error)
{
    g_autofree double *coef = g_new(double, vectors), *f = g_new(double, active);
    for (size_t v = 0; v < vectors; v++)
        coef[v] = 1;
    if (!plugin->activate(problem, rows, active, error))
        return false;
    *fastest_s = INFINITY;
    for (size_t repeat = 0; repeat < REPEATS && (!repeat || *fastest_s < SLOW_CALL_S); repeat++) {
        double began_s = now_s();
        if (!plugin->apply(problem, rows + repeat * vectors, coef, vectors, error) ||
            !plugin->read(problem, f, error))
            return false;
        *fastest_s = fmin(*fastest_s, now_s() - began_s);
    }
    return true;
}

static bool time_matrix(const Accel *accel, const AccelMatrix *x, Shape shape, size_t vectors,
                        Timing *timing, AccelError *error)
{
    const AccelPlugin *plugin = accel->plugin;
    g_autofree uint32_t *rows = g_new(uint32_t, x->rows);
    for (size_t r = 0; r < x->rows; r++)
        rows[r] = r;
    const AccelKernel kernel = {shape.kernel, .gamma = 1.0 / (double)shape.nonzeros};
    double began_s = now_s(), whole_s = 0;
    AccelData *data = plugin->load(accel->device, x, &kernel, shape.precision, error);
    if (!data)
        return false;

    /* A card may take its rows only when it first needs them. */
    AccelProblem *problem = plugin->problem(data, rows, x->rows, error);
    bool loaded = problem && plugin->activate(problem, rows, x->rows, error) &&
                  plugin->apply(problem, rows, &(double){1}, 1, error);
    timing->load_s = (now_s() - began_s) / (double)x->start[x->rows];
    bool timed = loaded && time_calls(plugin, problem, rows, 1, 1, &timing->call_s, error) &&
                 time_calls(plugin, problem, rows, x->rows, vectors, &whole_s, error);
    timing->value_s = fmax(whole_s - timing->call_s, whole_s / 10) / (double)(x->rows * vectors);
    if (problem)
        plugin->release(problem);
    plugin->unload(data);
    return timed;
}

static bool time_rows(const Accel *accel, Shape shape, size_t rows, size_t vectors, Timing *timing,
                      AccelError *error)
{
    size_t entries = rows * shape.nonzeros, spacing = shape.columns / shape.nonzeros;
    g_autofree uint64_t *start = g_new(uint64_t, rows + 1);
    g_autofree uint32_t *column = g_new(uint32_t, entries);
    g_autofree double *value = g_new(double, entries);
    Random random = {1};
    for (size_t r = 0; r <= rows; r++)
        start[r] = r * shape.nonzeros;
    for (size_t e = 0; e < entries; e++) {
        column[e] = e % shape.nonzeros * spacing + random_below(&random, spacing);
        value[e] = shape.all_ones ? 1 : 1 - random_unit(&random);
    }
    const AccelMatrix x = {rows, shape.columns, start, column, .value = value};
    return time_matrix(accel, &x, shape, vectors, timing, error);
}

/* The faster the device, the more rows it takes to show that. */
static bool time_shape(const Accel *accel, Shape shape, Timing *timing, AccelError *error)
{
    size_t vectors = accel->info.simulated ? SIMULATED_VECTORS : VECTORS;
    for (size_t rows = REPEATS * vectors;; rows *= GROWTH) {
        if (!time_rows(accel, shape, rows, vectors, timing, error))
            return false;
        double computing_s = timing->value_s * (double)(rows * vectors);
        if (computing_s >= LONG_CALL_S || rows * GROWTH > shape.most_rows)
            return true;
    }
}

static double time_host_step(void)
{
    double fastest_s = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        volatile double seed = 0.5; /* so that the compiler cannot work the loop out */
        double began_s = now_s(), factor = seed, x = seed;
        for (int step = 0; step < HOST_STEPS; step++)
            x = x * factor + 1;
        seed = x;
        fastest_s = fmin(fastest_s, now_s() - began_s);
    }
    return fastest_s / HOST_STEPS;
}

typedef struct {
    double value_s, column_s;
} Line;

/* Through the times of two dense shapes. Noise must not make either part negative. */
static Line line_through(const Timing *timings, size_t narrow, size_t wide)
{
    double narrow_s = timings[narrow].value_s, wide_s = timings[wide].value_s;
    double column_s = fmax(wide_s - narrow_s, wide_s / 10) /
                      (double)(SHAPES[wide].columns - SHAPES[narrow].columns);
    return (Line){fmax(narrow_s - (double)SHAPES[narrow].columns * column_s, narrow_s / 10),
                  column_s};
}

static DeviceRates rates_of(const Accel *accel, const Timing *timings)
{
    const Line dense = line_through(timings, NARROW, WIDE);
    const Line int16 = line_through(timings, WIDE_INT16, WIDEST_INT16);
    double value_s = dense.value_s, column_s = dense.column_s;
    /* Sparse rows are as often one-hot as not. */
    double sparse_s = (timings[SPARSE].value_s + timings[ONE_HOT].value_s) / 2;
    double not_linear_s = value_s + (double)SHAPES[LINEAR].columns * column_s;
    double step_s = time_host_step();
    unsigned threads = accel->info.abilities & ABILITY_HOST ? accel->info.threads : host_threads();
    return (DeviceRates){
        .value_s = value_s,
        .column_s = column_s,
        .nonzero_s = fmax((sparse_s - value_s) / (double)SHAPES[SPARSE].nonzeros, column_s),
        .linear_share = fmin(timings[LINEAR].value_s / not_linear_s, 1),
        .kept_share = accel->plugin->borrow || accel->plugin->smo ? USUAL_KEPT_SHARE : 0,
        .int16_value_s = int16.value_s,
        .int16_column_s = int16.column_s,
        .call_s = timings[NARROW].call_s,
        .load_s = timings[WIDE].load_s,
        .serial_step_s = step_s,
        .parallel_step_s = step_s / MAX(threads, 1),
    };
}

bool measure_rates(const Accel *accel, DeviceRates *rates, Fault *fault)
{
    /* On the host, the exact sums that correct 16-bit ones take most of what those save. */
    bool has_int16 = accel->info.int16 && !(accel->info.abilities & ABILITY_HOST);
    Timing timings[SHAPE_COUNT] = {0};
    AccelError error;
    bool timed = true;
    for (int pass = 0; pass < (accel->info.simulated ? 1 : PASSES); pass++) {
        for (size_t s = 0; timed && s < SHAPE_COUNT; s++) {
            Timing timing = {0};
            if (has_int16 || SHAPES[s].precision != ACCEL_INT16)
                timed = time_shape(accel, SHAPES[s], &timing, &error);
            if (pass == 0 || timing.value_s < timings[s].value_s)
                timings[s] = timing;
        }
    }
    *rates = timed ? rates_of(accel, timings) : usual_rates(accel->info.threads);
    return timed || error.status == ACCEL_TOO_LARGE || error.status == ACCEL_UNSUPPORTED ||
           fault_from_accel(fault, &error) || fault_prefix(fault, "self-test");
}
