/* The Alveo plug-in on the simulated card: what the conformance suite does not reach.
 *
 *     test_card XCLBIN */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <unistd.h>

#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "hls/design.h"
#include "tests/bench/paper_card/float_cycles.h"
#include "tests/unit/solver/samples.h"
#include "tests/unit/xrt/rig.h"

#define assert_says(error, wanted_status, text)                                                    \
    do {                                                                                           \
        if (!strstr((error).message, text))                                                        \
            fail_msg("\"%s\" does not say \"%s\"", (error).message, text);                         \
        assert_int_equal((error).status, wanted_status);                                           \
    } while (0)

static char *good_xclbin, *edited_path, *fault_path;
static size_t good_size;

static AccelMatrix dense(size_t rows, size_t columns)
{
    return sample_matrix(&(SampleShape){"", rows, columns, 1, VALUES_REAL, false}, rows);
}

static Accel *open_card(uint64_t memory_bytes)
{
    AccelError error;
    Accel *accel = accel_open("xrt:sim", &(AccelOptions){.memory_bytes = memory_bytes}, &error);
    if (!accel)
        fail_msg("%s", error.message);
    return accel;
}

static void write_file(const char *path, const char *bytes, size_t size)
{
    assert_true(g_file_set_contents(path, bytes, size, NULL));
}

static Accel *open_xclbin(const char *bytes, size_t size, AccelError *error)
{
    write_file(edited_path, bytes, size);
    return accel_open("xrt:sim", &(AccelOptions){.xclbin = edited_path}, error);
}

/* With every `from` in the xclbin turned into `to`, which is as long. */
static Accel *open_edited(const char *from, const char *to, AccelError *error)
{
    g_autofree char *bytes = g_memdup2(good_xclbin, good_size);
    size_t length = strlen(from);
    for (char *at; (at = memmem(bytes, good_size, from, length));)
        memmove(at, to, length);
    return open_xclbin(bytes, good_size, error);
}

static void inject(const char *fault)
{
    write_file(fault_path, fault, strlen(fault));
}

/* Of `rows` and of `apply`, for the first `count` rows against all. */
static double largest_error(const Accel *accel, const AccelMatrix *x, AccelKernel kernel,
                            AccelPrecision precision, size_t count)
{
    Rig rig;
    g_autofree double *f = g_new0(double, x->rows);
    g_autofree void *values = g_new0(double, count * x->rows);
    if (!rig_open(&rig, accel, x, kernel, precision) || !rig_apply(&rig, count) ||
        !accel->plugin->read(rig.problem, f, &rig.error) ||
        !accel->plugin->rows(rig.problem, rig.numbers, count, values, x->rows, &rig.error))
        fail_msg("%s", rig.error.message);
    rig_close(&rig);

    double largest = 0;
    for (size_t r = 0; r < x->rows; r++) {
        for (size_t v = 0; v < count; v++) {
            size_t at = v * x->rows + r;
            double wanted = reference_kernel(&kernel, x, v, x, r);
            double got =
                precision == ACCEL_FLOAT32 ? ((float *)values)[at] : ((double *)values)[at];
            largest = fmax(largest, fabs(got - wanted));
            f[r] -= wanted;
        }
        assert_true(isfinite(f[r]));
        largest = fmax(largest, fabs(f[r]));
    }
    return largest;
}

static void check_shape(const Accel *accel, size_t rows, size_t columns)
{
    AccelMatrix x = dense(rows, columns);
    AccelKernel kernel = sample_kernel(ACCEL_RBF, &x);
    assert_true(largest_error(accel, &x, kernel, ACCEL_FLOAT32, MIN(rows, 9)) < 1e-5);
    assert_true(largest_error(accel, &x, kernel, ACCEL_FLOAT64, MIN(rows, 5)) < 1e-13);
    sample_free(&x);
}

static AccelError load_error(const Accel *accel, size_t rows, size_t columns, AccelKernel kernel,
                             AccelPrecision precision)
{
    AccelMatrix x = dense(rows, columns);
    Rig rig;
    assert_false(rig_open(&rig, accel, &x, kernel, precision));
    rig_close(&rig);
    sample_free(&x);
    return rig.error;
}

static void any_shape_is_right(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(0);
    Random random = {7};
    for (int trial = 0; trial < 25; trial++)
        check_shape(accel, 1 + random_below(&random, 150), 1 + random_below(&random, 50));
    check_shape(accel, 2 * BANKS * CHUNK_ROWS + 77, 2); /* three waves */
    check_shape(accel, 20, ROWS_MAX_FEATURES);
    accel_close(accel);
}

static void every_degree_is_right_or_refused(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(0);
    AccelMatrix x = dense(20, 4);
    AccelKernel kernel = {ACCEL_POLY, .gamma = 0.02, .coef0 = -0.95};
    for (kernel.degree = 0; kernel.degree < 32; kernel.degree++)
        assert_true(largest_error(accel, &x, kernel, ACCEL_FLOAT64, 2) < 1e-13);
    AccelError error = load_error(accel, 2, 2, kernel, ACCEL_FLOAT64);
    assert_says(error, ACCEL_UNSUPPORTED, "degrees up to 31, not 32");
    sample_free(&x);
    accel_close(accel);
}

static void too_wide_or_too_large_is_refused(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(1000000);
    AccelError error = load_error(accel, 2, ROWS_MAX_FEATURES + 1, (AccelKernel){0}, ACCEL_FLOAT32);
    assert_says(error, ACCEL_UNSUPPORTED, "uses 8001 features");
    error = load_error(accel, 1000, 300, (AccelKernel){0}, ACCEL_FLOAT32);
    assert_says(error, ACCEL_TOO_LARGE, "the card has 1.0 MB");
    check_shape(accel, 30, 10);
    accel_close(accel);
}

static void problems_that_fit_only_alone_take_turns(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(23000000);
    AccelMatrix x = dense(3000, 1000);
    Rig rigs[2];
    g_autofree double *f = g_new(double, 2 * x.rows);
    for (size_t r = 0; r < 2; r++)
        assert_true(rig_open(&rigs[r], accel, &x, (AccelKernel){0}, ACCEL_FLOAT32));
    for (size_t turn = 0; turn < 4; turn++)
        assert_true(rig_apply(&rigs[turn % 2], 1));
    for (size_t r = 0; r < 2; r++) {
        assert_true(accel->plugin->read(rigs[r].problem, f + r * x.rows, &rigs[r].error));
        rig_close(&rigs[r]);
    }
    assert_memory_equal(f, f + x.rows, x.rows * sizeof *f);
    assert_true(fabs(f[9] - 2 * reference_kernel(&(AccelKernel){0}, &x, 0, &x, 9)) < 1e-4);
    sample_free(&x);
    accel_close(accel);
}

static void a_pass_serves_many_rows(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(0);
    double ratio32 = paper_row_cycles(8192, 128, ACCEL_FLOAT32) /
                     modelled_row_cycles(accel, 8192, 128, 32, ACCEL_FLOAT32);
    double ratio64 = paper_row_cycles(8192, 128, ACCEL_FLOAT64) /
                     modelled_row_cycles(accel, 8192, 128, 16, ACCEL_FLOAT64);
    assert_true(ratio32 >= 6 && ratio32 < 8);
    assert_true(ratio64 >= 3 && ratio64 < 4);
    accel_close(accel);
}

static void the_projection_counts_as_the_meter_does(G_GNUC_UNUSED void **state)
{
    Accel *accel = open_card(0);
    for (size_t columns = 3; columns < 200; columns += 140)
        for (AccelPrecision precision = ACCEL_FLOAT32; precision <= ACCEL_FLOAT64; precision++) {
            AccelMatrix x = dense(BANKS * 2 * GROUP_ROWS, columns);
            size_t size = precision == ACCEL_FLOAT32 ? sizeof(float) : sizeof(double);
            uint32_t launch[ROWS_SCALARS] = {2, divide_up((1 + columns) * size, WORD_BYTES), 19};
            uint64_t expected = float_cycles(size, launch);
            launch[ROWS_FUSED] = true;
            expected += float_cycles(size, launch);
            uint64_t before = accel->plugin->modelled_cycles(accel->device);
            largest_error(accel, &x, (AccelKernel){.type = ACCEL_LINEAR}, precision, 19);
            assert_int_equal(accel->plugin->modelled_cycles(accel->device) - before, expected);
            sample_free(&x);
        }
    accel_close(accel);
}

static void an_xclbin_may_lack_the_16_bit_kernel(G_GNUC_UNUSED void **state)
{
    AccelError error;
    Accel *accel = open_edited("svm_rows16", "vector_add", &error);
    assert_non_null(accel);
    assert_false(accel->info.int16);
    error = load_error(accel, 2, 2, (AccelKernel){0}, ACCEL_INT16);
    assert_says(error, ACCEL_UNSUPPORTED, "without the 16-bit kernel");
    check_shape(accel, 30, 10);
    accel_close(accel);
}

static void a_bad_xclbin_is_named(G_GNUC_UNUSED void **state)
{
    AccelError error;
    assert_null(accel_open("xrt:sim", &(AccelOptions){.xclbin = "/no/such.xclbin"}, &error));
    assert_says(error, ACCEL_UNAVAILABLE, "/no/such.xclbin: No such file");
    assert_null(accel_open("xrt:sim", &(AccelOptions){.xclbin = "/"}, &error));
    assert_says(error, ACCEL_UNAVAILABLE, "is not an xclbin");
    assert_null(open_xclbin("", 0, &error));
    assert_says(error, ACCEL_UNAVAILABLE, "is not an xclbin");
    assert_null(open_xclbin(good_xclbin, good_size - 1, &error));
    assert_says(error, ACCEL_UNAVAILABLE, "is cut short");
    assert_null(open_edited("svm_rows32", "vector_add", &error));
    assert_says(error, ACCEL_UNAVAILABLE, "not svmpool's xclbin");
    assert_null(open_edited("rows64_v1", "rows64_v9", &error));
    assert_says(error, ACCEL_UNAVAILABLE, "svm_rows64_v9, but this version of svmpool needs");
    assert_null(open_edited("svmpool_simulated_card", "xilinx_u200_gen3x16_xd", &error));
    assert_says(error, ACCEL_UNAVAILABLE, "built for a real card, not for the simulated card");
}

static void a_damaged_xclbin_never_crashes(G_GNUC_UNUSED void **state)
{
    Random random = {3};
    size_t refused = 0;
    for (int trial = 0; trial < 120; trial++) {
        g_autofree char *bytes = g_memdup2(good_xclbin, good_size);
        bytes[random_below(&random, good_size)] ^= 1 << random_below(&random, 8);
        AccelError error;
        Accel *accel = open_xclbin(bytes, good_size, &error);
        refused += !accel;
        accel_close(accel);
    }
    assert_true(refused > 10);
}

static void an_xclbin_may_leave_out_float64(G_GNUC_UNUSED void **state)
{
    AccelError error;
    Accel *accel = open_edited("svm_rows64", "vector_add", &error);
    assert_non_null(accel);
    assert_false(accel->info.float64);
    error = load_error(accel, 2, 2, (AccelKernel){0}, ACCEL_FLOAT64);
    assert_says(error, ACCEL_UNSUPPORTED, "without float64");
    accel_close(accel);
}

static void a_card_that_is_taken_or_of_another_kind_is_refused(G_GNUC_UNUSED void **state)
{
    AccelError error;
    inject("busy");
    assert_null(accel_open("xrt:sim", NULL, &error));
    assert_says(error, ACCEL_UNAVAILABLE,
                "cannot claim compute unit svm_rows32_v1:{unit0}. XRT says");
    assert_says(error, ACCEL_UNAVAILABLE, "Device or resource busy");
    assert_null(accel_open("xrt:0", NULL, &error));
    assert_says(error, ACCEL_UNAVAILABLE, "cannot use libxrt_core.so.2 too");
}

static void check_failure_sticks(const char *fault, AccelStatus status, const char *text)
{
    Accel *accel = open_card(0);
    AccelMatrix x = dense(100, 5);
    Rig rig;
    assert_true(rig_open(&rig, accel, &x, (AccelKernel){0}, ACCEL_FLOAT32) && rig_apply(&rig, 3));
    inject(fault);
    for (int attempt = 0; attempt < 2; attempt++) {
        rig.error = (AccelError){0};
        assert_false(rig_apply(&rig, 3));
        assert_says(rig.error, status, text);
    }
    rig_close(&rig);
    sample_free(&x);
    accel_close(accel);
}

static void an_error_or_a_hang_ends_the_cards_use(G_GNUC_UNUSED void **state)
{
    check_failure_sticks("error", ACCEL_FAILED, "failed");
    g_setenv("SVMPOOL_XRT_TIMEOUT_S", "0.05", true);
    check_failure_sticks("hang", ACCEL_HUNG, "hung");
    g_unsetenv("SVMPOOL_XRT_TIMEOUT_S");
}

int main(int argc, char **argv)
{
    g_autofree char *folder = g_dir_make_tmp("svmpool-xrt-XXXXXX", NULL);
    if (argc != 2 || !folder || !g_file_get_contents(argv[1], &good_xclbin, &good_size, NULL))
        return 2;
    edited_path = g_build_filename(folder, "edited.xclbin", NULL);
    fault_path = g_build_filename(folder, "fault", NULL);
    g_setenv("SVMPOOL_SIM_FAULT_FILE", fault_path, true);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_is_right),
        cmocka_unit_test(every_degree_is_right_or_refused),
        cmocka_unit_test(too_wide_or_too_large_is_refused),
        cmocka_unit_test(problems_that_fit_only_alone_take_turns),
        cmocka_unit_test(a_pass_serves_many_rows),
        cmocka_unit_test(the_projection_counts_as_the_meter_does),
        cmocka_unit_test(an_xclbin_may_lack_the_16_bit_kernel),
        cmocka_unit_test(a_bad_xclbin_is_named),
        cmocka_unit_test(a_damaged_xclbin_never_crashes),
        cmocka_unit_test(an_xclbin_may_leave_out_float64),
        cmocka_unit_test(a_card_that_is_taken_or_of_another_kind_is_refused),
        cmocka_unit_test(an_error_or_a_hang_ends_the_cards_use),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(edited_path);
    rmdir(folder);
    return failures;
}
