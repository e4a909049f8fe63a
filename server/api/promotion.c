/* What a job with `promote` needs at its submission. */
#include "server/api/api.h"

#include "core/job/refusal.h"
#include "core/promote/promotion.h"
#include "server/store/aliases.h"

/* A submission reads no more than this. Past it, the job itself looks, before it trains. */
#define MOST_BYTES_READ (32 << 20)
#define MOST_FINGERPRINTS (1 << 20)
#define MATCHING_GROWTH 3 /* bytes of memory for each of those */

bool open_live_model(const Api *api, const Request *request, NewJob *job, OpenModel **open,
                     json_t **document, Fault *fault)
{
    const char *alias = job->spec->promote_alias;
    if (!check_alias_name(alias, fault))
        return job_blame(fault, "promote/alias");
    json_auto_t *id = store_live_model(api->store, job->account->owner, alias, fault);
    if (!json_is_string(id))
        return id;
    *open = open_described_model(api, request, json_string_value(id), document, fault);
    job->live_model = *open ? g_strdup((*open)->id) : NULL;
    return *open;
}

static bool is_same_upload(const Dataset *dataset, const char *sha256)
{
    return g_strcmp0(dataset->sha256, sha256) == 0;
}

/* The plainest cases, which need no rows however large the datasets are. */
static bool check_uploads_differ(const Api *api, const JobSpec *spec, const char *live_id,
                                 const Dataset *train, const Dataset *test, Fault *fault)
{
    if (test && is_same_upload(test, train->sha256))
        return refuse_seen_by_job(spec, fault);
    if (!spec->live_model)
        return true;
    json_auto_t *trained_on = store_upload_of_model(api->store, live_id, fault);
    const Dataset *source = test ? test : train;
    return trained_on && (!is_same_upload(source, json_string_value(trained_on)) ||
                          spec->live_model->fingerprint_count < source->x.rows ||
                          refuse_seen_by_live_model(spec, fault));
}

static uint64_t rough_bytes(const Dataset *dataset)
{
    return dataset ? MAX(MAX(dataset_bytes(dataset), dataset->upload_bytes),
                         dataset->nonzeros * sizeof(float))
                   : 0;
}

static bool check_rows(const Api *api, const Request *request, const JobSpec *spec, uint64_t bytes,
                       Fault *fault)
{
    const Model *live = spec->live_model;
    if (bytes > MOST_BYTES_READ ||
        (live && MAX(live->fingerprint_count, live->functions.vectors.rows) > MOST_FINGERPRINTS))
        return true;
    g_autoptr(Dataset) train = open_dataset_rows(api, request, spec->dataset, fault);
    g_autoptr(Dataset) test = train && spec->test_dataset
                                  ? open_dataset_rows(api, request, spec->test_dataset, fault)
                                  : NULL;
    if (!train || (spec->test_dataset && !test))
        return false;
    const JobTask task = {spec, train, .test = test};
    g_auto(JobRun) run = run_begin(NULL, &task);
    g_auto(UnseenRows) unseen = {0};
    return work_hold(request->work, MATCHING_GROWTH * bytes, fault) &&
           work_take_turn(request->work, fault) && run_select_rows(&run, fault) &&
           unseen_rows_find(&unseen, &run, fault);
}

bool prepare_promotion(const Api *api, const Request *request, NewJob *job, const Dataset *train,
                       const Dataset *test, Fault *fault)
{
    const JobSpec *spec = job->spec;
    if (spec->live_model) {
        job->needs.memory_bytes += model_memory(spec->live_model);
        job->needs.host_bytes += model_memory(spec->live_model);
    }
    bool sound = promotion_check_live_model(spec, train, job->warnings, fault) &&
                 check_uploads_differ(api, spec, job->live_model, train, test, fault) &&
                 check_rows(api, request, spec, rough_bytes(train) + rough_bytes(test), fault);
    work_end_turn(request->work);
    return sound;
}
