#pragma once

#include "server/store/contents.h"

/* For a model that no job made. `name` may be NULL. */
json_t *store_add_model(Store *store, const Account *account, GBytes *bytes, json_t *description,
                        const char *name, Fault *fault);
