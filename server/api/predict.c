#include "server/api/api.h"

#include <string.h>

#include "core/data/formats/decompress.h"
#include "core/data/storage.h"
#include "core/data/table/options.h"
#include "core/predict/predictor.h"
#include "server/api/predict_reply.h"
#include "server/api/row_body.h"

#define MAX_REFERENCE_BYTES 1024
/* So much text, or a table that takes so much to match, is read outside the memory budget. */
#define FEW_BYTES (32 << 10)

/* Rows arrive as a stream, but a short body is held back: it may only name a dataset, and if not
 * is read faster without a file. */
typedef struct {
    RowBody rows; /* first, so that one pointer serves for both */
    OpenModel *open;
    PredictOptions options;
} Intake;

static void intake_free(void *pointer)
{
    Intake *intake = pointer;
    row_body_clear(&intake->rows);
    g_clear_pointer(&intake->open, open_model_unref);
    g_free(intake);
}

static bool intake_take(RowBody *rows, const void *bytes, size_t size, Fault *fault)
{
    GString *held = rows->request->body.memory;
    if (!rows->reader && held->len + size <= JSON_MAX_BYTES) {
        g_string_append_len(held, bytes, (gssize)size);
        return true;
    }
    return (rows->reader || row_body_read(rows, held->str, held->len, fault)) &&
           row_body_read(rows, bytes, size, fault);
}

bool predict_prepare(Api *api, Request *request, Fault *fault)
{
    Intake *intake = g_new(Intake, 1);
    *intake = (Intake){.options = {.accel = api->cpu}};
    request->body.free_sink = intake_free;
    request->body.sink = intake;
    if (!query_flag(request, "probabilities", &intake->options.probabilities, fault) ||
        !query_flag(request, "decision_values", &intake->options.decision_values, fault) ||
        !row_body_init(&intake->rows, api, request, intake_take, fault))
        return false;

    intake->open = model_cache_get(api->models, request->work, request->id, fault);
    work_rest(request->work);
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
        fault_set(fault, ERR_INVALID_REFERENCE,
                  "to name a dataset, send {\"dataset\": \"ID\"} and nothing else");
        fault_advise(fault, "options go in the query: ?probabilities=true");
        return NULL;
    }
    g_autoptr(Dataset) dataset = open_named_dataset(api, request, &id, "/dataset", fault);
    return dataset && verify_dataset(request, dataset, fault) ? g_steal_pointer(&dataset) : NULL;
}

/* The predictor would match a table's columns too, but in memory. */
static Dataset *read_stored(Intake *intake, const Dataset *stored, Fault *fault)
{
    const Model *model = intake->open->model;
    return predictor_match_memory(model, stored) > FEW_BYTES
               ? row_body_reread(&intake->rows, stored, fault)
               : dataset_ref(stored);
}

static Dataset *read_held(Intake *intake, RequestWork *work, Fault *fault)
{
    const GString *held = intake->rows.request->body.memory;
    size_t unpacking = decompressor_memory(held->str, held->str + held->len);
    if ((unpacking || held->len > FEW_BYTES) && !work_hold(work, READER_MEMORY + unpacking, fault))
        return NULL;
    DatasetOptions in_memory = intake->rows.options;
    in_memory.directory = NULL;
    in_memory.max_bytes = MIN(in_memory.max_bytes, JSON_MAX_BYTES);
    Dataset *rows = dataset_read(held->str, held->len, &in_memory, fault);
    if (rows || fault->kind != FAULT_LIMIT)
        return rows;
    /* A short body may unpack to any size. */
    return row_body_read(&intake->rows, held->str, held->len, fault)
               ? row_body_dataset(&intake->rows, fault)
               : NULL;
}

static Dataset *take_rows(const Api *api, const Request *request, Fault *fault)
{
    const Body *body = &request->body;
    Intake *intake = body->sink;
    if (intake->rows.reader)
        return row_body_dataset(&intake->rows, fault);
    json_auto_t *reference = read_reference(body);
    if (!reference)
        return read_held(intake, request->work, fault);
    const char *option = table_options_first(intake->rows.options.table);
    if (option) {
        query_refuse(fault, option, "given when the dataset is uploaded");
        return NULL;
    }
    g_autoptr(Dataset) stored = open_reference(api, request, reference, fault);
    return stored ? read_stored(intake, stored, fault) : NULL;
}

bool predict_answer(Api *api, Request *request, Fault *fault)
{
    Intake *intake = request->body.sink;
    if (!row_body_finish(&intake->rows, fault))
        return false;
    g_autoptr(Dataset) rows = take_rows(api, request, fault);
    if (!rows)
        return row_body_explain(&intake->rows, fault);
    return reply_prediction(api, request, intake->open->model, rows, &intake->options, fault);
}
