#include "server/store/models.h"

#include "core/wire/message.h"

static json_t *require_model(Db *db, const char *id)
{
    return require_row(db, "SELECT document FROM model_documents WHERE id = :id", "model", id);
}

void add_chunk(Db *db, const char *content, int64_t start, const void *bytes, size_t size)
{
    json_auto_t *values = json_pack("{s:s, s:I}", "content", content, "start", (json_int_t)start);
    db_run_blob(db, "INSERT OR IGNORE INTO chunks VALUES (:content, :start, :bytes)", values, bytes,
                size);
}

json_t *store_add_model(Store *store, GBytes *bytes, json_t *description, const char *name,
                        Fault *fault)
{
    Db *db = store->db;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *id = new_id("model");
    json_auto_t *values = json_pack("{s:s, s:s?, s:I, s:O}", "id", id, "name", name, "size",
                                    (json_int_t)size, "description", description);

    db_begin(db, DB_WRITE_DURABLY);
    for (size_t start = 0; start < size; start += WIRE_CHUNK_BYTES)
        add_chunk(db, id, (int64_t)start, data + start, MIN(size - start, WIRE_CHUNK_BYTES));
    db_run(db,
           "INSERT INTO models (id, name, content, bytes, created_at, description)"
           " VALUES (:id, :name, :id, :size, :now, :description)",
           values);
    return end_with(db, require_model(db, id), fault);
}

json_t *store_model(Store *store, const char *id, Fault *fault)
{
    db_begin(store->db, DB_READ);
    return end_with(store->db, require_model(store->db, id), fault);
}

json_t *store_models(Store *store, Page page, Fault *fault)
{
    json_auto_t *values = json_object();
    db_begin(store->db, DB_READ);
    json_t *models = db_page(store->db,
                             "SELECT document, seq FROM model_documents"
                             " WHERE seq < ifnull(:after, 9e18) ORDER BY seq DESC",
                             values, page);
    return end_with(store->db, models, fault);
}

/* Each chunk is its own transaction, so that others get their turn. Returns its size, or 0. */
static size_t read_chunk(Db *db, const char *id, size_t start, char *out, size_t capacity,
                         Fault *fault)
{
    json_auto_t *values = json_pack("{s:s, s:I}", "id", id, "start", (json_int_t)start);
    db_begin(db, DB_READ);
    size_t size = db_get_blob(db,
                              "SELECT chunks.bytes FROM models JOIN chunks USING (content)"
                              " WHERE id = :id AND start = :start",
                              values, out, capacity);
    if (size == 0) {
        json_decref(require_model(db, id));
        fault_set(db_refuse(db), FAULT_INTERNAL, "model_corrupt", "part of the model is missing");
    }
    return db_end(db, fault) ? size : 0;
}

GBytes *store_model_bytes(Store *store, const char *id, Fault *fault)
{
    db_begin(store->db, DB_READ);
    json_auto_t *stated =
        require_row(store->db, "SELECT bytes FROM models WHERE id = :id", "model", id);
    if (!db_end(store->db, fault))
        return NULL;

    size_t size = (size_t)json_integer_value(stated);
    g_autofree char *bytes = g_try_malloc(size);
    if (!bytes) {
        fault_no_memory(fault);
        return NULL;
    }
    for (size_t start = 0, count; start < size; start += count) {
        count = read_chunk(store->db, id, start, bytes + start, size - start, fault);
        if (count == 0)
            return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

bool store_delete_model(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = json_pack("{s:s}", "id", id);
    db_begin(db, DB_WRITE_DURABLY);
    db_run(db, "DELETE FROM chunks WHERE content = (SELECT content FROM models WHERE id = :id)",
           values);
    if (db_run(db, "DELETE FROM models WHERE id = :id", values) == 0)
        refuse_missing(db, "model", id);
    return db_end(db, fault);
}
