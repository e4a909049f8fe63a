/* Tokens and worker keys. No secret is stored. */
#pragma once

#include "server/store/store.h"

/* `values` is {name, owner, role, hash}. */
json_t *store_add_token(Store *store, json_t *values, Fault *fault);
/* Its document, or JSON null if no token has that hash. */
json_t *store_token_by_hash(Store *store, const char *hash, Fault *fault);

/* `name` may be NULL. */
json_t *store_add_worker_key(Store *store, const char *public_key, const char *name, Fault *fault);
MUST_CHECK bool store_has_worker_key(Store *store, const char *public_key, bool *known,
                                     Fault *fault);
