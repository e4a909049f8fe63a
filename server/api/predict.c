#include "server/api/api.h"

#include <string.h>

#include "core/base/number.h"
#include "core/data/formats/decompress.h"
#include "core/data/storage.h"
#include "core/data/table/options.h"
#include "core/predict/predictor.h"
#include "server/api/predict_reply.h"
#include "server/api/row_body.h"

#define MAX_REFERENCE_BYTES 1024
/* Up to this size, a body or a stored table is read without asking the memory budget. */
#define FEW_BYTES (32 << 10)

/* Rows arrive as a stream, but a short body is held back: it may only name a dataset, and if not
 * is read faster without a file. */
typedef struct {
    RowBody rows; /* first, so that one pointer serves for both */
    OpenModel *open;
    PredictOptions options;
    double threshold;
} PredictBody;

static void predict_body_free(void *pointer)
{
    PredictBody *input = pointer;
    row_body_clear(&input->rows);
    g_clear_pointer(&input->open, open_model_unref);
    g_free(input);
}

static bool read_threshold(const Request *request, PredictBody *input, Fault *fault)
{
    const char *text = query_text(request, "threshold");
    input->options.threshold = text ? &input->threshold : NULL;
    return !text || number_parse(text, text + strlen(text), &input->threshold) ||
           query_refuse(fault, "threshold", "a number");
}

bool predict_prepare(Api *api, Request *request, Fault *fault)
{
    PredictBody *input = g_new(PredictBody, 1);
    *input = (PredictBody){.options = {.accel = api->cpu}};
    request->body.free_sink = predict_body_free;
    request->body.sink = input;
    if (!query_flag(request, "probabilities", &input->options.probabilities, fault) ||
        !query_flag(request, "decision_values", &input->options.decision_values, fault) ||
        !read_threshold(request, input, fault) ||
        !row_body_init(&input->rows, api, request, row_body_read, fault))
        return false;

    input->open = open_requested_model(api, request, fault);
    work_end_turn(request->work);
    if (!input->open)
        return false;
    input->rows.options.zero_based = input->open->model->base == 0;
    input->rows.options.schema = input->open->model->table;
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
    return find_named(api, request, ITEM_DATASET, &id, "/dataset", fault)
               ? open_dataset_rows(api, request, id, fault)
               : NULL;
}

/* The predictor would match a table's columns too, but in memory. */
static Dataset *read_stored(PredictBody *input, const Dataset *stored, Fault *fault)
{
    const Model *model = input->open->model;
    return predictor_match_memory(model, stored) > FEW_BYTES
               ? row_body_reread(&input->rows, stored, fault)
               : dataset_ref(stored);
}

static Dataset *read_held(PredictBody *input, Fault *fault)
{
    const GString *held = input->rows.request->body.memory;
    size_t unpacking = decompressor_memory(held->str, held->str + held->len);
    if ((unpacking || held->len > FEW_BYTES) && !row_body_reserve(&input->rows, fault))
        return NULL;
    DatasetOptions in_memory = input->rows.options;
    in_memory.directory = NULL;
    in_memory.max_bytes = MIN(in_memory.max_bytes, JSON_MAX_BYTES);
    Dataset *rows = dataset_read(held->str, held->len, &in_memory, fault);
    if (rows || fault->kind != FAULT_LIMIT)
        return rows;
    /* A short body may unpack to any size. */
    return row_body_dataset(&input->rows, fault);
}

static Dataset *take_rows(const Api *api, const Request *request, Fault *fault)
{
    const Body *body = &request->body;
    PredictBody *input = body->sink;
    if (input->rows.reader)
        return row_body_dataset(&input->rows, fault);
    json_auto_t *reference = read_reference(body);
    if (!reference)
        return read_held(input, fault);
    const char *option = table_options_first(input->rows.options.table);
    if (option) {
        query_refuse(fault, option, "given when the dataset is uploaded");
        return NULL;
    }
    g_autoptr(Dataset) stored = open_reference(api, request, reference, fault);
    return stored ? read_stored(input, stored, fault) : NULL;
}

bool predict_answer(Api *api, Request *request, Fault *fault)
{
    PredictBody *input = request->body.sink;
    if (!row_body_finish(&input->rows, fault))
        return false;
    g_autoptr(Dataset) rows = take_rows(api, request, fault);
    if (!rows)
        return row_body_explain(&input->rows, fault);
    return reply_prediction(api, request, input->open->model, rows, &input->options, fault);
}
