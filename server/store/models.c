#include "server/store/models.h"

#include "server/store/draft.h"
#include "server/store/space.h"

static bool check_room(Store *store, const Account *account, size_t size, Fault *fault)
{
    if (size > SMALL_CONTENT_BYTES && size > store_upload_room(store))
        return refuse_for_disk("a model of this size", fault);
    Db *db = db_begin(store->db, DB_READ);
    require_room(db, account, size);
    return db_end(db, fault);
}

json_t *store_add_model(Store *store, const Account *account, GBytes *bytes, json_t *description,
                        const char *name, Fault *fault)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autoptr(Draft) draft = draft_new(store);
    if (!check_room(store, account, size, fault) || !draft_append(draft, data, size, fault) ||
        !draft_seal(draft, fault))
        return NULL;

    g_autofree char *id = new_id("model");
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_room(db, account, size);
    json_auto_t *values = json_pack(
        "{s:s, s:s, s:s?, s:s, s:I, s:O}", "id", id, "owner", account->owner, "name", name,
        "content", draft_insert(draft, db), "size", (json_int_t)size, "description", description);
    db_run(db,
           "INSERT INTO models (id, owner, name, content, bytes, created_at, description, seq)"
           " SELECT :id, :owner, :name, :content, :size, :now, :description, " NEXT_SEQ("models"),
           values);
    return db_end_with(db, require_item(db, ITEM_MODEL, id), fault);
}
