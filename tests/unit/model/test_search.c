#include "core/model/formats/export.h"
#include "core/search/documents.h"
#include "core/search/ladder.h"
#include "core/search/verdict.h"
#include "tests/unit/model/fixtures.h"

static Accel *cpu;

static int open_device(void **state G_GNUC_UNUSED)
{
    cpu = accel_open("cpu", &(AccelOptions){.threads = 1}, &(AccelError){0});
    return cpu ? 0 : -1;
}

static int close_device(void **state G_GNUC_UNUSED)
{
    accel_close(cpu);
    return 0;
}

TEST(trials_combine_their_folds_as_they_end)
{
    g_autoptr(Dataset) train = clouds(20, 2);
    g_autoptr(JobSpec) spec =
        resolved("'search': {'c': [2, 1, 2], 'gamma': [3, 4, 5]}, 'folds': 2", train);
    json_auto_t *parts = json_of(
        "[{'weight': 3, 'trials': [{'seconds': 1, 'score': 0.5}, {'seconds': 1, 'score': null}]},"
        " {'weight': 1, 'trials': [{'seconds': 2, 'score': 1}, {'seconds': 2, 'score': 0.25}]},"
        " {'weight': 3, 'trials': [{'seconds': 1, 'score': 1}, {'seconds': 1, 'score': 1}]},"
        " {'error': {'code': '=lost', 'detail': 'gone'}},"
        " null,"
        " {'weight': 1, 'trials': [{'seconds': 4, 'score': 1}, {'seconds': 4, 'score': 1}]}]");
    assert_int_equal(search_parts(spec), json_array_size(parts));
    static const char EXPECTED[] = "gamma,c,accuracy,fold_1,fold_2,seconds,state,error\r\n"
                                   "3,1,0.625,0.5,1,3,succeeded,\r\n"
                                   "3,2,0.25,,0.25,3,succeeded,\r\n"
                                   "4,1,,1,,1,failed,_lost\r\n"
                                   "4,2,,1,,1,failed,_lost\r\n"
                                   "5,1,,,1,4,pending,\r\n"
                                   "5,2,,,1,4,pending,\r\n";
    g_autoptr(GBytes) csv = search_trials_csv(spec, parts, NULL);
    g_autofree char *text = g_strndup(g_bytes_get_data(csv, NULL), g_bytes_get_size(csv));
    assert_string_equal(text, EXPECTED);
}

static Dataset *table_with_gaps(void)
{
    g_autoptr(GString) text = g_string_new("kind,size,rare,y\n");
    for (int row = 0; row < 40; row++) {
        g_string_append_printf(text, "%s,", row % 9 ? (row % 3 ? "a" : "b") : "");
        if (row % 7)
            g_string_append_printf(text, "%g", row % 2 + row / 50.0);
        g_string_append_printf(text, ",%s,%s\n", row < 2 ? (row ? "5" : "9") : "",
                               row % 2 ? "yes" : "no");
    }
    json_auto_t *options = json_of("{'label': 'y'}");
    return accepted_as(text->str, text->len,
                       (DatasetOptions){.format = DATASET_CSV, .table = options});
}

TEST(parts_may_run_in_any_order_and_on_any_worker)
{
    Fault fault;
    g_autoptr(Dataset) train = table_with_gaps();
    g_autoptr(JobSpec) spec = resolved("'search': {'c': [0.1, 10], 'gamma': [0.1, 1]}, 'folds': 3,"
                                       " 'holdout': 0.2, 'probability': true, 'metric': 'roc_auc'",
                                       train);
    g_autoptr(Workspace) workspace = workspace_new(cpu);
    g_auto(JobOutcome) whole = {0}, pieced = {0};
    assert_true(job_run(workspace, spec, train, NULL, NULL, &whole, &fault));

    json_auto_t *parts = json_array();
    for (size_t part = search_parts(spec); part-- > 0;) {
        g_autoptr(Workspace) other = workspace_new(cpu);
        g_auto(JobOutcome) outcome = {0};
        assert_true(task_run(other, &(JobTask){spec, train, .part = part + 1}, &outcome, &fault));
        json_array_insert(parts, 0, outcome.result);
    }
    assert_true(
        task_run(workspace, &(JobTask){spec, train, .part_results = parts}, &pieced, &fault));
    assert_true(g_bytes_equal(whole.model, pieced.model));
    assert_true(json_equal(json_object_get(whole.result, "search"),
                           json_object_get(pieced.result, "search")));
    assert_true(number_at(whole.result, "search.score") > 0.9);

    g_autoptr(Model) model = opened(g_bytes_ref(whole.model));
    g_auto(Prediction) prediction = {0};
    assert_true(model_predict(model, train, &(PredictOptions){0}, &prediction, &fault));
    assert_true(number_at(prediction.metrics, "accuracy") > 0.8);
    g_autoptr(GBytes) graph = export_to_bytes(&ONNX_FORMAT, model, &fault);
    assert_non_null(graph);
}

TEST(every_type_has_an_automatic_grid)
{
    static const char *const JOBS[] = {
        "'type': 'nu_svc'",      "'type': 'one_class'",
        "'type': 'epsilon_svr'", "'type': 'nu_svr', 'kernel': 'linear'",
        "'kernel': 'poly'",
    };
    g_autoptr(Dataset) train = accepted("1 1:1\n1 1:2\n1 1:1.5\n1 1:1.7\n-1 1:8\n-1 1:9\n");
    g_autoptr(Workspace) workspace = workspace_new(cpu);
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        Fault fault;
        g_autofree char *members = g_strconcat(JOBS[i], ", 'search': 'auto', 'folds': 2", NULL);
        g_autoptr(JobSpec) spec = resolved(members, train);
        json_auto_t *json = job_spec_json(spec);
        g_autoptr(JobSpec) travelled = job_spec_parse(json, &fault);
        g_auto(JobOutcome) outcome = {0};
        assert_true(job_run(workspace, travelled, train, NULL, NULL, &outcome, &fault));
        assert_true(number_at(outcome.result, "search.trials") >= 9);
        assert_near(number_at(outcome.result, "search.failed"), 0, 0);
    }
}

TEST(variants_travel_as_json_and_run_with_a_threshold)
{
    Fault fault;
    g_autoptr(Dataset) train = table_with_gaps();
    g_autoptr(JobSpec) spec = resolved(
        "'search': {'kernel': 'auto', 'class_weight': [null, {'yes': 2}], 'gamma': [0.1, 1]},"
        " 'folds': 3, 'threshold': 'auto', 'metric': 'f1'",
        train);
    json_auto_t *json = job_spec_json(spec), *plans = job_plan(spec, NULL);
    assert_int_equal(json_array_size(plans), 3 * 6);
    g_autoptr(JobSpec) travelled = job_spec_parse(json, &fault);
    json_auto_t *again = job_spec_json(travelled);
    assert_true(json_equal(json, again));

    g_autoptr(Workspace) workspace = workspace_new(cpu);
    g_auto(JobOutcome) outcome = {0};
    assert_true(job_run(workspace, travelled, train, NULL, NULL, &outcome, &fault));
    assert_near(number_at(outcome.result, "search.trials"), 6, 0);
    assert_true(number_at(outcome.result, "search.score") > 0.7);
    g_autoptr(GBytes) csv = search_trials_csv(travelled, NULL, NULL);
    static const char START[] = "kernel,class_weight,gamma,f1,";
    assert_memory_equal(g_bytes_get_data(csv, NULL), START, strlen(START));
}

/* A made-up accuracy for each setting, the same on every fold. NAN stands for a failure. */
typedef double Landscape(double gamma, double c);

static json_t *outcome_of(json_t *plan, Landscape *landscape, double rows)
{
    json_t *lists = json_object_get(plan, "search"), *trials = json_array(), *c;
    double gamma = json_number_value(json_array_get(json_object_get(lists, "gamma"), 0));
    size_t i;
    json_array_foreach (json_object_get(lists, "c"), i, c) {
        double score = landscape(gamma, json_number_value(c));
        json_array_append_new(trials, isnan(score)
                                          ? json_of("{'error': {'code': 'x', 'detail': 'y'}}")
                                          : json_pack("{sf}", "score", score));
    }
    return json_pack("{sf sf so}", "weight", rows, "rows", rows, "trials", trials);
}

typedef struct {
    TrialSetting best;
    size_t fits;
    size_t states[TRIAL_SKIPPED + 1];
    bool on_edge;
} Walk;

/* Runs the rounds as the server does, on a grid of whole decades. */
static Walk walk(Landscape *landscape, double rows, int folds)
{
    g_autoptr(Dataset) train = clouds(1000, 2);
    g_autofree char *members =
        g_strdup_printf("'search': {'c': [1, 10, 100, 1e3, 1e4], 'gamma': [1, 10, 100, 1e3, 1e4]},"
                        " 'screening_tolerance': 0.001, 'folds': %d",
                        folds);
    g_autoptr(JobSpec) spec = resolved(members, train);
    json_auto_t *parts = json_array();
    Walk found = {0};
    for (bool over = false; !over;) {
        json_auto_t *plans = job_plan(spec, parts);
        size_t p;
        json_t *plan;
        json_array_foreach (plans, p, plan) {
            json_t *outcome = outcome_of(plan, landscape, rows);
            found.fits += json_array_size(json_object_get(outcome, "trials"));
            json_array_append_new(parts, json_pack("{sO so}", "plan", plan, "outcome", outcome));
        }
        over = !json_array_size(plans);
    }
    g_auto(Search) search = search_from_parts(spec, parts);
    for (TrialState state = 0; state <= TRIAL_SKIPPED; state++)
        found.states[state] = search_count(&search, state);
    assert_int_equal(found.states[TRIAL_PENDING], 0);
    if (search.leader) {
        assert_int_equal(trial_verdict(&search, search.leader).state, TRIAL_SUCCEEDED);
        found.best = search.leader->setting;
        found.on_edge = search_edges(&search, &found.best, NULL);
    }
    return found;
}

static void assert_best(const Walk *found, double gamma, double c)
{
    assert_near(found->best.value[AXIS_GAMMA], gamma, 0);
    assert_near(found->best.value[AXIS_C], c, 0);
}

static double hill_at(double gamma, double c, double top_gamma, double top_c)
{
    return 0.9 - 0.01 * hypot(log10(gamma / top_gamma), log10(c / top_c));
}

static double hill_between_points(double gamma, double c)
{
    return hill_at(gamma, c, 10, 316);
}

TEST(an_adaptive_search_climbs_and_refines)
{
    for (int folds = 2; folds <= 11; folds++) {
        Walk found = walk(hill_between_points, 1e5, folds);
        assert_best(&found, 10, 316);
        assert_false(found.on_edge);
        assert_true(found.states[TRIAL_SKIPPED] > 20);
    }
}

TEST(fewer_rows_keep_more_contenders)
{
    Walk large = walk(hill_between_points, 1e5, 5), small = walk(hill_between_points, 20, 5);
    assert_in_range(large.fits, 1, 45);
    assert_in_range(small.fits, 25 * 3, 25 * 6);
    assert_best(&small, 10, 316);
}

static double hill_past_the_edge(double gamma, double c)
{
    return hill_at(gamma, c, 0.1, 1e6);
}

static double endless_slope(double gamma, double c)
{
    return hill_at(gamma, c, 100, 1e20);
}

TEST(it_goes_past_the_edge_but_not_for_ever)
{
    Walk near = walk(hill_past_the_edge, 1e5, 5), far = walk(endless_slope, 1e5, 5);
    assert_best(&near, 0.1, 1e6);
    assert_false(near.on_edge);
    assert_best(&far, 100, 1e7);
    assert_true(far.on_edge);
}

static double plain_with_a_far_peak(double gamma, double c)
{
    return gamma == 1 && c == 1e4 ? 0.9 : 0.5;
}

static double failures_but_one(double gamma, double c)
{
    return gamma == 1 && c == 1e4 ? 0.9 : NAN;
}

static double only_failures(double gamma G_GNUC_UNUSED, double c G_GNUC_UNUSED)
{
    return NAN;
}

TEST(it_crosses_ties_and_failures)
{
    Walk over_ties = walk(plain_with_a_far_peak, 1e5, 5);
    Walk over_failures = walk(failures_but_one, 1e5, 5);
    assert_best(&over_ties, 1, 1e4);
    assert_best(&over_failures, 1, 1e4);
    assert_int_equal(walk(only_failures, 1e5, 5).states[TRIAL_FAILED], 25);
}

TEST(it_stays_within_the_limit_on_fits)
{
    Walk found = walk(endless_slope, 1e5, JOB_MAX_FITS / 26);
    assert_best(&found, 100, 1e4);
    assert_true(found.on_edge);
}

TEST(a_ladder_has_no_rung_where_a_parameter_cannot_go)
{
    Grid grid = {.axis = {[AXIS_NU] = {true, 2, (double[]){0.1, 0.4}},
                          [AXIS_EPSILON] = {true, 3, (double[]){0, 1, 1.001}}}};
    Ladder nu = ladder_new(&grid, AXIS_NU), epsilon = ladder_new(&grid, AXIS_EPSILON);
    assert_near(ladder_climb(&nu, 0.1, HALF_STEP), 0.2, 0);
    assert_near(ladder_climb(&nu, 0.1, -WHOLE_STEP), 0.025, 0);
    assert_true(isnan(ladder_climb(&nu, 0.4, WHOLE_STEP)));
    assert_true(isnan(ladder_climb(&nu, 0.2, HALF_STEP)));
    assert_near(ladder_climb(&epsilon, 1, -WHOLE_STEP), 0, 0);
    assert_true(isnan(ladder_climb(&epsilon, 0, -WHOLE_STEP)));
    assert_true(isnan(ladder_climb(&epsilon, 0, HALF_STEP)));
    assert_true(isnan(ladder_climb(&epsilon, 1, HALF_STEP)));
    ladder_clear(&nu);
    ladder_clear(&epsilon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trials_combine_their_folds_as_they_end),
        cmocka_unit_test(parts_may_run_in_any_order_and_on_any_worker),
        cmocka_unit_test(every_type_has_an_automatic_grid),
        cmocka_unit_test(variants_travel_as_json_and_run_with_a_threshold),
        cmocka_unit_test(an_adaptive_search_climbs_and_refines),
        cmocka_unit_test(fewer_rows_keep_more_contenders),
        cmocka_unit_test(it_goes_past_the_edge_but_not_for_ever),
        cmocka_unit_test(it_crosses_ties_and_failures),
        cmocka_unit_test(it_stays_within_the_limit_on_fits),
        cmocka_unit_test(a_ladder_has_no_rung_where_a_parameter_cannot_go),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
