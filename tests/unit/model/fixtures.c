#include "tests/unit/model/fixtures.h"

#include <string.h>

#include "core/base/random.h"

void check_near(double a, double b, double margin, const char *file, int line)
{
    if (fabs(a - b) <= margin)
        return;
    print_error("%.17g is not within %g of %.17g\n", a, margin, b);
    _fail(file, line);
}

static char *requoted(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

json_t *json_of(const char *text)
{
    g_autofree char *proper = requoted(text);
    json_error_t error;
    json_t *json = json_loads(proper, 0, &error);
    if (!json)
        fail_msg("%s: %s", text, error.text);
    return json;
}

void assert_json(json_t *json, const char *expected)
{
    json_auto_t *wanted = json_of(expected);
    if (!json_equal(json, wanted))
        fail_msg("%s is not %s", json_dumps(json, 0), expected);
}

double number_at(json_t *json, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", 0);
    for (char **key = keys; *key; key++)
        json = json_object_get(json, *key);
    if (!json_is_number(json))
        fail_msg("%s is no number", path);
    return json_number_value(json);
}

bool has_warning(json_t *warnings, const char *code)
{
    size_t i;
    json_t *warning;
    json_array_foreach (warnings, i, warning)
        if (g_str_equal(json_string_value(json_object_get(warning, "code")), code))
            return true;
    return false;
}

void assert_fault(const Fault *fault, const char *code, const char *words)
{
    if (!g_str_equal(fault->code, code) || !strstr(fault->message, words))
        fail_msg("%s (%s) is not %s (%s)", fault->code, fault->message, code, words);
}

JobSpec *try_spec(const char *members, Fault *fault)
{
    g_autofree char *text = g_strdup_printf("{'dataset': 'd'%s%s}", *members ? ", " : "", members);
    json_auto_t *json = json_of(text);
    return job_spec_parse(json, fault);
}

JobSpec *resolved(const char *members, const Dataset *train)
{
    Fault fault;
    json_auto_t *warnings = json_array();
    JobSpec *spec = try_spec(members, &fault);
    if (!spec || !job_spec_resolve(spec, train, NULL, warnings, &fault))
        fail_msg("%s: %s", members, fault.message);
    return spec;
}

bool job_run(Workspace *workspace, const JobSpec *spec, const Dataset *train, const Dataset *test,
             const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    JobTask task = {spec, train, test, .monitor = monitor ? *monitor : (JobMonitor){0}};
    return task_run(workspace, &task, outcome, fault);
}

Dataset *dataset_of(const char *json)
{
    g_autofree char *proper = requoted(json);
    return accepted(proper);
}

Dataset *clouds(size_t rows, size_t classes)
{
    g_autoptr(GString) text = g_string_new("");
    Random random = {rows};
    for (size_t row = 0; row < rows; row++) {
        double centre = row % classes, x = centre + 1.5 * random_unit(&random);
        g_string_append_printf(text, "%zu 1:%.4f 2:%.4f\n", row % classes + 1, x,
                               centre + 1.5 * random_unit(&random));
    }
    return accepted(text->str);
}

Model *opened(GBytes *bytes)
{
    assert_non_null(bytes);
    Fault fault;
    Model *model = model_open(bytes, &fault);
    if (!model)
        fail_msg("%s", fault.message);
    g_bytes_unref(bytes);
    return model;
}

static bool collect(void *context, const Predictor *predictor, const Batch *batch,
                    Fault *fault G_GNUC_UNUSED)
{
    const Prediction *prediction = context;
    const Labels *labels = &predictor->model->labels;
    size_t pairs = batch->block.pairs;
    if (prediction->decision)
        memcpy(prediction->decision + batch->first * pairs, batch->block.values,
               batch->rows * pairs * sizeof(double));
    for (size_t row = 0; row < batch->rows; row++)
        prediction->y[batch->first + row] =
            labels->count ? labels->value[(size_t)batch->y[row]] : batch->y[row];
    return true;
}

bool model_predict(const Model *model, const Dataset *rows, const PredictOptions *options,
                   Prediction *prediction, Fault *fault)
{
    g_auto(Predictor) predictor = {0};
    if (!predictor_init(&predictor, model, rows, options, 0, 0, fault))
        return false;
    size_t decisions =
        options->decision_values ? rows->x.rows * class_pairs(model->functions.classes) : 0;
    *prediction =
        (Prediction){.y = g_new(double, rows->x.rows), .decision = g_new(double, decisions)};
    bool done = predictor_run(&predictor, collect, prediction, fault);
    prediction->metrics = json_incref(predictor.metrics);
    return done;
}

void prediction_clear(Prediction *prediction)
{
    g_free(prediction->y);
    g_free(prediction->decision);
    json_decref(prediction->metrics);
}
