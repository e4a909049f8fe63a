#include "server/store/secrets.h"

#include <zmq.h>

#include "server/store/credentials.h"

char *token_hash(const char *token)
{
    g_autofree char *bare = g_strstrip(g_strdup(token));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, bare, -1);
}

static bool write_secret(const char *path, const char *text, Fault *fault)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(path, line, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &error) ||
           fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
}

/* The file's text, which becomes `fresh` if there is no such file. */
static char *read_or_create(const Store *store, const char *name, const char *fresh, Fault *fault)
{
    g_autofree char *path = g_build_filename(store->directory, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !write_secret(path, fresh, fault))
        return NULL;
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (g_file_get_contents(path, &text, NULL, &error))
        return g_strstrip(text);
    fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
    return NULL;
}

static bool load_admin_token(Secrets *secrets, const Store *store, Fault *fault)
{
    const char *given = g_getenv("SVMPOOL_TOKEN");
    bool from_file = !given || !*given;
    g_autofree char *fresh = random_hex(TOKEN_BYTES);
    g_autofree char *token = from_file ? read_or_create(store, "admin.token", fresh, fault)
                                       : g_strstrip(g_strdup(given));
    if (!token)
        return false;
    if (!*token)
        return fault_set(fault, ERR_BLANK_TOKEN, "%s holds no token",
                         from_file ? "admin.token" : "SVMPOOL_TOKEN");
    if (from_file)
        g_message("the admin token is in %s/admin.token", store->directory);
    g_autofree char *hash = token_hash(token);
    g_strlcpy(secrets->admin_token_hash, hash, sizeof secrets->admin_token_hash);
    return true;
}

static bool load_server_key(Secrets *secrets, const Store *store, Fault *fault)
{
    if (zmq_curve_keypair(secrets->public_key, secrets->secret_key) < 0)
        return fault_errno(fault, "cannot make a key");
    g_autofree char *key = read_or_create(store, "server.key", secrets->secret_key, fault);
    if (!key)
        return false;
    if (!wire_is_key(key) || zmq_curve_public(secrets->public_key, key) < 0)
        return fault_set(fault, ERR_BAD_KEY, "server.key holds no key");
    g_strlcpy(secrets->secret_key, key, sizeof secrets->secret_key);
    return true;
}

json_t *secrets_issue_worker_key(const Secrets *secrets, Store *store, const char *name,
                                 Fault *fault)
{
    char public_key[WIRE_KEY_LENGTH + 1], secret_key[WIRE_KEY_LENGTH + 1];
    if (zmq_curve_keypair(public_key, secret_key) < 0) {
        fault_errno(fault, "cannot make a key");
        return NULL;
    }
    json_t *key = store_add_worker_key(store, public_key, name, fault);
    if (key)
        json_object_update_new(key, json_pack("{s:s, s:s}", "secret_key", secret_key, "server_key",
                                              secrets->public_key));
    return key;
}

static bool create_first_worker_key(const Secrets *secrets, Store *store, const char *path,
                                    Fault *fault)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_auto_t *key = secrets_issue_worker_key(secrets, store, "first", fault);
    g_autofree char *text = key ? json_dumps(key, JSON_INDENT(2)) : NULL;
    return text && write_secret(path, text, fault);
}

bool secrets_load(Secrets *secrets, Store *store, const char *worker_key_file, Fault *fault)
{
    g_autofree char *usual = g_build_filename(store->directory, "worker.key", NULL);
    return load_admin_token(secrets, store, fault) && load_server_key(secrets, store, fault) &&
           create_first_worker_key(secrets, store, worker_key_file ? worker_key_file : usual,
                                   fault);
}
