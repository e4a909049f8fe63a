/* Holds a device to accel.h, against plain float64 arithmetic. It needs no test library, so that
 * it runs on a bare GPU host.
 *
 *     conformance DEVICE [XCLBIN]
 *
 * Exits with 1 if a case failed or none passed, and with 77 if there is no such device. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "accel/host.h"
#include "accel/loader.h"
#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/solver/samples.h"

enum {
    MOST_ROWS = 1200,
    GUARD_VALUES = 19, /* before, between and after the rows of an output */
    GUARD_BYTE = 0xa5,
};

static const SampleShape SHAPES[] = {
    {"one cell", 1, 1, 1, VALUES_REAL, false},
    {"no entries", 5, 3, 0, VALUES_REAL, false},
    {"narrow", 1100, 3, 1, VALUES_REAL, false},
    {"dense", 131, 37, 1, VALUES_REAL, false},
    {"wide", 45, 1030, 1, VALUES_REAL, false},
    {"embedded", 150, 257, 1, VALUES_REAL, false},
    {"rectified", 70, 260, 0.4, VALUES_REAL, false},
    {"sparse", 203, 90, 0.1, VALUES_REAL, false},
    {"words", 150, 5000, 0.008, VALUES_REAL, true},
    {"binary", 270, 123, 0.11, VALUES_BINARY, false},
    {"tall binary", 1100, 24, 0.3, VALUES_BINARY, false},
    {"bytes", 140, 201, 0.6, VALUES_BYTES, false},
    {"pixels", 97, 64, 0.3, VALUES_PIXELS, false},
    {"kernel matrix", 70, 71, 1, VALUES_KERNEL, false},
};

static const struct {
    const char *name;
    double error; /* allowed in a kernel value of 1 */
} PRECISIONS[] = {
    [ACCEL_FLOAT32] = {"float32", 1e-5},
    [ACCEL_FLOAT64] = {"float64", 1e-13},
    [ACCEL_INT16] = {"int16", 2e-4},
    [ACCEL_INT8] = {"int8", 1e-2},
};

typedef struct {
    const AccelPlugin *plugin;
    const AccelMatrix *x;
    AccelKernel kernel;
    AccelPrecision precision;
    double unit; /* the error allowed in one kernel value */
    Random random;
    AccelError error;
} Case;

/* A problem on the device, and what it should hold. */
typedef struct {
    AccelProblem *problem;
    size_t count, active_count;
    uint32_t rows[MOST_ROWS], active[MOST_ROWS];
    double f[MOST_ROWS], allowed[MOST_ROWS];
} Mirror;

static void choose_distinct(Case *test, uint32_t *chosen, size_t limit)
{
    for (size_t i = 0; i < limit; i++) {
        size_t j = random_below(&test->random, i + 1);
        chosen[i] = chosen[j];
        chosen[j] = i;
    }
}

static void choose_vectors(Case *test, uint32_t *vectors, size_t count)
{
    for (size_t v = 0; v < count; v++)
        vectors[v] = random_below(&test->random, test->x->rows);
}

static double expected_value(const Case *test, const Mirror *mirror, uint32_t vector, size_t a)
{
    return reference_kernel(&test->kernel, test->x, vector, test->x,
                            mirror->rows[mirror->active[a]]);
}

static bool open_problem(Case *test, AccelData *data, Mirror *mirror, size_t count)
{
    choose_distinct(test, mirror->rows, test->x->rows);
    mirror->rows[count - 1] = mirror->rows[0]; /* a row may stand at two positions */
    mirror->count = count;
    mirror->problem = test->plugin->problem(data, mirror->rows, count, &test->error);
    return mirror->problem != NULL;
}

static bool activate(Case *test, Mirror *mirror, size_t count)
{
    choose_distinct(test, mirror->active, mirror->count);
    mirror->active_count = count;
    return test->plugin->activate(mirror->problem, mirror->active, count, &test->error);
}

static bool untouched(const void *value, size_t size)
{
    const unsigned char *bytes = value;
    return bytes[0] == GUARD_BYTE && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool check_sums(Case *test, const Mirror *mirror)
{
    double guarded[GUARD_VALUES + MOST_ROWS + GUARD_VALUES], *f = guarded + GUARD_VALUES;
    memset(guarded, GUARD_BYTE, sizeof guarded);
    if (!test->plugin->read(mirror->problem, f, &test->error))
        return false;
    if (!untouched(guarded, GUARD_VALUES * sizeof *f) ||
        !untouched(f + mirror->active_count, GUARD_VALUES * sizeof *f))
        return accel_fail(&test->error, ACCEL_FAILED, "read wrote outside its output");
    for (size_t a = 0; a < mirror->active_count; a++) {
        uint32_t p = mirror->active[a];
        if (!(fabs(f[a] - mirror->f[p]) <= mirror->allowed[p]))
            return accel_fail(&test->error, ACCEL_FAILED, "f[%zu] is %.17g, not %.17g", a, f[a],
                              mirror->f[p]);
    }
    return true;
}

static bool check_apply(Case *test, Mirror *mirror, size_t count)
{
    uint32_t vectors[MOST_ROWS];
    double coef[MOST_ROWS];
    choose_vectors(test, vectors, count);
    for (size_t v = 0; v < count; v++) {
        coef[v] = 4 * random_unit(&test->random) - 2;
        for (size_t a = 0; a < mirror->active_count; a++)
            mirror->f[mirror->active[a]] += coef[v] * expected_value(test, mirror, vectors[v], a);
    }
    for (size_t a = 0; a < mirror->active_count; a++)
        mirror->allowed[mirror->active[a]] += 2 * sqrt(count) * test->unit;
    return test->plugin->apply(mirror->problem, vectors, coef, count, &test->error) &&
           check_sums(test, mirror);
}

/* Its sums are by position, and f must stay as it was. */
static bool check_weigh(Case *test, const Mirror *mirror)
{
    enum {
        VECTORS = 7,
        OUTPUTS = 3
    };
    uint32_t vectors[VECTORS];
    double coef[VECTORS][OUTPUTS], sums[OUTPUTS * MOST_ROWS], expected[OUTPUTS * MOST_ROWS] = {0};
    choose_vectors(test, vectors, VECTORS);
    for (size_t v = 0; v < VECTORS; v++) {
        for (size_t o = 0; o < OUTPUTS; o++) {
            coef[v][o] = v == o ? 0 : 2 * random_unit(&test->random) - 1;
            for (size_t a = 0; a < mirror->active_count; a++)
                expected[o * mirror->count + mirror->active[a]] +=
                    coef[v][o] * expected_value(test, mirror, vectors[v], a);
        }
    }
    if (!test->plugin->weigh(mirror->problem, vectors, *coef, VECTORS, OUTPUTS, sums, &test->error))
        return false;
    for (size_t i = 0; i < OUTPUTS * mirror->count; i++)
        if (!(fabs(sums[i] - expected[i]) <= VECTORS * test->unit))
            return accel_fail(&test->error, ACCEL_FAILED, "sums[%zu] is %.17g, not %.17g", i,
                              sums[i], expected[i]);
    return true;
}

static bool check_rows(Case *test, const Mirror *mirror, size_t count)
{
    size_t size = test->precision == ACCEL_FLOAT64 ? sizeof(double) : sizeof(float);
    size_t stride = mirror->active_count + GUARD_VALUES;
    uint32_t vectors[MOST_ROWS];
    choose_vectors(test, vectors, count);
    char *guarded = sample_alloc(GUARD_VALUES + count * stride, size);
    char *out = guarded + GUARD_VALUES * size;
    memset(guarded, GUARD_BYTE, (GUARD_VALUES + count * stride) * size);

    bool ok = test->plugin->rows(mirror->problem, vectors, count, out, stride, &test->error);
    for (size_t v = 0; ok && v <= count; v++)
        if (!untouched(guarded + v * stride * size, GUARD_VALUES * size))
            ok = accel_fail(&test->error, ACCEL_FAILED, "rows wrote before row %zu", v);
    for (size_t v = 0; ok && v < count; v++) {
        for (size_t a = 0; ok && a < mirror->active_count; a++) {
            const void *cell = out + (v * stride + a) * size;
            double got = size == sizeof(float) ? *(const float *)cell : *(const double *)cell;
            double expected = expected_value(test, mirror, vectors[v], a);
            if (!(fabs(got - expected) <= test->unit))
                ok = accel_fail(&test->error, ACCEL_FAILED, "K[%zu][%zu] is %.17g, not %.17g", v, a,
                                got, expected);
        }
    }
    free(guarded);
    return ok;
}

static bool check_allowed_error(Case *test, Mirror *mirror)
{
    const double error = 100 * test->unit;
    test->plugin->allow_error(mirror->problem, error);
    for (size_t p = 0; p < mirror->count; p++)
        mirror->allowed[p] += error;
    return check_apply(test, mirror, 70);
}

/* Two problems take turns, so that state which they wrongly share shows. */
static bool exercise(Case *test, Mirror *whole, Mirror *part)
{
    size_t few = whole->count < 3 ? whole->count : 3;
    size_t many = test->x->columns < 10 ? MOST_ROWS : 70;
    return activate(test, whole, whole->count) && check_sums(test, whole) &&
           activate(test, part, part->count) && check_apply(test, whole, 1) &&
           check_apply(test, part, 9) && check_rows(test, whole, 5) &&
           check_apply(test, whole, 37) && activate(test, whole, (whole->count + 2) / 3) &&
           check_rows(test, part, 18) && (!test->plugin->weigh || check_weigh(test, whole)) &&
           check_apply(test, whole, 13) && check_apply(test, whole, 0) &&
           activate(test, whole, few) && check_apply(test, whole, many) &&
           check_rows(test, whole, many) && activate(test, whole, 0) &&
           check_apply(test, whole, 2) && activate(test, whole, whole->count) &&
           check_sums(test, whole) && check_rows(test, whole, 1) && check_sums(test, part) &&
           (!test->plugin->allow_error || check_allowed_error(test, whole));
}

static double allowed_error(const Case *test)
{
    double largest = 1;
    for (size_t r = 0; r < test->x->rows; r++)
        largest = fmax(largest, fabs(reference_kernel(&test->kernel, test->x, r, test->x, r)));
    return largest * PRECISIONS[test->precision].error;
}

static bool run_case(Case *test, const Accel *accel)
{
    test->unit = allowed_error(test);
    AccelData *data =
        test->plugin->load(accel->device, test->x, &test->kernel, test->precision, &test->error);
    if (!data)
        return false;
    Mirror *mirrors = sample_alloc(2, sizeof *mirrors);
    bool ok = open_problem(test, data, &mirrors[0], test->x->rows) &&
              open_problem(test, data, &mirrors[1], (test->x->rows + 1) / 2) &&
              exercise(test, &mirrors[0], &mirrors[1]);
    for (size_t m = 0; m < 2; m++)
        if (mirrors[m].problem)
            test->plugin->release(mirrors[m].problem);
    free(mirrors);
    test->plugin->unload(data);
    return ok;
}

/* A device may refuse only what its description rules out, and rounded rows wherever it likes. */
static bool rightly_unsupported(const Case *test, const AccelInfo *info)
{
    return test->error.status == ACCEL_UNSUPPORTED &&
           (accel_rounds_rows(test->precision) ||
            (test->precision == ACCEL_FLOAT64 && !info->float64) ||
            !(info->abilities & ABILITY_KERNEL(test->kernel.type)) ||
            (info->max_columns && test->x->columns > info->max_columns));
}

typedef struct {
    size_t passed, unsupported, failed;
} Tally;

static void run_shape(const Accel *accel, const SampleShape *shape, Tally *tally)
{
    AccelMatrix x = sample_matrix(shape, shape->rows);
    for (AccelKernelType type = ACCEL_LINEAR; type < KERNEL_FUNCTION_COUNT; type++) {
        if ((type == ACCEL_PRECOMPUTED) != (shape->values == VALUES_KERNEL))
            continue;
        for (AccelPrecision precision = ACCEL_FLOAT32; precision <= ACCEL_INT8; precision++) {
            if (accel_rounds_rows(precision) && !accel_has_precision(&accel->info, precision))
                continue;
            Case test = {accel->plugin, &x, sample_kernel(type, &x), precision, .random = {type}};
            if (run_case(&test, accel)) {
                tally->passed++;
                continue;
            }
            bool unsupported = rightly_unsupported(&test, &accel->info);
            ++*(unsupported ? &tally->unsupported : &tally->failed);
            printf("%s: %s, %s, %s: %s\n", unsupported ? "unsupported" : "FAILED", shape->name,
                   KERNEL_FUNCTIONS[type].name, PRECISIONS[precision].name, test.error.message);
        }
    }
    sample_free(&x);
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    if (argc < 2) {
        fputs("usage: conformance DEVICE [XCLBIN]\n", stderr);
        return 2;
    }
    AccelError error;
    Accel *accel = accel_open(argv[1], &(AccelOptions){.xclbin = argv[2]}, &error);
    if (!accel) {
        fprintf(stderr, "%s\n", error.message);
        return error.status == ACCEL_UNAVAILABLE ? 77 : 1;
    }
    Tally tally = {0};
    unsigned stated = accel->info.abilities;
    if (stated != BACKENDS[backend_of(argv[1])].abilities ||
        !(stated & ABILITY_ANALYTICS) != !accel->plugin->analytics ||
        !(stated & ABILITY_FIXED_POINT) != !accel->plugin->gilbert) {
        puts("FAILED: the device, its plug-in's entries and its row of BACKENDS disagree");
        tally.failed++;
    }
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++)
        run_shape(accel, &SHAPES[s], &tally);
    printf("%s (%s): %zu passed, %zu unsupported, %zu failed\n", accel->info.id, accel->info.name,
           tally.passed, tally.unsupported, tally.failed);
    accel_close(accel);
    return tally.failed > 0 || tally.passed == 0;
}
