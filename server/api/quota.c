/* A body on its way in takes disk before anything is stored. It stops at its owner's quota, and
 * short of filling the disk. */
#include "server/api/api.h"

#include "server/store/space.h"

bool quota_claim(Api *api, Request *request, uint64_t size, Fault *fault)
{
    if (size > JSON_MAX_BYTES && store_upload_room(api->store) == 0)
        return refuse_for_disk("a body of this size", fault);
    const Account account = account_of(api, request);
    return !request->stores_body ||
           store_claim(api->store, &account, &request->claimed, size, fault);
}

void quota_release(Api *api, Request *request)
{
    store_release(api->store, request->owner, &request->claimed);
}

uint64_t quota_for_text(const Api *api, const Request *request, Fault *fault)
{
    uint64_t room = store_upload_room(api->store);
    room = MAX(room, JSON_MAX_BYTES);
    refuse_for_disk("a body of this size", fault);

    const Account account = account_of(api, request);
    uint64_t left = UINT64_MAX;
    if (request->stores_body && account.storage_quota &&
        !store_quota_left(api->store, &account, &left, fault))
        return 0;
    if (left < room)
        refuse_for_quota(&account, left, fault);
    return MIN(left, room);
}
