#include "cli/predict_file.h"

#include "core/data/formats/reader.h"
#include "core/model/formats/import.h"
#include "core/predict/predict_csv.h"
#include "core/predict/predict_json.h"
#include "core/program/device.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

bool is_model_file(const char *path)
{
    g_autoptr(FILE) in = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    return strchr(path, '/') || (in && g_str_equal(import_format_of(in)->start, MODEL_MAGIC));
}

static Model *load_model(const char *path, Fault *fault)
{
    g_autoptr(FILE) in = fopen(path, "re");
    if (!in) {
        fault_errno(fault, "cannot open %s", path);
        return NULL;
    }
    g_autoptr(GBytes) bytes = import_format_of(in)->read(in, &(Pace){0}, fault);
    Model *model = bytes ? model_open(bytes, fault) : NULL;
    if (!model)
        fault_prefix(fault, "%s", path);
    return model;
}

static Dataset *read_rows(const FilePrediction *prediction, const Model *model, Fault *fault)
{
    const DatasetOptions options = {
        .zero_based = model->base == 0, .table = prediction->table, .schema = model->table};
    const char *path = g_str_equal(prediction->rows, "-") ? "/dev/stdin" : prediction->rows;
    return dataset_read_path(path, &options, fault);
}

static bool append(void *text, const void *bytes, size_t size, Fault *fault G_GNUC_UNUSED)
{
    g_string_append_len(text, bytes, (gssize)size);
    return true;
}

static json_t *predict_as_csv(Predictor *predictor, const char *name, GString *csv, Fault *fault)
{
    return predict_csv_all(predictor, &(Sink){append, csv}, fault)
               ? predict_csv_report(predictor, name)
               : NULL;
}

static bool add_json_rows(void *parts, const Predictor *predictor, const Batch *batch,
                          Fault *fault G_GNUC_UNUSED)
{
    predict_json_rows(predictor, batch, parts);
    return true;
}

static json_t *predict_as_json(Predictor *predictor, const char *name, Fault *fault)
{
    GString *parts[PREDICT_JSON_PARTS];
    for (size_t p = 0; p < PREDICT_JSON_PARTS; p++)
        parts[p] = g_string_new(NULL);
    predict_json_begin(predictor, name, parts);
    bool done = predictor_run(predictor, add_json_rows, parts, fault) &&
                predict_json_end(predictor, parts, &(Pace){0}, fault);

    g_autoptr(GString) whole = parts[0];
    for (size_t p = 1; p < PREDICT_JSON_PARTS; p++) {
        g_string_append_len(whole, parts[p]->str, (gssize)parts[p]->len);
        g_string_free(parts[p], true);
    }
    json_t *answer = done ? json_loadb(whole->str, whole->len, 0, NULL) : NULL;
    if (done && !answer)
        fault_no_memory(fault);
    return answer;
}

json_t *predict_with_file(const FilePrediction *prediction, GString *csv, Fault *fault)
{
    g_autoptr(Model) model = load_model(prediction->model, fault);
    g_autoptr(Dataset) rows = model ? read_rows(prediction, model, fault) : NULL;
    g_autoptr(Accel) accel = rows ? device_open(NULL, NULL, fault) : NULL;
    PredictOptions options = prediction->options;
    options.accel = accel;
    g_auto(Predictor) predictor = {0};
    if (!accel || !predictor_init(&predictor, model, rows, &options, 0, 0, fault))
        return NULL;
    g_autofree char *name = g_filename_display_name(prediction->model);
    return csv ? predict_as_csv(&predictor, name, csv, fault)
               : predict_as_json(&predictor, name, fault);
}
