/* A body on its way in takes disk before anything is stored. It stops at its owner's quota, and
 * short of filling the disk. */
#include "server/api/api.h"

#include <inttypes.h>

#include "server/store/upkeep.h"

/* Rows to predict are not kept, so they count against no quota. */
static bool has_quota(const Account *account, const Request *request)
{
    Handler *handler = request->route->answer;
    return account->storage_quota && (handler == datasets_create || handler == models_import);
}

static bool refuse_for_quota(const Account *account, uint64_t left, Fault *fault)
{
    fault_set(fault, FAULT_LIMIT, "storage_quota",
              "uploads in progress would pass the storage quota of %" PRIu64
              " bytes, of which %" PRIu64 " are left",
              account->storage_quota, left);
    return fault_advise(fault, "delete datasets or models");
}

static bool refuse_for_disk(Fault *fault)
{
    return fault_set(fault, FAULT_NO_SPACE, "disk_full",
                     "the server's disk is too full for a body of this size");
}

/* The owner's total of claims. Call it with the lock held. */
static uint64_t *claims_of(Api *api, const char *owner)
{
    uint64_t *total = g_hash_table_lookup(api->claims, owner);
    if (!total) {
        total = g_new0(uint64_t, 1);
        g_hash_table_insert(api->claims, g_strdup(owner), total);
    }
    return total;
}

bool room_claim(Api *api, Request *request, uint64_t size, Fault *fault)
{
    if (size > JSON_MAX_BYTES && store_upload_room(api->store) == 0)
        return refuse_for_disk(fault);
    const Account account = account_of(api, request);
    if (size <= request->claimed || !has_quota(&account, request))
        return true;
    uint64_t left;
    if (!store_quota_left(api->store, &account, &left, fault))
        return false;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&api->claims_lock);
    uint64_t *total = claims_of(api, account.owner), others = *total - request->claimed;
    if (others + size > left)
        return refuse_for_quota(&account, left, fault);
    *total = others + size;
    request->claimed = size;
    return true;
}

void room_release(Api *api, Request *request)
{
    if (!request->claimed)
        return;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&api->claims_lock);
    *claims_of(api, request->owner) -= request->claimed;
    request->claimed = 0;
}

uint64_t room_for_text(const Api *api, const Request *request, Fault *fault)
{
    uint64_t room = store_upload_room(api->store);
    room = MAX(room, JSON_MAX_BYTES);
    refuse_for_disk(fault);

    const Account account = account_of(api, request);
    uint64_t left = UINT64_MAX;
    if (has_quota(&account, request) && !store_quota_left(api->store, &account, &left, fault))
        return 0;
    if (left < room)
        refuse_for_quota(&account, left, fault);
    return MIN(left, room);
}
