/* Holds a device to accel/analytics.h, against plain arithmetic. It needs no test library, so that
 * it runs on a bare GPU host.
 *
 *     analytics-conformance DEVICE [tiny]
 *
 * Exits with 1 if a case failed, and with 77 if there is no such device or it has no analytics. */
#include <math.h>
#include <string.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "core/analytics/common.h"
#include "core/base/random.h"
#include "tests/unit/solver/samples.h"

enum {
    GUARD_BYTES = 128,
    GUARD_BYTE = 0xa5,
    SKIPPED = 3, /* values before the first list */
};

typedef struct {
    AccelDevice *device;
    const AccelAnalytics *entries;
    Random random;
    AccelError error;
    void *guarded[2];
    size_t guarded_bytes[2];
    size_t passed, failed;
} Suite;

#define EXPECT(condition)                                                                          \
    ((condition) || accel_fail(&suite->error, ACCEL_FAILED, "not so: %s", #condition))

/* Room for an output, between guard zones. A case has two at most. */
static void *guarded(Suite *suite, size_t slot, size_t bytes)
{
    char *whole = suite->guarded[slot] = malloc(bytes + 2 * GUARD_BYTES);
    suite->guarded_bytes[slot] = bytes;
    return (char *)memset(whole, GUARD_BYTE, bytes + 2 * GUARD_BYTES) + GUARD_BYTES;
}

static void conclude(Suite *suite, bool passed, const char *entry, const char *name)
{
    for (size_t slot = 0; slot < 2; slot++) {
        unsigned char *whole = suite->guarded[slot];
        for (size_t b = 0; passed && whole && b < GUARD_BYTES; b++)
            passed = EXPECT(whole[b] == GUARD_BYTE &&
                            whole[GUARD_BYTES + suite->guarded_bytes[slot] + b] == GUARD_BYTE);
        free(whole);
        suite->guarded[slot] = NULL;
    }
    ++*(passed ? &suite->passed : &suite->failed);
    if (!passed)
        printf("FAILED: %s, %s: %s\n", entry, name, suite->error.message);
}

static bool near(long double found, long double wanted, long double size)
{
    return fabsl(found - wanted) <= 1e-10L * size;
}

typedef enum {
    SPREAD_EVEN,
    SPREAD_TIES,
    SPREAD_CONSTANT,
    SPREAD_SHIFTED,
    SPREAD_SKEWED,
    SPREAD_EXTREME, /* its moments overflow */
    SPREADS,
} Spread;

static const char *const SPREAD_NAMES[] = {"even",    "ties",   "constant",
                                           "shifted", "skewed", "extreme"};

static double draw(Random *random, Spread spread)
{
    double unit = random_unit(random);
    switch (spread) {
    case SPREAD_TIES:
        return floor(unit * 5) - 2;
    case SPREAD_CONSTANT:
        return 0.1;
    case SPREAD_SHIFTED:
        return 1e9 + 1000 * unit;
    case SPREAD_SKEWED:
        return exp(60 * unit);
    case SPREAD_EXTREME:
        return ldexp(unit < 0.5 ? -1.9 : 1.9, (int)random_below(random, 2097) - 1073);
    default:
        return unit - 0.5;
    }
}

static bool moments_are_right(Suite *suite, const double *value, size_t count, AccelMoments found)
{
    long double sum = 0, squares = 0;
    double least = count ? *value : 0, most = least;
    for (size_t v = 0; v < count; v++) {
        sum += value[v] - (long double)*value;
        least = fmin(least, value[v]);
        most = fmax(most, value[v]);
    }
    long double mean = count ? *value + sum / count : 0;
    for (size_t v = 0; v < count; v++)
        squares += (value[v] - mean) * (value[v] - mean);
    return EXPECT(found.count == (double)count && found.min == least && found.max == most) &&
           EXPECT(near(found.mean, mean, most - least + 1e-4 * fabs(most))) &&
           EXPECT(near(found.squares, squares, 10 * squares));
}

static bool check_summarise(Suite *suite, const AccelLists *lists)
{
    AccelMoments *found = guarded(suite, 0, lists->count * sizeof *found);
    bool right = suite->entries->summarise(suite->device, lists, found, &suite->error);
    for (size_t l = 0; right && l < lists->count; l++)
        right = moments_are_right(suite, lists->value + lists->start[l],
                                  lists->start[l + 1] - lists->start[l], found[l]);
    return right;
}

/* Pairs that ascend strictly, and each of which is in the list, are the list sorted stably. */
static bool check_sort(Suite *suite, const AccelLists *lists)
{
    size_t total = lists->start[lists->count] - lists->start[0];
    double *sorted = guarded(suite, 0, total * sizeof *sorted);
    uint32_t *order = guarded(suite, 1, total * sizeof *order);
    bool right = suite->entries->sort(suite->device, lists, sorted, order, &suite->error);
    for (size_t l = 0, v = 0; l < lists->count; l++) {
        size_t count = lists->start[l + 1] - lists->start[l];
        for (size_t i = 0; right && i < count; i++, v++)
            right = EXPECT(order[v] < count) &&
                    EXPECT(sorted[v] == lists->value[lists->start[l] + order[v]]) &&
                    EXPECT(i == 0 || sorted[v - 1] < sorted[v] ||
                           (sorted[v - 1] == sorted[v] && order[v - 1] < order[v]));
    }
    return right;
}

static void run_lists(Suite *suite, const size_t *lengths, size_t count, Spread spread)
{
    AUTO_FREE uint64_t *start = NEW_ARRAY(uint64_t, count + 1);
    start[0] = SKIPPED;
    for (size_t l = 0; l < count; l++)
        start[l + 1] = start[l] + lengths[l];
    AUTO_FREE double *value = NEW_ARRAY(double, start[count]);
    for (size_t v = 0; v < start[count]; v++)
        value[v] = draw(&suite->random, spread);
    AccelLists lists = {count, start, value};
    if (spread != SPREAD_EXTREME)
        conclude(suite, check_summarise(suite, &lists), "summarise", SPREAD_NAMES[spread]);
    conclude(suite, check_sort(suite, &lists), "sort", SPREAD_NAMES[spread]);
}

static bool check_products(Suite *suite, size_t width, size_t height)
{
    AUTO_FREE double *panel = NEW_ARRAY(double, (size_t)width *height);
    for (size_t v = 0; v < width * height; v++)
        panel[v] = draw(&suite->random, SPREAD_EVEN);
    double *sums = guarded(suite, 0, width * width * sizeof *sums);
    for (size_t s = 0; s < width * width; s++)
        sums[s] = (double)s;
    bool right =
        suite->entries->add_products(suite->device, panel, width, height, sums, &suite->error);
    for (size_t i = 0; i < width; i++) {
        for (size_t j = i; right && j < width; j++) {
            long double sum = i * width + j;
            for (size_t r = 0; r < height; r++)
                sum += panel[i * height + r] * panel[j * height + r];
            right = EXPECT(near(sums[i * width + j], sum, height));
        }
    }
    return right;
}

static double distance_to(const AccelMatrix *x, size_t row, const double *centre)
{
    double sum = 0;
    for (size_t c = 0; c < x->columns; c++)
        sum += (row_value(x, row, c) - centre[c]) * (row_value(x, row, c) - centre[c]);
    return sum;
}

/* Centres are rows, every other one nudged. The last repeats the first, and so must never win. */
static bool check_nearest(Suite *suite, AccelPoints *points, const AccelMatrix *x, size_t count)
{
    AUTO_FREE double *centres = NEW_ARRAY(double, x->columns *count);
    for (size_t v = 0; v < count * x->columns; v++) {
        size_t c = v / x->columns + 1 == count ? 0 : v / x->columns;
        centres[v] = row_value(x, c * 7 % x->rows, v % x->columns) +
                     (c % 2 ? 1e-7 * draw(&suite->random, SPREAD_EVEN) : 0);
    }
    uint32_t *centre = guarded(suite, 0, x->rows * sizeof *centre);
    double *distance = guarded(suite, 1, x->rows * sizeof *distance);
    bool right = suite->entries->nearest(points, centres, count, centre, distance, &suite->error);
    for (size_t row = 0; right && row < x->rows; row++) {
        double least = INFINITY;
        for (size_t c = 0; c < count; c++)
            least = fmin(least, distance_to(x, row, centres + c * x->columns));
        right = EXPECT(centre[row] == 0 || centre[row] + 1 < count) &&
                EXPECT(near(distance[row], least, least)) &&
                EXPECT(near(distance_to(x, row, centres + centre[row] * x->columns), least, least));
    }
    return right;
}

static void run_points(Suite *suite, const SampleShape *shape)
{
    static const size_t COUNTS[] = {1, 11, 4};
    AccelMatrix whole = sample_matrix(shape, shape->rows), x = whole;
    if (x.rows > 1) {
        x.start++;
        x.rows--;
    }
    AccelPoints *points = suite->entries->load_points(suite->device, &x, &suite->error);
    for (size_t c = 0; c < sizeof COUNTS / sizeof *COUNTS; c++)
        conclude(suite, points && check_nearest(suite, points, &x, COUNTS[c]), "nearest",
                 shape->name);
    if (points)
        suite->entries->unload_points(points);
    sample_free(&whole);
}

/* The first of each list of cases is small enough for a simulator. */
static void run_all(Suite *suite, bool tiny)
{
    static const size_t LENGTHS[] = {0, 1, 2, 25, 0, 1100, 3, 4097, 90001, 512, 0};
    static const size_t PANELS[][2] = {{18, 40}, {1, 8}, {2, 20008}, {37, 1032}, {130, 24}};
    static const SampleShape SHAPES[] = {
        {"sparse", 40, 30, 0.1, VALUES_REAL, false},   {"one cell", 1, 1, 1, VALUES_REAL, false},
        {"no entries", 5, 3, 0, VALUES_REAL, false},   {"narrow", 1100, 3, 1, VALUES_REAL, false},
        {"wide", 45, 530, 1, VALUES_REAL, false},      {"words", 70, 2000, 0.01, VALUES_REAL, true},
        {"pixels", 97, 64, 0.3, VALUES_PIXELS, false},
    };
    for (Spread spread = 0; spread < (tiny ? 1 : SPREADS); spread++)
        run_lists(suite, LENGTHS, tiny ? 7 : sizeof LENGTHS / sizeof *LENGTHS, spread);
    run_lists(suite, LENGTHS, 1, SPREAD_EVEN);
    for (size_t p = 0; p < (tiny ? 1 : sizeof PANELS / sizeof *PANELS); p++)
        conclude(suite, check_products(suite, PANELS[p][0], PANELS[p][1]), "add_products", "panel");
    for (size_t s = 0; s < (tiny ? 1 : sizeof SHAPES / sizeof *SHAPES); s++)
        run_points(suite, &SHAPES[s]);
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    if (argc < 2) {
        fputs("usage: analytics-conformance DEVICE [tiny]\n", stderr);
        return 2;
    }
    AccelError error;
    Accel *accel = accel_open(argv[1], NULL, &error);
    if (!accel) {
        fprintf(stderr, "%s\n", error.message);
        return error.status == ACCEL_UNAVAILABLE ? 77 : 1;
    }
    Suite suite = {.device = accel->device, .entries = accel->plugin->analytics};
    if (suite.entries)
        run_all(&suite, argc > 2);
    printf("%s (%s): %zu passed, %zu failed%s\n", accel->info.id, accel->info.name, suite.passed,
           suite.failed, suite.entries ? "" : ": it has no analytics");
    accel_close(accel);
    return suite.entries ? suite.failed > 0 : 77;
}
