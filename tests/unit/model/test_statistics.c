#include "core/evaluate/scorecard.h"
#include "core/model/probability.h"
#include "tests/unit/model/fixtures.h"

TEST(platt_scaling_recovers_a_sigmoid)
{
    double value[9], firsts[9], seconds[9];
    for (int i = 0; i < 9; i++) {
        value[i] = i / 2.0 - 2;
        firsts[i] = 1e6 / (1 + exp(-2 * value[i] + 0.5));
        seconds[i] = 1e6 - firsts[i];
    }
    Sigmoid sigmoid = sigmoid_fit(&(Scores){9, value, firsts}, &(Scores){9, value, seconds});
    assert_near(sigmoid.a, -2, 1e-4);
    assert_near(sigmoid.b, 0.5, 1e-4);
}

TEST(platt_scaling_is_finite_on_separable_and_on_equal_scores)
{
    const double ones[] = {1, 1, 1}, minus_ones[] = {-1, -1, -1};
    Sigmoid apart = sigmoid_fit(&(Scores){3, ones, NULL}, &(Scores){3, minus_ones, NULL});
    assert_near(1 / (1 + exp(apart.a + apart.b)), 0.8, 1e-6);
    Sigmoid alike = sigmoid_fit(&(Scores){3, ones, NULL}, &(Scores){1, ones, NULL});
    assert_near(1 / (1 + exp(alike.a + alike.b)), (3 * 0.8 + 1.0 / 3) / 4, 1e-6);
}

TEST(coupling_recovers_consistent_probabilities)
{
    const double truth[] = {0.1, 0.5, 0.15, 0.25}, a[] = {-1, -1, -1, -1, -1, -1}, b[6] = {0};
    double decision[6], scratch[20], probability[4];
    for (Pair pair = FIRST_PAIR; pair.second < 4; pair = pair_next(pair, 4)) {
        assert_int_equal(pair_index(pair.second, pair.first, 4), pair.index);
        decision[pair.index] = log(truth[pair.first] / truth[pair.second]);
    }
    couple_pairs(4, decision, a, b, scratch, probability);
    for (int c = 0; c < 4; c++)
        assert_near(probability[c], truth[c], 0.003);
}

TEST(the_laplace_scale_ignores_outliers)
{
    assert_near(laplace_fit(&(Scores){3, (double[]){1, -3, 1000}, (double[]){75, 25, 1}}), 1.5, 0);
}

TEST(classification_metrics)
{
    Labels labels = {.count = 3, .value = (double[]){5, 6, 7}};
    g_autoptr(Scorecard) card = scorecard_new(&labels);
    scorecard_add(card, 0, 0, 3);
    scorecard_add(card, 0, 1, 1);
    scorecard_add(card, 1, 1, 3);
    scorecard_add(card, 3, 0, 1);
    scorecard_add(card, 2, 2, 0);
    json_auto_t *metrics = scorecard_json(card);
    assert_near(number_at(metrics, "balanced_accuracy"), 1.75 / 3, 1e-15);
    assert_near(number_at(metrics, "f1"), (0.75 + 6.0 / 7) / 2, 1e-15);
    json_object_del(metrics, "balanced_accuracy");
    json_object_del(metrics, "f1");
    assert_json(
        metrics,
        "{'rows': 4, 'correct': 2, 'accuracy': 0.75, 'precision': 0.75, 'recall': 0.875,"
        " 'baseline': 0.5, 'classes': ["
        " {'label': 5, 'rows': 2, 'precision': 0.75, 'recall': 0.75, 'f1': 0.75},"
        " {'label': 6, 'rows': 1, 'precision': 0.75, 'recall': 1, 'f1': 0.8571428571428571},"
        " {'label': 7, 'rows': 0, 'precision': null, 'recall': null, 'f1': null}]}");
}

TEST(regression_metrics_survive_an_offset)
{
    Labels none = {0};
    g_autoptr(Scorecard) card = scorecard_new(&none);
    scorecard_add(card, 1e9 + 0, 1e9 + 1, 1);
    scorecard_add(card, 1e9 + 2, 1e9 + 1, 2);
    scorecard_add(card, 1e9 + 4, 1e9 + 4, 1);
    json_auto_t *metrics = scorecard_json(card);
    assert_near(number_at(metrics, "mse"), 0.75, 0);
    assert_near(number_at(metrics, "mae"), 0.75, 0);
    assert_near(number_at(metrics, "baseline"), 2, 1e-6);
    assert_near(number_at(metrics, "r2"), 0.625, 1e-6);
    assert_near(number_at(metrics, "squared_correlation"), 2.0 / 3, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(platt_scaling_recovers_a_sigmoid),
        cmocka_unit_test(platt_scaling_is_finite_on_separable_and_on_equal_scores),
        cmocka_unit_test(coupling_recovers_consistent_probabilities),
        cmocka_unit_test(the_laplace_scale_ignores_outliers),
        cmocka_unit_test(classification_metrics),
        cmocka_unit_test(regression_metrics_survive_an_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
