#include "server/store/draft.h"

#include <fcntl.h>
#include <isa-l/crc.h>
#include <unistd.h>

#include "core/data/files.h"
#include "server/store/files.h"
#include "server/store/space.h"

/* At most this much stays unwritten in the page cache, so other syncs have little to wait for. */
#define UNWRITTEN_BYTES (8 << 20)

struct Draft {
    Store *store;
    char *name;
    uint64_t size;
    GArray *checksums; /* a uint32_t for each chunk; the last one may still change */
    GByteArray *held;  /* NULL once there is a file */
    int file;          /* or -1 */
    bool pinned;
};

Draft *draft_new(Store *store)
{
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){
        .store = store,
        .name = new_id(CONTENT_PREFIX),
        .checksums = g_array_new(false, true, sizeof(uint32_t)),
        .held = g_byte_array_new(),
        .file = -1,
    };
    return draft;
}

void draft_free(Draft *draft)
{
    if (draft->pinned)
        store_unpin_file(draft->store, CONTENT_FOLDER, draft->name);
    if (draft->file >= 0)
        close(draft->file);
    g_clear_pointer(&draft->held, g_byte_array_unref);
    g_array_unref(draft->checksums);
    g_free(draft->name);
    g_free(draft);
}

uint64_t draft_size(const Draft *draft)
{
    return draft->size;
}

static bool write_behind(int file, uint64_t end)
{
    unsigned wait =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    return sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE) == 0 &&
           (end <= UNWRITTEN_BYTES || sync_file_range(file, 0, end - UNWRITTEN_BYTES, wait) == 0);
}

static bool write_to_file(Draft *draft, const void *bytes, size_t size, uint64_t offset,
                          Fault *fault)
{
    if (size > store_result_room(draft->store))
        return refuse_for_disk("a model or output of this size", fault);
    return (write_at(draft->file, bytes, size, offset) &&
            write_behind(draft->file, offset + size)) ||
           fault_errno(fault, "cannot write the model or output");
}

static bool move_to_file(Draft *draft, Fault *fault)
{
    g_autoptr(GByteArray) held = g_steal_pointer(&draft->held);
    draft->file = open(draft->store->content_dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0400);
    if (draft->file < 0)
        return fault_errno(fault, "cannot create a file for the model or output");
    return write_to_file(draft, held->data, held->len, 0, fault);
}

static bool extend_chunk(Draft *draft, const uint8_t *bytes, size_t size, Fault *fault)
{
    if (draft->held && draft->size + size > SMALL_CONTENT_BYTES && !move_to_file(draft, fault))
        return false;
    if (draft->held)
        g_byte_array_append(draft->held, bytes, size);
    else if (!write_to_file(draft, bytes, size, draft->size, fault))
        return false;

    unsigned chunk = draft->size / CONTENT_CHUNK_BYTES;
    g_array_set_size(draft->checksums, chunk + 1);
    uint32_t *checksum = &g_array_index(draft->checksums, uint32_t, chunk);
    *checksum = crc32_gzip_refl(*checksum, bytes, size);
    draft->size += size;
    return true;
}

bool draft_append(Draft *draft, const void *bytes, size_t size, Fault *fault)
{
    for (size_t done = 0, count; done < size; done += count) {
        count = MIN(size - done, CONTENT_CHUNK_BYTES - draft->size % CONTENT_CHUNK_BYTES);
        if (!extend_chunk(draft, (const uint8_t *)bytes + done, count, fault))
            return false;
    }
    return true;
}

bool draft_seal(Draft *draft, Fault *fault)
{
    if (draft->held)
        return true;
    const char *folder = draft->store->content_dir;
    g_autofree char *path = g_build_filename(folder, draft->name, NULL);
    store_pin_file(draft->store, draft->name);
    draft->pinned = true;
    return (fsync(draft->file) == 0 && give_name(draft->file, path) && sync_path(folder)) ||
           fault_errno(fault, "cannot store the model or output");
}

const char *draft_insert(const Draft *draft, Db *db)
{
    json_t *checksums = json_array();
    for (unsigned c = 0; c < draft->checksums->len; c++)
        json_array_append_new(checksums,
                              json_integer(g_array_index(draft->checksums, uint32_t, c)));
    json_auto_t *values = json_pack("{s:s, s:b, s:o}", "name", draft->name, "in_file", !draft->held,
                                    "checksums", checksums);
    db_run(db, "INSERT INTO contents VALUES (:name, :in_file, :checksums)", values);

    for (uint64_t start = 0; draft->held && start < draft->size; start += CONTENT_CHUNK_BYTES) {
        json_object_set_new(values, "start", json_integer((json_int_t)start));
        db_run_blob(db, "INSERT INTO chunks VALUES (:name, :start, :bytes)", values,
                    draft->held->data + start, MIN(draft->size - start, CONTENT_CHUNK_BYTES));
    }
    return draft->name;
}
