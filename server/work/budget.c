#include "server/work/budget.h"

#include "server/work/limits.h"

struct Budget {
    uint64_t bytes;
    Reclaimer *reclaim;
    void *reclaim_context;

    GMutex lock; /* over what follows */
    GCond released;
    uint64_t held;
    GHashTable *held_by; /* an owner's quark -> bytes */
};

Budget *budget_new(uint64_t bytes)
{
    Budget *budget = g_new0(Budget, 1);
    budget->bytes = bytes;
    budget->held_by = g_hash_table_new(NULL, NULL);
    g_mutex_init(&budget->lock);
    g_cond_init(&budget->released);
    return budget;
}

void budget_free(Budget *budget)
{
    g_warn_if_fail(budget->held == 0);
    g_hash_table_destroy(budget->held_by);
    g_cond_clear(&budget->released);
    g_mutex_clear(&budget->lock);
    g_free(budget);
}

void budget_set_reclaimer(Budget *budget, Reclaimer *reclaim, void *context)
{
    budget->reclaim = reclaim;
    budget->reclaim_context = context;
}

static uint64_t share_of(uint64_t bytes)
{
    return bytes - bytes / 4;
}

/* This much is never reclaimed, so one owner's load does not close the small models of others. */
static uint64_t spared_bytes(const Budget *budget)
{
    return budget->bytes / 16;
}

uint64_t budget_largest_claim(const Budget *budget)
{
    return share_of(budget->bytes) - spared_bytes(budget);
}

static bool try_resize(Claim *claim, uint64_t bytes)
{
    Budget *budget = claim->budget;
    if (bytes > claim->bytes && !address_space_has_room(bytes - claim->bytes))
        return false;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    void *owner = GUINT_TO_POINTER(claim->owner);
    uint64_t own = GPOINTER_TO_SIZE(g_hash_table_lookup(budget->held_by, owner));
    uint64_t others = budget->held - own;
    own = own - claim->bytes + bytes;
    if (bytes < claim->bytes)
        g_cond_broadcast(&budget->released);
    else if (own > share_of(budget->bytes - others))
        return false;
    g_hash_table_insert(budget->held_by, owner, GSIZE_TO_POINTER(own));
    budget->held = others + own;
    claim->bytes = bytes;
    return true;
}

/* A release just before it is missed, and then only the deadline ends the wait. */
static bool await_release(Budget *budget, int64_t deadline)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    return deadline && g_cond_wait_until(&budget->released, &budget->lock, deadline);
}

bool claim_resize(Claim *claim, uint64_t bytes, int64_t deadline)
{
    Budget *budget = claim->budget;
    while (bytes != claim->bytes && !try_resize(claim, bytes)) {
        bool reclaimed =
            budget->reclaim && budget->reclaim(budget->reclaim_context, spared_bytes(budget));
        if (!reclaimed && !await_release(budget, deadline))
            return false;
    }
    return true;
}

void claim_shrink(Claim *claim, uint64_t bytes)
{
    if (bytes < claim->bytes)
        try_resize(claim, bytes);
}

void claim_clear(Claim *claim)
{
    claim_shrink(claim, 0);
}
