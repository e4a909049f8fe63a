/* The CPU's kernel values by Winograd's products, against those by plain ones. */
#include <stdlib.h>

#include "accel/matrix.h"
#include "accel/simd/isa.h"
#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/solver/fixture.h"

enum {
    ROWS = 70
};

typedef double Draw(Random *random, size_t row, size_t column);

static double uniform(Random *random, size_t row, size_t column)
{
    (void)row, (void)column;
    return 2 * random_unit(random) - 1;
}

/* Parallel rows have the largest crosses and sums. */
static double on_a_line(Random *random, size_t row, size_t column)
{
    return sin((double)row) + uniform(random, row, column) / 1000;
}

/* The largest values meet in one factor, whether a word has one feature, two or four. */
static double spiked(Random *random, size_t row, size_t column)
{
    return column < 6 && column % 2 == 0 ? 90 * on_a_line(random, row, column)
                                         : uniform(random, row, column);
}

static Draw *const DRAWS[] = {uniform, on_a_line, spiked};

/* The whole kernel matrix, for free(). */
static float *kernel_values(const AccelMatrix *x, const AccelKernel *kernel,
                            AccelPrecision precision, const char *winograd)
{
    uint32_t rows[ROWS];
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = r;
    float *values = sample_alloc((size_t)ROWS * ROWS, sizeof *values);
    setenv("SVMPOOL_WINOGRAD", winograd, true);
    Accel *cpu = open_cpu(&(AccelOptions){.threads = 1});
    AccelError error;
    AccelData *data = cpu->plugin->load(cpu->device, x, kernel, precision, &error);
    assert_non_null(data);
    AccelProblem *problem = cpu->plugin->problem(data, rows, ROWS, &error);
    assert_true(problem && cpu->plugin->activate(problem, rows, ROWS, &error) &&
                cpu->plugin->rows(problem, rows, ROWS, values, ROWS, &error));
    cpu->plugin->release(problem);
    cpu->plugin->unload(data);
    accel_close(cpu);
    return values;
}

static double rms_error(const AccelMatrix *x, const AccelKernel *kernel, const float *values)
{
    double squares = 0;
    for (size_t at = 0; at < (size_t)ROWS * ROWS; at++)
        squares += pow(values[at] - reference_kernel(kernel, x, at / ROWS, x, at % ROWS), 2);
    return sqrt(squares) / ROWS;
}

/* `most_growth` is of the error. With 1, every bit must be the same. */
static void compare(AccelPrecision precision, size_t least_width, double most_growth)
{
    if (isa_chosen() != ISA_AVX512)
        skip();
    for (size_t width = least_width; width < 900; width += 1 + width / 200 * 36 + width / 14 * 2) {
        Random random = {width};
        double *cells = sample_alloc(ROWS * width, sizeof *cells);
        for (size_t at = 0; at < ROWS * width; at++)
            cells[at] = DRAWS[width / 2 % 3](&random, at / width, at % width);
        AccelMatrix x = {ROWS, width, .value = cells};
        AccelKernel kernel = sample_kernel(ACCEL_RBF, &x);
        float *plain = kernel_values(&x, &kernel, precision, "0");
        float *paired = kernel_values(&x, &kernel, precision, "1");
        if (most_growth == 1)
            assert_memory_equal(paired, plain, sizeof(float) * ROWS * ROWS);
        assert_near(rms_error(&x, &kernel, paired), 0, most_growth * rms_error(&x, &kernel, plain));
        free(plain);
        free(paired);
        sample_free(&x);
    }
}

static void floats_lose_about_a_bit(void **state)
{
    (void)state;
    compare(ACCEL_FLOAT32, 2, 3);
}

static void shorts_lose_about_a_bit(void **state)
{
    (void)state;
    compare(ACCEL_INT16, 49, 3);
}

static void bytes_lose_nothing(void **state)
{
    (void)state;
    compare(ACCEL_INT8, 193, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_lose_about_a_bit),
        cmocka_unit_test(shorts_lose_about_a_bit),
        cmocka_unit_test(bytes_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
