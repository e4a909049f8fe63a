#include "server/store/models.h"

#include "core/wire/message.h"
#include "server/store/contents.h"

void add_chunk(Db *db, const char *content, int64_t start, const void *bytes, size_t size)
{
    json_auto_t *values = json_pack("{s:s, s:I}", "content", content, "start", (json_int_t)start);
    db_run_blob(db, "INSERT OR IGNORE INTO chunks VALUES (:content, :start, :bytes)", values, bytes,
                size);
}

json_t *store_add_model(Store *store, const Account *account, GBytes *bytes, json_t *description,
                        const char *name, Fault *fault)
{
    Db *db = store->db;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *id = new_id("model");
    json_auto_t *values =
        json_pack("{s:s, s:s, s:s?, s:I, s:O}", "id", id, "owner", account->owner, "name", name,
                  "size", (json_int_t)size, "description", description);

    db_begin(db, DB_WRITE_DURABLY);
    require_room(db, account, size);
    for (size_t start = 0; start < size; start += WIRE_CHUNK_BYTES)
        add_chunk(db, id, (int64_t)start, data + start, MIN(size - start, WIRE_CHUNK_BYTES));
    db_run(db,
           "INSERT INTO models (id, owner, name, content, bytes, created_at, description)"
           " VALUES (:id, :owner, :name, :id, :size, :now, :description)",
           values);
    return end_with(db, require_item(db, ITEM_MODEL, id), fault);
}

size_t store_read_chunk(Store *store, const char *content, uint64_t start, void *out,
                        size_t capacity, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = json_pack("{s:s, s:I}", "content", content, "start", (json_int_t)start);
    db_begin(db, DB_READ);
    size_t size =
        db_get_blob(db, "SELECT bytes FROM chunks WHERE content = :content AND start = :start",
                    values, out, capacity);
    if (size == 0)
        fault_set(db_refuse(db), FAULT_NOT_FOUND, "content_missing",
                  "it was deleted while it was being read, or is damaged");
    return db_end(db, fault) ? size : 0;
}

struct Content {
    Store *store;
    char *name;
    uint64_t size;
};

/* `sql` gives {content, bytes}. */
static Content *open_content(Store *store, const char *sql, ItemKind kind, const char *id,
                             Fault *fault)
{
    db_begin(store->db, DB_READ);
    json_auto_t *row = require_row(store->db, sql, kind, id);
    if (!db_end(store->db, fault))
        return NULL;
    if (!json_text(row, "content")) {
        fault_set(fault, FAULT_NOT_FOUND, "output_not_found", "this job has no output file");
        return NULL;
    }
    Content content = {store, g_strdup(json_text(row, "content")),
                       (uint64_t)json_integer_value(json_object_get(row, "bytes"))};
    return g_memdup2(&content, sizeof content);
}

Content *store_open_model(Store *store, const char *id, Fault *fault)
{
    return open_content(store,
                        "SELECT json_object('content', content, 'bytes', bytes)"
                        " FROM models WHERE id = :id",
                        ITEM_MODEL, id, fault);
}

Content *store_open_output(Store *store, const char *job, Fault *fault)
{
    return open_content(store,
                        "SELECT json_object('content', output, 'bytes', output_bytes)"
                        " FROM jobs WHERE id = :id",
                        ITEM_JOB, job, fault);
}

void content_free(Content *content)
{
    g_free(content->name);
    g_free(content);
}

uint64_t content_size(const Content *content)
{
    return content->size;
}

GBytes *content_chunk(const Content *content, uint64_t offset, Fault *fault)
{
    size_t size = MIN(content->size - offset, CONTENT_CHUNK_BYTES);
    g_autofree char *bytes = g_malloc(size);
    size = store_read_chunk(content->store, content->name, offset, bytes, size, fault);
    return size ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}

GBytes *content_whole(const Content *content, Fault *fault)
{
    size_t size = content->size;
    g_autofree char *bytes = g_try_malloc(MAX(size, 1));
    if (!bytes) {
        fault_no_memory(fault);
        return NULL;
    }
    for (size_t start = 0, count; start < size; start += count) {
        count = store_read_chunk(content->store, content->name, start, bytes + start, size - start,
                                 fault);
        if (count == 0)
            return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *store_model_bytes(Store *store, const char *id, Fault *fault)
{
    g_autoptr(Content) content = store_open_model(store, id, fault);
    return content ? content_whole(content, fault) : NULL;
}

GBytes *store_job_output(Store *store, const char *job, Fault *fault)
{
    g_autoptr(Content) content = store_open_output(store, job, fault);
    return content ? content_whole(content, fault) : NULL;
}

bool store_delete_model(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    db_begin(db, DB_WRITE_DURABLY);
    require_unused(db, ITEM_MODEL, id);
    json_decref(require_row(db, "DELETE FROM models WHERE id = :id RETURNING seq", ITEM_MODEL, id));
    return db_end(db, fault);
}
