/* The handlers behind schema/openapi.yaml, a file for each resource. */
#pragma once

#include "core/data/formats/reader.h"
#include "server/api/answer.h"
#include "server/api/model_cache.h"
#include "server/http/http.h"
#include "server/queue/queue.h"
#include "server/store/secrets.h"

typedef struct {
    bool exposed; /* to other hosts, directly or through a proxy */
    uint64_t max_dataset_bytes;
    uint64_t max_import_bytes;
    size_t max_classes;
    uint64_t storage_quota; /* for each owner but an admin; 0: none */
    unsigned job_quota;
} ApiRules;

struct Api {
    Store *store;
    Queue *queue;
    ModelCache *models;
    Metrics *metrics;
    Secrets secrets;
    char *metrics_token_hash; /* or NULL */
    ThreadPool *pool;
    ThreadPool *lookups; /* limits GETs, since building a document takes much memory */
    Budget *budget;
    AnswerSpool *spool;
    Accel *cpu; /* single-threaded: each thread of the pool computes its own batch with it */
    ApiRules rules;
};

Site api_site(Api *api);

/* access.c. Every path under /v1 needs a token. A dataset, job, model or alias in the path is
 * looked up for the caller before any handler runs, so no handler can forget to. Only a PUT, which
 * may create it, is left to do so. */
Handler access_authenticate, access_authorize;
extern const char *const ROLE_NAMES[];
/* An admin acts for whichever owner the query names. */
Account account_of(const Api *api, const Request *request);
MUST_CHECK bool check_owner(const char *owner, Fault *fault);
/* For a request that makes something, which only an admin may do for another owner. */
MUST_CHECK bool check_acting_owner(Request *request, Fault *fault);

/* quota.c. The first two are the Site's. */
MUST_CHECK bool quota_claim(Api *api, Request *request, uint64_t size, Fault *fault);
void quota_release(Api *api, Request *request);
/* How large the body may be once unpacked. It always sets the fault, to the limit's reason. */
uint64_t quota_for_text(const Api *api, const Request *request, Fault *fault);

Handler items_list, items_get, items_delete;
Handler datasets_prepare, datasets_create, datasets_sample;
Handler jobs_create, jobs_parameters, jobs_list, jobs_get, jobs_cancel, jobs_events, jobs_trials,
    jobs_output;
Handler models_prepare_import, models_import, models_delete, models_export, models_exports,
    models_support, models_weights;
Handler aliases_set, aliases_roll_back;
Handler predict_prepare, predict_answer;
Handler workers_list, workers_get, workers_delete, workers_drain, workers_resume;
Handler tokens_me, tokens_create, keys_create, keys_delete;
Handler metrics_get;
Handler site_page, site_asset, site_openapi, site_health, site_readiness;

/* What several resources read from a request. */

ItemKind route_item_kind(const Route *route);
MUST_CHECK bool read_page(const Request *request, Page *page, Fault *fault);
/* Adds to store_items()'s filters the text to search for, and the owner: the caller, or whomever an
 * admin asks for. */
json_t *list_filters(const Request *request, json_t *filters);
MUST_CHECK bool check_name(const char *name, Fault *fault);
MUST_CHECK bool check_alias_name(const char *name, Fault *fault);
/* Refuses a multipart form. */
MUST_CHECK bool check_raw_body(Request *request, Fault *fault);
/* Replaces an id or name that the body gives at `pointer` with the id, if the caller may see it. */
MUST_CHECK bool find_named(const Api *api, const Request *request, ItemKind kind, char **reference,
                           const char *pointer, Fault *fault);
/* The same, and opens it. */
Dataset *open_named_dataset(const Api *api, const Request *request, char **reference,
                            const char *pointer, Fault *fault);
Dataset *open_dataset(const Api *api, const Request *request, const char *id, Fault *fault);
/* If the model's alias moves on and it is deleted meanwhile, this follows the alias. */
OpenModel *open_requested_model(const Api *api, Request *request, Fault *fault);
/* By its id, with its description in `document`. */
OpenModel *open_described_model(const Api *api, const Request *request, const char *id,
                                json_t **document, Fault *fault);
/* The reader calls a damaged file bad input, but damage to a stored one is the server's fault.
 * Returns false. */
bool blame_server_for_damage(Fault *fault);
/* With rows that can be read: verified, or joined if it is appended, as the request's work. */
Dataset *open_dataset_rows(const Api *api, const Request *request, const char *id, Fault *fault);

/* promotion.c, for a job with `promote`. The first leaves `open` NULL if the alias is new. The
 * second, once the job is resolved, refuses it if its model cannot be compared with that one. */
MUST_CHECK bool open_live_model(const Api *api, const Request *request, NewJob *job,
                                OpenModel **open, json_t **document, Fault *fault);
MUST_CHECK bool prepare_promotion(const Api *api, const Request *request, NewJob *job,
                                  const Dataset *train, const Dataset *test, Fault *fault);
