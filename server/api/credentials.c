/* Tokens and worker keys. Each secret is shown once, when it is made. */
#include "server/api/api.h"

#include "server/store/credentials.h"

bool tokens_me(Api *api, Request *request, Fault *fault)
{
    (void)api, (void)fault;
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{s:s, s:s}", "owner", request->owner, "role", ROLE_NAMES[request->role]));
}

bool tokens_create(Api *api, Request *request, Fault *fault)
{
    json_auto_t *body = body_json(&request->body, fault);
    if (!body)
        return false;
    const char *owner, *role = ROLE_NAMES[ROLE_USER], *name = NULL;
    json_error_t error;
    if (json_unpack_ex(body, &error, JSON_STRICT, "{s:s, s?s, s?s}", "owner", &owner, "role", &role,
                       "name", &name) < 0)
        return fault_set(fault, ERR_INVALID_REQUEST, "%s", error.text);
    if (!check_owner(owner, fault))
        return false;
    if (!g_strv_contains(ROLE_NAMES, role))
        return fault_set(fault, ERR_INVALID_REQUEST, "role must be admin, user or read_only");

    g_autofree char *secret = random_hex(TOKEN_BYTES), *hash = token_hash(secret);
    json_auto_t *values = json_pack("{s:s, s:s, s:s?, s:s}", "owner", owner, "role", role, "name",
                                    name, "hash", hash);
    json_t *token = store_add_token(api->store, values, fault);
    json_object_set_new(token, "token", json_string(secret));
    return reply_item(request, MHD_HTTP_CREATED, token);
}

bool keys_create(Api *api, Request *request, Fault *fault)
{
    json_auto_t *body = request->body.size ? body_json(&request->body, fault) : json_object();
    if (!body)
        return false;
    const char *name = NULL;
    json_error_t error;
    if (json_unpack_ex(body, &error, JSON_STRICT, "{s?s}", "name", &name) < 0)
        return fault_set(fault, ERR_INVALID_REQUEST, "%s", error.text);
    return reply_item(request, MHD_HTTP_CREATED,
                      secrets_issue_worker_key(&api->secrets, api->store, name, fault));
}

bool keys_delete(Api *api, Request *request, Fault *fault)
{
    json_auto_t *key = store_item(api->store, ITEM_WORKER_KEY, request->id, fault);
    if (!key || !store_delete(api->store, ITEM_WORKER_KEY, request->id, fault))
        return false;
    queue_revoke_key(api->queue, json_text(key, "public_key"));
    return reply_nothing(request);
}
