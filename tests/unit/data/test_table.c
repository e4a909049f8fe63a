#include "tests/unit/data/table_checks.h"

#include <math.h>
#include <string.h>

#include "core/data/csv_cell.h"
#include "core/data/table/cell.h"

static const char CLEAN[] = "fee,plan,y\n1234.5,basic,no\n,plus,yes\n-2,basic,no\n";

TEST(reads_numbers_categories_and_gaps)
{
    g_autoptr(Dataset) dataset = table(CLEAN, "label=y");
    assert_cells(dataset, "1234.5 1|nan 2|-2 1|");
    assert_int_equal(dataset->format, DATASET_CSV);
    assert_string_equal(dataset->table->features[0].name, "fee");
    assert_int_equal(dataset->table->features[0].category_count, 0);
    assert_string_equal(dataset->table->features[1].categories[1], "plus");
    assert_string_equal(dataset->label_names[(size_t)dataset->y[1]], "yes");
}

TEST(files_as_people_save_them_equal_the_clean_one)
{
    static const char *const SAME[] = {
        "\357\273\277fee;plan;y\r\n1.234,5;basic;no\r\nNA;plus;yes\r\n-2;basic;no\r\n\r\n",
        "Fee\tPlan\tY\r1 234.5\tbasic\tno\r\tplus\tyes\r−2\tBASIC.\tno",
        "\"fee\",\"plan\",\"y\"\n\"$1,234.50\",\" basic \",\"no\"\n\"-\",plus,yes\n(2),basic,no\n",
        ("sep=;\nSales, by plan;;\n;;\nfee;plan;y;\n"
         "1234,5;basic;no;\n;;;\n#N/A;plus;yes;\n-2;basic;no;\n"),
        " fee | plan | y\n1234.5 | basic | no\n? | plus | yes\n-2 | basic | no\nTotal | |\n",
        "fee,plan,y\n1234.5,basic,no\nfee,plan,y\n,plus,yes\n7,basic,\n-2,basic,no\n",
        ("Customers;2023 list;\nMade by;Ann;\nfee;plan;y\n"
         "1.234,50 EUR;basic;no\n;plus;yes\n-2,- €;basic;no\n"),
        "fee,plan,y\n1234.5, \"basic\" ,no\n,plus,yes\n-2,basic,no\nTotal,,\nSource: us,,\n",
        "# fee,plan,y\n1.2345e3,basic,no\nnan,plus,yes\n-2.0,basic,no\n",
        ("[{\"fee\": 1234.5, \"plan\": \"basic\", \"y\": \"no\"}, {\"y\": \"yes\", \"plan\": "
         "\"plus\"},"
         " {\"FEE\": \"-2\", \"plan\": \"basic\", \"y\": \"no\"}]"),
    };
    g_autoptr(Dataset) clean = table(CLEAN, "label=y");
    for (size_t s = 0; s < G_N_ELEMENTS(SAME); s++) {
        g_autoptr(Dataset) dataset = table(SAME[s], "label=y");
        assert_same_rows(clean, dataset);
    }
    g_autoptr(Dataset) headerless = table(strchr(CLEAN, '\n'), "label=3");
    assert_same_rows(clean, headerless);
}

TEST(numbers_are_read_as_people_write_them)
{
    static const struct {
        const char *cell;
        double with_point, with_comma;
    } CASES[] = {
        {"1.234", 1.234, 1234},
        {"1,234", 1234, 1.234},
        {"0,123", NAN, 0.123},
        {"12,34,5", NAN, NAN},
        {"1'000'000", 1e6, 1e6},
        {"12,5 %", NAN, 0.125},
        {"-$3.50", -3.5, NAN},
        {"3,5 €", NAN, 3.5},
        {"7-", -7, -7},
        {"1,5E3", NAN, 1500},
        {"1234,567.8", NAN, NAN},
        {"5 kg", NAN, NAN},
        {"--5", NAN, NAN},
        {"1-2", NAN, NAN},
        {"$", NAN, NAN},
        {"7.612,50 EUR", NAN, 7612.5},
        {"USD 1,200.5", 1200.5, NAN},
        {"R$ 5", 5, 5},
        {"5 zł", 5, 5},
        {"-   €", 0, 0},
        {"$ -", 0, 0},
        {"$-", 0, 0},
        {"- EUR", 0, 0},
        {"-", NAN, NAN},
        {"()", NAN, NAN},
        {"$ (1,200.5)", -1200.5, NAN},
        {"(1,5 €)", NAN, -1.5},
        {"-   1,5 €", NAN, -1.5},
        {"$   7.5", 7.5, NAN},
        {"12,- €", 12, 12},
        {"CHF 12.–", 12, 12},
        {"5 €-", -5, -5},
        {"EUR6", NAN, NAN},
        {"EUR", NAN, NAN},
        {"1.5", 1.5, NAN},
        {"1.5e3", 1500, NAN},
        {"-%", NAN, NAN},
        {"+-5", NAN, NAN},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        for (Decimal decimal = DECIMAL_POINT; decimal <= DECIMAL_COMMA; decimal++) {
            double value,
                due = decimal == DECIMAL_POINT ? CASES[c].with_point : CASES[c].with_comma;
            if (cell_number(CASES[c].cell, decimal, &value) ? value != due : !isnan(due))
                fail_msg("%s", CASES[c].cell);
        }
    }
}

TEST(ambiguity_names_the_parameter_that_settles_it)
{
    const char *thousands = "a;b\n1.234;1\n2.500;0\n", *years = "n,2019,2020\n5,1,2\n6,3,4\n";
    table_refused(thousands, "label=b", "ambiguous_number", "decimal=");
    g_autoptr(Dataset) told = table(thousands, "label=b&decimal=comma");
    assert_cells(told, "1234|2500|");
    g_autoptr(Dataset) shown = table("a;b\n1.234;0,5\n2.500;0\n", "label=b");
    assert_cells(shown, "1234|2500|");

    table_refused(years, "", "ambiguous_header", "header=");
    g_autoptr(Dataset) headed = table(years, "header=true&label=2020");
    assert_cells(headed, "5 1|6 3|");
}

TEST(na_may_be_a_class)
{
    const char *regions = "a,y\n1,EU\n2,NA\n3,AS\n4,\n";
    assert_int_equal(table_refused(regions, "label=y", "ambiguous_label", "not_missing=").line, 3);
    g_autoptr(Dataset) dropped = table(regions, "label=y&missing=NA");
    assert_cells(dropped, "1|3|");
    g_autoptr(Dataset) kept = table(regions, "label=y&not_missing=NA");
    assert_cells(kept, "1|2|3|");
    assert_string_equal(kept->label_names[(size_t)kept->y[1]], "NA");

    g_autoptr(Dataset) answers = table("a,y\n1,YES\n2,NA\n3,NO\n", "label=y");
    assert_cells(answers, "1|3|");
    assert_true(warns(answers, "dropped_rows", "not_missing=NA"));

    g_autoptr(Dataset) trained = table("area,y\nEU,0\nNA,1\n", "label=y&not_missing=NA");
    g_autoptr(Dataset) later = table_for(trained, "area,y\nNA,1\nnull,1\n", "");
    assert_cells(later, "2|nan|");
}

TEST(faults_name_line_and_cause)
{
    static const struct {
        const char *text, *query, *code, *words;
        uint64_t line;
    } CASES[] = {
        {"a,b\n1,x\n2,y\nten,x\n", "", "bad_number", "\"ten\"", 4},
        {"a,b\r\n1,\"x\r\ny\"\r\n\r\n2\r\n3,x\r\n", "", "ragged_rows", "bad_rows=drop", 5},
        {"a,b\n1,x\n2,5,y\n3,x\n", "", "ragged_rows", "has 3", 3},
        {"a,b\n1,5,x\n2,5,y\n", "", "ragged_rows", "has 2 names", 1},
        {"a;b\n1,5;x\n2,5;x\n3.5;x\n", "", "bad_number", "decimal point", 4},
        {"a,b\n1,\"x\n2,y\n", "", "bad_quotes", "never closed", 2},
        {"a,b\n1,\"x\n2,\"y\"\n", "", "bad_quotes", "closing quote", 2},
        {"a,b\n1,\"x\" \"y\"\n", "", "bad_quotes", "closing quote", 2},
        {"a,b\n1,caf\351\n", "", "not_text", "charset=", 2},
        {"a,w\n1,2\n3,-1\n", "weight=w", "negative_weight", "\"w\"", 3},
        {"a,b\n1,2\n", "label=c", "unknown_column", "\"a\", \"b\"", 0},
        {"a,b\n1,2\n", "label=a&ignore=1", "invalid_parameter", "two roles", 0},
        {"a,b\n1,\n", "label=b", "no_rows", "empty", 0},
        {"a,b\n", "", "no_rows", "header", 0},
        {"a b\n1 2\n", "label=b", "unknown_column", "\"a b\"", 0},
        {"a,b\n1,2\n", "header=maybe", "invalid_parameter", "true, false", 0},
        {"a,b\n1,2\n", "charset=klingon", "invalid_parameter", "charset", 0},
        {"a,b\n$1,x\n2,x\n3 EUR,x\n", "", "mixed_currencies", "USD", 4},
        {"a,b,\n1,x,\n2,5,y,\n3,x,\n", "", "ragged_rows", "3 columns, and this row has 4", 3},
        {"Report,of,2023a\na,b,c\n1,2,3\n4,5,6\n", "", "bad_number", "skip_lines=1", 2},
        {"a,b\nabout 1,2\n3,4\n5,6\n", "", "bad_number", "Mend the cell", 2},
        {"a,b\n1,2\n", "skip_lines=2", "no_rows", "to skip", 0},
        {"a,b\n1,2\n", "skip_lines=-1", "invalid_parameter", "skip_lines", 0},
        {"1 1:2\n", "label=y", "unused_parameter", "label", 0},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        Fault fault = table_refused(CASES[c].text, CASES[c].query, CASES[c].code, CASES[c].words);
        assert_int_equal(fault.line, CASES[c].line);
    }
}

TEST(options_overrule_inference)
{
    const char *text = "k,a,b,c,w\n7,1,u,01,2\n8,3,U,02,0\n9,ten,12\" pipe,01,1\n";
    g_autoptr(Dataset) plain = table(text, "missing=ten&id=k&weight=w");
    assert_cells(plain, "1 2 1|3 2 2|nan 1 1|");
    assert_memory_equal(plain->ids, "7\0008\0009", 6);
    assert_true(plain->weight[0] == 2 && warns(plain, "numbers_as_categories", "leading zeros"));
    g_autoptr(Dataset) told = table(text, "categories=a&numbers=c&ignore=k,5&keep_case=true");
    assert_cells(told, "1 3 1|2 2 2|3 1 1|");
    g_autoptr(Dataset) western = table("a,b\n1,caf\351\n", "charset=windows-1252");
    assert_string_equal(western->table->features[1].categories[0], "café");
}

TEST(what_cannot_help_is_left_out_or_noted)
{
    g_autoptr(GString) text = g_string_new(",user_id,shop_id,mail,note,day,void,one,cents,y\n");
    for (int r = 0; r < 30; r++)
        g_string_append_printf(text, "%d,%d,%d,u%d@x,said %d things,2024-01-0%d,,1,%d,%s\n", r,
                               r * 7, r % 3, r, r, r % 2 + 1, r * r, r ? "usual" : "odd");
    g_autoptr(Dataset) dataset = table(text->str, "label=y");
    assert_int_equal(dataset->features, 4);
    assert_int_equal(dataset->table->features[0].category_count, 3);
    assert_true(warns(dataset, "columns_left_out",
                      "\"1\" (identifier), \"user_id\" (identifier), \"mail\" (identifier), "
                      "\"note\" (text), \"void\" (empty)"));
    assert_true(warns(dataset, "constant_columns", "\"one\""));
    assert_true(warns(dataset, "rare_class", "\"odd\""));
}

/* A digit for the category of each text, or "?" if it is not listed. */
static void assert_spellings(const Table *table, const char *const *texts, const char *expected)
{
    g_autoptr(GArray) spellings = table_spellings(table, 0);
    g_autoptr(GString) found = g_string_new(NULL);
    for (; *texts; texts++) {
        char category = '?';
        for (size_t s = 0; s < spellings->len; s++)
            if (g_str_equal(g_array_index(spellings, TableSpelling, s).text, *texts))
                category = '0' + g_array_index(spellings, TableSpelling, s).category;
        g_string_append_c(found, category);
    }
    assert_string_equal(found->str, expected);
}

TEST(every_spelling_that_was_seen_is_kept)
{
    static const char *const TEXTS[] = {"WD",  "WD ", " wd.", "new", " New ", "",     " ", "nULL ",
                                        "N/A", "nan", "-9",   "NA",  "Wd",    "used", NULL};
    Fault fault;
    g_autoptr(Dataset) dataset =
        table("sale,y\nWD ,1\n wd.,2\n \" New \" ,3\nnew,4\n ,5\nnULL ,6\nNA,7\nWD,8\n",
              "missing=-9&not_missing=NA&label=y");
    assert_spellings(dataset->table, TEXTS, "222113333330??");
    g_autoptr(Dataset) again = dataset_reread(dataset, &(DatasetOptions){0}, &fault);
    assert_spellings(again->table, TEXTS, "222113333330??");

    json_auto_t *older = json_copy(dataset->table->json);
    json_object_del(older, "spellings");
    g_autoptr(Table) without = table_from_json(older, &fault);
    assert_spellings(without, TEXTS, "2????3??3330??");
}

static bool count_down(void *left, Fault *fault)
{
    return (*(int *)left)-- > 0 || fault_relay(fault, FAULT_CANCELLED, "stopped", "it was stopped");
}

TEST(every_pass_over_the_cells_can_be_stopped)
{
    g_autoptr(GString) text = g_string_new("a,b\n");
    while (text->len < 200000)
        g_string_append(text, "1,some words\n");
    Fault fault;
    g_autoptr(Dataset) source = table(text->str, "");
    for (int allowed = 0; allowed < 12; allowed++) { /* four passes ask three times each */
        int left = allowed;
        assert_null(dataset_reread(source, &(DatasetOptions){.pace = {count_down, &left}}, &fault));
        assert_string_equal(fault.code, "stopped");
    }
}

TEST(numbers_may_share_a_unit)
{
    g_autoptr(Dataset) trained =
        table("mass;stay;grade;time;size;y\n70,5 kg;1 day;4th;5 m;5k;2 stars\n"
              "-2kg;3 Days;5th;9 ms;500;3 stars\n",
              "label=y");
    assert_cells(trained, "70.5 1 1 1 2|-2 3 2 2 1|");
    assert_string_equal(trained->label_names[0], "2 stars");
    g_autoptr(Dataset) rows =
        table_for(trained, "mass,stay,grade,time,size\n8 kg,2,5th,5 m,500\n", "");
    assert_cells(rows, "8 2 2 1 1|");
    const char *pounds = "mass,stay,grade,time,size\n8 lb,2,5th,5 m,500\n";
    refused_as(pounds, strlen(pounds), (DatasetOptions){.schema = trained->table}, "bad_number",
               "\"kg\"");

    g_autoptr(GString) text = g_string_new("a,y\n");
    for (int r = 1; r <= 12; r++)
        g_string_append_printf(text, "%d m2,%d円\n", r, 100 * r);
    g_string_append(text, ",7800円\n");
    g_autoptr(Dataset) prices = table(text->str, "label=y");
    assert_true(prices->x.rows == 12 && !prices->label_names && prices->y[11] == 1200);
    g_autoptr(Dataset) classes = table(text->str, "label=y&categories=y");
    assert_non_null(classes->label_names);
}

TEST(skipped_lines_may_hold_anything)
{
    g_autofree char *text = g_strconcat("[2023] \"Fees\" 1:2\r\n\"a;b;c\r\n\r\n", CLEAN, NULL);
    g_autoptr(Dataset) clean = table(CLEAN, "label=y"),
                       skipped = table(text, "label=y&skip_lines=3");
    assert_same_rows(clean, skipped);
    Fault fault;
    json_auto_t *fewer = options_of("skip_lines=1");
    assert_null(dataset_reread(skipped, &(DatasetOptions){.table = fewer}, &fault));

    g_autoptr(Dataset) stored = table("p,q\nr,s\nt,u\n", "");
    g_autoptr(Dataset) later = dataset_reread(stored, &(DatasetOptions){.table = fewer}, &fault);
    assert_string_equal(later->table->features[0].name, "r");
    g_autoptr(Dataset) words = table("Plans;2023 list;\nplan;area;y\nu;v;a\nu;v;b\n", "");
    assert_string_equal(words->table->features[0].name, "plan");
}

TEST(a_list_can_name_any_column)
{
    static const char *const CASES[][2] = {
        {"ignore=\"a,1\"", "2 3 4 5|"},        {"ignore=a,1", "2 3 4 5|"},
        {"ignore=\"a\",\"1\"", "1 4 5|"},      {"ignore=net, gross,a", "1 3 5|"},
        {"ignore=1,\"net, gross\"", "1 2 5|"}, {"ignore=\"\"\"q\"\"\",a,1", "2 3 4|"},
        {"ignore=\"q\"", "1 2 3 4|"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Dataset) dataset =
            table("\"a,1\",a,1,\"net, gross\",\"\"\"q\"\"\"\n1,2,3,4,5\n", CASES[c][0]);
        assert_cells(dataset, CASES[c][1]);
    }
    g_autoptr(Dataset) gaps = table("a;b\n-9,9;1\n2,5;2\n", "missing=\"-9,9\",2");
    assert_cells(gaps, "nan 1|2.5 nan|");
}

TEST(a_table_without_features_says_what_was_left_out)
{
    Fault fault;
    const char *text = "case_id,y\nc1,a\nc1,b\nc2,a\n";
    g_autoptr(Dataset) ids = table(text, "label=y");
    assert_false(table_check_features(ids->table, &fault));
    assert_non_null(strstr(fault.message, "\"case_id\" (identifier)"));
    assert_string_equal(fault.advice, "To train on \"case_id\", name it in categories=.");
    g_autoptr(Dataset) advised = table(text, "label=y&categories=case_id");
    assert_true(table_check_features(advised->table, &fault));

    g_autoptr(Dataset) unique = table("case_id,y\nc1,a\nc2,b\n", "label=y");
    assert_false(warns(unique, "columns_left_out", "="));
}

TEST(a_row_of_units_has_no_label_and_changes_nothing)
{
    g_autoptr(Dataset) dataset = table("id,mass,y\n,kg,\nk1,5,a\nk2,6,b\n", "label=y");
    assert_cells(dataset, "5|6|");
    assert_memory_equal(dataset->ids, "k1\0k2", 6);
}

TEST(a_word_for_nothing_can_be_a_class)
{
    g_autoptr(Dataset) dataset = table("a,y\n1,+\n2,-\n3,none\n4,NA\n", "label=y");
    assert_int_equal(dataset->class_count, 3);
    assert_true(warns(dataset, "dropped_rows", "without a label"));
}

TEST(rows_for_a_model_are_matched_by_name)
{
    g_autoptr(Dataset) trained = table("zip,fee,y\n01067,1.5,No\n20095,2,Yes\n", "label=y");
    const char *text = "Y;row_id;FEE;zip\nyes;k1;3,5;20095\n;k2;;1067.0\nmaybe;k3;1;99999\n";
    g_autoptr(Dataset) direct = table_for(trained, text, "");
    assert_cells(direct, "2 3.5|1 nan|0 1|");
    assert_memory_equal(direct->weight, ((double[]){1, 0, 1}), 3 * sizeof(double));
    assert_string_equal(direct->label_names[(size_t)direct->y[0]], "Yes");
    assert_memory_equal(direct->ids, "k1\0k2\0k3", 9);
    assert_true(warns(direct, "unseen_categories", "\"99999\" on line 4"));

    Fault fault;
    g_autoptr(Dataset) stored = table(text, "");
    g_autoptr(Dataset) conformed = dataset_conform(stored, trained->table, &fault);
    assert_same_rows(direct, conformed);
    g_autoptr(Dataset) once_more = dataset_conform(conformed, trained->table, &fault);
    assert_ptr_equal(once_more, conformed);

    g_autoptr(Dataset) renamed = table("zip,fee,target\n20095,1,yes\n", "label=target");
    g_autoptr(Dataset) relabelled = dataset_conform(renamed, trained->table, &fault);
    assert_string_equal(relabelled->label_names[0], "Yes");

    g_autoptr(Dataset) positional = table_for(trained, "20095,4", "");
    assert_cells(positional, "2 4|");
    assert_true(warns(positional, "no_header", "order"));
    refused_as("fee,y\n1,No", 10, (DatasetOptions){.schema = trained->table}, "unknown_column",
               "zip");
}

TEST(what_pandas_writes_is_not_data)
{
    g_autoptr(Dataset) shuffled = table(",0,1,y\n7,5,6,a\n2,8,9,b\n", "label=y");
    assert_cells(shuffled, "5 6|8 9|");
    g_autoptr(Dataset) rows = table_for(shuffled, ",0,1\n0,25,5\n", "");
    assert_cells(rows, "25 5|");
    table_refused("0,1,2\n5,6,7\n", "label=2", "ambiguous_header", "header=");
}

TEST(twin_names_gaps_and_empty_rows_do_not_pass_unnoticed)
{
    g_autoptr(Dataset) trained = table("t,T,y\n1,2,a\n3,4,b\n", "label=y");
    g_autoptr(Dataset) rows = table_for(trained, "T,t\n6,5\n,\n,7\n", "");
    assert_cells(rows, "5 6|7 nan|");
    assert_true(warns(rows, "missing_cells", "\"T\" (1)") &&
                warns(rows, "skipped_lines", "line 3"));
}

TEST(records_keep_the_labels_beside_them)
{
    Fault fault;
    g_autoptr(Dataset) dataset =
        table("{\"y\": [5, 6], \"x\": [{\"a\": \"u\"}, {\"a\": \"v\"}]}", "");
    g_autoptr(Dataset) conformed = dataset_conform(dataset, dataset->table, &fault);
    assert_true(dataset->y[1] == 6);
    assert_same_rows(dataset, conformed);
}

TEST(written_cells_are_never_formulas)
{
    static const char *const CASES[][2] = {
        {"plain", "plain"},    {"-1.5", "-1.5"},    {"a,\"b\"", "\"a,\"\"b\"\"\""},
        {"=1+1", "\"'=1+1\""}, {" @x", "\"' @x\""}, {"-2+3", "\"'-2+3\""},
        {"a;=1", "\"a;=1\""},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) csv = g_string_new(NULL);
        csv_append_text(csv, CASES[c][0]);
        assert_string_equal(csv->str, CASES[c][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_numbers_categories_and_gaps),
        cmocka_unit_test(files_as_people_save_them_equal_the_clean_one),
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(ambiguity_names_the_parameter_that_settles_it),
        cmocka_unit_test(na_may_be_a_class),
        cmocka_unit_test(faults_name_line_and_cause),
        cmocka_unit_test(options_overrule_inference),
        cmocka_unit_test(what_cannot_help_is_left_out_or_noted),
        cmocka_unit_test(every_spelling_that_was_seen_is_kept),
        cmocka_unit_test(every_pass_over_the_cells_can_be_stopped),
        cmocka_unit_test(numbers_may_share_a_unit),
        cmocka_unit_test(skipped_lines_may_hold_anything),
        cmocka_unit_test(a_list_can_name_any_column),
        cmocka_unit_test(a_table_without_features_says_what_was_left_out),
        cmocka_unit_test(a_row_of_units_has_no_label_and_changes_nothing),
        cmocka_unit_test(a_word_for_nothing_can_be_a_class),
        cmocka_unit_test(rows_for_a_model_are_matched_by_name),
        cmocka_unit_test(what_pandas_writes_is_not_data),
        cmocka_unit_test(twin_names_gaps_and_empty_rows_do_not_pass_unnoticed),
        cmocka_unit_test(records_keep_the_labels_beside_them),
        cmocka_unit_test(written_cells_are_never_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
