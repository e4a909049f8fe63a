/* The test that tells a model from luck. */
#include "core/base/random.h"
#include "core/promote/chance.h"
#include "tests/unit/model/fixtures.h"

#define ROWS 60
#define TRIALS 2000

static const double VALUES[] = {1, 2, 3, 4, 5};

static double chance_of(size_t classes, const ScoredRow *given, size_t count, bool by_decision)
{
    g_autofree ScoredRow *rows = g_memdup2(given, count * sizeof *given);
    Fault fault;
    double chance;
    const Labels labels = {.count = classes, .value = VALUES};
    assert_true(chance_of_agreement(&labels, rows, count, by_decision, &chance, &fault));
    return chance;
}

/* Fisher's lady tasting tea: eight cups, four of each kind. */
TEST(it_is_fishers_exact_test)
{
    ScoredRow cups[8];
    for (size_t c = 0; c < 8; c++)
        cups[c] = (ScoredRow){c % 2, c % 2, .decision = c % 2 ? -5.0 - c : -1.0 / (c + 1)};
    assert_true(fabs(chance_of(2, cups, 8, false) - 1.0 / 70) < 1e-12);
    assert_true(fabs(chance_of(2, cups, 8, true) - 1.0 / 70) < 1e-12);
    assert_true(fabs(chance_of(0, cups, 8, false) - 1.0 / 70) < 1e-12);

    cups[0].predicted = 1;
    cups[1].predicted = 0;
    assert_true(fabs(chance_of(2, cups, 8, false) - 17.0 / 70) < 1e-12);
    for (size_t c = 0; c < 8; c++)
        cups[c].predicted = 1;
    assert_true(chance_of(2, cups, 8, false) == 1);
}

/* Skewed, so that some classes are rare and a regression has outliers. */
static double draw(Random *random, size_t classes)
{
    double skewed = pow(random_unit(random), 3);
    return classes ? floor(skewed * (double)classes) : 1 / (skewed + 1e-6);
}

TEST(unrelated_answers_pass_no_more_often_than_it_says)
{
    Random random = {1};
    for (size_t classes = 0; classes <= G_N_ELEMENTS(VALUES); classes += classes ? 3 : 2) {
        size_t passed = 0;
        ScoredRow rows[ROWS] = {0};
        for (size_t trial = 0; trial < TRIALS; trial++) {
            for (ScoredRow *row = rows; row < rows + ROWS; row++) {
                row->truth = draw(&random, classes);
                row->predicted = draw(&random, classes);
            }
            passed += chance_of(classes, rows, ROWS, false) <= 0.05;
        }
        assert_in_range(passed, 1, TRIALS * 0.05);

        for (ScoredRow *row = rows; row < rows + ROWS; row++)
            row->predicted = row->truth;
        assert_true(chance_of(classes, rows, ROWS, false) < 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_fishers_exact_test),
        cmocka_unit_test(unrelated_answers_pass_no_more_often_than_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
