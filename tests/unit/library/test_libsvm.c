/* What programs do with LIBSVM's structs, beyond what its own tools do. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/solver/fit.h"
#include "library/libsvm/svm.h"
#include "tests/unit/library/testing.h"

enum {
    ROWS = 40
};

static struct svm_node nodes[ROWS][3], *rows[ROWS];
static double y[ROWS];
static const struct svm_problem PROBLEM = {ROWS, y, rows};
static const struct svm_parameter RBF = {SVM_C_SVC,   ACCEL_RBF, .gamma = 1, .cache_size = 1,
                                         .eps = 1e-3, .C = 10,   .nu = 0.5};

static void print_nothing(const char *text)
{
    (void)text;
}

static int make_rows(void **state)
{
    (void)state;
    svm_set_print_string_function(print_nothing);
    for (int row = 0; row < ROWS; row++) {
        y[row] = row % 3;
        rows[row] = nodes[row];
        nodes[row][0] = (struct svm_node){0, y[row] + sin(row) / 4};
        nodes[row][1] = (struct svm_node){5, cos(row)};
        nodes[row][2].index = -1;
    }
    return 0;
}

static void *copy_of(const void *bytes, size_t size)
{
    return memcpy(malloc(size), bytes, size);
}

static void a_program_may_copy_a_model_and_move_its_rho(void **state)
{
    (void)state;
    struct svm_model *trained = svm_train(&PROBLEM, &RBF), model = *trained;
    free(trained);
    double before[3], after[3];
    for (int row = 0; row < ROWS; row++)
        assert_true(svm_predict_values(&model, rows[row], before) == y[row]);
    model.rho[1] += 2;
    svm_predict_values(&model, rows[ROWS - 1], after);
    assert_float_equal(after[1], before[1] - 2, 1e-6);
    svm_free_model_content(&model);
    svm_free_model_content(&model);
}

static void a_program_may_fill_in_its_own_model(void **state)
{
    (void)state;
    double *coef = copy_of((double[]){2, -3}, sizeof(double[2]));
    struct svm_model *model =
        copy_of(&(struct svm_model){{SVM_EPSILON_SVR, .kernel_type = ACCEL_LINEAR},
                                    2,
                                    2,
                                    copy_of(rows, sizeof(struct svm_node *[2])),
                                    copy_of(&coef, sizeof coef),
                                    .rho = copy_of(&(double){0.5}, sizeof(double))},
                sizeof *model);
    const struct svm_node unsorted[] = {{9, 7}, {5, 1}, {-1, 0}};
    assert_float_equal(svm_predict(model, unsorted), 2 * cos(0) - 3 * cos(1) - 0.5, 1e-6);
    assert_int_equal(svm_save_model("/dev/null", model), 0);
    assert_int_equal(svm_save_model("/dev/full", model), -1);
    svm_free_and_destroy_model(&model);
    assert_null(model);
}

static void one_class_has_probabilities(void **state)
{
    (void)state;
    struct svm_parameter param = RBF;
    param.svm_type = SVM_ONE_CLASS;
    param.probability = 1;
    struct svm_model *model = svm_train(&PROBLEM, &param);
    assert_true(svm_check_probability_model(model));
    double chances[2];
    assert_true(svm_predict_probability(model, (struct svm_node[]){{0, 9}, {-1, 0}}, chances) ==
                -1);
    assert_float_equal(chances[1], 0.999, 1e-6);
    svm_free_and_destroy_model(&model);
}

static void rows_of_one_label_make_a_constant_model(void **state)
{
    (void)state;
    struct svm_parameter param = RBF;
    param.probability = 1;
    struct svm_model *model = svm_train(&(struct svm_problem){2, (double[]){7, 7.5}, rows}, &param);
    double chance;
    assert_true(svm_predict(model, rows[5]) == 7);
    assert_true(svm_predict_probability(model, rows[5], &chance) == 7 && chance == 1);
    svm_free_and_destroy_model(&model);
}

static void bad_problems_give_no_model(void **state)
{
    (void)state;
    struct svm_node *bad_rows[] = {
        NULL,
        (struct svm_node[]){{1, NAN}, {-1, 0}},
        (struct svm_node[]){{-2, 1}, {-1, 0}},
        (struct svm_node[]){{1, 1}, {1, 2}, {-1, 0}},
    };
    struct svm_model *model = svm_train(&PROBLEM, &RBF);
    for (size_t b = 0; b < sizeof bad_rows / sizeof *bad_rows; b++) {
        struct svm_problem problem = {2, y, (struct svm_node *[]){rows[0], bad_rows[b]}};
        double values[3];
        assert_null(svm_train(&problem, &RBF));
        svm_cross_validation(&problem, &RBF, 2, values);
        assert_true(isnan(values[0]) && isnan(values[1]));
        assert_true(svm_predict_values(model, bad_rows[b], values) == 2);
    }
    svm_free_and_destroy_model(&model);
    assert_null(svm_train(&(struct svm_problem){0}, &RBF));
    assert_null(svm_train(&PROBLEM, &(struct svm_parameter){.kernel_type = 9}));
    assert_null(svm_check_parameter(NULL, &RBF));
    assert_true(isnan(svm_predict_probability(NULL, rows[0], NULL)));
    assert_int_equal(svm_get_nr_class(NULL) + svm_get_nr_sv(NULL), 0);
    assert_int_equal(svm_save_model("/dev/null", NULL), -1);
    assert_null(svm_load_model("/dev/null"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_may_copy_a_model_and_move_its_rho),
        cmocka_unit_test(a_program_may_fill_in_its_own_model),
        cmocka_unit_test(one_class_has_probabilities),
        cmocka_unit_test(rows_of_one_label_make_a_constant_model),
        cmocka_unit_test(bad_problems_give_no_model),
    };
    return cmocka_run_group_tests(tests, make_rows, NULL);
}
