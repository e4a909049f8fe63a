#include "server/api/api.h"

#include <string.h>

#include "core/job/job_type.h"
#include "core/job/parameters.h"
#include "core/search/documents.h"

#define MAX_WAIT_S 86400
#define MAX_KEY_BYTES 255
#define KEY_HEADER "Idempotency-Key"

static const char *const STATES[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

static GBytes *await_job(Api *api, const Request *request, const char *id, double wait_s,
                         Fault *fault)
{
    work_end_turn(request->work);
    int64_t now = g_get_monotonic_time();
    int64_t deadline = now + (int64_t)(wait_s * G_TIME_SPAN_SECOND);
    /* The job's end wakes it at once. It also wakes each second to check on the client. */
    while (now < deadline && !request_abandoned(request) &&
           !queue_wait(api->queue, id, MIN(deadline, now + G_TIME_SPAN_SECOND)))
        now = g_get_monotonic_time();
    return queue_job(api->queue, id, fault);
}

static OpenModel *open_job_model(const Api *api, const Request *request, JobSpec *spec,
                                 Fault *fault)
{
    const char *pointer = job_gives(spec, "model") ? "/model" : "/qr/centres";
    if (!find_named(api, request, ITEM_MODEL, &spec->model, pointer, fault))
        return NULL;
    return model_cache_get(api->models, request->work, spec->model, fault);
}

static OpenModel *open_warm_model(const Api *api, const Request *request, JobSpec *spec,
                                  json_t **document, Fault *fault)
{
    if (!find_named(api, request, ITEM_MODEL, &spec->warm_start, "/warm_start", fault))
        return NULL;
    return open_described_model(api, request, spec->warm_start, document, fault);
}

/* `forecast` is for queue_forecast(). */
static bool resolve(const Api *api, const Request *request, JobSpec *spec, NewJob *job,
                    json_t *forecast, Fault *fault)
{
    g_autoptr(Dataset) train = open_named_dataset(api, request, &spec->dataset, "/dataset", fault);
    if (!train)
        return false;
    g_autoptr(Dataset) test = NULL;
    if (spec->test_dataset) {
        test = open_named_dataset(api, request, &spec->test_dataset, "/test_dataset", fault);
        if (!test)
            return false;
    }
    g_autoptr(OpenModel) open = spec->model ? open_job_model(api, request, spec, fault) : NULL;
    if (spec->model && !open)
        return false;
    spec->opened_model = open ? open->model : NULL;
    json_auto_t *earlier = NULL;
    g_autoptr(OpenModel) warm =
        spec->warm_start ? open_warm_model(api, request, spec, &earlier, fault) : NULL;
    if (spec->warm_start && !warm)
        return false;
    spec->warm_model = warm ? warm->model : NULL;
    spec->warm_settings = json_object_get(earlier, "settings");
    json_auto_t *described = NULL;
    g_autoptr(OpenModel) live = NULL;
    if (spec->promote_alias && !open_live_model(api, request, job, &live, &described, fault))
        return false;
    spec->live_model = live ? live->model : NULL;
    spec->live_settings = json_object_get(described, "settings");
    if (!job_spec_resolve(spec, train, test, job->warnings, fault))
        return false;
    job->needs = job_needs(spec, train);
    if (spec->promote_alias && !prepare_promotion(api, request, job, train, test, fault))
        return false;
    double seconds = queue_forecast(api->queue, job->account->owner, &job->needs, forecast);
    job_warn_if_long(&job->needs, seconds, job->warnings);
    return true;
}

static bool answer_dry_run(Api *api, Request *request, JobSpec *spec, Fault *fault)
{
    const Account account = account_of(api, request);
    json_auto_t *warnings = json_array(), *forecast = json_object();
    g_auto(NewJob) job = {.account = &account, .spec = spec, .warnings = warnings};
    if (!resolve(api, request, spec, &job, forecast, fault))
        return false;
    json_t *answer = json_pack("{s:o, s:O, s:o}", "spec", job_spec_json(spec), "warnings", warnings,
                               "needs", job_needs_json(&job.needs));
    json_object_update(answer, forecast);
    return reply_json(request, MHD_HTTP_OK, answer);
}

/* Spacing and the order of members play no part. */
static char *hash_request(const json_t *body)
{
    g_autofree char *canonical = json_dumps(body, JSON_COMPACT | JSON_SORT_KEYS);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical, -1);
}

static char *submit(Api *api, Request *request, const json_t *body, JobSpec *spec, Fault *fault)
{
    const char *key = request_header(request, KEY_HEADER);
    if (key && (!*key || strlen(key) > MAX_KEY_BYTES || !g_utf8_validate(key, -1, NULL))) {
        query_refuse(fault, KEY_HEADER, "text of 1 to %d bytes", MAX_KEY_BYTES);
        return NULL;
    }
    g_autofree char *hash = key ? hash_request(body) : NULL;
    const Account account = account_of(api, request);
    json_auto_t *warnings = json_array();
    g_auto(NewJob) job = {
        .account = &account,
        .spec = spec,
        .warnings = warnings,
        .idempotency_key = key,
        .request_hash = hash,
    };

    /* A replay comes first: it holds even if the dataset has since been deleted. */
    char *id = NULL;
    if (!store_replayed_job(api->store, &job, &id, fault) || id ||
        !resolve(api, request, spec, &job, NULL, fault))
        return id;
    json_auto_t *plans = job_plan(spec, NULL);
    job.plans = plans;
    id = queue_submit(api->queue, &job, fault);
    if (!id && fault->error == ERR_JOB_QUOTA)
        request->status = MHD_HTTP_TOO_MANY_REQUESTS;
    return id;
}

static bool answer_job(Api *api, Request *request, json_t *body, bool dry_run, double wait_s,
                       Fault *fault)
{
    g_autoptr(JobSpec) spec = job_spec_parse(body, fault);
    if (!spec)
        return false;
    if (dry_run)
        return answer_dry_run(api, request, spec, fault);

    g_autofree char *id = submit(api, request, body, spec, fault);
    return id && reply_item_text(request, MHD_HTTP_ACCEPTED, id,
                                 await_job(api, request, id, wait_s, fault));
}

/* A model was found, so no member is blamed, and then deleted. Its alias may have moved on. */
static bool has_lost_model(const Fault *fault)
{
    return fault->error == ERR_MODEL_NOT_FOUND && !*fault->pointer;
}

bool jobs_create(Api *api, Request *request, Fault *fault)
{
    bool dry_run = false;
    double wait_s = 0;
    if (!query_flag(request, "dry_run", &dry_run, fault) ||
        !query_number(request, "wait", MAX_WAIT_S, &wait_s, fault) ||
        !check_acting_owner(request, fault))
        return false;
    json_auto_t *body = body_json(&request->body, fault);
    if (!body)
        return false;
    while (!answer_job(api, request, body, dry_run, wait_s, fault))
        if (!has_lost_model(fault))
            return false;
    return true;
}

bool jobs_parameters(Api *api G_GNUC_UNUSED, Request *request, Fault *fault G_GNUC_UNUSED)
{
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "items", parameters_describe()));
}

bool jobs_list(Api *api, Request *request, Fault *fault)
{
    const char *state = query_text(request, "state");
    if (state && !g_strv_contains(STATES, state))
        return query_refuse(fault, "state", "queued, running, succeeded, failed or cancelled");
    Page page;
    if (!read_page(request, &page, fault))
        return false;
    /* A deleted dataset's jobs are still found by its id. */
    const Account account = account_of(api, request);
    const char *dataset = query_text(request, "dataset");
    g_autofree char *found =
        dataset ? store_find(api->store, ITEM_DATASET, &account, dataset, false, &(Fault){0})
                : NULL;
    json_t *filters = list_filters(request, json_pack("{s:s?, s:s?, s:s?}", "state", state,
                                                      "dataset", found ? found : dataset, "type",
                                                      query_text(request, "type")));
    return reply_json(request, MHD_HTTP_OK, queue_jobs(api->queue, filters, page, fault));
}

bool jobs_get(Api *api, Request *request, Fault *fault)
{
    double wait_s = 0;
    return query_number(request, "wait", MAX_WAIT_S, &wait_s, fault) &&
           reply_bytes(request, "application/json",
                       await_job(api, request, request->id, wait_s, fault));
}

bool jobs_cancel(Api *api, Request *request, Fault *fault)
{
    return queue_cancel(api->queue, request->id, fault) &&
           reply_bytes(request, "application/json", queue_job(api->queue, request->id, fault));
}

bool jobs_events(Api *api, Request *request, Fault *fault)
{
    Page page;
    return read_page(request, &page, fault) &&
           reply_json(request, MHD_HTTP_OK, store_events(api->store, request->id, page, fault));
}

static bool wants_csv(const Request *request, bool *csv, Fault *fault)
{
    const char *format = query_text(request, "format");
    *csv = format ? g_str_equal(format, "csv")
                  : request_prefers(request, "text/csv", "application/json");
    return !format || *csv || g_str_equal(format, "json") ||
           query_refuse(fault, "format", "json or csv");
}

bool jobs_trials(Api *api, Request *request, Fault *fault)
{
    bool csv;
    if (!wants_csv(request, &csv, fault))
        return false;
    json_auto_t *job = store_job_parts(api->store, request->id, fault);
    g_autoptr(JobSpec) spec = job ? job_spec_parse(json_object_get(job, "spec"), fault) : NULL;
    if (!spec)
        return false;
    json_t *parts = json_object_get(job, "parts"), *scores = json_object_get(job, "fold_scores");
    if (json_array_size(parts) == 0)
        return fault_set(fault, ERR_TRIALS_NOT_FOUND, "this job is not a search");
    return csv ? reply_bytes(request, "text/csv; charset=utf-8",
                             search_trials_csv(spec, parts, scores))
               : reply_json(request, MHD_HTTP_OK,
                            page_json(search_trials_json(spec, parts, scores), 0));
}
