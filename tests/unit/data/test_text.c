/* Terms, vocabularies, and which columns of a table are text or pooled categories. */
#include "tests/unit/data/table_checks.h"

#include <string.h>

#include "core/data/statistics.h"
#include "core/text/vocabulary.h"

static void assert_terms(const char *text, const char *expected)
{
    g_auto(Tokenizer) tokenizer = {0};
    assert_true(tokenize(&tokenizer, text, strlen(text), &(Fault){0}));
    g_autoptr(GString) found = g_string_new(NULL);
    for (const Term *term = tokenizer.terms; term < tokenizer.terms + tokenizer.count; term++) {
        const char *spelling = tokenizer.folded + term->start;
        assert_true(term->hash == term_hash(spelling, term->size));
        g_string_append_printf(found, "%.*s|", term->size, spelling);
    }
    assert_string_equal(found->str, expected);
}

TEST(terms_are_words_pairs_and_runs)
{
    for (int cached = 0; cached < 2; cached++) {
        assert_terms(" ,. ", "");
        assert_terms("Win £5, NOW!", "win|£|win £|5|£ 5|now|5 now|!|now !|");
        assert_terms("Straße STRASSE", "strasse|strasse|strasse strasse|");
        assert_terms("CAFE\u0301 ｃａｆé", "café|café|café café|");
        assert_terms("Да\u00adже ﬁn", "даже|fin|даже fin|");
        assert_terms("हिन्दी 😀", "हिन्दी|😀|हिन्दी 😀|");
        assert_terms("東京都。a", "東|京|東京|都|京都|東京都|a|都 a|");
        assert_terms("ﾃﾞｰﾀ", "デ|ー|デー|タ|ータ|データ|");
        assert_terms("น้ดี", "น้|ดี|น้ดี|");
        assert_terms("\u1112\u1161\u11ab글", "한|글|한글|");
    }
}

TEST(no_text_outgrows_the_limits)
{
    static const char *const PIECES[] = {"a", "a!", "é", "\u0301", "ﷺ", "㌖", "字", "😀"};
    g_auto(Tokenizer) tokenizer = {0};
    for (size_t p = 0; p < G_N_ELEMENTS(PIECES); p++) {
        g_autoptr(GString) text = g_string_new("x");
        for (size_t size = 2; size < (p == 1 ? 1 << 18 : 1 << 12); size *= 4) {
            while (text->len < size)
                g_string_append(text, PIECES[p]);
            tokenizer_clear(&tokenizer);
            assert_true(tokenize(&tokenizer, text->str, text->len, &(Fault){0}));
            assert_in_range(tokenizer.count, 1, most_terms(text->len));
            for (size_t t = 0; t < tokenizer.count; t++)
                assert_in_range(tokenizer.terms[t].size, 1, TERM_MAX_BYTES);
        }
    }
}

static const char *listed_text(const void *texts, size_t row, size_t *size)
{
    const char *text = ((const char *const *)texts)[row];
    *size = strlen(text);
    return text;
}

static void assert_learns(const Corpus *corpus, CorpusRows rows, size_t most, const char *expected)
{
    g_auto(Vocabulary) vocabulary = {0};
    assert_true(vocabulary_learn(&vocabulary, corpus, rows, most, 1, &(Fault){0}));
    assert_true(vocabulary_is_sound(&vocabulary));
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t b = 0; b < vocabulary.bytes; b++)
        g_string_append_c(found, vocabulary.terms[b] ? vocabulary.terms[b] : '|');
    assert_string_equal(found->str, expected);
}

TEST(a_vocabulary_has_only_the_commonest_terms_of_its_own_rows)
{
    const char *texts[] = {"a b c", "a b", "a d d d", "", "b c e"};
    const uint32_t rows[] = {0, 1, 2, 3, 4};
    g_auto(Corpus) corpus = {0}, cramped = {0};
    assert_true(corpus_read(&corpus, 5, listed_text, texts, 100, &(Fault){0}));
    assert_learns(&corpus, (CorpusRows){rows, .count = 5}, 100, "a|b|c|a b|d|b c|e|");
    assert_learns(&corpus, (CorpusRows){rows, .count = 4}, 100, "a|b|c|a b|d|");
    assert_learns(&corpus, (CorpusRows){rows, .count = 4}, 4, "a|b|a b|");
    assert_learns(&corpus, (CorpusRows){rows, .count = 4}, 2, "a|");
    assert_learns(&corpus, (CorpusRows){rows + 3, .count = 1}, 2, "");
    assert_true(corpus_read(&cramped, 5, listed_text, texts, 4, &(Fault){0}));
    assert_learns(&cramped, (CorpusRows){rows, .count = 5}, 100, "a|b|c|a b|");
}

TEST(a_new_text_gets_the_vector_that_training_gave_it)
{
    enum {
        ROWS = 60
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) texts = g_new0(char *, ROWS + 1);
    uint32_t rows[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        GString *text = g_string_new(NULL);
        for (size_t word = 0; word < row * row / 8; word++) {
            int number = g_rand_int_range(random, 0, g_rand_int_range(random, 1, 900));
            if (number % 3)
                g_string_append_printf(text, "w%d ", number);
            else
                g_string_append_unichar(text, 0x4e00 + number);
        }
        texts[row] = g_string_free(text, false);
        rows[row] = row;
    }
    Fault fault;
    g_auto(Corpus) corpus = {0};
    g_auto(Vocabulary) vocabulary = {0};
    g_auto(TextScratch) scratch = {0};
    g_auto(Matrix) known = {0}, fresh = {0};
    assert_true(corpus_read(&corpus, ROWS, listed_text, texts, CORPUS_MAX_TERMS, &fault));
    assert_true(vocabulary_learn(&vocabulary, &corpus,
                                 (CorpusRows){rows, .count = 50, .seeks_novelty = true}, 700, 2,
                                 &fault));
    for (size_t row = 0; row < ROWS; row++) {
        size_t first = known.entries;
        assert_true(vocabulary_append_row(&vocabulary, &corpus, row, &scratch, 3, &known, &fault));
        assert_true(vocabulary_append_text(&vocabulary, texts[row], &scratch, 3, &fresh, &fault));
        double squares = 0;
        for (size_t e = first; e < known.entries; e++) {
            squares += known.value[e] * known.value[e];
            assert_in_range(known.column[e], e > first ? known.column[e - 1] + 1 : 3, 702);
        }
        assert_true(known.entries == first ? row < 10 : fabs(squares - 4) < 1e-5);
    }
    assert_int_equal(known.entries, fresh.entries);
    assert_memory_equal(known.column, fresh.column, known.entries * sizeof *known.column);
    assert_memory_equal(known.value, fresh.value, known.entries * sizeof *known.value);
}

/* A table of that column, a number and a label. The format gets two numbers that change by row. */
static Dataset *table_of(const char *name, const char *format, int rows, int values,
                         const char *query)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s,size,y\n", name);
    for (int r = 0; r < rows; r++) {
        g_string_append_printf(text, format, r % values % 2, r % values);
        g_string_append_printf(text, ",%d.5,%s\n", r % 7, r % 2 ? "odd" : "even");
    }
    return table(text->str, query);
}

TEST(text_is_told_from_names_and_codes)
{
    static const struct {
        const char *name, *format;
        int rows, values;
        FeatureKind first; /* the number, if the column is left out */
    } CASES[] = {
        {"note", "this is w%d of w%d", 40, 40, FEATURE_TEXT},
        {"note", "this is w%d of w%d", 6, 6, FEATURE_TEXT},
        {"note", "这是一个很好的w%d产品%d", 40, 40, FEATURE_TEXT},
        {"note", "this is w%d of w%d", 3000, 1200, FEATURE_TEXT},
        {"note", "this is w%d of w%d", 40, 3, FEATURE_CATEGORY},
        {"product name", "Red Big Hat M%d size s%d", 40, 40, FEATURE_TEXT},
        {"customer name", "Mr. Ann van B%d C%d", 40, 40, FEATURE_NUMBER},
        {"kunde", "Anna%d Maier%d", 40, 40, FEATURE_NUMBER},
        {"note", "order number %d %d", 40, 40, FEATURE_NUMBER},
        {"area", "S%d %dA", 3000, 1200, FEATURE_CATEGORY},
        {"area", "S%d %dA", 3000, 2500, FEATURE_NUMBER},
        {"area", "%d%04d", 3000, 1200, FEATURE_CATEGORY},
        {"zip", "9%d%04d", 3000, 1200, FEATURE_CATEGORY},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Dataset) dataset =
            table_of(CASES[c].name, CASES[c].format, CASES[c].rows, CASES[c].values, "label=y");
        if (dataset->table->features[0].kind != CASES[c].first ||
            dataset->features != (CASES[c].first == FEATURE_NUMBER ? 1 : 2))
            fail_msg("case %zu", c);
    }
    g_autoptr(Dataset) named = table_of("kunde", "Anna%d Maier%d", 40, 40, "label=y&text=kunde");
    assert_string_equal(dataset_text(named, 3, 0), "Anna1 Maier3");
    g_autoptr(Dataset) alone = table_of("kunde", "Anna%d Maier%d", 40, 40, "label=y&ignore=size");
    assert_int_equal(table_texts(alone->table), 1);
    table_refused("a,y\n1,b\n", "label=y&text=y", "invalid_parameter", "two roles");
}

TEST(categories_that_do_not_repeat_are_pooled)
{
    g_autoptr(Dataset) dataset = table_of("area", "S%d-%d", 1700, 1500, "label=y&categories=area");
    assert_int_equal(dataset->table->features[0].category_count, 200);
    assert_true(row_value(&dataset->x, 199, 1) > 0 && row_value(&dataset->x, 200, 1) == 0);
    g_autoptr(Dataset) rows = table_for(dataset, "area,size\ns0-0,1\nS0-200,1\nnew,1\n", "");
    assert_cells(rows, "1 1|0 1|0 1|");
    assert_false(warns(rows, "unseen_categories", ""));
}

TEST(a_text_weighs_by_what_it_says_of_the_label)
{
    g_autoptr(Dataset) telling = table_of("note", "it is w%d of w%d", 200, 200, "label=y");
    g_autoptr(Dataset) idle = table_of("note", "it is w%d of w%d", 200, 200, "label=size");
    const TextStatistics *much =
                             statistics_texts(dataset_statistics(telling, &(Fault){0}), telling),
                         *little = statistics_texts(dataset_statistics(idle, &(Fault){0}), idle);
    assert_true(much->length == 1 && texts_dominate(telling, much));
    assert_true(little->length < 0.2 && !texts_dominate(idle, little));
    assert_in_range(much->terms, 200 * 9 - 2, 200 * 9 + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_are_words_pairs_and_runs),
        cmocka_unit_test(no_text_outgrows_the_limits),
        cmocka_unit_test(a_vocabulary_has_only_the_commonest_terms_of_its_own_rows),
        cmocka_unit_test(a_new_text_gets_the_vector_that_training_gave_it),
        cmocka_unit_test(text_is_told_from_names_and_codes),
        cmocka_unit_test(categories_that_do_not_repeat_are_pooled),
        cmocka_unit_test(a_text_weighs_by_what_it_says_of_the_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
