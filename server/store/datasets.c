#include "server/store/datasets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accel/sizes.h"
#include "core/data/append.h"
#include "core/data/files.h"
#include "core/wire/message.h"
#include "server/store/files.h"
#include "server/store/space.h"

static json_t *add_row(Store *store, const Account *account, json_t *values, const char *path,
                       Fault *fault)
{
    struct stat file;
    if (stat(path, &file) < 0) {
        fault_errno(fault, "cannot store the dataset");
        return NULL;
    }
    json_object_set_new(values, "file_bytes", json_integer(file.st_size));
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    const char *earlier = json_text(values, "appended_to");
    if (earlier) /* which may have been deleted while the rows arrived */
        json_decref(
            require_row(db, "SELECT seq FROM datasets WHERE id = :id", ITEM_DATASET, earlier));
    require_room(db, account, (uint64_t)file.st_size);
    db_run(db,
           "INSERT INTO datasets (id, owner, name, file, file_bytes, sha256, description,"
           " appended_to, created_at, seq)"
           " SELECT :id, :owner, :name, :file, :file_bytes, :sha256, :description,"
           " :appended_to, :now, " NEXT_SEQ("datasets"),
           values);
    return db_end_with(db, require_item(db, ITEM_DATASET, json_text(values, "id")), fault);
}

json_t *store_add_dataset(Store *store, const Account *account, const Dataset *dataset,
                          DatasetOrigin origin, Fault *fault)
{
    g_autofree char *id = new_id("ds"), *file = dataset_key(dataset);
    g_autofree char *path = g_build_filename(store->dataset_dir, file, NULL);
    json_t *description = dataset_describe(dataset);
    if (origin.from)
        json_object_set_new(description, "from", json_string(origin.from));
    if (origin.appended_to)
        json_object_set_new(description, "appended_to", json_string(origin.appended_to));
    json_auto_t *values =
        json_pack("{s:s, s:s, s:s?, s:s, s:s, s:o, s:s?}", "id", id, "owner", account->owner,
                  "name", origin.name, "file", file, "sha256", dataset->sha256, "description",
                  description, "appended_to", origin.appended_to);

    store_pin_file(store, file);
    json_t *document =
        dataset_publish(dataset, path, fault) ? add_row(store, account, values, path, fault) : NULL;
    store_unpin_file(store, DATASET_FOLDER, file);
    return document;
}

char *store_dataset_path(Store *store, const char *id, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *file = require_row(db,
                                    "SELECT json_quote(file) FROM datasets WHERE id = :id UNION ALL"
                                    " SELECT json_quote(file) FROM pieces WHERE id = :id",
                                    ITEM_DATASET, id);
    return db_end(db, fault) ? g_build_filename(store->dataset_dir, json_string_value(file), NULL)
                             : NULL;
}

Dataset *store_open_dataset(Store *store, const char *id, const Allowance *memory, Fault *fault)
{
    g_autofree char *path = store_dataset_path(store, id, fault);
    Dataset *dataset = path ? dataset_open_within(path, memory, fault) : NULL;
    if (path && !dataset) /* if it has just been deleted, that is the fault */
        g_free(store_dataset_path(store, id, fault));
    return dataset;
}

/* [[file, bytes]], from the dataset's own back to the first. */
static json_t *read_chain(Store *store, const char *id, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "id", id);
    Db *db = db_begin(store->db, DB_READ);
    json_t *chain =
        db_all(db,
               "WITH RECURSIVE chain (file, bytes, earlier) AS ("
               " SELECT file, file_bytes, appended_to FROM datasets WHERE id = :id UNION ALL"
               " SELECT ifnull(d.file, p.file), ifnull(d.file_bytes, p.file_bytes),"
               "  ifnull(d.appended_to, p.appended_to)"
               " FROM chain LEFT JOIN datasets AS d ON d.id = earlier"
               "  LEFT JOIN pieces AS p ON p.id = earlier WHERE earlier NOT NULL)"
               " SELECT json_array(file, bytes) FROM chain",
               values);
    return db_end_with(db, chain, fault);
}

static bool read_part(const Store *store, const char *name, void *bytes, size_t size,
                      uint64_t offset, Fault *fault)
{
    g_autofree char *path = g_build_filename(store->dataset_dir, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool read = file >= 0 && read_at(file, bytes, size, offset);
    if (!read && errno == ENODATA)
        fault_set(fault, ERR_STORED_DATASET_CORRUPT, "the dataset's file is cut off");
    else if (!read)
        fault_errno(fault, "cannot read the dataset's file");
    if (file >= 0)
        close(file);
    return read;
}

GBytes *store_dataset_chunk(Store *store, const char *id, uint64_t offset, uint64_t *total,
                            Fault *fault)
{
    json_auto_t *chain = read_chain(store, id, fault);
    if (!chain)
        return NULL;
    g_autofree char *bytes = g_malloc0(WIRE_CHUNK_BYTES);
    *total = 0;
    for (size_t f = 0; f < json_array_size(chain); f++) {
        const json_t *link = json_array_get(chain, f);
        uint64_t start = divide_up(*total, CHAIN_ALIGNMENT) * CHAIN_ALIGNMENT;
        *total = start + (uint64_t)json_integer_value(json_array_get(link, 1));
        uint64_t from = MAX(start, offset), to = MIN(*total, offset + WIRE_CHUNK_BYTES);
        if (from < to && !read_part(store, json_string_value(json_array_get(link, 0)),
                                    bytes + (from - offset), to - from, from - start, fault))
            return NULL;
    }
    if (offset < *total)
        return g_bytes_new_take(g_steal_pointer(&bytes), MIN(*total - offset, WIRE_CHUNK_BYTES));
    fault_set(fault, ERR_STORED_DATASET_CORRUPT, "the dataset's file is cut off");
    return NULL;
}
