/* The secrets that the server makes: tokens, its own CURVE key, and workers' keys. */
#pragma once

#include "core/wire/message.h"
#include "server/store/store.h"

#define TOKEN_BYTES 24

typedef struct {
    char admin_token_hash[65];
    char public_key[WIRE_KEY_LENGTH + 1];
    char secret_key[WIRE_KEY_LENGTH + 1];
} Secrets;

/* Reads admin.token, unless SVMPOOL_TOKEN is set, and server.key. Makes each if it is missing, and
 * likewise the first worker's key file: worker.key, or `worker_key_file` if that is not NULL. */
MUST_CHECK bool secrets_load(Secrets *secrets, Store *store, const char *worker_key_file,
                             Fault *fault);

/* SHA-256 in hexadecimal, for g_free(). Tokens are random and long, so a fast hash is enough. */
char *token_hash(const char *token);

/* Registers a new key. The answer is its document with the secrets that make it a key file. */
json_t *secrets_issue_worker_key(const Secrets *secrets, Store *store, const char *name,
                                 Fault *fault);
