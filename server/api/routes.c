#include "server/api/api.h"

#define PAGED "page_size page_token"

const Route API_ROUTES[] = {
    {"POST", "/v1/datasets", "format name", datasets_create, datasets_prepare},
    {"GET", "/v1/datasets", "sha256 " PAGED, datasets_list, NULL},
    {"GET", "/v1/datasets/{id}", "", datasets_get, NULL},
    {"DELETE", "/v1/datasets/{id}", "", datasets_delete, NULL},

    {"POST", "/v1/jobs", "dry_run wait", jobs_create, NULL},
    {"GET", "/v1/jobs", "state " PAGED, jobs_list, NULL},
    {"GET", "/v1/jobs/{id}", "wait", jobs_get, NULL},
    {"DELETE", "/v1/jobs/{id}", "", jobs_delete, NULL},
    {"POST", "/v1/jobs/{id}/cancel", "", jobs_cancel, NULL},
    {"GET", "/v1/jobs/{id}/events", PAGED, jobs_events, NULL},

    {"POST", "/v1/models", "format name", models_import, models_prepare_import},
    {"GET", "/v1/models", PAGED, models_list, NULL},
    {"GET", "/v1/models/{id}", "", models_get, NULL},
    {"DELETE", "/v1/models/{id}", "", models_delete, NULL},
    {"POST", "/v1/models/{id}/predict", "format probabilities decision_values", predict_answer,
     predict_prepare},
    {"GET", "/v1/models/{id}/export", "format", models_export, NULL},
    {"GET", "/v1/models/{id}/support", "", models_support, NULL},
    {"GET", "/v1/models/{id}/weights", "", models_weights, NULL},

    {"GET", "/v1/workers", PAGED, workers_list, NULL},
    {"GET", "/v1/workers/{id}", "", workers_get, NULL},
    {"DELETE", "/v1/workers/{id}", "", workers_delete, NULL},

    {"GET", "/healthz", "", site_health, NULL},
    {"GET", "/readyz", "", site_readiness, NULL},
    {"GET", "/openapi.yaml", "", site_openapi, NULL},
    {"GET", "/", "", site_page, NULL},
    {"GET", "/assets/{id}", "", site_asset, NULL},
    {0},
};
