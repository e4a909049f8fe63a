#include "server/api/predict_reply.h"

#include <string.h>

#include "accel/sizes.h"
#include "core/predict/predict_csv.h"
#include "core/predict/predict_json.h"

#define MAX_REPORT_BYTES 3000 /* proxies allow about 4 KiB for all headers */
#define SLIGHT_MEMORY (1 << 20)

typedef struct {
    const char *media_type;
    size_t (*row_bytes)(const Model *model, const PredictOptions *options);
    bool (*begin)(const Predictor *predictor, const char *model, Answer *answer, Fault *fault);
    void (*rows)(const Predictor *predictor, const Batch *batch, GString *const parts[]);
    bool (*end)(const Predictor *predictor, Answer *answer, Fault *fault); /* optional */
    void (*add_headers)(const Predictor *predictor, Request *request);     /* optional */
} Format;

static size_t csv_row_bytes(const Model *model, const PredictOptions *options)
{
    return predict_csv_row_bytes(model, options).most;
}

static bool csv_begin(const Predictor *predictor, const char *model G_GNUC_UNUSED, Answer *answer,
                      Fault *fault)
{
    const Sink sink = answer_sink(answer);
    return predict_csv_header(predictor, &sink, fault);
}

static void csv_rows(const Predictor *predictor, const Batch *batch, GString *const parts[])
{
    predict_csv_rows(predictor, batch, parts[0]);
}

/* If it is too long, each warning keeps only its code. */
static char *report_text(const Predictor *predictor, const char *model)
{
    json_object_del(predictor->metrics, "classes");
    json_auto_t *report = predict_csv_report(predictor, model);
    char *text = json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (strlen(text) <= MAX_REPORT_BYTES)
        return text;
    g_free(text);
    size_t w;
    json_t *warning;
    json_array_foreach (predictor->warnings, w, warning)
        json_object_set(warning, "message", json_object_get(warning, "code"));
    return json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static void csv_add_headers(const Predictor *predictor, Request *request)
{
    g_autofree char *report = report_text(predictor, request->id);
    reply_header(request, "Svmpool-Report", report);
}

G_STATIC_ASSERT(PREDICT_JSON_PARTS == ANSWER_PARTS);
#define PARTS_OF(answer)                                                                           \
    (GString *[])                                                                                  \
    {                                                                                              \
        answer_text(answer, 0), answer_text(answer, 1), answer_text(answer, 2)                     \
    }

static bool json_begin(const Predictor *predictor, const char *model, Answer *answer,
                       Fault *fault G_GNUC_UNUSED)
{
    predict_json_begin(predictor, model, PARTS_OF(answer));
    return true;
}

static bool flush(void *answer, Fault *fault)
{
    return answer_flush(answer, fault);
}

static bool json_end(const Predictor *predictor, Answer *answer, Fault *fault)
{
    return predict_json_end(predictor, PARTS_OF(answer), &(Pace){flush, answer}, fault);
}

static const Format CSV = {
    "text/csv; charset=utf-8", csv_row_bytes, csv_begin, csv_rows, NULL, csv_add_headers,
};
static const Format JSON = {
    "application/json", predict_json_row_bytes, json_begin, predict_json_rows, json_end, NULL,
};

/* A batch on its way: the request's thread gives it rows, a thread of the pool turns them into
 * text, and the request's thread adds that to the answer. */
typedef struct {
    const Predictor *predictor;
    const Format *format;
    Turn turn;
    Batch batch;
    GString *parts[ANSWER_PARTS];
    bool computed;
    Fault fault;
} Slot;

typedef struct {
    ThreadPool *pool;
    RequestWork *work;
    Predictor *predictor;
    Answer *answer;
    bool in_place; /* the request's own thread computes */
    size_t slot_count;
    Slot *slots;
} Pipeline;

static void compute(void *pointer)
{
    Slot *slot = pointer;
    slot->computed = predictor_compute(slot->predictor, &slot->batch, &slot->fault);
    if (slot->computed)
        slot->format->rows(slot->predictor, &slot->batch, slot->parts);
}

/* One more than the threads keeps them busy while a batch is collected, if there is the memory. */
static bool open_slots(Pipeline *pipeline, const Format *format, Fault *fault)
{
    const Predictor *predictor = pipeline->predictor;
    const BatchPlan *plan = &predictor->plan;
    pipeline->in_place =
        plan->work <= SLIGHT_WORK && plan->memory + plan->report_memory <= SLIGHT_MEMORY;
    if (!pipeline->in_place &&
        !work_hold(pipeline->work, plan->memory + plan->report_memory, fault))
        return false;
    size_t count =
        MIN(divide_up(predictor->rows->x.rows, plan->rows), thread_pool_size(pipeline->pool) + 1);
    while (count > 1 && !work_try_hold(pipeline->work, count * plan->memory + plan->report_memory))
        count--;

    pipeline->slot_count = count;
    pipeline->slots = g_new(Slot, count);
    for (Slot *slot = pipeline->slots; slot < pipeline->slots + count; slot++) {
        *slot = (Slot){predictor, format, .turn = {.run = compute, .context = slot}};
        for (size_t p = 0; p < ANSWER_PARTS; p++)
            slot->parts[p] = g_string_new(NULL);
    }
    return true;
}

static void pipeline_clear(Pipeline *pipeline)
{
    for (size_t l = 0; l < pipeline->slot_count; l++)
        thread_pool_withdraw(pipeline->pool, &pipeline->slots[l].turn);
    for (size_t l = 0; l < pipeline->slot_count; l++) {
        thread_pool_end(pipeline->pool, &pipeline->slots[l].turn);
        batch_clear(&pipeline->slots[l].batch);
        for (size_t p = 0; p < ANSWER_PARTS; p++)
            g_string_free(pipeline->slots[l].parts[p], true);
    }
    g_free(pipeline->slots);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipeline, pipeline_clear)

/* Leaves the slot's batch without rows if there are no more. */
static void start_batch(const Pipeline *pipeline, Slot *slot)
{
    if (!predictor_next(pipeline->predictor, &slot->batch))
        return;
    if (pipeline->in_place)
        compute(slot);
    else
        work_submit(pipeline->work, &slot->turn);
}

static bool collect_batch(const Pipeline *pipeline, Slot *slot, Fault *fault)
{
    if (!pipeline->in_place && !work_await(pipeline->work, &slot->turn, fault))
        return false;
    if (!slot->computed) {
        *fault = slot->fault;
        return false;
    }
    predictor_tally(pipeline->predictor, &slot->batch);
    for (size_t p = 0; p < ANSWER_PARTS; p++) {
        if (!answer_write(pipeline->answer, p, slot->parts[p]->str, slot->parts[p]->len, fault))
            return false;
        g_string_truncate(slot->parts[p], 0);
    }
    return true;
}

/* The request's own thread takes the first, for the reason that work_submit() gives. */
static bool start_batches(const Pipeline *pipeline, Fault *fault)
{
    if (!pipeline->in_place && !work_take_turn(pipeline->work, fault))
        return false;
    predictor_next(pipeline->predictor, &pipeline->slots->batch);
    for (size_t l = 1; l < pipeline->slot_count; l++)
        start_batch(pipeline, &pipeline->slots[l]);
    compute(pipeline->slots);
    return true;
}

static bool write_rows(Pipeline *pipeline, Fault *fault)
{
    Slot *slots = pipeline->slots;
    if (!start_batches(pipeline, fault))
        return false;
    for (size_t l = 0; slots[l].batch.rows; l = l + 1 < pipeline->slot_count ? l + 1 : 0) {
        if (!collect_batch(pipeline, &slots[l], fault))
            return false;
        start_batch(pipeline, &slots[l]);
    }
    return predictor_finish(pipeline->predictor, fault);
}

static bool check_size(const Model *model, const Dataset *rows, const PredictOptions *options,
                       Fault *fault)
{
    if (!answer_fits(rows->x.rows, 1, "predictions", fault))
        return fault_advise(fault, "upload the rows, and submit a job of the type \"predict\"");
    return answer_fits(rows->x.rows, predict_numbers(model, options),
                       "decision values and probabilities", fault) ||
           fault_advise(fault, "Send fewer rows at a time.");
}

bool reply_prediction(Api *api, Request *request, const Model *model, const Dataset *rows,
                      const PredictOptions *options, Fault *fault)
{
    const Format *format = request_prefers(request, "text/csv", "application/json") ? &CSV : &JSON;
    g_auto(Predictor) predictor = {0};
    if (!check_size(model, rows, options, fault) ||
        !predictor_init(&predictor, model, rows, options, format->row_bytes(model, options),
                        thread_pool_size(api->pool), fault))
        return false;

    g_autoptr(Answer) answer = answer_new(api->spool, request);
    g_auto(Pipeline) pipeline = {
        .pool = api->pool, .work = request->work, .predictor = &predictor, .answer = answer};
    if (!open_slots(&pipeline, format, fault) ||
        !format->begin(&predictor, request->id, answer, fault) || !write_rows(&pipeline, fault) ||
        (format->end && !format->end(&predictor, answer, fault)) ||
        !answer_send(g_steal_pointer(&answer), format->media_type, fault))
        return false;
    reply_header(request, "Svmpool-Model", request->id);
    if (format->add_headers)
        format->add_headers(&predictor, request);
    return true;
}
