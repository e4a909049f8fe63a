/* Bearer tokens. */
#pragma once

#include <sodium.h>

#include "server/http/request.h"

typedef struct {
    unsigned char admin_hash[crypto_hash_sha256_BYTES];
} Auth;

/* The admin token is SVMPOOL_TOKEN if that is set. Otherwise it is in the directory's admin.token,
 * which is made on first use. */
MUST_CHECK bool auth_load(Auth *auth, const char *directory, Fault *fault);

MUST_CHECK bool auth_check(const Auth *auth, Request *request, Fault *fault);
