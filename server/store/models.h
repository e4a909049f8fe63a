#pragma once

#include "server/store/contents.h"

/* For a model that no job made. `name` may be NULL. */
json_t *store_add_model(Store *store, const Account *account, GBytes *bytes, json_t *description,
                        const char *name, Fault *fault);
/* Refused while a task needs it. */
MUST_CHECK bool store_delete_model(Store *store, const char *id, Fault *fault);

GBytes *store_model_bytes(Store *store, const char *id, Fault *fault);
