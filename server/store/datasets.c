#include "server/store/datasets.h"

#include <sys/stat.h>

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
    require_room(db, account, (uint64_t)file.st_size);
    db_run(db,
           "INSERT INTO datasets (id, owner, name, file, file_bytes, sha256, description,"
           " created_at, seq)"
           " SELECT :id, :owner, :name, :file, :file_bytes, :sha256, :description,"
           " :now, " NEXT_SEQ("datasets"),
           values);
    return db_end_with(db, require_item(db, ITEM_DATASET, json_text(values, "id")), fault);
}

json_t *store_add_dataset(Store *store, const Account *account, const Dataset *dataset,
                          const char *name, const char *from, Fault *fault)
{
    g_autofree char *id = new_id("ds"), *file = dataset_key(dataset);
    g_autofree char *path = g_build_filename(store->dataset_dir, file, NULL);
    json_t *description = dataset_describe(dataset);
    if (from)
        json_object_set_new(description, "from", json_string(from));
    json_auto_t *values =
        json_pack("{s:s, s:s, s:s?, s:s, s:s, s:o}", "id", id, "owner", account->owner, "name",
                  name, "file", file, "sha256", dataset->sha256, "description", description);

    store_pin_file(store, file);
    json_t *document =
        dataset_publish(dataset, path, fault) ? add_row(store, account, values, path, fault) : NULL;
    store_unpin_file(store, DATASET_FOLDER, file);
    return document;
}

Dataset *store_open_dataset(Store *store, const char *id, const Allowance *memory, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *file =
        require_row(db, "SELECT json_quote(file) FROM datasets WHERE id = :id", ITEM_DATASET, id);
    if (!db_end(db, fault))
        return NULL;
    g_autofree char *path = g_build_filename(store->dataset_dir, json_string_value(file), NULL);
    Dataset *dataset = dataset_open_within(path, memory, fault);
    if (!dataset) /* if it has just been deleted, that is the fault */
        json_decref(store_item(store, ITEM_DATASET, id, fault));
    return dataset;
}
