#include "tests/unit/data/checks.h"

#include <math.h>
#include <string.h>

static const char CLEAN[] = "1 1:0.5 3:2\n-1 2:-1e-3\n1\n";

TEST(reads_rows_labels_and_summary)
{
    g_autoptr(Dataset) dataset = accepted(CLEAN);
    assert_int_equal(dataset->x.rows, 3);
    assert_memory_equal(dataset->x.start, ((uint64_t[]){0, 2, 3, 3}), 4 * sizeof(uint64_t));
    assert_memory_equal(dataset->x.column, ((uint32_t[]){1, 3, 2}), 3 * sizeof(uint32_t));
    assert_memory_equal(dataset->x.value, ((double[]){0.5, 2, -1e-3}), 3 * sizeof(double));
    assert_memory_equal(dataset->y, ((double[]){1, -1, 1}), 3 * sizeof(double));
    assert_memory_equal(dataset->classes, ((DatasetClass[]){{1, 2}, {-1, 1}}),
                        2 * sizeof(DatasetClass));
    assert_int_equal(dataset->features, 3);
    assert_int_equal(dataset->x.columns, 4);
    assert_null(dataset->weight);
    assert_false(dataset->dense || dataset->positional);
}

TEST(files_as_people_save_them_equal_the_clean_one)
{
    static const char *const SAME[] = {
        "\357\273\2771 1:0.5 3:2\n\357\273\277-1 2:-1e-3\n1\n",
        "1 1:0.5 3:2\r\n-1 2:-1e-3\r\n1\r\n",
        "1 1:0.5 3:2\r-1 2:-1e-3\r1",
        "\n \t\n1 1:0.5 3:2\n\n-1 2:-1e-3\n1\n\n\n",
        "# title\n1 1:0.5 3:2 # at 12:30\n-1 2:-1e-3#x\n1 # a, b\n",
        "  +1\t1:.5  3:2. \n-1.0 2:-1E-03\t\n1e0 \n",
        "1 qid:7 3:+2 1:0.5\n-1 qid:7 1:0 2: -0.001\n1 qid:8 3:-0\n",
        "01 001:0.5 3:002\n-1 2:-1e-3 3:1e-999\n1\n",
    };
    g_autoptr(Dataset) clean = accepted(CLEAN);
    for (size_t s = 0; s < G_N_ELEMENTS(SAME); s++) {
        g_autoptr(Dataset) dataset = accepted(SAME[s]);
        assert_same_rows(clean, dataset);
    }
}

TEST(faults_name_line_column_and_token)
{
    static const struct {
        const char *second_line, *code, *words;
        uint64_t column;
    } CASES[] = {
        {"1 2:1 1:1 2:6", "duplicate_index", "\"2:6\"", 11},
        {"1 1:nan", "not_finite", "\"1:nan\"", 3},
        {"1 1:-Infinity", "not_finite", "\"1:-Infinity\"", 3},
        {"1 1:1e999", "not_finite", "\"1:1e999\"", 3},
        {"1 1:0,9", "bad_number", "decimal point", 3},
        {"1 1:0x10", "bad_number", "\"0x10\"", 3},
        {"1 1:+-1", "bad_number", "\"+-1\"", 3},
        {"1 1:1\302\2402:1", "bad_number", "\\xc2\\xa0", 3},
        {"1 1:0.5 2", "bad_pair", "\"2\"", 9},
        {"1 1: 2:3", "bad_pair", "\"1:\"", 3},
        {"1 2147483648:1", "bad_index", "\"2147483648\"", 3},
        {"1 18446744073709551617:1", "bad_index", "18446744073709551617", 3},
        {"1 -1:1", "bad_index", "\"-1\"", 3},
        {"1 :1", "bad_index", "\":1\"", 3},
        {"1 0.9 0.8", "looks_like_table", "table", 1},
        {"yes,0.9,0.8", "looks_like_table", "table", 1},
        {"My measurements", "bad_pair", "title", 1},
        {"NaN 1:1", "not_finite", "label", 1},
        {"1,2 1:1", "bad_label", "\"1,2\"", 1},
        {"9007199254740993 1:1", "bad_label", "too many digits", 1},
        {"yes 1:1", "mixed_labels", "\"yes\"", 1},
        {"\377 1:1", "bad_label", "\\xff", 1},
        {" 1:1 2:1", "missing_label", "line 1", 2},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autofree char *text = g_strdup_printf("1 1:1\r\n%s\r\n1 1:1\r\n", CASES[c].second_line);
        Fault fault = refused(text, CASES[c].code, CASES[c].words);
        assert_int_equal(fault.kind, FAULT_MALFORMED);
        assert_int_equal(fault.line, 2);
        assert_int_equal(fault.column, CASES[c].column);
    }
}

TEST(other_files_are_named)
{
    refused("", "no_rows", "no rows");
    refused("heart_scale", "no_rows", "@");
    refused("# nothing\n\n", "no_rows", "no rows");
    refused("1 1:0.9 2:0.8-1 1:0.7 2:1", "bad_number", "--data-binary");
    refused("PK\003\004", "not_text", "ZIP");
    refused_as("\377\3761\0", 4, (DatasetOptions){0}, "not_text", "UTF-16");
    refused_as("{}", 2, (DatasetOptions){.format = DATASET_LIBSVM}, "wrong_format", "JSON");
}

TEST(labels_are_kept_as_written)
{
    g_autoptr(Dataset) text = accepted("yes 1:1\nC# 1:2\nyes 1:3\n");
    assert_int_equal(text->class_count, 2);
    assert_string_equal(text->label_names[(size_t)text->y[1]], "C#");

    g_autoptr(Dataset) numbers = accepted("3000000001\n3000000002\n0.2\n0\n-0\n9007199254740992");
    assert_int_equal(numbers->class_count, 5);
    json_auto_t *large = dataset_label_json(numbers, numbers->y[1]);
    assert_int_equal(json_integer_value(large), 3000000002);

    g_autoptr(Dataset) none = accepted("1:1 2:1\n2:5\n");
    assert_int_equal(none->labels, LABELS_NONE);
    assert_null(none->y);
}

TEST(the_class_limit_refuses_text_and_turns_numbers_into_targets)
{
    DatasetOptions two = {.max_classes = 2};
    g_autoptr(Dataset) classes = accepted_as("1\n2\n1", 5, two);
    assert_int_equal(classes->class_count, 2);
    g_autoptr(Dataset) targets = accepted_as("1\n2\n3\n1", 7, two);
    assert_int_equal(targets->class_count, 0);
    assert_true(targets->y[2] == 3);
    assert_int_equal(refused_as("a\nb\nc", 5, two, "too_many_classes", "2").kind, FAULT_LIMIT);
}

TEST(width_follows_the_columns_named)
{
    g_autoptr(Dataset) from_zero = accepted("1 0:0 1:1\n-1 0:0 1:0\n");
    assert_int_equal(from_zero->base, 0);
    assert_int_equal(from_zero->features, 2);
    assert_true(from_zero->dense);
    g_autoptr(Dataset) wide = accepted("1 2147483647:1\n");
    assert_int_equal(wide->x.columns, UINT64_C(1) << 31);
}

TEST(every_double_survives)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("1");
    enum {
        COUNT = 5000
    };
    static double values[COUNT];
    for (int v = 0; v < COUNT; v++) {
        double unit = g_rand_double_range(random, 0.5, 1);
        values[v] = v % 2 ? ldexp(v % 3 ? unit : -unit, g_rand_int_range(random, -1070, 1024))
                          : ceil(ldexp(unit, g_rand_int_range(random, 1, 80)));
        g_string_append_printf(text, v % 2 ? " %d:%.17g" : " %d:%.0f", v + 1, values[v]);
    }
    g_autoptr(Dataset) dataset = accepted(text->str);
    assert_memory_equal(dataset->x.value, values, sizeof values);
    assert_true(isfinite(dataset->variance));
}

TEST(variance_counts_zeros_and_survives_a_large_mean)
{
    g_autoptr(Dataset) sparse = accepted("1 1:4\n1 2:2\n1\n");
    assert_true(fabs(sparse->variance - 14.0 / 6) < 1e-14);
    g_autoptr(Dataset) shifted = accepted("1 1:1700000000\n1 1:1700000001\n1 1:1700000002\n");
    assert_true(fabs(shifted->variance - 2.0 / 3) < 1e-9);
}

TEST(warns_of_what_spoils_models)
{
    assert_warnings("1 1:1 2:0.5\n-1 1:3 2:0.1\n", "");
    assert_warnings("1 1:90000 2:0.5\n-1 1:20000 2:0.1\n", "unequal_scales");
    assert_warnings("1 1:1 2:1e-9\n-1 1:3\n1 1:2\n", "unequal_scales");
    assert_warnings("1 1:1 300:1e-9\n-1 1:3\n1 1:2\n", "");
    assert_warnings("Yes 1:1\nyes 1:2\n", "similar_labels");
    assert_warnings("Flowers\na 1:1\na 1:2\na 1:3\nb 1:4\nb 1:5\nb 1:6\n", "rare_class");
    assert_warnings("1 1:0\n-1\n", "no_features");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_rows_labels_and_summary),
        cmocka_unit_test(files_as_people_save_them_equal_the_clean_one),
        cmocka_unit_test(faults_name_line_column_and_token),
        cmocka_unit_test(other_files_are_named),
        cmocka_unit_test(labels_are_kept_as_written),
        cmocka_unit_test(the_class_limit_refuses_text_and_turns_numbers_into_targets),
        cmocka_unit_test(width_follows_the_columns_named),
        cmocka_unit_test(every_double_survives),
        cmocka_unit_test(variance_counts_zeros_and_survives_a_large_mean),
        cmocka_unit_test(warns_of_what_spoils_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
