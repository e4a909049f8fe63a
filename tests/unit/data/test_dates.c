/* Dates, groups and times in tables. */
#include "tests/unit/data/table_checks.h"

#include <math.h>

#include "core/data/date.h"
#include "core/data/date_encoding.h"
#include "core/data/row_keys.h"
#include "core/data/statistics.h"

static void assert_times(const Dataset *dataset, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < dataset->x.rows; row++)
        g_string_append_printf(text, row ? " %s" : "%s", date_text(dataset->time[row]).text);
    assert_string_equal(text->str, expected);
}

static void assert_spellings(const char *const *spellings, const char *expected)
{
    for (; *spellings; spellings++) {
        g_autofree char *text = g_strdup_printf("day|a\n%s|1\n", *spellings);
        g_autoptr(Dataset) dataset = table(text, "time=day&dates=day&delimiter=pipe&header=true");
        assert_times(dataset, expected);
    }
}

TEST(every_usual_spelling_gives_the_same_date)
{
    assert_spellings((const char *[]){"2024-03-15",
                                      "2024/3/15",
                                      "2024.03.15",
                                      "20240315",
                                      "15/03/2024",
                                      "3/15/2024",
                                      "15.03.24",
                                      "15.3.2024.",
                                      "15 Mar 2024",
                                      "15-MAR-24",
                                      "15MAR2024",
                                      "March 15th, 2024",
                                      "Friday, 15 March 2024",
                                      "15. März 2024",
                                      "15 mars 2024",
                                      "15 de marzo de 2024",
                                      "2024年3月15日",
                                      "2024-Mar-15",
                                      "2024-03-14 24:00",
                                      "3/15/2024 12:00 AM",
                                      "45366",
                                      "1710460800",
                                      "1710460800000",
                                      NULL},
                     "2024-03-15");
    assert_spellings(
        (const char *[]){"2024-03-15T14:30", "2024-03-15 14:30:00.000", "2024-03-15T14:30:00Z",
                         "2024-03-15T20:00:00+05:30", "2024-03-15 10:30:00 -0400",
                         "2024-03-16 00:30:00+10", "20240315T143000Z", "3/15/24 2:30 PM",
                         "Mar 15, 2024 at 2:30\u202fp.m.", "Fri Mar 15 09:30:00 EST 2024",
                         "Fri, 15 Mar 2024 14:30:00 GMT", "15/Mar/2024:14:30:00 +0000",
                         "Fri Mar 15 2024 15:30:00 GMT+0100 (CET)", "14:30 15.03.2024",
                         "45366.604166667", "45366,604166667", NULL},
        "2024-03-15T14:30:00");
    assert_spellings((const char *[]){"2024-01", "01/2024", "January 2024", "2024", NULL},
                     "2024-01-01");
    assert_spellings((const char *[]){"14:30", "2:30 pm", "0.604166667", NULL},
                     "1970-01-01T14:30:00");
}

TEST(other_texts_are_no_dates)
{
    static const char *const TEXTS[] = {"2023-02-29", "2024-13-01",  "0000-00-00",  "10 11 12",
                                        "1.2.3",      "10.0.0.1",    "555-12-1234", "May",
                                        "5 kg",       "3-4",         "25:00",       "12:60",
                                        "16:9",       "1234-05",     "Jan-24",      "13:00 pm",
                                        "9:00-17:00", "2024-01-05x", "Room 12",     "1/300/2024"};
    for (size_t t = 0; t < G_N_ELEMENTS(TEXTS); t++)
        if (date_parse(TEXTS[t], &(DateReadings){0}))
            fail_msg("%s", TEXTS[t]);
}

TEST(the_column_settles_the_order_of_day_and_month)
{
    g_autoptr(Dataset) european = table("day,a\n01/02/2024,1\n13/02/2024,2\n", "time=day");
    assert_times(european, "2024-02-01 2024-02-13");
    g_autoptr(Dataset) american = table("day,a\n01/02/24,1\n02/13/24,2\n", "time=day");
    assert_times(american, "2024-01-02 2024-02-13");
    g_autoptr(Dataset) either = table("day,a\n01/01/2023,1\n02/02/2024,2\n", "time=day");
    assert_times(either, "2023-01-01 2024-02-02");

    const char *open = "day,a\n01/01/2024,1\n01/02/2024,2\n";
    table_refused(open, "time=day", "ambiguous_date", "line 3, column \"day\": \"01/02/2024\"");
    g_autoptr(Dataset) told = table(open, "time=day&date_order=mdy");
    assert_times(told, "2024-01-01 2024-01-02");
    table_refused("day,a\n24-01-15,1\n24-01-16,2\n", "time=day", "ambiguous_date", "or the year");
    table_refused("day,a\n13/01/2024,1\n14/01/2024,1\n01/15/2024,2\n", "time=day", "bad_date",
                  "line 4");
}

TEST(numbers_are_dates_if_their_name_and_their_size_say_so)
{
    g_autoptr(Dataset) dataset =
        table("order_date,Timestamp,salary,date\n45366.5,1710460800,45366,15\n", "");
    assert_times(dataset, "2024-03-15T12:00:00");
    assert_int_equal(table_dates(dataset->table), 2);
    assert_int_equal(dataset->table->features[1].kind, FEATURE_DATE);
}

TEST(a_time_is_a_date_or_a_number_in_every_row)
{
    g_autoptr(Dataset) steps = table("step;a\n1,5;1\n0;2\n-0;3\n", "time=step");
    assert_true(steps->time[0] == 1.5 && !steps->time_is_date && !steps->time_is_inferred);
    assert_int_equal(dataset_statistics(steps, &(Fault){0})->times, 2);
    table_refused("day,a\n2024-01-05,1\n,2\n", "time=day", "bad_date", "line 3");
    table_refused("day,a\nsoon,1\nlate,2\n", "time=day", "invalid_parameter", "neither dates");
    table_refused("day,a\n1,1\n2,2\n", "time=day&label=day", "invalid_parameter", "two roles");
}

TEST(rows_to_predict_follow_the_training_order_unless_they_show_another)
{
    g_autoptr(Dataset) trained = table("day,y\n13/02/2024,a\n14/02/2024,b\n", "label=y");
    static const char *const ROWS[] = {"day\n01/02/2024\n", "day\n2/1/24\n2/13/24\n",
                                       "day\n2024-02-01\n", "day\n45323\n"};
    for (size_t r = 0; r < G_N_ELEMENTS(ROWS); r++) {
        g_autoptr(Dataset) rows = table_for(trained, ROWS[r], "");
        assert_string_equal(date_text(row_value(&rows->x, 0, 1)).text, "2024-02-01");
    }
    g_autoptr(Dataset) iso = table("day,y\n2024-02-13,a\n2024-02-14,b\n", "label=y");
    refused_as(ROWS[0], strlen(ROWS[0]), (DatasetOptions){.schema = iso->table}, "ambiguous_date",
               "date_order=dmy");
}

TEST(the_dates_with_fewest_gaps_are_the_time_unless_one_is_named)
{
    const char *text = "at,left,came\n10:00,,2024-01-01\n00:00,2024-02-01,2024-01-02\n";
    g_autoptr(Dataset) dataset = table(text, "");
    assert_true(dataset->features == 3 && dataset->time_is_inferred && dataset->time_is_date);
    assert_string_equal(dataset->time_name, "came");
    assert_int_equal(row_nonzeros(&dataset->x, 1), 3);
    table_refused("day,a\n2024-01-01,1\n2024-01-02,1\nsoon,2\n", "", "bad_date", "line 4");
    table_refused("day,a\n01/02/2024,1\n01/03/2024,1\n", "", "ambiguous_date", "\"day\"");
    dataset_free(table("day,a\n01/02/2024,1\n01/03/2024,1\n", "ignore=day"));
}

TEST(the_cycles_follow_the_calendar)
{
    const DateEncoding plain = {.radius = {1, 1, 1, 1}};
    for (int day = -40000; day < 50000; day += 17) {
        g_autoptr(GDateTime) when = g_date_time_new_from_unix_utc(day * (gint64)DAY_SECONDS + 5400);
        g_autoptr(GDateTime) shifted = g_date_time_add_months(when, -2);
        g_autoptr(GDateTime) march =
            g_date_time_new_utc(g_date_time_get_year(shifted), 3, 1, 1, 30, 0);
        const double expected[DATE_CYCLES] = {
            1.5 / 24, (g_date_time_get_day_of_week(when) - 3) / 7.0,
            (g_date_time_get_day_of_month(when) - 1) / 31.0,
            (double)g_date_time_difference(when, march) / G_TIME_SPAN_DAY / 366};
        double columns[DATE_COLUMNS];
        date_encode(&plain, (double)g_date_time_to_unix(when), columns);
        for (DateCycle c = 0; c < DATE_CYCLES; c++)
            assert_true(hypot(columns[1 + 2 * c] - sin(2 * G_PI * expected[c]),
                              columns[2 + 2 * c] - cos(2 * G_PI * expected[c])) < 1e-9);
    }
}

TEST(a_named_group_is_no_feature)
{
    const char *text = "shop,a,w\nNorth,1,1\nnorth,2,1\nSouth,3,1\n,4,1\n,5,1\nWest,6,0\n";
    g_autoptr(Dataset) shops = table(text, "group=shop&weight=w");
    assert_cells(shops, "1|2|3|4|5|6|");
    assert_true(shops->group[0] == shops->group[1] && !shops->group_is_inferred);
    assert_string_equal(shops->group_name, "shop");
    assert_int_equal(dataset_statistics(shops, &(Fault){0})->groups, 4);
    g_autoptr(Dataset) kept = table(text, "group=shop&weight=w&categories=shop");
    assert_true(kept->features == 2 && kept->group[2] == shops->group[2]);
}

/* Five rows for each value. The label follows the value, or else the row. */
static Dataset *repeated(const char *name, int values, bool follows, const char *query)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s,a,y,price\n", name);
    for (int row = 0; row < 5 * values; row++) {
        int cause = follows ? row % values : row / values + row % values;
        g_string_append_printf(text, "p%d,%d.5,%s,%d.%d\n", row % values, row,
                               cause % 2 ? "ill" : "well", 10 * (cause % 7), row % 10);
    }
    return table(text->str, query);
}

TEST(an_id_that_all_but_settles_the_label_is_a_group)
{
    static const struct {
        const char *name, *query;
        int values;
        bool follows, is_group;
    } CASES[] = {
        {"patient_id", "label=y", 40, true, true},
        {"subject", "label=price", 40, true, true},
        {"patient_id", "label=y&ignore=patient_id", 40, true, true},
        {"patient_id", "label=y", 3000, true, true},
        {"patient_id", "label=y", 40, false, false},
        {"patient_id", "label=price", 40, false, false},
        {"patient_id", "label=y", 6, true, false},
        {"colour", "label=y", 40, true, false},
        {"patient_id", "label=y&group=", 40, true, false},
        {"patient_id", "label=y&categories=patient_id", 40, true, false},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Dataset) dataset =
            repeated(CASES[c].name, CASES[c].values, CASES[c].follows, CASES[c].query);
        assert_int_equal(dataset->group_is_inferred, CASES[c].is_group);
        assert_int_equal(dataset->features, CASES[c].is_group ? 2 : 3);
        assert_int_equal(warns(dataset, "columns_left_out", "hardly varies"),
                         CASES[c].is_group && !strstr(CASES[c].query, "ignore"));
        assert_int_equal(dataset_statistics(dataset, &(Fault){0})->groups,
                         CASES[c].is_group ? CASES[c].values : 0);
    }
}

TEST(a_row_has_the_same_key_in_any_dataset)
{
    g_autoptr(Dataset) old = table("a,b,c\n1,2,red\n2,1,red\n1,2,\n", "");
    g_autoptr(Dataset) new = table("C,b,a\nblue,2,1\nRED,2,1\n,2,1\n", "");
    g_autofree uint64_t *one = dataset_row_keys(old, &(Fault){0}),
                        *other = dataset_row_keys(new, &(Fault){0});
    assert_true(one[0] == other[1] && one[2] == other[2]);
    assert_true(one[0] != one[1] && one[0] != one[2] && one[0] != other[0]);

    g_autoptr(Dataset) dense = accepted("[[1, 2], [2, 1]]"),
                       sparse = accepted("0 1:1 2:2\n1 9:1\n");
    g_autofree uint64_t *first = dataset_row_keys(dense, &(Fault){0}),
                        *second = dataset_row_keys(sparse, &(Fault){0});
    assert_true(first[0] == second[0] && first[0] != first[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_usual_spelling_gives_the_same_date),
        cmocka_unit_test(other_texts_are_no_dates),
        cmocka_unit_test(the_column_settles_the_order_of_day_and_month),
        cmocka_unit_test(numbers_are_dates_if_their_name_and_their_size_say_so),
        cmocka_unit_test(a_time_is_a_date_or_a_number_in_every_row),
        cmocka_unit_test(rows_to_predict_follow_the_training_order_unless_they_show_another),
        cmocka_unit_test(the_dates_with_fewest_gaps_are_the_time_unless_one_is_named),
        cmocka_unit_test(the_cycles_follow_the_calendar),
        cmocka_unit_test(a_named_group_is_no_feature),
        cmocka_unit_test(an_id_that_all_but_settles_the_label_is_a_group),
        cmocka_unit_test(a_row_has_the_same_key_in_any_dataset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
