/* The handlers behind schema/openapi.yaml, a file for each resource. */
#pragma once

#include "core/data/reader.h"
#include "server/api/model_cache.h"
#include "server/http/request.h"
#include "server/queue/queue.h"

struct Api {
    Store *store;
    Queue *queue;
    ModelCache *models;
    Accel *cpu; /* for predicting batches */
    uint64_t max_dataset_bytes;
    uint64_t max_model_bytes; /* of an import */
    size_t max_classes;
};

extern const Route API_ROUTES[];

Handler datasets_prepare, datasets_create, datasets_list, datasets_get, datasets_delete;
Handler jobs_create, jobs_list, jobs_get, jobs_delete, jobs_cancel, jobs_events;
Handler models_prepare_import, models_import, models_list, models_get, models_delete, models_export,
    models_support, models_weights;
Handler predict_prepare, predict_answer;
Handler workers_list, workers_get, workers_delete;
Handler site_page, site_asset, site_openapi, site_health, site_readiness;

/* What several resources read from a request. */

MUST_CHECK bool read_page(const Request *request, Page *page, Fault *fault);
MUST_CHECK bool check_name(const Request *request, Fault *fault);
/* Refuses a multipart form. */
MUST_CHECK bool check_raw_body(Request *request, Fault *fault);
/* How to read the body as rows, into the store's directory. Also sets the body's limit. */
MUST_CHECK bool read_row_options(const Api *api, Request *request, DatasetOptions *options,
                                 Fault *fault);
/* Opens a dataset that the body names at `pointer`. */
Dataset *open_named_dataset(const Api *api, const char *id, const char *pointer, Fault *fault);
