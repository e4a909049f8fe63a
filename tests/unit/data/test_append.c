/* Appended datasets, against the same rows read at once. */
#include "tests/unit/data/table_checks.h"

#include <glib/gstdio.h>

#include "core/data/append.h"
#include "core/data/statistics.h"

/* Appends the texts in turn. Returns the paths of the files, the last one first. */
static GPtrArray *store_chain(const char *folder, char **texts, const char *query)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *first = options_of(query);
    Fault fault;
    for (; *texts; texts++) {
        const char *path = paths->len ? paths->pdata[0] : NULL;
        g_autoptr(Dataset) earlier = path ? dataset_open(path, &fault) : NULL;
        DatasetOptions options = {folder, .max_bytes = DATASET_MAX_BYTES,
                                  .table = path ? NULL : first, .earlier = earlier};
        g_autoptr(Dataset) piece = accepted_as(*texts, strlen(*texts), options);
        g_autoptr(Dataset) outline = path ? dataset_append(path, piece, &options, &fault) : NULL;
        g_autofree char *name = dataset_key(path ? outline : piece);
        g_ptr_array_insert(paths, 0, g_build_filename(folder, name, NULL));
        assert_true(dataset_publish(path ? outline : piece, paths->pdata[0], &fault));
    }
    return paths;
}

static void assert_joined(const char *path, const Dataset *expected)
{
    Fault fault;
    g_autoptr(Dataset) outline = dataset_open(path, &fault);
    g_autoptr(Dataset) whole = dataset_join(path, &(DatasetOptions){0}, &fault);
    assert_true(outline->is_outline && !whole->is_outline && dataset_verify(outline, &fault));
    assert_same_rows(whole, expected);
    assert_true(matrix_is_dense(&whole->x) == matrix_is_dense(&expected->x) &&
                !whole->x.value32 == !expected->x.value32);
    assert_true(outline->x.rows == expected->x.rows && outline->nonzeros == expected->nonzeros);
    assert_int_equal(!outline->group, !expected->group);
    assert_int_equal(dataset_statistics(outline, &fault)->groups,
                     dataset_statistics(expected, &fault)->groups);
}

/* Puts the files end to end in the first one, as a remote worker has them. */
static void bundle(const GPtrArray *paths)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t p = 0; p < paths->len; p++) {
        g_autofree char *bytes = NULL;
        size_t size;
        assert_true(g_file_get_contents(paths->pdata[p], &bytes, &size, NULL));
        while (all->len % CHAIN_ALIGNMENT)
            g_string_append_c(all, '\0');
        g_string_append_len(all, bytes, (gssize)size);
        g_unlink(paths->pdata[p]);
    }
    assert_true(g_file_set_contents(paths->pdata[0], all->str, (gssize)all->len, NULL));
}

/* The text is cut at each "|". */
static void check_chain(const char *text, const char *query)
{
    g_auto(GStrv) texts = g_strsplit(text, "|", -1);
    g_autofree char *folder = g_dir_make_tmp("svmpool-XXXXXX", NULL), *all = g_strjoinv("", texts);
    json_auto_t *options = options_of(query);
    g_autoptr(Dataset) expected = accepted_as(all, strlen(all), (DatasetOptions){.table = options});
    g_autoptr(GPtrArray) paths = store_chain(folder, texts, query);
    assert_joined(paths->pdata[0], expected);
    bundle(paths);
    assert_joined(paths->pdata[0], expected);
    g_unlink(paths->pdata[0]);
    assert_int_equal(g_rmdir(folder), 0);
}

TEST(libsvm_text_may_be_cut_anywhere)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(GString) text = random_libsvm(seed, 60);
        for (size_t at = text->len - 1, line = 0; at > 0; at--)
            if (text->str[at - 1] == '\n' && ++line % (7 + 9 * seed) == 0)
                g_string_insert_c(text, (gssize)at, '|');
        check_chain(text->str, "");
    }
    check_chain("1 1:1 2:2\n|2 1:3 2:4\n", "");
    check_chain("1\n|2 0:1\n|1e300 5:0\n", "");
}

TEST(pieces_may_differ_in_form_and_width)
{
    check_chain("1 1:1 2:2\n|2 1:0.1 2:4\n|1 1:5 2:6\n", "");
    check_chain("1 1:1 2:2\n|2 1:3 2:4 90:5\n", "");
    check_chain("1 1:1 2:2 3:3 4:4\n|2 0:9 1:3 2:4 3:5 4:6 5:7\n|1 1:1 2:2 3:3 4:4 5:5\n", "");
    check_chain("1 5:1\n|2 1:1 2:2 3:3 4:4 5:5\n1 1:1 2:2 3:3 4:4 5:6\n2 1:7 2:2 3:3 4:4 5:5\n"
                "1 1:1 2:2 3:3 4:4 5:5\n2 1:1 2:2 3:3 4:4 5:6\n1 1:7 2:2 3:3 4:4 5:5\n",
                "");
}

TEST(a_table_may_be_cut_anywhere)
{
    check_chain("a,b,y\n1, red,no\n|2,blue,\n3,Red,yes\n|a,b,y\n4.5,amber,no\n", "label=y");
    check_chain("1,red,no\n2,red,yes\n|3,blue,no\n", "label=3");
    check_chain("g,day,w,y\np,13/01/2024,1,0\n|q,01/02/2024,2,1\n|p,,1,1\n",
                "label=y&group=g&weight=w");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libsvm_text_may_be_cut_anywhere),
        cmocka_unit_test(pieces_may_differ_in_form_and_width),
        cmocka_unit_test(a_table_may_be_cut_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
