/* Which rows and columns of a table are data, and which are identifiers, notes or totals. */
#include "tests/unit/data/table_checks.h"

#include <math.h>
#include <string.h>

static char *shuffled(char **rows, GRand *random)
{
    for (int r = (int)g_strv_length(rows) - 1; r > 1; r--) {
        int other = g_rand_int_range(random, 1, r + 1);
        char *row = rows[r];
        rows[r] = rows[other];
        rows[other] = row;
    }
    return g_strjoinv("\n", rows);
}

TEST(nothing_that_is_inferred_depends_on_the_order_of_rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("n,tie,many,code,size,y");
    for (int r = 0; r < 128; r++) {
        char many[] = "abcdef";
        for (int letter = 0; letter < 6; letter++)
            many[letter] -= (r >> letter & 1) * ('a' - 'A');
        g_string_append_printf(text, "\n%d,%s,%s,%s%d,%s,%s", r + 1, r % 2 ? "no" : "No", many,
                               r < 20 ? "x" : "", r, r % 3 ? "10" : (r % 2 ? "9" : "big"),
                               r % 2 ? "b" : "a");
    }
    g_autoptr(Dataset) first = table(text->str, "label=y");
    assert_string_equal(first->table->features[0].categories[0], "No");
    assert_string_equal(first->table->features[2].categories[0], "9");
    g_auto(GStrv) rows = g_strsplit(text->str, "\n", -1);
    for (int round = 0; round < 20; round++) {
        g_autofree char *reordered = shuffled(rows, random);
        g_autoptr(Dataset) other = table(reordered, "label=y");
        for (const char *const *key = (const char *[]){"columns", "spellings", "id", NULL}; *key;
             key++)
            assert_true(json_equal(json_object_get(first->table->json, *key),
                                   json_object_get(other->table->json, *key)));
    }
}

TEST(identifiers_are_told_from_quantities)
{
    static const struct {
        const char *name;
        int first, step, rows, values;
        bool identifies;
    } CASES[] = {
        {"RowNumber", 1, 1, 400, 400, true},
        {"k", 5001, 1, 9000, 9000, true},
        {"k", 0, 1, 320, 400, true},
        {"account_no", 70000, 13, 3000, 3000, true},
        {"PID", 526301100, 977, 50, 50, true},
        {"SK_ID_CURR", 100002, 3, 50, 50, true},
        {"customerid", 17, 41, 50, 50, true},
        {"Invoice Number", 17, 41, 50, 50, true},
        {"k", 1, 1, 400, 300, false},
        {"k", 1, 1, 9000, 7000, false},
        {"k", 90000, 250, 400, 400, false},
        {"price", 100, 1, 400, 400, false},
        {"Jahr", 1950, 1, 70, 70, false},
        {"paid", 17, 41, 50, 50, false},
        {"HUMID", 17, 3, 25, 25, false},
        {"room_no", 1, 1, 400, 9, false},
        {"reynolds_number", 9, 7, 50, 50, false},
        {"k", 1, 1, 10, 10, false},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) text = g_string_new(CASES[c].name);
        g_string_append(text, ",a,y\n");
        for (int r = 0; r < CASES[c].rows; r++)
            g_string_append_printf(text, "%d,%d,u\n",
                                   CASES[c].first + CASES[c].step * (r * 101 % CASES[c].values),
                                   r % 3);
        g_autoptr(Dataset) dataset = table(text->str, "label=y");
        if ((dataset->ids != NULL) != CASES[c].identifies ||
            dataset->features != 2U - CASES[c].identifies)
            fail_msg("case %zu, %s", c, CASES[c].name);
    }
}

TEST(notes_beside_the_table_are_left_out_wherever_they_are)
{
    for (int noted = 0; noted < 300; noted += 299) {
        g_autoptr(GString) text = g_string_new("y,a,,,,\n");
        for (int r = 0; r < 300; r++)
            g_string_append_printf(text, "u,%d,%s\n", r % 7,
                                   r == noted ? "checked,twice,7," : ",,,");
        g_autoptr(Dataset) dataset = table(text->str, "label=y");
        assert_int_equal(dataset->x.rows, 300);
        assert_int_equal(dataset->features, 1);
        assert_true(
            warns(dataset, "columns_left_out", "\"4\" (nearly empty), \"5\" (nearly empty)."));
        g_autoptr(Dataset) headerless = table(strchr(text->str, '\n'), "label=1");
        assert_int_equal(headerless->features, 1);
    }
}

TEST(a_last_row_of_sums_is_a_total_in_any_language)
{
    static const struct {
        const char *last, *query;
        size_t rows;
    } CASES[] = {
        {"Summe;;7.800", "", 12},
        {"合計;84,0;7800", "", 12},
        {";84,01;7800", "", 12},
        {"Σ;7,0;7800\nQuelle: wir;;", "", 12},
        {"Gesamt;84", "", 12},
        {"12 Kunden;5,5;7800", "", 12},
        {"k;;7000", "", 13},
        {"Summe;;7800", "total=false", 13},
        {"Mittel;7,0;650", "total=true", 12},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) text = g_string_new("name;rate;sales\n");
        for (int r = 1; r <= 12; r++)
            g_string_append_printf(text, "k;%d,5;%d\n", r, 100 * r);
        g_string_append(text, CASES[c].last);
        g_autoptr(Dataset) dataset = table(text->str, CASES[c].query);
        if (dataset->x.rows != CASES[c].rows ||
            warns(dataset, "skipped_lines", " 14") != (CASES[c].rows == 12))
            fail_msg("%s", CASES[c].last);
    }
    g_autoptr(Dataset) by_chance = table("x,y\n1,a\n2,b\n3,a\n6,b\n", "label=y");
    assert_int_equal(by_chance->x.rows, 4);
    g_autoptr(Dataset) with_gap = table("x,k\n1,a\n2,b\n3,\n", "");
    assert_int_equal(with_gap->x.rows, 3);
}

TEST(summaries_are_left_out_wherever_they_stand)
{
    static const struct {
        const char *top, *middle, *foot, *lines;
    } CASES[] = {
        {"", "", "Total,,30000\nAverage,12.5,1250\n", "lines 26, 27 "},
        {"", "", "Mean,12.5,1250\nMax,24,2400\nSum,300,30000\n", "lines 26, 27, 28 "},
        {"", "", "Gesamt,,30000\nMittel,,1250\n", "lines 26, 27 "},
        {"", "", "Gesamt,,30000\nPrinted,2024-01-03,\n", "lines 26, 27 "},
        {"Total,,30000\n", "", "", "line 2 "},
        {"Alle,300,30000\n", "", "", "line 2 "},
        {"", "North Total,78,7800\n", "South Total,222,22200\nTotal,,30000\n", "lines 14, 27, 28 "},
        {"", "Nord,,7800\n", "Süd,,22200\n", "lines 14, 27 "},
        {"Total,,30000\n", "Subtotal,,7800\n", "Subtotal,,22200\n", "lines 2, 15, 28 "},
        {"", "k,5,7800\n", "", NULL},
        {"", "k,,650\n", "", NULL},
        {"", "Total,,900\n", "", NULL},
        {"Total,3,9000\n", "", "", NULL},
        {"", "", "Max,3,700\n", NULL},
        {"", "", "Total Wine,3,700\n", NULL},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) text = g_string_new("name,a,y\n");
        g_string_append(text, CASES[c].top);
        for (int r = 1; r <= 24; r++)
            g_string_append_printf(text, "k,%d,%d\n%s", r, 100 * r, r == 12 ? CASES[c].middle : "");
        g_string_append(text, CASES[c].foot);
        g_autoptr(Dataset) dataset = table(text->str, "label=y");
        if (dataset->x.rows != (CASES[c].lines ? 24 : 25) ||
            (CASES[c].lines && !warns(dataset, "skipped_lines", CASES[c].lines)))
            fail_msg("case %zu", c);
    }
}

TEST(no_row_of_data_is_a_total_by_chance)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new("kind,a,b\n");
        for (int r = 0; r < 60; r++)
            g_string_append_printf(text, "%s,%.0d,%d\n", r % 4 ? "Average" : "Total loss",
                                   g_rand_int_range(random, 0, 30),
                                   (int)(1 / g_rand_double_range(random, 0.001, 1)));
        g_autoptr(Dataset) dataset = table(text->str, "");
        assert_int_equal(dataset->x.rows, 60);
    }
}

TEST(a_swept_variable_is_told_from_row_numbers_in_any_order)
{
    enum {
        NOISY,
        EXACT,
        WAVY,
        NOISE,
        SORTED,
        CLASSES,
        SHAPES
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int rows = 100; rows <= 10000; rows *= 100) {
        for (int shape = 0; shape < SHAPES; shape++) {
            g_autoptr(GString) text = g_string_new("t,a,y");
            double sorted = 0;
            for (int r = 0; r < rows; r++) {
                double x = 10.0 * r / rows, noise = g_rand_double(random);
                sorted -= log(noise);
                double y[] = {x + noise, x * x, 3 * sin(x) + noise, noise, sorted, (int)x % 3};
                g_string_append_printf(text, "\n%d,%d,%.9f", r + 1, r % 2, y[shape]);
            }
            g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
            g_autofree char *reordered = shuffled(lines, random);
            g_autoptr(Dataset) one = table(text->str, "label=y"),
                               other = table(reordered, "label=y");
            if (one->features != (shape < NOISE ? 2 : 1) || other->features != one->features)
                fail_msg("shape %d of %d rows", shape, rows);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_that_is_inferred_depends_on_the_order_of_rows),
        cmocka_unit_test(identifiers_are_told_from_quantities),
        cmocka_unit_test(notes_beside_the_table_are_left_out_wherever_they_are),
        cmocka_unit_test(a_last_row_of_sums_is_a_total_in_any_language),
        cmocka_unit_test(summaries_are_left_out_wherever_they_stand),
        cmocka_unit_test(no_row_of_data_is_a_total_by_chance),
        cmocka_unit_test(a_swept_variable_is_told_from_row_numbers_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
