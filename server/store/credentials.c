#include "server/store/credentials.h"

static json_t *add(Store *store, ItemKind kind, const char *prefix, const char *sql, json_t *values,
                   Fault *fault)
{
    g_autofree char *id = new_id(prefix);
    json_object_set_new(values, "id", json_string(id));
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    db_run(db, sql, values);
    return db_end_with(db, require_item(db, kind, id), fault);
}

json_t *store_add_token(Store *store, json_t *values, Fault *fault)
{
    return add(store, ITEM_TOKEN, "token",
               "INSERT INTO tokens (id, name, owner, role, hash, created_at)"
               " VALUES (:id, :name, :owner, :role, :hash, :now)",
               values, fault);
}

json_t *store_token_by_hash(Store *store, const char *hash, Fault *fault)
{
    return db_read(store->db, "SELECT document FROM token_documents WHERE hash = :hash",
                   json_pack("{s:s}", "hash", hash), fault);
}

json_t *store_add_worker_key(Store *store, const char *public_key, const char *name, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s, s:s?}", "public_key", public_key, "name", name);
    return add(store, ITEM_WORKER_KEY, "key",
               "INSERT INTO worker_keys (id, name, public_key, created_at)"
               " VALUES (:id, :name, :public_key, :now)",
               values, fault);
}

bool store_has_worker_key(Store *store, const char *public_key, bool *known, Fault *fault)
{
    json_auto_t *row = db_read(store->db, "SELECT seq FROM worker_keys WHERE public_key = :key",
                               json_pack("{s:s}", "key", public_key), fault);
    *known = json_is_integer(row);
    return row != NULL;
}
