/* Householder QR, and the sweeps of dual ascent, on the device that the command line names. */
#include "core/base/random.h"
#include "core/solver/qr/blas.h"
#include "core/solver/qr/tsqr.h"
#include "tests/unit/model/fixtures.h"

static Accel *accel;

/* Column 1 is zeros, and column 3 repeats column 2. */
static Dense random_matrix(size_t rows, size_t columns)
{
    Dense a;
    Fault fault;
    assert_true(dense_init(&a, rows, columns, &fault));
    Random random = {rows};
    for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; j != 1 && i < rows; i++)
            *dense_at(&a, i, j) = j == 3 ? *dense_at(&a, i, 2) : random_unit(&random) - 0.5;
    return a;
}

static void check_shape(size_t rows, size_t m)
{
    g_auto(Dense) a = random_matrix(rows, m);
    g_auto(Dense) q = random_matrix(rows, m);
    g_autofree double *r = g_new(double, m *m);
    Trainer trainer = {accel, &GROUP_OF_ONE, .threads = 2, .meter.monitor = &(FitMonitor){0}};
    Fault fault;
    assert_true(tsqr(&trainer, &q, r, &fault));

    for (size_t j = 0; j < m; j++) {
        for (size_t k = 0; k < m; k++) {
            assert_near(dense_dot(dense_at(&q, 0, j), dense_at(&q, 0, k), rows), j == k, 1e-12);
            assert_true(k <= j || r[j * m + k] == 0);
        }
        for (size_t i = 0; i < rows; i++) {
            double sum = 0;
            for (size_t k = 0; k <= j; k++)
                sum += *dense_at(&q, i, k) * r[j * m + k];
            assert_near(sum, *dense_at(&a, i, j), 1e-12);
        }
    }
}

static void q_is_orthonormal_and_times_r_gives_the_matrix(void **state)
{
    (void)state;
    const size_t shapes[][2] = {{1, 1}, {9, 9}, {64, 8}, {203, 33}, {4095, 5}, {10001, 17}};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++)
        check_shape(shapes[s][0], shapes[s][1]);
}

static void the_card_leaves_a_block_as_lapack_does(void **state)
{
    (void)state;
    enum {
        ROWS = 77,
        COLUMNS = 3
    };
    g_auto(Dense) ours = random_matrix(ROWS, COLUMNS);
    g_auto(Dense) theirs = random_matrix(ROWS, COLUMNS);
    double tau[2][COLUMNS], work[REFLECT_WORK * COLUMNS];
    AccelError error;
    if (!accel->plugin->qr) {
        skip();
        return;
    }
    assert_true(accel->plugin->qr->householder(accel->device, ours.values, ROWS, COLUMNS,
                                               ours.stride, tau[0], &error));
    reflect(theirs.values, ROWS, COLUMNS, theirs.stride, tau[1], work);
    for (size_t j = 0; j < COLUMNS; j++) {
        assert_near(tau[0][j], tau[1][j], 1e-14);
        for (size_t i = 0; i < ours.stride; i++)
            assert_near(*dense_at(&ours, i, j), *dense_at(&theirs, i, j), 1e-14);
    }
}

static void check_sweeps(size_t rows, size_t m)
{
    g_auto(Dense) q = random_matrix(rows, m);
    g_autofree double *e = g_new(double, rows), *beta = g_new0(double, rows);
    g_autofree double *rw = g_new(double, m), *head = g_new(double, m);
    Random random = {m};
    for (size_t i = 0; i < rows; i++)
        e[i] = random_unit(&random) / 10;
    AccelError error;
    const AccelQr *qr = accel->plugin->qr;
    AccelAscent *ascent = qr->load(accel->device, q.values, rows, m, q.stride, e, &error);
    assert_non_null(ascent);

    for (int sweep = 0; sweep < 3; sweep++) {
        double step = 0.9 * sweep;
        for (size_t j = 0; j < m; j++)
            rw[j] = 2 * random_unit(&random) - 1;
        assert_true(qr->sweep(ascent, step, rw, head, &error));
        for (size_t i = 0; i < rows; i++) {
            double dot = 0;
            for (size_t j = 0; j < m; j++)
                dot += *dense_at(&q, i, j) * rw[j];
            beta[i] = MAX(0, beta[i] - step * (e[i] + beta[i] - dot));
            for (size_t j = 0; j < m; j++)
                head[j] -= *dense_at(&q, i, j) * (e[i] + beta[i]);
        }
        for (size_t j = 0; j < m; j++)
            assert_near(head[j], 0, 1e-13 * (rows + m));
    }
    qr->unload(ascent);
}

static void the_card_sweeps_as_the_contract_says(void **state)
{
    (void)state;
    if (!accel->plugin->qr) {
        skip();
        return;
    }
    /* The last two have several bands on each unit, of the narrowest rows and of the widest. */
    const size_t shapes[][2] = {{1, 1},    {17, 7},     {65, 8},
                                {999, 33}, {140001, 3}, {270, QR_MAX_RANK + 1}};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++)
        check_sweeps(shapes[s][0], shapes[s][1]);
}

int main(int argc, char **argv)
{
    AccelError error;
    Fault fault;
    accel = argc == 2 ? accel_open(argv[1], NULL, &error) : NULL;
    if (!accel || !blas_load(&fault))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(q_is_orthonormal_and_times_r_gives_the_matrix),
        cmocka_unit_test(the_card_leaves_a_block_as_lapack_does),
        cmocka_unit_test(the_card_sweeps_as_the_contract_says),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    accel_close(accel);
    return failed;
}
