/* Properties of the analyses on small random inputs, against brute force. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "accel/matrix.h"
#include "core/analytics/clusters.h"
#include "core/analytics/graph.h"
#include "core/analytics/kmeans.h"
#include "core/analytics/profile.h"
#include "core/base/random.h"

enum {
    MOST_ROWS = 40,
    COLUMNS = 5,
    TRIALS = 150,
};

typedef struct {
    uint64_t start[MOST_ROWS + 1];
    uint32_t column[MOST_ROWS * COLUMNS];
    double value[MOST_ROWS * COLUMNS];
    AccelMatrix x;
} Rows;

/* Whole numbers from -1, which tie often. */
static void fill(Rows *rows, Random *random, size_t levels, double missing)
{
    size_t count = 1 + random_below(random, MOST_ROWS), entries = 0;
    rows->start[0] = 0;
    for (size_t row = 0; row < count; rows->start[++row] = entries) {
        for (size_t c = 0; c < COLUMNS; c++) {
            bool gap = c < 2 && random_unit(random) < missing;
            rows->column[entries] = c;
            rows->value[entries] = gap ? NAN : (double)random_below(random, levels) - 1;
            entries += rows->value[entries] != 0;
        }
    }
    rows->x = (AccelMatrix){count, COLUMNS, rows->start, rows->column, .value = rows->value};
}

static void assert_same(double found, double wanted)
{
    if (isnan(found) != isnan(wanted) || fabs(found - wanted) > 1e-10 * (1 + fabs(wanted)))
        fail_msg("found %.17g, wanted %.17g", found, wanted);
}

static double plain_rank(const double *values, size_t count, double value)
{
    double rank = 0;
    for (size_t v = 0; v < count; v++)
        rank += (values[v] < value) + (values[v] == value) / 2.0;
    return rank;
}

/* The sums are exact, as the values are small. */
static double plain_coefficient(const AccelMatrix *x, size_t i, size_t j, Coefficient coefficient)
{
    double left[MOST_ROWS], right[MOST_ROWS], a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    size_t count = 0;
    for (size_t row = 0; row < x->rows; row++) {
        left[count] = row_value(x, row, i);
        right[count] = row_value(x, row, j);
        count += !isnan(left[count] + right[count]);
    }
    for (size_t r = 0; r < count; r++) {
        double p = coefficient == SPEARMAN ? plain_rank(left, count, left[r]) : left[r];
        double q = coefficient == SPEARMAN ? plain_rank(right, count, right[r]) : right[r];
        a += p;
        b += q;
        aa += p * p;
        bb += q * q;
        ab += p * q;
    }
    double n = (double)count, spreads = (n * aa - a * a) * (n * bb - b * b);
    return spreads > 0 ? (n * ab - a * b) / sqrt(spreads) : NAN;
}

static void check_correlations(const Profile *profile, const AccelMatrix *x, Coefficient k)
{
    size_t width = profile->compared;
    for (size_t c = 0; c < COLUMNS; c++)
        assert_same(profile->columns[c].with_label[k], plain_coefficient(x, c, COLUMNS - 1, k));
    for (size_t cell = 0; cell < width * width; cell++)
        assert_same(profile->correlation[k][cell],
                    plain_coefficient(x, profile->compared_columns[cell / width],
                                      profile->compared_columns[cell % width], k));
}

static void test_profiles_match_brute_force(void **state)
{
    Random random = {1};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        Rows rows;
        size_t levels = 1 + trial % 7;
        fill(&rows, &random, levels, (double)(trial % 5) / 4);
        double label[MOST_ROWS];
        uint32_t class[MOST_ROWS];
        for (size_t row = 0; row < rows.x.rows; row++) {
            label[row] = row_value(&rows.x, row, COLUMNS - 1);
            class[row] = (uint32_t)(label[row] + 1);
        }
        ProfileInput input = {rows.x, .label = label, .classes = levels, .class = class};
        Profile profile;
        Fault fault;
        assert_true(profile_make(*state, &input, NULL, &profile, &fault));
        check_correlations(&profile, &rows.x, PEARSON);
        check_correlations(&profile, &rows.x, SPEARMAN);
        for (const ColumnProfile *column = profile.columns; column <= profile.label; column++) {
            size_t cells = column->missing;
            for (size_t bin = 0; bin < column->bins; bin++)
                cells += column->bin_rows[bin];
            assert_int_equal(cells, rows.x.rows);
            assert_false(column->separation < 0 || column->separation > 1 + 1e-12);
        }
        profile_clear(&profile);
    }
}

static double distance_between(const AccelMatrix *a, size_t i, const AccelMatrix *b, size_t j)
{
    double sum = 0;
    for (size_t c = 0; c < COLUMNS; c++)
        sum += pow(row_value(a, i, c) - row_value(b, j, c), 2);
    return sum;
}

static double least_distance(const AccelMatrix *x, size_t row, const AccelMatrix *to, size_t count)
{
    double least = INFINITY;
    for (size_t other = 0; other < count; other++)
        least = fmin(least, distance_between(x, row, to, other));
    return least;
}

static void test_kmeans_fills_every_cluster_or_refuses(void **state)
{
    Random random = {2};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        Rows rows;
        fill(&rows, &random, 1 + trial % 3, 0);
        const AccelMatrix *x = &rows.x;
        size_t distinct = 0, clusters = 1 + random_below(&random, x->rows);
        for (size_t row = 0; row < x->rows; row++)
            distinct += least_distance(x, row, x, row) > 0;

        KmeansOptions options = {clusters, trial % 2, .restarts = 2, .seed = trial};
        Clustering found;
        Fault fault;
        assert_int_equal(kmeans_fit(*state, x, NULL, &options, NULL, &found, &fault),
                         clusters <= distinct);
        if (clusters > distinct) {
            assert_string_equal(fault.code, "too_few_points");
            continue;
        }
        double cost = 0;
        for (size_t row = 0; row < x->rows; row++)
            cost += least_distance(x, row, &found.centres, clusters);
        assert_same(found.cost, cost);
        for (size_t c = 0; c < clusters; c++)
            assert_in_range(found.sizes[c], 1, x->rows);
        clustering_clear(&found);
    }
}

static void test_an_empty_cluster_takes_the_farthest_spare_row(void **state)
{
    (void)state;
    const AccelMatrix x = {4, 1, (uint64_t[]){0, 1, 2, 3, 4}, (uint32_t[4]){0},
                           .value = (double[]){1, 1e30, 2, 7}};
    Clusters clusters = {&x, .count = 3, .threads = 1};
    Fault fault;
    assert_true(clusters_init(&clusters, &fault));
    clusters_empty(&clusters);
    assert_int_equal(clusters_move(&clusters, (uint32_t[]){0, 0, 0, 2}), 4);
    const double distance[] = {1, 5, 2, 9};
    assert_true(clusters_refill(&clusters, distance));
    assert_false(clusters_refill(&clusters, distance));

    double centres[3];
    clusters_means(&clusters, centres);
    assert_memory_equal(centres, ((double[]){1.5, 1e30, 7}), sizeof centres);
    clusters_clear(&clusters);
}

/* Each shortest path of length d has d - 1 vertices between its ends. */
static void test_betweenness_adds_up_at_any_thread_count(void **state)
{
    (void)state;
    Random random = {3};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        Rows rows;
        fill(&rows, &random, 1 + trial % 30, 0);
        Graph graph;
        GraphMeasures one, three;
        Fault fault;
        assert_true(graph_init(&graph, &rows.x, &fault));
        assert_int_equal(graph_edges(&graph) + graph.self_loops + graph.repeated_edges,
                         rows.x.rows);
        assert_true(graph_measure(&graph, 1, NULL, &one, &fault));
        assert_true(graph_measure(&graph, 3, NULL, &three, &fault));

        double between = 0;
        for (size_t distance = 1; distance <= one.diameter; distance++)
            between += (double)(one.pairs_at[distance] * (distance - 1));
        assert_same(one.mean_betweenness * (double)graph.vertices, between);
        for (size_t v = 0; v < graph.vertices; v++)
            assert_true(one.vertex[v].betweenness == three.vertex[v].betweenness);
        graph_measures_clear(&one);
        graph_measures_clear(&three);
        graph_clear(&graph);
    }
}

static bool refuse(void *context, const FitProgress *progress)
{
    (void)progress;
    return (*(int *)context)-- > 0;
}

static void test_a_cancel_is_heard_at_every_step(void **state)
{
    Rows rows;
    Fault fault;
    int left;
    FitMonitor monitor = {refuse, &left};
    for (int steps = 0; steps < 4; steps++) {
        fill(&rows, &(Random){4}, 9, 0.2);
        Profile profile;
        left = steps;
        assert_false(
            profile_make(*state, &(ProfileInput){.x = rows.x}, &monitor, &profile, &fault));
        assert_int_equal(fault.kind, FAULT_CANCELLED);
        profile_clear(&profile);

        fill(&rows, &(Random){4}, 9, 0);
        Clustering found;
        left = steps;
        assert_false(kmeans_fit(*state, &rows.x, NULL, &(KmeansOptions){3, .restarts = 1}, &monitor,
                                &found, &fault));
        assert_int_equal(fault.kind, FAULT_CANCELLED);
    }
}

static int open_cpu(void **state)
{
    AccelError error;
    *state = accel_open("cpu", &(AccelOptions){.threads = 1}, &error);
    return *state == NULL;
}

static int close_cpu(void **state)
{
    accel_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_profiles_match_brute_force),
        cmocka_unit_test(test_kmeans_fills_every_cluster_or_refuses),
        cmocka_unit_test(test_an_empty_cluster_takes_the_farthest_spare_row),
        cmocka_unit_test(test_betweenness_adds_up_at_any_thread_count),
        cmocka_unit_test(test_a_cancel_is_heard_at_every_step),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
