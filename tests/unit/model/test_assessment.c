#include "core/evaluate/assessment.h"
#include "core/evaluate/ranking.h"
#include "tests/unit/model/fixtures.h"

enum {
    ROWS = 120,
    MOST_CLASSES = 4,
    BLOCKS = 7,
};

static const double VALUES[MOST_CLASSES] = {1, 2, 3, 4};

/* Scores tie often, and some rows have a label that the model lacks. */
static void make_rows(ScoredRow *rows, double (*scores)[MOST_CLASSES], size_t classes,
                      Random *random)
{
    for (uint32_t i = 0; i < ROWS; i++) {
        size_t truth = random_below(random, classes + 1);
        for (size_t c = 0; c < classes; c++)
            scores[i][c] = (double)(random_below(random, 6) + (c == truth));
        rows[i] = (ScoredRow){(double)truth,    (double)random_below(random, classes),
                              scores[i][0] - 3, .weight = 0.1 + random_unit(random),
                              .row = i,         .class_scores = scores[i]};
    }
}

TEST(the_areas_without_a_block_are_those_of_the_other_rows)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        Labels labels = {.count = 2 + seed % 3,
                         .value = VALUES,
                         .positive = seed % 2 ? POSITIVE_FIRST : POSITIVE_SECOND};
        ScoredRow rows[ROWS], others[ROWS];
        double scores[ROWS][MOST_CLASSES];
        make_rows(rows, scores, labels.count, &(Random){seed});
        Areas without[BLOCKS + 1], expected;
        g_auto(Ranking) all = {0};
        assert_true(measure_areas(&labels, rows, ROWS, BLOCKS, without, &all, &(Fault){0}));
        for (size_t block = 0; block <= BLOCKS; block++) {
            size_t count = 0;
            for (size_t i = 0; i < ROWS; i++)
                if (block_of(&rows[i], BLOCKS) != block)
                    others[count++] = rows[i];
            g_auto(Ranking) rest = {0};
            assert_true(measure_areas(&labels, others, count, 0, &expected, &rest, &(Fault){0}));
            assert_near(without[block].roc_auc, expected.roc_auc, 1e-12);
            assert_near(without[block].average_precision, expected.average_precision, 1e-12);
        }
    }
}

TEST(rows_are_sorted_by_scores_that_floats_do_not_tell_apart)
{
    static const double SIZES[] = {-1e300, -1, -1e-300, 1e-300, 1, 3, 1e300};
    Random random = {0};
    ScoredRow rows[ROWS];
    RankedRow given[ROWS], sorted[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        double size = SIZES[random_below(&random, G_N_ELEMENTS(SIZES))];
        given[i] = (RankedRow){size * (1 + 1e-12 * (double)random_below(&random, 5)), &rows[i]};
    }
    sort_ranked_rows(given, ROWS, sorted);
    for (const RankedRow *row = sorted + 1; row < sorted + ROWS; row++)
        assert_true(row[-1].score == row->score ? row[-1].row < row->row
                                                : row[-1].score > row->score);
}

/* Of 400 rows that are 75% right, each of which comes so many times. */
static Estimate accuracy_of_copies(uint32_t copies, bool grouped)
{
    Labels labels = {.count = 3, .value = VALUES};
    g_autoptr(Assessment) assessment = assessment_new(&labels);
    for (uint32_t i = 0; i < 400 * copies; i++)
        assessment_add(assessment, &(ScoredRow){0, i / copies % 4 == 0, .weight = 1, .row = i,
                                                .group = grouped ? 1 + i / copies : 0});
    assert_true(assessment_finish(assessment, NULL, 0, &(Fault){0}));
    return assessment_estimate(assessment, METRIC_ACCURACY);
}

TEST(the_rows_of_a_group_count_as_one)
{
    double binomial = sqrt(0.75 * 0.25 / 400);
    assert_near(accuracy_of_copies(1, false).standard_error / binomial, 1, 0.2);
    assert_near(accuracy_of_copies(9, true).standard_error / binomial, 1, 0.2);
    assert_near(accuracy_of_copies(9, false).standard_error / binomial, 1.0 / 3, 0.07);
}

TEST(merged_cards_of_a_regression_survive_an_offset)
{
    Labels none = {0};
    g_autoptr(Scorecard) whole = scorecard_new(&none), merged = scorecard_new(&none),
                         part = scorecard_new(&none);
    Random random = {0};
    for (int row = 1; row <= 60; row++) {
        double truth = 1e9 + row, predicted = truth + 20 * random_unit(&random), weight = row % 3;
        scorecard_add(whole, truth, predicted, weight);
        scorecard_add(part, truth, predicted, weight);
        if (row % 20 == 0) {
            scorecard_merge(merged, part);
            scorecard_reset(part);
        }
    }
    json_auto_t *expected = scorecard_json(whole), *found = scorecard_json(merged);
    json_t *value;
    const char *name;
    json_object_foreach (expected, name, value)
        assert_near(number_at(found, name) / json_number_value(value), 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_areas_without_a_block_are_those_of_the_other_rows),
        cmocka_unit_test(rows_are_sorted_by_scores_that_floats_do_not_tell_apart),
        cmocka_unit_test(the_rows_of_a_group_count_as_one),
        cmocka_unit_test(merged_cards_of_a_regression_survive_an_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
