#include "core/model/formats/export.h"
#include "core/search/documents.h"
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
    g_autoptr(GBytes) csv = search_trials_csv(spec, parts);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trials_combine_their_folds_as_they_end),
        cmocka_unit_test(parts_may_run_in_any_order_and_on_any_worker),
        cmocka_unit_test(every_type_has_an_automatic_grid),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
