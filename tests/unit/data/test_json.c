#include "tests/unit/data/checks.h"

#include <string.h>

/* JSON with apostrophes for its quotes. */
static char *json(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

TEST(every_spelling_equals_the_libsvm_text)
{
    static const char *const SAME[] = {
        "{'x': [[0.5, 0, 1], [0, -2, 0]], 'y': [1, -1], 'weight': null}",
        "\357\273\277\r\n {'Y': [true, -1], 'X': [['0.5', false, true], [0, -2, 0]]}\n",
        "{'x': [{'3': 1, '1': 5e-1}, {'2': -2, '3': 0}], 'y': [1, -1]}",
    };
    g_autoptr(Dataset) clean = accepted("1 1:0.5 3:1\n-1 2:-2\n");
    for (size_t s = 0; s < G_N_ELEMENTS(SAME); s++) {
        g_autofree char *text = json(SAME[s]);
        g_autoptr(Dataset) dataset = accepted(text);
        assert_int_equal(dataset->format, DATASET_JSON);
        assert_int_equal(dataset->positional, s < 2);
        assert_int_equal(dataset->dense, s < 2);
        assert_same_rows(clean, dataset);
    }
}

TEST(positions_start_where_the_options_say)
{
    const char *text = "[[7, 0, 0]]";
    for (unsigned base = 0; base < 2; base++) {
        g_autoptr(Dataset) dataset =
            accepted_as(text, strlen(text), (DatasetOptions){.zero_based = !base});
        assert_int_equal(dataset->base, base);
        assert_true(row_value(&dataset->x, 0, base) == 7);
        assert_int_equal(dataset->features, 3);
        assert_null(dataset->y);
    }
}

TEST(reads_weights_and_text_labels)
{
    g_autofree char *text = json("{'weight': [0, 2.5], 'x': [{}, {}], 'y': ['1', 'caf\\u00e9 2']}");
    g_autoptr(Dataset) dataset = accepted(text);
    assert_memory_equal(dataset->weight, ((double[]){0, 2.5}), 2 * sizeof(double));
    assert_int_equal(dataset->labels, LABELS_TEXT);
    assert_string_equal(dataset->label_names[0], "1");
    assert_string_equal(dataset->label_names[1], "café 2");
}

TEST(faults_point_at_the_value)
{
    static const struct {
        const char *text, *code, *words, *pointer;
    } CASES[] = {
        {"{'x': [[1, 2], [3, null]]}", "wrong_type", "null", "/x/1/1"},
        {"{'x': [[1, [2]]]}", "wrong_type", "a list", "/x/0/1"},
        {"{'x': [1, 2]}", "wrong_type", "a row", "/x/0"},
        {"{'x': {'a': 1}}", "wrong_type", "an object", "/x"},
        {"[[1], ['abc']]", "bad_number", "abc", "/1/0"},
        {"{'x': [{'7': 1e999}]}", "not_finite", "1e999", "/x/0/7"},
        {"{'x': [[1, 2], [3]]}", "ragged_rows", "length 1", "/x/1"},
        {"{'x': [[1], {'1': 1}]}", "mixed_rows", "all lists", "/x/1"},
        {"{'x': [{'1': 1, '01': 2}]}", "duplicate_index", "twice", "/x/0"},
        {"{'x': [{'1': 1, 'age': 1}]}", "bad_index", "age", "/x/0"},
        {"[{'a/b': {}}]", "wrong_type", "an object", "/0/a~1b"},
        {"[{'age': 1, 'Age': 2}]", "duplicate_key", "twice", "/0/Age"},
        {"{'x': [[1]], 'X': [[1]]}", "duplicate_key", "twice", "/x"},
        {"{'x': [[1]], 'labels': [1]}", "unknown_key", "labels", ""},
        {"{'x': [[1], [2]], 'y': [1, '1']}", "mixed_labels", "text", "/y/1"},
        {"{'x': [[1]], 'weight': [true]}", "wrong_type", "true", "/weight/0"},
        {"{'x': [[1]], 'y': ['']}", "missing_label", "empty", "/y/0"},
        {"{'x': [[1]], 'y': ['a\\u0000b']}", "bad_label", "\\x00", "/y/0"},
        {"{'x': [[1]], 'y': []}", "length_mismatch", "empty", "/y"},
        {"{'x': [[1]], 'y': [1, 2]}", "length_mismatch", "labels is 2", ""},
        {"{'x': [[1], [2]], 'weight': [1]}", "length_mismatch", "weights is 1", ""},
        {"{'x': [[1]], 'weight': [-1]}", "negative_weight", "-1", "/weight/0"},
        {"{'x': [[1]], 'weight': [0]}", "no_rows", "weight", ""},
        {"{'x': []}", "no_rows", "no rows", ""},
        {"{'x': [[1]]", "bad_json", "EOF", ""},
        {"[[1]] [[2]]", "bad_json", "trailing", ""},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autofree char *text = json(CASES[c].text);
        Fault fault = refused(text, CASES[c].code, CASES[c].words);
        assert_string_equal(fault.pointer, CASES[c].pointer);
    }
}

TEST(broken_syntax_has_a_line_and_column)
{
    Fault fault = refused("[[1, 2],\n [3, NaN]]", "bad_json", "missing values");
    assert_int_equal(fault.line, 2);
    assert_int_equal(fault.column, 6);
}

TEST(half_a_surrogate_pair_is_refused_wherever_a_block_ends)
{
    static const char *const HALVES[] = {"\\ud83d",        "\\ude00",    "\\ud83dx",
                                         "\\ud83d\\u0041", "\\ud83d\\n", "\\ud83d\\ud83d\\ude00"};
    for (int spaces = 65505; spaces < 65520; spaces++) {
        for (size_t h = 0; h < G_N_ELEMENTS(HALVES); h++) {
            g_autofree char *text =
                g_strdup_printf("{\"x\": [[1]], \"y\": [%*s\"%s\"]}", spaces, "", HALVES[h]);
            refused(text, "bad_json", "surrogate");
        }
        g_autofree char *whole =
            g_strdup_printf("{\"x\": [[1]], \"y\": [%*s\"\\ud83d\\uDE00\\\\ud83d\"]}", spaces, "");
        g_autoptr(Dataset) dataset = accepted(whole);
        assert_string_equal(dataset->label_names[0], "😀\\ud83d");
    }
    refused("[{\"\\ud83d\": 1}]", "bad_json", "surrogate");
}

TEST(endless_nesting_and_endless_strings_are_refused)
{
    g_autofree char *text = g_strnfill(2 << 20, '[');
    refused(text, "wrong_type", "a list");
    text[2] = '"';
    refused(text, "value_too_long", "1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_equals_the_libsvm_text),
        cmocka_unit_test(positions_start_where_the_options_say),
        cmocka_unit_test(reads_weights_and_text_labels),
        cmocka_unit_test(faults_point_at_the_value),
        cmocka_unit_test(broken_syntax_has_a_line_and_column),
        cmocka_unit_test(half_a_surrogate_pair_is_refused_wherever_a_block_ends),
        cmocka_unit_test(endless_nesting_and_endless_strings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
