/* The Alveo plug-in at ACCEL_INT16.
 *
 *     test_tiles DEVICE [PATTERN] */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>

#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "hls/rtl/twin.h"
#include "tests/unit/solver/samples.h"
#include "tests/unit/xrt/rig.h"

static const char *device;
static Accel *accel;

static Accel *open_card(uint64_t memory_bytes)
{
    AccelError error;
    Accel *card = accel_open(device, &(AccelOptions){.memory_bytes = memory_bytes}, &error);
    if (!card)
        fail_msg("%s", error.message);
    return card;
}

static int open_default(G_GNUC_UNUSED void **state)
{
    accel = open_card(0);
    return !accel->info.int16;
}

static int close_default(G_GNUC_UNUSED void **state)
{
    accel_close(accel);
    return 0;
}

static AccelMatrix reals(size_t rows, size_t columns, double density)
{
    return sample_matrix(&(SampleShape){"", rows, columns, density, VALUES_REAL, false}, rows);
}

static Rig open_rig(const AccelMatrix *x, AccelKernel kernel)
{
    Rig rig;
    if (!rig_open(&rig, accel, x, kernel, ACCEL_INT16))
        fail_msg("%s", rig.error.message);
    return rig;
}

/* Of the first `count` rows with all. For g_free(). */
static float *values_of(Rig *rig, size_t count)
{
    float *values = g_new(float, count * rig->rows);
    assert_true(
        accel->plugin->rows(rig->problem, rig->numbers, count, values, rig->rows, &rig->error));
    return values;
}

static double *sums_of(Rig *rig)
{
    double *f = g_new(double, rig->rows);
    assert_true(accel->plugin->read(rig->problem, f, &rig->error));
    return f;
}

/* Among the first `count` rows and all rows before `end`, as a share of their largest value. */
static double largest_error(const AccelMatrix *x, AccelKernel kernel, size_t count, size_t end)
{
    Rig rig = open_rig(x, kernel);
    g_autofree float *values = values_of(&rig, count);
    assert_true(rig_apply(&rig, count));
    g_autofree double *f = sums_of(&rig);
    rig_close(&rig);

    double error = 0, largest = DBL_MIN;
    for (size_t r = 0; r < end; r++)
        largest = fmax(largest, reference_kernel(&kernel, x, r, x, r));
    for (size_t r = 0; r < end; r++) {
        for (size_t v = 0; v < count; v++) {
            float value = values[v * x->rows + r];
            error = fmax(error, fabs(value - reference_kernel(&kernel, x, v, x, r)));
            f[r] -= value;
        }
        assert_true(fabs(f[r]) <= count * 6e-8 * largest); /* only float's rounding parts them */
    }
    return error / largest;
}

static void small_shapes_are_close(G_GNUC_UNUSED void **state)
{
    Random random = {3};
    for (int trial = 0; trial < 12; trial++) {
        AccelMatrix x = reals(1 + random_below(&random, 300), 1 + random_below(&random, 400),
                              trial % 3 ? 1 : 0.1 * trial / 3);
        AccelKernel kernel = sample_kernel(trial % 2 ? ACCEL_RBF : ACCEL_LINEAR, &x);
        assert_true(largest_error(&x, kernel, MIN(x.rows, 1 + 4U * trial), x.rows) < 4e-5);
        sample_free(&x);
    }
}

static void wide_rows_are_closer(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = reals(40, ROWS_MAX_FEATURES, 1);
    assert_true(largest_error(&x, sample_kernel(ACCEL_RBF, &x), 9, x.rows) < 2e-6);
    sample_free(&x);
}

static void small_blocks_are_symmetric_to_the_bit(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = reals(97, 50, 1);
    Rig rig = open_rig(&x, sample_kernel(ACCEL_RBF, &x));
    g_autofree float *values = values_of(&rig, x.rows);
    for (size_t r = 0; r < x.rows; r++) {
        assert_true(values[r * x.rows + r] == 1);
        for (size_t v = 0; v < r; v++)
            assert_true(values[v * x.rows + r] == values[r * x.rows + v]);
    }
    rig_close(&rig);
    sample_free(&x);
}

static void an_offset_and_an_outlier_cost_the_other_rows_nothing(G_GNUC_UNUSED void **state)
{
    enum {
        ROWS = 60,
        COLUMNS = 200
    };
    static double value[ROWS * COLUMNS];
    Random random = {5};
    for (size_t at = 0; at < ROWS * COLUMNS; at++)
        value[at] = 1e6 + random_unit(&random) * (at / COLUMNS == ROWS - 1 ? 120 : 1);
    AccelMatrix x = {ROWS, COLUMNS, .value = value};
    assert_true(largest_error(&x, (AccelKernel){ACCEL_RBF, .gamma = 0.03}, 20, ROWS - 1) < 6e-6);
}

static void dense_and_sparse_rows_give_the_same_bits(G_GNUC_UNUSED void **state)
{
    AccelMatrix sparse = reals(50, 70, 0.2), dense = sample_dense(&sparse, false);
    AccelKernel kernel = sample_kernel(ACCEL_RBF, &sparse);
    Rig rigs[] = {open_rig(&sparse, kernel), open_rig(&dense, kernel)};
    g_autofree float *first = values_of(&rigs[0], 50), *second = values_of(&rigs[1], 50);
    assert_memory_equal(first, second, 50 * 50 * sizeof *first);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
    sample_free(&sparse);
    sample_free(&dense);
}

/* Half of the columns are rare, and they lie among the others. */
static AccelMatrix pixels(size_t rows, size_t columns, double level)
{
    double *value = g_new0(double, rows *columns);
    Random random = {7};
    for (size_t at = 0; at < rows * columns; at++) {
        size_t rank = at % columns * 389 % columns;
        if (random_below(&random, rank < columns / 2 ? 3 : 3 * columns) == 0)
            value[at] = (double)random_below(&random, 256) * level;
    }
    return (AccelMatrix){rows, columns, .value = value};
}

static void small_whole_numbers_round_with_next_to_no_error(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = pixels(150, 100, 1.0 / 255);
    assert_true(largest_error(&x, (AccelKernel){ACCEL_RBF, .gamma = 0.1}, 20, x.rows) < 1e-6);
    assert_true(largest_error(&x, (AccelKernel){.type = ACCEL_LINEAR}, 20, x.rows) < 2e-6);
    g_free((void *)x.value);
}

static void a_row_off_the_samples_levels_is_rounded_like_any_other(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = pixels(400, 100, 1);
    double *second = (double *)x.value + x.columns, *third = second + x.columns;
    for (size_t c = 0; c < x.columns; c++) {
        second[c] *= 0.777;
        third[c] *= 3.1;
    }
    assert_true(largest_error(&x, (AccelKernel){ACCEL_RBF, .gamma = 3e-7}, 3, x.rows) < 2e-5);
    g_free((void *)x.value);
}

static uint64_t update_cycles(const AccelMatrix *x)
{
    Rig rig = open_rig(x, sample_kernel(ACCEL_RBF, x));
    uint64_t before = accel->plugin->modelled_cycles(accel->device);
    assert_true(rig_apply(&rig, 1));
    rig_close(&rig);
    return accel->plugin->modelled_cycles(accel->device) - before;
}

static void rare_columns_cost_only_the_rows_that_use_them(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = pixels(600, 2000, 1), full = reals(x.rows, x.columns, 1);
    assert_true(update_cycles(&x) < 0.6 * update_cycles(&full));
    assert_true(largest_error(&x, (AccelKernel){ACCEL_RBF, .gamma = 1e-7}, 4, x.rows) < 3e-7);
    g_free((void *)x.value);
    sample_free(&full);
}

/* The largest in every third row's sum over those rows. */
static double error_in_thirds(AccelData *data, const AccelMatrix *x, AccelKernel kernel)
{
    size_t count = x->rows / 3;
    g_autofree uint32_t *rows = g_new(uint32_t, count), *positions = g_new(uint32_t, count);
    g_autofree double *coef = g_new(double, count), *f = g_new0(double, count);
    for (size_t p = 0; p < count; p++) {
        positions[p] = p;
        rows[p] = 3 * p + 1;
        coef[p] = 1; /* so that a bias would add up */
    }
    AccelError error;
    AccelProblem *problem = accel->plugin->problem(data, rows, count, &error);
    assert_true(problem && accel->plugin->activate(problem, positions, count, &error) &&
                accel->plugin->apply(problem, rows, coef, count, &error) &&
                accel->plugin->read(problem, f, &error));
    accel->plugin->release(problem);

    double largest = 0;
    for (size_t p = 0; p < count; p++) {
        for (size_t v = 0; v < count; v++)
            f[p] -= coef[v] * reference_kernel(&kernel, x, rows[v], x, rows[p]);
        largest = fmax(largest, fabs(f[p]));
    }
    return largest;
}

static void small_choices_of_rows_are_rounded_more_finely(G_GNUC_UNUSED void **state)
{
    const size_t widths[] = {5, 90, 333, 64, 500};
    for (size_t trial = 0; trial < G_N_ELEMENTS(widths); trial++) {
        AccelMatrix x = reals(120, widths[trial], trial == 2 ? 0.2 : 1);
        AccelKernel kernel = sample_kernel(trial % 2 ? ACCEL_LINEAR : ACCEL_RBF, &x);
        bool chosen[120] = {0};
        for (size_t r = 1; r < x.rows; r += 3)
            chosen[r] = true;
        Rig rig = open_rig(&x, kernel);
        AccelData *finer = accel->plugin->load_finer(rig.data, chosen, &rig.error);
        assert_non_null(finer);
        assert_true(error_in_thirds(finer, &x, kernel) <
                    error_in_thirds(rig.data, &x, kernel) / 10);
        accel->plugin->unload(finer);
        rig_close(&rig);
        sample_free(&x);
    }
}

/* The card holds one matrix, and one list of active rows for sums. */
static void matrices_and_lists_take_turns(G_GNUC_UNUSED void **state)
{
    const AccelKernel kernel = {.type = ACCEL_LINEAR};
    AccelMatrix x[] = {reals(200, 9, 1), reals(201, 40, 1)};
    Rig rigs[] = {open_rig(&x[0], kernel), open_rig(&x[1], kernel)};
    for (size_t turn = 0; turn < 4; turn++)
        assert_true(rig_apply(&rigs[turn % 2], 1));
    for (size_t m = 0; m < 2; m++) {
        Rig *rig = &rigs[m];
        assert_true(rig_apply(rig, 1));
        assert_true(accel->plugin->activate(rig->problem, rig->numbers + 150, 50, &rig->error));
        assert_true(rig_apply(rig, 1));
        assert_true(accel->plugin->activate(rig->problem, rig->numbers, rig->rows, &rig->error));
        g_autofree double *f = sums_of(rig);
        for (size_t r = 0; r < 200; r++)
            assert_true(fabs(f[r] - (r < 150 ? 3 : 4) *
                                        reference_kernel(&kernel, &x[m], 0, &x[m], r)) < 1e-3);
        rig_close(rig);
        sample_free(&x[m]);
    }
}

static void more_values_than_a_launch_returns_are_right(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = reals(2200, 2, 1);
    assert_true(largest_error(&x, (AccelKernel){.type = ACCEL_LINEAR}, x.rows, 40) < 6e-5);
    sample_free(&x);
}

static void the_largest_sums_do_not_overflow(G_GNUC_UNUSED void **state)
{
    const size_t count = 5 * ROWS16_MAX_SUMMED + 1;
    AccelMatrix x = reals(1, 3, 1);
    Rig rig = open_rig(&x, (AccelKernel){ACCEL_RBF, .gamma = 1});
    g_autofree uint32_t *vectors = g_new0(uint32_t, count);
    g_autofree double *coef = g_new(double, count);
    for (size_t v = 0; v < count; v++)
        coef[v] = -1e300;
    assert_true(accel->plugin->apply(rig.problem, vectors, coef, count, &rig.error));
    g_autofree double *f = sums_of(&rig);
    assert_true(fabs(f[0] / -1e300 - count) < 1e-6);
    rig_close(&rig);
    sample_free(&x);
}

static void assert_refused(const Accel *card, const AccelMatrix *x, AccelKernel kernel,
                           const char *reason)
{
    Rig rig;
    assert_false(rig_open(&rig, card, x, kernel, ACCEL_INT16));
    assert_int_equal(rig.error.status, ACCEL_UNSUPPORTED);
    assert_non_null(strstr(rig.error.message, reason));
    rig_close(&rig);
    assert_true(rig_open(&rig, card, x, kernel, ACCEL_FLOAT64) && rig_apply(&rig, 1));
    rig_close(&rig);
}

static void what_the_kernel_cannot_do_is_left_to_the_float_kernels(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = reals(30, 4000, 1);
    assert_refused(accel, &x, sample_kernel(ACCEL_POLY, &x), "RBF or linear");
    assert_refused(accel, &x, (AccelKernel){ACCEL_RBF, .gamma = 1e12}, "too far");
    assert_refused(accel, &x, (AccelKernel){ACCEL_RBF, .gamma = 2e3}, "too far"); /* its norm */
    AccelMatrix huge = {2, 1, .value = (const double[]){1e200, -1e200}};
    assert_refused(accel, &huge, (AccelKernel){.type = ACCEL_LINEAR}, "too far");
    accel_close(accel);
    accel = open_card(10000000);
    assert_refused(accel, &x, (AccelKernel){.type = ACCEL_LINEAR}, "no room");
    sample_free(&x);
}

static void small_updates_are_one_launch_on_each_unit(G_GNUC_UNUSED void **state)
{
    AccelMatrix x = reals(BANKS * 64, 768, 1);
    Rig rig = open_rig(&x, sample_kernel(ACCEL_RBF, &x));
    uint64_t before = accel->plugin->modelled_cycles(accel->device);
    assert_true(rig_apply(&rig, 64));
    const uint32_t launch[ROWS16_SCALARS] = {768 / ROWS16_LANES, 64, 64, ROWS16_SUMMED};
    Rows16Entry share[64];
    for (size_t r = 0; r < 64; r++)
        share[r] = (Rows16Entry){.last_index = launch[ROWS16_WORDS] - 1};
    void *const lists[ROWS16_BUFFERS] = {[ROWS16_STREAMED] = share};
    uint64_t cycles = twin_cycles(ROWS16_DEFAULT_SIZE, lists, launch);
    assert_int_equal(accel->plugin->modelled_cycles(accel->device) - before, cycles);
    assert_int_equal(accel->plugin->counted_cycles(accel->device),
                     strcmp(device, "xrt:rtl") == 0 ? cycles : 0);
    rig_close(&rig);
    sample_free(&x);
}

#define ON_A_CARD(test) cmocka_unit_test_setup_teardown(test, open_default, close_default)

int main(int argc, char **argv)
{
    device = argv[1];
    cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
    const struct CMUnitTest tests[] = {
        ON_A_CARD(small_shapes_are_close),
        ON_A_CARD(wide_rows_are_closer),
        ON_A_CARD(small_blocks_are_symmetric_to_the_bit),
        ON_A_CARD(an_offset_and_an_outlier_cost_the_other_rows_nothing),
        ON_A_CARD(dense_and_sparse_rows_give_the_same_bits),
        ON_A_CARD(small_whole_numbers_round_with_next_to_no_error),
        ON_A_CARD(a_row_off_the_samples_levels_is_rounded_like_any_other),
        ON_A_CARD(rare_columns_cost_only_the_rows_that_use_them),
        ON_A_CARD(small_choices_of_rows_are_rounded_more_finely),
        ON_A_CARD(matrices_and_lists_take_turns),
        ON_A_CARD(more_values_than_a_launch_returns_are_right),
        ON_A_CARD(the_largest_sums_do_not_overflow),
        ON_A_CARD(what_the_kernel_cannot_do_is_left_to_the_float_kernels),
        ON_A_CARD(small_updates_are_one_launch_on_each_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
