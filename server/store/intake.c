#include "server/store/intake.h"

#include "server/store/space.h"

typedef struct {
    Store *store;
    json_t *holder; /* {owner, storage_quota} */
    uint64_t claimed;
    Drafts drafts;
    uint64_t checkpoint; /* its number, or 0 for the result */
} Delivery;

struct Intake {
    Store *store;
    GHashTable *deliveries; /* by lease */
};

static void delivery_free(void *pointer)
{
    Delivery *delivery = pointer;
    draft_free(delivery->drafts.before_model);
    draft_free(delivery->drafts.rest);
    store_release(delivery->store, json_text(delivery->holder, "owner"), &delivery->claimed);
    json_decref(delivery->holder);
    g_free(delivery);
}

Intake *intake_new(Store *store)
{
    Intake *intake = g_new(Intake, 1);
    *intake =
        (Intake){store, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, delivery_free)};
    return intake;
}

void intake_free(Intake *intake)
{
    g_hash_table_destroy(intake->deliveries);
    g_free(intake);
}

static json_t *holder_of(Store *store, const char *lease, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "lease", lease);
    Db *db = db_begin(store->db, DB_READ);
    json_t *holder = db_get(db,
                            "SELECT json_object('owner', owner, 'storage_quota', storage_quota)"
                            " FROM tasks JOIN jobs ON jobs.id = job WHERE lease = :lease",
                            values);
    if (!holder)
        fault_set(db_refuse(db), ERR_STALE_LEASE, "the lease has ended");
    return db_end_with(db, holder, fault);
}

static Delivery *find_or_add_delivery(Intake *intake, const WireMessage *message, Fault *fault)
{
    const char *lease = message->lease;
    uint64_t checkpoint = json_count(message->header, "checkpoint");
    Delivery *delivery = g_hash_table_lookup(intake->deliveries, lease);
    if (delivery && delivery->checkpoint == checkpoint)
        return delivery;
    json_t *holder = holder_of(intake->store, lease, fault);
    if (!holder)
        return NULL;
    delivery = g_new(Delivery, 1);
    *delivery = (Delivery){
        intake->store, holder, 0, {draft_new(intake->store), draft_new(intake->store)}, checkpoint};
    g_hash_table_insert(intake->deliveries, g_strdup(lease), delivery);
    return delivery;
}

static bool refuse_gap(Fault *fault)
{
    return fault_set(fault, ERR_CHUNK_MISSING, "a chunk is missing");
}

static uint64_t drafts_size(const Drafts *drafts)
{
    return draft_size(drafts->before_model) + draft_size(drafts->rest);
}

static bool drafts_append(const Drafts *drafts, uint64_t model_start, const char *bytes,
                          size_t size, Fault *fault)
{
    size_t before = MIN(size, model_start - MIN(model_start, drafts_size(drafts)));
    return draft_append(drafts->before_model, bytes, before, fault) &&
           draft_append(drafts->rest, bytes + before, size - before, fault);
}

static bool take_payload(Delivery *delivery, const WireMessage *message, Fault *fault)
{
    uint64_t size = drafts_size(&delivery->drafts), offset = json_count(message->header, "offset");
    if (offset > size)
        return refuse_gap(fault);
    size_t known = size - offset;
    if (known >= message->payload_size)
        return true;
    const Account account = {.owner = json_text(delivery->holder, "owner"),
                             .storage_quota = json_count(delivery->holder, "storage_quota")};
    return (delivery->checkpoint || store_claim(delivery->store, &account, &delivery->claimed,
                                                offset + message->payload_size, fault)) &&
           drafts_append(&delivery->drafts, json_count(message->header, "model_start"),
                         (const char *)message->payload + known, message->payload_size - known,
                         fault);
}

static bool complete(Delivery *delivery, const WireMessage *result, Fault *fault)
{
    const Drafts *drafts = &delivery->drafts;
    return drafts_size(drafts) == json_count(result->header, "payload_bytes")
               ? draft_seal(drafts->before_model, fault) && draft_seal(drafts->rest, fault)
               : refuse_gap(fault);
}

bool intake_take(Intake *intake, const WireMessage *message, Fault *fault)
{
    Delivery *delivery = find_or_add_delivery(intake, message, fault);
    if (delivery && take_payload(delivery, message, fault) &&
        (g_str_equal(message->type, "chunk") || complete(delivery, message, fault)))
        return true;
    intake_drop(intake, message->lease);
    return false;
}

const Drafts *intake_drafts(const Intake *intake, const char *lease)
{
    const Delivery *delivery = g_hash_table_lookup(intake->deliveries, lease);
    return &delivery->drafts;
}

void intake_drop(Intake *intake, const char *lease)
{
    g_hash_table_remove(intake->deliveries, lease);
}

static gboolean has_ended(void *lease, G_GNUC_UNUSED void *delivery, void *store)
{
    Fault fault;
    json_auto_t *holder = holder_of(store, lease, &fault);
    return !holder && fault.kind == FAULT_CONFLICT;
}

void intake_prune(Intake *intake)
{
    g_hash_table_foreach_remove(intake->deliveries, has_ended, intake->store);
}
