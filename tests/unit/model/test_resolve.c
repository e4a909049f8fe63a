#include "core/job/types/svm/label_meaning.h"
#include "core/run/row_set.h"
#include "tests/unit/model/fixtures.h"

#define THREE_TO_ONE "{'x': [[1], [2], [3], [4]], 'y': [1, 1, 1, 2]}"

TEST(jobs_that_cannot_work_are_refused)
{
    static const struct {
        const char *dataset, *members, *code, *words;
    } CASES[] = {
        {"4 1:1\n4 1:2\n", "", "one_label", "one_class"},
        {"{'x': [[1], [2]], 'y': [1, 2], 'weight': [1, 0]}", "", "one_label", "weight"},
        {THREE_TO_ONE, "'class_weight': {'2': 0}", "one_label", "weight"},
        {THREE_TO_ONE, "'class_weight': {'3': 1}", "unknown_label", "\"3\""},
        {THREE_TO_ONE, "'class_weight': {'1': 1, '+1.0': 2}", "invalid_parameter", "two weights"},
        {THREE_TO_ONE, "'type': 'nu_svc', 'nu': 0.51", "infeasible_nu", "works is 0.5"},
        {THREE_TO_ONE, "'type': 'nu_svc', 'nu': 0.9, 'class_weight': {'2': 2}", "infeasible_nu",
         "works is 0.8"},
        {"1 1:1\n1 1:2\n1 1:3\n2 1:4\n2 1:5\n", "'type': 'nu_svc', 'nu': 0.8, 'folds': 2",
         "infeasible_nu", "in every fold is 0.6666"},
        {THREE_TO_ONE, "'folds': 5", "too_few_rows", "there are 4"},
        {THREE_TO_ONE, "'folds': 10000", "too_many_fits", "10000"},
        {"1 1:1\n2 1:2\n3 1:3\n", "'type': 'one_class', 'folds': 2", "unsuitable_labels",
         "anomalies"},
        {"4 1:1\n4 1:2\n", "'type': 'one_class', 'positive': 4", "unsuitable_labels", "every row"},
        {THREE_TO_ONE, "'kernel': 'precomputed'", "not_a_kernel", "4 by 1"},
        {"1 0:1 1:1\n2 0:2 1:1\n", "'kernel': 'precomputed'", "not_a_kernel", "row 2"},
        {"1 1:1\n", "'type': 'nu_svr', 'probability': true", "too_few_rows", "two rows"},
        {"a 1:1\nb 1:2\n", "'type': 'epsilon_svr'", "unsuitable_labels", "\"a\""},
        {"[[1], [2]]", "", "no_labels", "c_svc"},
        {"1 1:0\n2 1:0\n", "", "no_features", "zeros"},
        {"1 1:1e200\n2 1:-1e200\n", "", "invalid_parameter", "too large"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Fault fault;
        g_autoptr(Dataset) train = dataset_of(CASES[i].dataset);
        g_autoptr(JobSpec) spec = try_spec(CASES[i].members, &fault);
        json_auto_t *warnings = json_array();
        assert_false(job_spec_resolve(spec, train, NULL, warnings, &fault));
        assert_fault(&fault, CASES[i].code, CASES[i].words);
        assert_int_equal(fault.pointer[0], '/');
    }
}

static double gamma_of(const char *dataset, const char *members)
{
    g_autoptr(Dataset) train = dataset_of(dataset);
    g_autoptr(JobSpec) spec = resolved(members, train);
    return spec->kernel.gamma;
}

TEST(gamma_follows_the_cells_that_the_kernel_sees)
{
    const char *plain = "{'x': [[0, 2], [4, 2], [4, 2]], 'y': [1, 2, 2]}";
    const char *weighted = "{'x': [[0, 2], [4, 2], [9, 9]], 'y': [1, 2, 2], 'weight': [1, 2, 0]}";
    assert_near(gamma_of(plain, ""), 9.0 / 34, 1e-15);
    assert_near(gamma_of(weighted, ""), 9.0 / 34, 1e-15);
    assert_near(gamma_of(plain, "'gamma': 'auto'"), 0.5, 0);
    assert_near(gamma_of(plain, "'scale': 'standard'"), 1, 1e-15); /* one column is constant */
    assert_near(gamma_of(plain, "'scale': 'minmax'"), 9.0 / 4, 1e-14);
    assert_near(gamma_of("1 1:3\n2 1:3\n", ""), 1, 0);
}

static void assert_classes(const char *members, const char *dataset, const char *expected)
{
    Fault fault;
    g_autoptr(Dataset) train = dataset_of(dataset);
    g_autoptr(JobSpec) spec = resolved(members, train);
    g_auto(Classes) classes = {0};
    assert_true(classes_find(&classes, spec, train, &fault));
    json_auto_t *labels = json_array();
    for (size_t c = 0; c < classes.count; c++)
        json_array_append_new(labels, label_json(&classes.labels, c));
    assert_json(labels, expected);
}

TEST(classes_come_in_libsvm_order)
{
    const char *libsvm = "'conventions': 'libsvm'";
    assert_classes(libsvm, "3 1:1\n1 1:2\n2 1:3\n", "[3, 1, 2]");
    assert_classes(libsvm, "-1 1:1\n1 1:2\n", "[1, -1]");
    assert_classes(libsvm, "-1 1:1\n1 1:2\n0 1:3\n", "[-1, 1, 0]");
    assert_classes(libsvm,
                   "{'x': [[1], [2], [3], [4]], 'y': ['a', 'b', 'c', 'a'], 'weight': [0, 0, 1, 1]}",
                   "['c', 'a']");
}

TEST(classes_are_sorted_and_the_positive_one_leads)
{
    assert_classes("", "30 1:1\n4 1:2\n-2 1:3\n", "[-2, 4, 30]");
    assert_classes("", "0 1:1\n1 1:2\n1 1:3\n", "[1, 0]");
    assert_classes("", "No 1:1\nYES 1:2\nYES 1:3\n", "['YES', 'No']");
    assert_classes("", "true 1:1\ntrue 1:2\nfalse 1:3\n", "['true', 'false']");
    assert_classes("", "2 1:1\n2 1:2\n1 1:3\n", "[1, 2]");
    assert_classes("", "ham 1:1\nham 1:2\nspam 1:3\n", "['spam', 'ham']");
    assert_classes("", "{'x': [[1], [2], [3]], 'y': ['a', 'b', 'b'], 'weight': [3, 1, 1]}",
                   "['b', 'a']");
    assert_classes("'positive': 'HAM'", "ham 1:1\nham 1:2\nspam 1:3\n", "['ham', 'spam']");
    assert_classes("'positive': false", "0 1:1\n1 1:2\n", "[0, 1]");
}

typedef int RowsAt(int place, int values);

static int flat(int place G_GNUC_UNUSED, int values G_GNUC_UNUSED)
{
    return 30;
}
static int single(int place G_GNUC_UNUSED, int values G_GNUC_UNUSED)
{
    return 1;
}
static int ragged(int place, int values G_GNUC_UNUSED)
{
    return 8 + place * 37 % 41;
}
static int sparse(int place, int values G_GNUC_UNUSED)
{
    return 1 + place * 37 % 5;
}
static int falling(int place, int values G_GNUC_UNUSED)
{
    return 1 + (int)(500 * exp(-place / 5.0));
}
static int bell(int place, int values)
{
    return 5 + (int)(500 * exp(-pow(6.0 * place / values - 3, 2) / 2));
}

TEST(labels_are_classes_or_quantities)
{
    static const struct {
        double first, step;
        RowsAt *rows;
        int values;
        LabelMeaning meaning;
    } CASES[] = {
        {0.5, 7, single, 2, LABEL_NAMES_CLASSES},   {0.2, 0.6, flat, 3, LABEL_NAMES_CLASSES},
        {3, 1, bell, 7, LABEL_NAMES_CLASSES},       {200, 101, ragged, 8, LABEL_NAMES_CLASSES},
        {1, 1, ragged, 300, LABEL_NAMES_CLASSES},   {100, 10, flat, 50, LABEL_NAMES_CLASSES},
        {0.5, 0.5, flat, 10, LABEL_IS_QUANTITY},    {1e5, 1e4, single, 15, LABEL_IS_QUANTITY},
        {1e5, 100, sparse, 236, LABEL_IS_QUANTITY}, {0, 1, bell, 101, LABEL_IS_QUANTITY},
        {1, 1, single, 1001, LABEL_IS_QUANTITY},    {18, 1, ragged, 60, LABEL_IS_UNCLEAR},
        {0, 1, falling, 8, LABEL_NAMES_CLASSES},    {0, 1, sparse, 15, LABEL_NAMES_CLASSES},
        {1, 1, bell, 17, LABEL_IS_QUANTITY},        {0.1, 0.1, bell, 17, LABEL_IS_QUANTITY},
        {10, 10, bell, 17, LABEL_IS_QUANTITY},      {0, 1, falling, 22, LABEL_NAMES_CLASSES},
        {0, 1, falling, 40, LABEL_IS_UNCLEAR},      {1, 1, sparse, 100, LABEL_IS_UNCLEAR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int place = 0; place < CASES[i].values; place++)
            for (int row = 0; row < CASES[i].rows(place, CASES[i].values); row++)
                g_string_append_printf(text, "%g 1:1\n", CASES[i].first + place * CASES[i].step);
        g_autoptr(Dataset) train = accepted(text->str);
        if (label_meaning(train) != CASES[i].meaning)
            fail_msg("case %zu", i);
    }
}

TEST(a_wide_matrix_is_measured_on_a_sample_of_its_columns)
{
    const int columns = 300000;
    g_autoptr(GString) text = g_string_new("1 1:1\n2");
    for (int c = 1; c <= columns; c++)
        g_string_append_printf(text, " %d:%d", 7 * c, c);
    assert_near(gamma_of(text->str, "'scale': 'standard'") * columns, 1, 0.02);
    assert_near(gamma_of("1 1:1\n2 2000000000:5\n", "'scale': 'standard'"), 0.5, 1e-12);
}

TEST(folds_are_stratified_and_seeded)
{
    const size_t folds = 4;
    Fault fault;
    g_autoptr(Dataset) train = clouds(103, 3);
    g_autoptr(JobSpec) spec = resolved("", train);
    g_auto(Classes) classes = {0};
    g_auto(RowSet) sample = {0};
    assert_true(classes_find(&classes, spec, train, &fault));
    assert_true(row_set_all(&sample, &classes, spec, train, &fault));

    g_autofree uint32_t *fold = assign_folds(&sample, folds, 1, &fault);
    g_autofree uint32_t *same = assign_folds(&sample, folds, 1, &fault);
    g_autofree uint32_t *other = assign_folds(&sample, folds, 2, &fault);
    assert_memory_equal(fold, same, sample.count * sizeof *fold);
    assert_memory_not_equal(fold, other, sample.count * sizeof *fold);

    for (size_t held = 0; held < folds; held++) {
        g_auto(RowSet) out = {0}, rest = {0};
        assert_true(row_set_split(&sample, fold, held, &out, &rest, &fault));
        assert_in_range(out.count, 25, 26);
        for (size_t c = 0; c < sample.classes; c++)
            assert_in_range(row_set_class_size(&sample, c) - row_set_class_size(&rest, c), 8, 9);
    }
}

static bool warns(const Dataset *train, const char *members, const char *code)
{
    Fault fault;
    g_autoptr(JobSpec) spec = try_spec(members, &fault);
    json_auto_t *warnings = json_array();
    assert_true(job_spec_resolve(spec, train, NULL, warnings, &fault));
    return has_warning(warnings, code);
}

TEST(doubtful_jobs_get_warnings)
{
    g_autoptr(Dataset) unscaled = accepted("1 1:1000 2:1\n1 1:5000 2:2\n2 1:9000 2:3\n");
    assert_true(warns(unscaled, "'gamma': 1", "unequal_scales"));
    assert_false(warns(unscaled, "", "unequal_scales"));
    assert_false(warns(unscaled, "'scale': 'standard'", "unequal_scales"));
    assert_true(warns(unscaled, "'folds': 2", "rare_class"));
    assert_false(warns(unscaled, "", "rare_class"));

    g_autoptr(Dataset) quantities = clouds(60, 30);
    assert_true(warns(quantities, "'type': 'c_svc'", "many_classes"));
    g_autoptr(Dataset) lopsided = dataset_of("{'x': [[1, 0.5], [0.1, 1]], 'y': [1, 2]}");
    assert_true(warns(lopsided, "'kernel': 'precomputed'", "asymmetric_kernel"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_that_cannot_work_are_refused),
        cmocka_unit_test(gamma_follows_the_cells_that_the_kernel_sees),
        cmocka_unit_test(classes_come_in_libsvm_order),
        cmocka_unit_test(classes_are_sorted_and_the_positive_one_leads),
        cmocka_unit_test(labels_are_classes_or_quantities),
        cmocka_unit_test(a_wide_matrix_is_measured_on_a_sample_of_its_columns),
        cmocka_unit_test(folds_are_stratified_and_seeded),
        cmocka_unit_test(doubtful_jobs_get_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
