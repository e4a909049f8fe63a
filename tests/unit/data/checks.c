#include "tests/unit/data/checks.h"

#include <string.h>

Dataset *accepted_as(const void *bytes, size_t size, DatasetOptions options)
{
    Fault fault;
    Dataset *dataset = dataset_read(bytes, size, &options, &fault);
    if (!dataset)
        fail_msg("refused as %s: %s", fault.code, fault.message);
    return dataset;
}

Dataset *accepted(const char *text)
{
    return accepted_as(text, strlen(text), (DatasetOptions){0});
}

Fault refused_as(const void *bytes, size_t size, DatasetOptions options, const char *code,
                 const char *words)
{
    Fault fault = {0};
    g_autoptr(Dataset) dataset = dataset_read(bytes, size, &options, &fault);
    if (dataset)
        fail_msg("accepted, though %s was due: %.*s", code, (int)MIN(size, 80),
                 (const char *)bytes);
    if (strcmp(fault.code, code) != 0 ||
        !(strstr(fault.message, words) || strstr(fault.advice, words)))
        fail_msg("%s (%s) was due, not %s: %s. %s", code, words, fault.code, fault.message,
                 fault.advice);
    assert_true(g_utf8_validate(fault.message, -1, NULL));
    return fault;
}

Fault refused(const char *text, const char *code, const char *words)
{
    return refused_as(text, strlen(text), (DatasetOptions){0}, code, words);
}

static void assert_same_array(const double *a, const double *b, size_t count)
{
    assert_int_equal(a == NULL, b == NULL);
    if (a)
        assert_memory_equal(a, b, count * sizeof *a);
}

void assert_same_rows(const Dataset *a, const Dataset *b)
{
    size_t rows = a->x.rows;
    assert_int_equal(rows, b->x.rows);
    assert_int_equal(a->x.columns, b->x.columns);
    assert_int_equal(a->nonzeros, b->nonzeros);
    assert_int_equal(a->nonzeros, matrix_nonzeros(&a->x));
    for (size_t row = 0; row < rows; row++) {
        RowEntry p = row_entries(&a->x, row), q = row_entries(&b->x, row);
        while (next_entry(&p)) {
            assert_true(next_entry(&q) && p.column == q.column);
            assert_memory_equal(&p.value, &q.value, sizeof p.value);
        }
        assert_false(next_entry(&q));
    }
    assert_same_array(a->y, b->y, rows);
    assert_same_array(a->weight, b->weight, rows);

    assert_int_equal(a->base, b->base);
    assert_int_equal(a->features, b->features);
    assert_true(a->variance == b->variance);
    assert_true(a->widest.range == b->widest.range && a->narrowest.range == b->narrowest.range);
    assert_int_equal(a->labels, b->labels);
    assert_int_equal(a->class_count, b->class_count);
    assert_memory_equal(a->classes, b->classes, a->class_count * sizeof *a->classes);
    for (size_t c = 0; a->labels == LABELS_TEXT && c < a->class_count; c++)
        assert_string_equal(a->label_names[c], b->label_names[c]);
}

void assert_warnings(const char *text, const char *codes)
{
    g_autoptr(Dataset) dataset = accepted(text);
    json_auto_t *description = dataset_describe(dataset);
    assert_non_null(description);
    g_autoptr(GString) found = g_string_new(NULL);
    size_t w;
    json_t *warning;
    json_array_foreach (json_object_get(description, "warnings"), w, warning)
        g_string_append_printf(found, w ? " %s" : "%s",
                               json_string_value(json_object_get(warning, "code")));
    assert_string_equal(found->str, codes);
}

GString *random_libsvm(uint32_t seed, size_t rows)
{
    static const char *const LABELS[] = {"ash", "birch", "cèdre"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(NULL);
    for (size_t r = 0; r < rows; r++) {
        g_string_append(text, LABELS[g_rand_int_range(random, 0, 3)]);
        for (int c = 0; (c += g_rand_int_range(random, 1, 9)) <= 40;)
            g_string_append_printf(text, " %d:%d", c, g_rand_int_range(random, -99, 999));
        g_string_append(text, "\r\n");
    }
    return text;
}
