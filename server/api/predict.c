#include "server/api/api.h"

#include <string.h>

#include "core/data/table/options.h"
#include "core/model/predict_csv.h"
#include "server/api/row_body.h"

#define LARGE_ROWS 250000
#define MAX_REFERENCE_BYTES 1024
#define MAX_REPORT_BYTES 3000 /* proxies allow about 4 KiB for all headers */

/* Rows arrive as a stream, but a short body is held back: it may only name a dataset, and if not
 * is read faster without a file. */
typedef struct {
    OpenModel *open;
    PredictOptions options;
    RowBody rows;
    GString *held;
    DatasetReader *reader;
} Intake;

static void intake_free(void *pointer)
{
    Intake *intake = pointer;
    g_clear_pointer(&intake->reader, dataset_reader_free);
    row_body_clear(&intake->rows);
    g_clear_pointer(&intake->open, open_model_unref);
    g_free(intake);
}

static bool intake_take(void *pointer, const void *bytes, size_t size, Fault *fault)
{
    Intake *intake = pointer;
    GString *held = intake->held;
    if (intake->reader)
        return dataset_reader_feed(intake->reader, bytes, size, fault);
    g_string_append_len(held, bytes, (gssize)size);
    if (held->len <= JSON_MAX_BYTES)
        return true;
    intake->reader = dataset_reader_new(&intake->rows.options, fault);
    return intake->reader && dataset_reader_feed(intake->reader, held->str, held->len, fault);
}

static bool intake_feed(void *intake, const void *bytes, size_t size, Fault *fault)
{
    return row_body_feed(&((Intake *)intake)->rows, bytes, size, fault);
}

static bool is_still_wanted(void *request, const FitProgress *progress)
{
    (void)progress;
    return !request_abandoned(request);
}

bool predict_prepare(Api *api, Request *request, Fault *fault)
{
    Intake *intake = g_new(Intake, 1);
    *intake = (Intake){
        .options = {.accel = api->cpu, .monitor = {is_still_wanted, request}},
        .held = request->body.memory,
    };
    request->body.feed = intake_feed;
    request->body.free_sink = intake_free;
    request->body.sink = intake;
    if (!query_flag(request, "probabilities", &intake->options.probabilities, fault) ||
        !query_flag(request, "decision_values", &intake->options.decision_values, fault) ||
        !row_body_init(&intake->rows, api, request, intake_take, intake, fault))
        return false;

    intake->open = model_cache_get(api->models, request->id, fault);
    if (!intake->open)
        return false;
    intake->rows.options.zero_based = intake->open->model->base == 0;
    intake->rows.options.schema = intake->open->model->table;
    return true;
}

/* The body, if it is an object with a member "dataset". */
static json_t *read_reference(const Body *body)
{
    if (body->size > MAX_REFERENCE_BYTES || !strstr(body->memory->str, "\"dataset\""))
        return NULL;
    json_auto_t *json = body_json(body, &(Fault){0});
    return json_object_get(json, "dataset") ? json_incref(json) : NULL;
}

static Dataset *open_reference(const Api *api, const Request *request, const json_t *reference,
                               Fault *fault)
{
    g_autofree char *id = g_strdup(json_text(reference, "dataset"));
    if (!id || json_object_size(reference) != 1) {
        fault_set(fault, FAULT_INVALID, "invalid_reference",
                  "to name a dataset, send {\"dataset\": \"ID\"} and nothing else");
        fault_advise(fault, "options go in the query: ?probabilities=true");
        return NULL;
    }
    g_autoptr(Dataset) dataset = open_named_dataset(api, request, &id, "/dataset", fault);
    return dataset && dataset_verify(dataset, fault) ? g_steal_pointer(&dataset) : NULL;
}

static Dataset *read_held(const Intake *intake, Fault *fault)
{
    const GString *held = intake->held;
    DatasetOptions in_memory = intake->rows.options;
    in_memory.directory = NULL;
    in_memory.max_bytes = MIN(in_memory.max_bytes, JSON_MAX_BYTES);
    Dataset *rows = dataset_read(held->str, held->len, &in_memory, fault);
    if (rows || fault->kind != FAULT_LIMIT)
        return rows;
    /* A short body may unpack to any size. */
    return dataset_read(held->str, held->len, &intake->rows.options, fault);
}

static Dataset *take_rows(const Api *api, const Request *request, Fault *fault)
{
    const Body *body = &request->body;
    const Intake *intake = body->sink;
    if (intake->reader)
        return dataset_reader_finish(intake->reader, fault);
    json_auto_t *reference = read_reference(body);
    const char *option = table_options_first(intake->rows.options.table);
    if (reference && option) {
        query_refuse(fault, option, "given when the dataset is uploaded");
        return NULL;
    }
    return reference ? open_reference(api, request, reference, fault) : read_held(intake, fault);
}

static bool prefers_csv(const Request *request)
{
    const char *accept = request_header(request, MHD_HTTP_HEADER_ACCEPT);
    const char *csv = accept ? strcasestr(accept, "text/csv") : NULL;
    const char *json = csv ? strcasestr(accept, "application/json") : NULL;
    return csv && (!json || csv < json);
}

/* What CSV has no place for. If it is too long, each warning keeps only its code. */
static char *report_text(const Prediction *prediction)
{
    json_object_del(prediction->metrics, "classes");
    json_auto_t *report =
        json_pack("{sO* sO}", "metrics", prediction->metrics, "warnings", prediction->warnings);
    char *text = json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (strlen(text) <= MAX_REPORT_BYTES)
        return text;
    g_free(text);
    size_t w;
    json_t *warning;
    json_array_foreach (prediction->warnings, w, warning)
        json_object_set(warning, "message", json_object_get(warning, "code"));
    return json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static bool reply_csv(Request *request, const Intake *intake, const Dataset *rows, Fault *fault)
{
    const Model *model = intake->open->model;
    g_auto(Prediction) prediction = {0};
    if (!predict_answer_fits(model, rows, &intake->options, fault) ||
        !reply_bytes(request, "text/csv; charset=utf-8",
                     model_predict_csv(model, rows, &intake->options, &prediction, fault)))
        return false;
    g_autofree char *report = report_text(&prediction);
    reply_header(request, "Svmpool-Report", report);
    return true;
}

bool predict_answer(Api *api, Request *request, Fault *fault)
{
    Intake *intake = request->body.sink;
    if (!row_body_finish(&intake->rows, fault))
        return false;
    g_autoptr(Dataset) rows = take_rows(api, request, fault);
    if (!rows)
        return row_body_explain(&intake->rows, fault);
    if (!model_answer_fits(rows->x.rows, 1, "predictions", fault))
        return fault_advise(fault, "upload the rows, and submit a job of the type \"predict\"");

    /* An answer is built in memory, so large ones take turns. */
    static GMutex large;
    g_autoptr(GMutexLocker) turn = rows->x.rows > LARGE_ROWS ? g_mutex_locker_new(&large) : NULL;
    if (prefers_csv(request))
        return reply_csv(request, intake, rows, fault);
    return reply_json(request, MHD_HTTP_OK,
                      model_predict_json(intake->open->model, rows, &intake->options, fault));
}
