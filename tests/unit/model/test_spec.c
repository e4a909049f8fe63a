#include "core/job/needs.h"
#include "tests/unit/model/fixtures.h"

TEST(defaults_are_resolved)
{
    g_autoptr(Dataset) train = accepted("1 1:1 2:-1\n2 1:-1 2:1\n");
    g_autoptr(JobSpec) spec = resolved("'class_weight': null", train);
    json_auto_t *json = job_spec_json(spec);
    assert_json(json, "{'dataset': 'd', 'type': 'c_svc', 'solver': 'smo', 'kernel': 'rbf', 'c': 1,"
                      " 'gamma': 0.5, 'tolerance': 0.001, 'shrinking': true, 'probability': false,"
                      " 'seed': 0, 'scale': 'none', 'backend': 'auto', 'precision': 'auto',"
                      " 'priority': 0, 'positive': 2, 'conventions': 'svmpool', 'split': 'auto',"
                      " 'importance': false}");
}

TEST(a_resolved_job_travels_as_json)
{
    static const char *const JOBS[] = {
        "'type': 'nu_svc', 'nu': 0.3, 'class_weight': {'1': 1.5}, 'folds': 3, 'seed': 7",
        "'type': 'one_class', 'kernel': 'sigmoid', 'coef0': -1, 'gamma': 'auto', 'name': 'é'",
        "'type': 'epsilon_svr', 'epsilon': 0, 'kernel': 'LINEAR', 'time_limit_s': 0.5",
        "'type': 'nu_svr', 'kernel': 'poly', 'degree': 2.0, 'test_dataset': 't', 'metric': 'r2'",
        "'scale': 'minmax', 'class_weight': 'balanced', 'priority': -4, 'precision': 'float64'",
    };
    g_autoptr(Dataset) train = clouds(30, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        Fault fault;
        g_autoptr(JobSpec) spec = resolved(JOBS[i], train);
        json_auto_t *json = job_spec_json(spec), *warnings = json_array();
        g_autoptr(JobSpec) again = job_spec_parse(json, &fault);
        assert_non_null(again);
        assert_true(job_spec_resolve(again, train, NULL, warnings, &fault));
        json_auto_t *json_again = job_spec_json(again);
        assert_true(json_equal(json, json_again));
        assert_memory_equal(&spec->kernel, &again->kernel, sizeof spec->kernel);
    }
}

TEST(bad_parameters_are_pointed_at)
{
    static const struct {
        const char *members, *code, *pointer, *words;
    } CASES[] = {
        {"'gama': 1", "unknown_parameter", "/gama", "gama"},
        {"'a/b~': 1", "unknown_parameter", "/a~1b~0", "a/b~"},
        {"'c': 0", "invalid_parameter", "/c", "above 0"},
        {"'c': '1'", "invalid_parameter", "/c", "a number"},
        {"'type': 'svr'", "invalid_parameter", "/type", "epsilon_svr"},
        {"'type': 'nu_svc', 'nu': 1.1", "invalid_parameter", "/nu", "at most 1"},
        {"'type': 'epsilon_svr', 'epsilon': -1", "invalid_parameter", "/epsilon", "0 or more"},
        {"'gamma': 0", "invalid_parameter", "/gamma", "scale"},
        {"'kernel': 'poly', 'degree': 2.5", "invalid_parameter", "/degree", "whole"},
        {"'folds': 1", "invalid_parameter", "/folds", "from 2"},
        {"'seed': 1e300", "invalid_parameter", "/seed", "whole"},
        {"'probability': 1", "invalid_parameter", "/probability", "true or false"},
        {"'name': ''", "invalid_parameter", "/name", "text"},
        {"'test_dataset': 3", "invalid_parameter", "/test_dataset", "text"},
        {"'class_weight': [1]", "invalid_parameter", "/class_weight", "balanced"},
        {"'class_weight': {'a': -1}", "invalid_parameter", "/class_weight/a", "from 0"},
        {"'type': 'c_svc', 'folds': 2, 'metric': 'mse'", "invalid_parameter", "/metric",
         "accuracy"},
        {"'positive': []", "invalid_parameter", "/positive", "label"},
        {"'kernel': 'precomputed', 'scale': 'minmax'", "invalid_parameter", "/scale", "scaled"},
        {"'kernel': 'precomputed', 'backend': 'xrt'", "invalid_parameter", "/backend", "CPU"},
        {"'kernel': 'linear', 'gamma': 1", "unused_parameter", "/gamma", "rbf"},
        {"'degree': 2", "unused_parameter", "/degree", "poly"},
        {"'coef0': 1", "unused_parameter", "/coef0", "sigmoid"},
        {"'nu': 0.1", "unused_parameter", "/nu", "nu_svc"},
        {"'type': 'nu_svc', 'c': 2", "unused_parameter", "/c", "c_svc"},
        {"'type': 'nu_svr', 'epsilon': 1", "unused_parameter", "/epsilon", "epsilon_svr"},
        {"'type': 'nu_svr', 'class_weight': {}", "unused_parameter", "/class_weight", "c_svc"},
        {"'metric': 'accuracy'", "unused_parameter", "/metric", "folds"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Fault fault;
        assert_null(try_spec(CASES[i].members, &fault));
        assert_fault(&fault, CASES[i].code, CASES[i].words);
        assert_string_equal(fault.pointer, CASES[i].pointer);
        assert_int_equal(fault.kind, FAULT_INVALID);
    }
}

TEST(a_job_is_an_object_with_a_dataset)
{
    Fault fault;
    json_auto_t *list = json_array(), *empty = json_object();
    assert_null(job_spec_parse(list, &fault));
    assert_fault(&fault, "invalid_parameter", "object");
    assert_null(job_spec_parse(empty, &fault));
    assert_fault(&fault, "missing_parameter", "dataset");
}

TEST(a_name_from_elsewhere_gets_advice)
{
    Fault fault;
    assert_null(try_spec("'tol': 1", &fault));
    assert_string_equal(fault.advice, "Write \"tolerance\".");
    assert_null(try_spec("'C': 1", &fault));
    assert_string_equal(fault.advice, "Write \"c\".");
}

TEST(a_long_key_is_cut_between_characters)
{
    g_autoptr(GString) members = g_string_new("'xx");
    for (int i = 0; i < 400; i++)
        g_string_append(members, "€");
    Fault fault;
    assert_null(try_spec(g_string_append(members, "': 1")->str, &fault));
    assert_true(g_utf8_validate(fault.message, -1, NULL));
    assert_true(g_utf8_validate(fault.pointer, -1, NULL));
}

TEST(needs_choose_devices)
{
    Fault why;
    g_autoptr(Dataset) train = accepted("1 1:1 2000000000:1\n-1 1:-1\n");
    g_autoptr(JobSpec) spec = resolved("'backend': 'xrt', 'precision': 'float64'", train);
    JobNeeds direct = job_needs(spec, train), needs;
    json_auto_t *json = job_needs_json(&direct);
    assert_true(job_needs_parse(json, &needs, &why));
    assert_true(needs.kernel == ACCEL_RBF && needs.work.kernel_values > 0);
    assert_memory_equal(&needs.work, &direct.work, sizeof needs.work);

    AccelInfo card = {.id = "xrt:0",
                      .memory_bytes = 1000,
                      .max_columns = 3,
                      .float64 = true,
                      .abilities = ABILITY_DOT_KERNELS};
    assert_true(job_suits(&needs, "xrt", &card, &why));
    assert_false(job_suits(&needs, "cpu", &card, &why));
    assert_fault(&why, "wrong_backend", "xrt");
    card.memory_bytes = 10;
    assert_false(job_suits(&needs, "xrt", &card, &why));
    assert_fault(&why, "device_too_small", "10 bytes");
    card.max_columns = 2;
    assert_false(job_suits(&needs, "xrt", &card, &why));
    assert_fault(&why, "device_unsupported", "3 columns");
    card.float64 = false;
    assert_false(job_suits(&needs, "xrt", &card, &why));
    assert_fault(&why, "device_unsupported", "float64");
}

TEST(a_device_states_its_kernel_functions)
{
    Fault why;
    g_autoptr(Dataset) train = accepted("1 1:1\n-1 1:-1\n");
    g_autoptr(JobSpec) spec = resolved("'kernel': 'sigmoid'", train);
    JobNeeds direct = job_needs(spec, train), needs = direct;

    AccelInfo gpu = {.id = "cuda:0", .memory_bytes = 1 << 20, .abilities = ABILITY_DOT_KERNELS};
    assert_true(job_suits(&needs, "cuda", &gpu, &why));
    gpu.abilities = ABILITY_KERNEL(ACCEL_RBF);
    assert_false(job_suits(&needs, "cuda", &gpu, &why));
    assert_fault(&why, "device_unsupported", "no sigmoid kernel");

    direct.kernel = ACCEL_PRECOMPUTED;
    json_auto_t *json = job_needs_json(&direct);
    gpu.abilities = ABILITY_DOT_KERNELS;
    assert_true(job_needs_parse(json, &needs, &why));
    assert_false(job_suits(&needs, "cuda", &gpu, &why));
    assert_fault(&why, "device_unsupported", "no precomputed kernel");
}

TEST(the_table_of_back_ends_names_the_devices)
{
    assert_string_equal(device_forms(" or ").text,
                        "cpu, xrt:N, xrt:BDF, xrt:sim, xrt:rtl, cuda:N or opencl:N");
    assert_string_equal(backends_with(ABILITY_ANALYTICS).text, "cpu, cuda or opencl");
    assert_string_equal(backends_with(ABILITY_FIXED_POINT).text, "xrt");
    static const char *const GOOD[] = {"cpu",         "xrt:sim", "xrt:0",    "xrt:0000:3b:00.1",
                                       "xrt:d8:00.1", "cuda:12", "cuda:sim", "opencl:1"};
    static const char *const BAD[] = {
        "",       "auto", "auto:0",    "cpu:0",      "cuda",         "cuda:",       "cuda:rtl",
        "xrt:1x", "cp",   "xrt:3b:00", "xrt:3b:0.1", "xrt:3b:00.1x", "cuda:3b:00.1"};
    for (size_t i = 0; i < G_N_ELEMENTS(GOOD); i++)
        assert_true(is_device_id(GOOD[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++)
        assert_false(is_device_id(BAD[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_resolved),
        cmocka_unit_test(a_resolved_job_travels_as_json),
        cmocka_unit_test(bad_parameters_are_pointed_at),
        cmocka_unit_test(a_job_is_an_object_with_a_dataset),
        cmocka_unit_test(a_name_from_elsewhere_gets_advice),
        cmocka_unit_test(a_long_key_is_cut_between_characters),
        cmocka_unit_test(needs_choose_devices),
        cmocka_unit_test(a_device_states_its_kernel_functions),
        cmocka_unit_test(the_table_of_back_ends_names_the_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
