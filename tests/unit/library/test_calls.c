/* libsvmpool through its public header. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "library/svmpool.h"
#include "tests/unit/library/testing.h"

enum {
    ROWS = 90,
    COLUMNS = 4,
    CLASSES = 3,
};

/* The same rows in every form. A quarter of the values are zeros, and all suit a float. */
static double x[ROWS][COLUMNS], y[ROWS], nonzeros[ROWS * COLUMNS];
static float x32[ROWS][COLUMNS], nonzeros32[ROWS * COLUMNS];
static int32_t start[ROWS + 1], column[ROWS * COLUMNS];
static int64_t start64[ROWS + 1], column64[ROWS * COLUMNS];

static const SvmpoolMatrix DENSE = {ROWS, COLUMNS, .values = x};
static const SvmpoolMatrix SPARSE = {ROWS, COLUMNS, nonzeros, start, .column = column};
static const SvmpoolMatrix FORMS[] = {
    {ROWS, COLUMNS, x32, .value_type = SVMPOOL_FLOAT32},
    {ROWS, COLUMNS, nonzeros, start, .column = column},
    {ROWS, COLUMNS, nonzeros32, start64, column64, SVMPOOL_FLOAT32, SVMPOOL_INT64},
};

static const char *const JOBS[] = {
    "{\"probability\": true}",
    "{\"type\": \"nu_svc\", \"kernel\": \"poly\", \"coef0\": 1}",
    "{\"type\": \"one_class\", \"nu\": 0.3, \"probability\": true}",
    "{\"type\": \"epsilon_svr\", \"kernel\": \"linear\", \"probability\": true}",
    "{\"type\": \"epsilon_svr\", \"epsilon\": 100}", /* no support vectors */
    "{\"type\": \"nu_svr\", \"kernel\": \"sigmoid\", \"gamma\": 0.01}",
};

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static int make_rows(void **state)
{
    (void)state;
    Random random = {1};
    int at = 0;
    for (int row = 0; row < ROWS; row++) {
        y[row] = 10 - 3 * (row % CLASSES);
        for (int c = 0; c < COLUMNS; c++) {
            if (c != row % CLASSES && random_below(&random, 3) == 0)
                continue;
            x[row][c] = x32[row][c] =
                (float)(1 + random_below(&random, 64)) / 64 + (c == row % CLASSES);
            nonzeros[at] = nonzeros32[at] = x32[row][c];
            column64[at] = column[at] = c;
            at++;
        }
        start64[row + 1] = start[row + 1] = at;
    }
    return 0;
}

static SvmpoolModel *train(const SvmpoolMatrix *rows, const double *weights, const char *job)
{
    SvmpoolError error;
    SvmpoolModel *model = svmpool_train(rows, y, weights, job, NULL, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

typedef struct {
    double predictions[ROWS];
    double values[ROWS * CLASSES];
    double probabilities[ROWS * CLASSES];
} Answers;

static Answers predict(const SvmpoolModel *model, const SvmpoolMatrix *rows)
{
    Answers answers = {0};
    const SvmpoolParts *parts = svmpool_model_parts(model);
    assert_non_null(parts);
    double *probabilities = parts->prob_a || parts->density_marks ? answers.probabilities : NULL;
    assert_true(svmpool_predict(model, rows, answers.predictions, answers.values, probabilities,
                                NULL, NULL));
    return answers;
}

/* Frees the model. */
static void assert_predicts(SvmpoolModel *model, const SvmpoolMatrix *rows, const Answers *expected,
                            double tolerance)
{
    Answers answers = predict(model, rows);
    for (size_t i = 0; i < LENGTH(answers.values); i++) {
        assert_true(fabs(answers.predictions[i / CLASSES] - expected->predictions[i / CLASSES]) <=
                    tolerance);
        assert_true(fabs(answers.values[i] - expected->values[i]) <= tolerance);
        assert_true(fabs(answers.probabilities[i] - expected->probabilities[i]) <= tolerance);
    }
    svmpool_model_free(model);
}

static void a_classifier_learns_its_rows(void **state)
{
    (void)state;
    SvmpoolModel *model = train(&DENSE, NULL, JOBS[0]);
    const SvmpoolParts *parts = svmpool_model_parts(model);
    assert_memory_equal(parts->labels, ((double[]){4, 7, 10}), sizeof(double[CLASSES]));
    Answers answers = predict(model, &DENSE);
    assert_memory_equal(answers.predictions, y, sizeof y);
    for (int row = 0; row < ROWS; row++)
        assert_true(answers.probabilities[row * CLASSES + 2 - row % CLASSES] > 0.5);
    for (size_t c = 0; c < CLASSES; c++)
        for (size_t v = parts->class_start[c]; v < parts->class_start[c + 1]; v++)
            assert_true(y[parts->support[v]] == parts->labels[c]);
    assert_non_null(strstr(svmpool_model_report(model), "\"type\":\"c_svc\""));
    svmpool_model_free(model);
}

static void every_form_of_rows_gives_the_same_model(void **state)
{
    (void)state;
    for (size_t j = 0; j < LENGTH(JOBS); j++) {
        SvmpoolModel *model = train(&DENSE, NULL, JOBS[j]);
        Answers expected = predict(model, &DENSE);
        svmpool_model_free(model);
        for (size_t f = 0; f < LENGTH(FORMS); f++)
            assert_predicts(train(&FORMS[f], NULL, JOBS[j]), &FORMS[(f + 1) % 3], &expected, 1e-12);
    }
}

static void a_range_of_sparse_rows_is_a_matrix(void **state)
{
    (void)state;
    SvmpoolModel *model = train(&DENSE, NULL, NULL);
    SvmpoolMatrix range = {5, COLUMNS, nonzeros, start + 7, .column = column};
    assert_memory_equal(predict(model, &range).predictions, y + 7, sizeof(double[5]));
    range.rows = 0;
    assert_true(predict(model, &range).predictions[0] == 0);
    svmpool_model_free(model);
}

static void assert_round_trips(SvmpoolModel *model, const SvmpoolMatrix *rows)
{
    Answers expected = predict(model, rows);
    for (SvmpoolFormat format = SVMPOOL_NATIVE; format <= SVMPOOL_LIBSVM; format++) {
        size_t size;
        char *bytes = svmpool_model_to_bytes(model, format, &size, NULL);
        assert_null(svmpool_model_from_bytes(bytes, size - 8, NULL));
        SvmpoolModel *copy = svmpool_model_from_bytes(bytes, size, NULL);
        free(bytes);
        assert_null(svmpool_model_report(copy));
        assert_predicts(svmpool_model_from_parts(svmpool_model_parts(copy), NULL), rows, &expected,
                        1e-12);
        assert_predicts(copy, rows, &expected, 1e-12);

        char path[64];
        FILE *file = tmpfile();
        snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
        assert_true(svmpool_model_save(model, format, path, NULL));
        assert_predicts(svmpool_model_load(path, NULL), rows, &expected, 1e-12);
        fclose(file);
    }
    SvmpoolModel *copy = svmpool_model_from_parts(svmpool_model_parts(model), NULL);
    svmpool_model_free(model);
    assert_predicts(copy, rows, &expected, 1e-12);
}

static void models_survive_as_bytes_files_and_parts(void **state)
{
    (void)state;
    for (size_t j = 0; j < LENGTH(JOBS); j++) {
        assert_round_trips(train(&DENSE, NULL, JOBS[j]), &SPARSE);
        assert_round_trips(train(&SPARSE, NULL, JOBS[j]), &DENSE);
    }
}

static void the_parts_count_columns_from_the_models_first(void **state)
{
    (void)state;
    const char *text = "svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nSV\n"
                       "1 0:0 1:1 2:2 3:3\n2 1:4 2:5 3:6\n";
    SvmpoolModel *model = svmpool_model_from_bytes(text, strlen(text), NULL);
    Answers expected = predict(model, &DENSE);
    assert_float_equal(expected.predictions[0], 9 * x[0][1] + 12 * x[0][2] + 15 * x[0][3], 1e-4);
    assert_predicts(svmpool_model_from_parts(svmpool_model_parts(model), NULL), &DENSE, &expected,
                    1e-12);
    svmpool_model_free(model);
}

static void a_precomputed_kernel_is_a_square_matrix(void **state)
{
    (void)state;
    static double products[ROWS][ROWS];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            for (int c = 0; c < COLUMNS; c++)
                products[i][j] += x[i][c] * x[j][c];
    const SvmpoolMatrix kernel = {ROWS, ROWS, .values = products};
    const char *job = "{\"kernel\": \"precomputed\", \"tolerance\": 1e-9}";
    SvmpoolModel *linear = train(&DENSE, NULL, "{\"kernel\": \"linear\", \"tolerance\": 1e-9}");
    Answers expected = predict(linear, &DENSE);
    svmpool_model_free(linear);
    assert_predicts(train(&kernel, NULL, job), &kernel, &expected, 1e-6);
    assert_round_trips(train(&kernel, NULL, job), &kernel);
}

static void a_row_of_weight_0_is_left_out(void **state)
{
    (void)state;
    double weights[ROWS];
    for (int row = 0; row < ROWS; row++)
        weights[row] = row < ROWS / 2 ? 2 : 0;
    SvmpoolModel *half = train(&(SvmpoolMatrix){ROWS / 2, COLUMNS, .values = x}, NULL,
                               "{\"c\": 2, \"tolerance\": 1e-9}");
    Answers expected = predict(half, &DENSE);
    svmpool_model_free(half);
    assert_predicts(train(&DENSE, weights, "{\"tolerance\": 1e-9}"), &DENSE, &expected, 1e-6);
}

static bool count_down(void *left, const SvmpoolProgress *progress)
{
    assert_non_null(progress->stage);
    assert_in_range(progress->finished, 0, progress->total);
    return (*(int *)left)-- > 0;
}

static void a_call_can_be_cancelled_whenever_it_reports(void **state)
{
    (void)state;
    SvmpoolError error;
    SvmpoolModel *model = NULL;
    int allowed = 0;
    for (; !model; allowed += 1 + allowed / 8) {
        SvmpoolOptions options = {.progress = count_down, .context = &(int){allowed}};
        model = svmpool_train(&DENSE, y, NULL, JOBS[0], &options, &error);
        assert_true(model || error.status == SVMPOOL_CANCELLED);
    }
    assert_true(allowed > 10);

    const SvmpoolOptions cancelled = {.cancel = &(int){1}};
    assert_null(svmpool_train(&DENSE, y, NULL, NULL, &cancelled, &error));
    assert_string_equal(error.code, "cancelled");
    assert_false(svmpool_predict(model, &DENSE, NULL, NULL, NULL, &cancelled, &error));
    assert_int_equal(error.status, SVMPOOL_CANCELLED);
    svmpool_model_free(model);
}

static void assert_refused(bool done, const SvmpoolError *error, const char *code)
{
    assert_false(done);
    assert_string_equal(error->code, code);
    assert_int_equal(error->status, SVMPOOL_INVALID);
}

#define TWO(...) ((const double[2]){__VA_ARGS__})
#define INDICES(...) ((const int32_t[]){__VA_ARGS__})

static void bad_rows_are_refused(void **state)
{
    (void)state;
    const struct {
        SvmpoolMatrix rows;
        const char *code;
    } cases[] = {
        {{2, 1, .values = NULL}, "usage"},
        {{2, 1, x, .value_type = 7}, "usage"},
        {{2, 1, x, INDICES(0, 1, 2), .column = NULL}, "usage"},
        {{2, 1, .values = TWO(1, NAN)}, "not_finite"},
        {{2, 1, (float[]){1, -INFINITY}, .value_type = SVMPOOL_FLOAT32}, "not_finite"},
        {{SIZE_MAX, 1, .values = x}, "too_many_rows"},
        {{2, SIZE_MAX, .values = x}, "too_many_columns"},
        {{2, 4, x, INDICES(-1, 1, 2), .column = column}, "bad_index"},
        {{2, 4, x, INDICES(0, 2, 1), .column = column}, "bad_index"},
        {{2, 4, x, INDICES(0, 1, 2), .column = INDICES(0, 4)}, "bad_index"},
        {{2, 4, x, INDICES(0, 1, 2), .column = INDICES(0, -1)}, "bad_index"},
        {{2, 4, x, INDICES(0, 2, 2), .column = INDICES(1, 1)}, "bad_index"},
    };
    SvmpoolError error;
    SvmpoolModel *model = train(&DENSE, NULL, NULL);
    for (size_t c = 0; c < LENGTH(cases); c++) {
        const SvmpoolMatrix *rows = &cases[c].rows;
        assert_refused(svmpool_train(rows, y, NULL, NULL, NULL, &error), &error, cases[c].code);
        assert_refused(svmpool_predict(model, rows, NULL, NULL, NULL, NULL, &error), &error,
                       cases[c].code);
    }
    for (size_t columns = COLUMNS - 1; columns <= COLUMNS + 1; columns += 2)
        assert_refused(svmpool_predict(model, &(SvmpoolMatrix){2, columns, .values = x}, NULL, NULL,
                                       NULL, NULL, &error),
                       &error, "feature_count");
    assert_refused(svmpool_predict(model, &DENSE, NULL, NULL, *x, NULL, &error), &error,
                   "no_probabilities");
    assert_refused(svmpool_predict(NULL, &DENSE, NULL, NULL, NULL, NULL, &error), &error, "usage");
    assert_refused(svmpool_train(NULL, y, NULL, NULL, NULL, &error), &error, "usage");
    svmpool_model_free(model);
}

static void bad_jobs_are_refused(void **state)
{
    (void)state;
    const struct {
        size_t rows;
        const double *y, *weights;
        const char *job, *code;
    } cases[] = {
        {0, y, NULL, NULL, "no_rows"},
        {2, NULL, NULL, NULL, "no_labels"},
        {2, TWO(1, NAN), NULL, NULL, "not_finite"},
        {2, TWO(1, 1), NULL, "{\"type\": \"c_svc\"}", "one_label"},
        {2, y, TWO(1, -1), NULL, "negative_weight"},
        {2, y, TWO(1, INFINITY), NULL, "not_finite"},
        {2, y, TWO(0, 0), NULL, "no_rows"},
        {2, y, NULL, "{", "malformed_json"},
        {2, y, NULL, "[]", "invalid_parameter"},
        {2, y, NULL, "{\"c\": 0}", "invalid_parameter"},
        {2, y, NULL, "{\"cost\": 1}", "unknown_parameter"},
        {2, y, NULL, "{\"solver\": \"qr\"}", "invalid_parameter"},
        {2, y, NULL, "{\"type\": \"kmeans\"}", "invalid_parameter"},
        {2, y, NULL, "{\"backend\": \"cuda\"}", "unused_parameter"},
        {2, y, NULL, "{\"test_dataset\": \"a\"}", "unused_parameter"},
        {2, y, NULL, "{\"kernel\": \"precomputed\"}", "not_a_kernel"},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        SvmpoolError error;
        SvmpoolMatrix rows = {cases[c].rows, COLUMNS, .values = x};
        assert_refused(
            svmpool_train(&rows, cases[c].y, cases[c].weights, cases[c].job, NULL, &error), &error,
            cases[c].code);
    }
}

static void bad_parts_and_files_are_refused(void **state)
{
    (void)state;
    SvmpoolModel *model = train(&DENSE, NULL, JOBS[0]);
    SvmpoolParts parts[10];
    for (size_t p = 0; p < LENGTH(parts); p++)
        parts[p] = *svmpool_model_parts(model);
    parts[0].type = 9;
    parts[1].classes = 1;
    parts[2].rho = NULL;
    parts[3].labels = (double[]){1, 2, 1};
    parts[4].class_start = (uint64_t[]){0, 2, 1, 1000};
    parts[5].gamma = NAN;
    parts[6].prob_b = NULL;
    parts[7].prob_a = NULL;
    parts[8].density_marks = *x;
    parts[9].kernel = SVMPOOL_PRECOMPUTED; /* with support past the columns */
    SvmpoolError error;
    for (size_t p = 0; p < LENGTH(parts); p++) {
        assert_null(svmpool_model_from_parts(&parts[p], &error));
        assert_int_equal(error.status, SVMPOOL_INVALID);
    }
    assert_refused(svmpool_model_from_bytes("", 0, &error), &error, "malformed_model");
    assert_null(svmpool_model_load("/", &error));
    assert_int_equal(error.status, SVMPOOL_FAILED);
    assert_false(svmpool_model_save(model, SVMPOOL_NATIVE, "/dev/full", &error));
    assert_string_equal(error.code, "disk_full");
    svmpool_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_classifier_learns_its_rows),
        cmocka_unit_test(every_form_of_rows_gives_the_same_model),
        cmocka_unit_test(a_range_of_sparse_rows_is_a_matrix),
        cmocka_unit_test(models_survive_as_bytes_files_and_parts),
        cmocka_unit_test(the_parts_count_columns_from_the_models_first),
        cmocka_unit_test(a_precomputed_kernel_is_a_square_matrix),
        cmocka_unit_test(a_row_of_weight_0_is_left_out),
        cmocka_unit_test(a_call_can_be_cancelled_whenever_it_reports),
        cmocka_unit_test(bad_rows_are_refused),
        cmocka_unit_test(bad_jobs_are_refused),
        cmocka_unit_test(bad_parts_and_files_are_refused),
    };
    return cmocka_run_group_tests(tests, make_rows, NULL);
}
