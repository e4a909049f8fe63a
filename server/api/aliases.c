/* Moves aliases. They are listed, fetched and deleted as other items are. */
#include "server/api/api.h"

#include "server/store/aliases.h"

#define NAME_PATTERN "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}\\z"

bool check_alias_name(const char *name, Fault *fault)
{
    if (looks_like_id(name))
        return fault_set(fault, ERR_INVALID_PARAMETER, "an alias cannot be named like an id");
    return g_regex_match_simple(NAME_PATTERN, name, G_REGEX_RAW, 0) ||
           fault_set(fault, ERR_INVALID_PARAMETER,
                     "an alias's name must be 1 to 64 letters, digits or . _ -, and begin with a "
                     "letter or a digit");
}

bool aliases_set(Api *api, Request *request, Fault *fault)
{
    if (!check_acting_owner(request, fault) || !check_alias_name(request->id, fault))
        return false;
    json_auto_t *body = body_json(&request->body, fault);
    if (!body)
        return false;
    const char *given, *from = NULL;
    json_error_t error;
    if (json_unpack_ex(body, &error, JSON_STRICT, "{s:s, s?s}", "model", &given, "from", &from) < 0)
        return fault_set(fault, ERR_INVALID_REQUEST, "send {\"model\": ID}: %s", error.text);

    g_autofree char *model = g_strdup(given);
    const Account account = account_of(api, request);
    return find_named(api, request, ITEM_MODEL, &model, "/model", fault) &&
           reply_json(request, MHD_HTTP_OK,
                      store_set_alias(api->store, account.owner, request->id, model, from, fault));
}

bool aliases_roll_back(Api *api, Request *request, Fault *fault)
{
    json_auto_t *body = request->body.size ? body_json(&request->body, fault) : json_object();
    if (!body)
        return false;
    const char *from = NULL;
    json_error_t error;
    if (json_unpack_ex(body, &error, JSON_STRICT, "{s?s}", "from", &from) < 0)
        return fault_set(fault, ERR_INVALID_REQUEST, "%s", error.text);
    return reply_json(request, MHD_HTTP_OK,
                      store_roll_back_alias(api->store, request->id, from, fault));
}
