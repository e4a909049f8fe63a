#include "server/api/api.h"

#include <string.h>

#include "core/model/predict.h"

#define MAX_REFERENCE_BYTES 1024

/* Rows arrive as a stream, but a short body is held back: it may only name a dataset, and if not
 * is read faster without a file. */
typedef struct {
    OpenModel *open;
    PredictOptions options;
    DatasetOptions reading;
    GString *held;
    DatasetReader *reader;
} Intake;

static void intake_free(void *pointer)
{
    Intake *intake = pointer;
    g_clear_pointer(&intake->open, open_model_unref);
    g_clear_pointer(&intake->reader, dataset_reader_free);
    g_free(intake);
}

static bool intake_feed(void *pointer, const void *bytes, size_t size, Fault *fault)
{
    Intake *intake = pointer;
    GString *held = intake->held;
    if (intake->reader)
        return dataset_reader_feed(intake->reader, bytes, size, fault);
    g_string_append_len(held, bytes, (gssize)size);
    if (held->len <= JSON_MAX_BYTES)
        return true;
    intake->reader = dataset_reader_new(&intake->reading, fault);
    return intake->reader && dataset_reader_feed(intake->reader, held->str, held->len, fault);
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
        !read_row_options(api, request, &intake->reading, fault))
        return false;

    intake->open = model_cache_get(api->models, request->id, fault);
    intake->reading.zero_based = intake->open && intake->open->model->base == 0;
    return intake->open != NULL;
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
    DatasetOptions in_memory = intake->reading;
    in_memory.directory = NULL;
    in_memory.max_bytes = MIN(in_memory.max_bytes, JSON_MAX_BYTES);
    Dataset *rows = dataset_read(held->str, held->len, &in_memory, fault);
    if (rows || fault->kind != FAULT_LIMIT)
        return rows;
    /* A short body may unpack to any size. */
    return dataset_read(held->str, held->len, &intake->reading, fault);
}

static Dataset *take_rows(const Api *api, const Request *request, Fault *fault)
{
    const Body *body = &request->body;
    const Intake *intake = body->sink;
    if (intake->reader)
        return dataset_reader_finish(intake->reader, fault);
    json_auto_t *reference = read_reference(body);
    return reference ? open_reference(api, request, reference, fault) : read_held(intake, fault);
}

bool predict_answer(Api *api, Request *request, Fault *fault)
{
    const Intake *intake = request->body.sink;
    g_autoptr(Dataset) rows = take_rows(api, request, fault);
    return rows &&
           reply_json(request, MHD_HTTP_OK,
                      model_predict_json(intake->open->model, rows, &intake->options, fault));
}
