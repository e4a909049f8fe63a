#include "server/store/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/data/files.h"
#include "core/wire/message.h"

#define SELECT_CONTENT(table, name, size)                                                          \
    "SELECT json_object('name', " name ", 'size', " size ","                                       \
    " 'in_file', (SELECT in_file FROM contents WHERE contents.name = " name "),"                   \
    " 'checksums', json((SELECT checksums FROM contents WHERE contents.name = " name ")))"         \
    " FROM " table " WHERE id = :id"

typedef struct {
    ItemKind item;
    const char *noun;
    ErrorCode damaged;
    const char *sql;
} Kind;

static const Kind MODEL = {ITEM_MODEL, "model", ERR_STORED_MODEL_CORRUPT,
                           SELECT_CONTENT("models", "content", "bytes")};
static const Kind OUTPUT = {ITEM_JOB, "output", ERR_OUTPUT_CORRUPT,
                            SELECT_CONTENT("jobs", "output", "output_bytes")};
static const Kind CHECKPOINT = {
    ITEM_JOB, "checkpoint", ERR_OUTPUT_CORRUPT,
    SELECT_CONTENT("(SELECT lease AS id, * FROM tasks)", "checkpoint", "checkpoint_bytes")};

struct Content {
    Store *store;
    const Kind *kind;
    char *id; /* of the model or job, or a lease */
    json_t *row;
    int file; /* -1 if it lies in the database */
};

/* Bytes are missing or wrong. If the item has just been deleted, that is reported instead. */
static bool refuse_damaged(const Content *content, const char *symptom, Fault *fault)
{
    Db *db = db_begin(content->store->db, DB_READ);
    json_decref(require_row(db, content->kind->sql, content->kind->item, content->id));
    return db_end(db, fault) &&
           fault_set(fault, content->kind->damaged, "the stored %s is damaged: %s",
                     content->kind->noun, symptom);
}

static bool open_file(Content *content, Fault *fault)
{
    g_autofree char *path =
        g_build_filename(content->store->content_dir, json_text(content->row, "name"), NULL);
    content->file = open(path, O_RDONLY | O_CLOEXEC);
    if (content->file >= 0)
        return true;
    return errno == ENOENT ? refuse_damaged(content, "its file is missing", fault)
                           : fault_errno(fault, "cannot open the %s", content->kind->noun);
}

static Content *content_open(Store *store, const Kind *kind, const char *id, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    g_autoptr(Content) content = g_new(Content, 1);
    *content = (Content){store, kind, g_strdup(id), require_row(db, kind->sql, kind->item, id), -1};
    if (!db_end(db, fault))
        return NULL;
    if (!json_text(content->row, "name")) {
        fault_set(fault, ERR_OUTPUT_NOT_FOUND, "this job has no output file");
        return NULL;
    }
    bool in_file = json_integer_value(json_object_get(content->row, "in_file"));
    return !in_file || open_file(content, fault) ? g_steal_pointer(&content) : NULL;
}

Content *store_open_model(Store *store, const char *id, Fault *fault)
{
    return content_open(store, &MODEL, id, fault);
}

Content *store_open_output(Store *store, const char *job, Fault *fault)
{
    return content_open(store, &OUTPUT, job, fault);
}

Content *store_open_checkpoint(Store *store, const char *lease, Fault *fault)
{
    return content_open(store, &CHECKPOINT, lease, fault);
}

void content_free(Content *content)
{
    if (content->file >= 0)
        close(content->file);
    json_decref(content->row);
    g_free(content->id);
    g_free(content);
}

uint64_t content_size(const Content *content)
{
    return json_count(content->row, "size");
}

static bool read_from_file(const Content *content, uint64_t offset, void *out, size_t size,
                           Fault *fault)
{
    if (read_at(content->file, out, size, offset))
        return true;
    return errno == ENODATA ? refuse_damaged(content, "its file is cut off", fault)
                            : fault_errno(fault, "cannot read the %s", content->kind->noun);
}

static bool read_from_database(const Content *content, uint64_t offset, void *out, size_t size,
                               Fault *fault)
{
    json_auto_t *values = json_pack("{s:s, s:I}", "name", json_text(content->row, "name"), "start",
                                    (json_int_t)offset);
    Db *db = db_begin(content->store->db, DB_READ);
    g_autoptr(GBytes) chunk = db_get_bytes(
        db, "SELECT bytes FROM chunks WHERE content = :name AND start = :start", values);
    if (!db_end(db, fault))
        return false;
    if (!chunk || g_bytes_get_size(chunk) != size)
        return refuse_damaged(content, "a part of it is missing", fault);
    memcpy(out, g_bytes_get_data(chunk, NULL), size);
    return true;
}

static bool read_chunk(const Content *content, uint64_t offset, uint8_t *out, size_t size,
                       Fault *fault)
{
    if (!(content->file >= 0 ? read_from_file : read_from_database)(content, offset, out, size,
                                                                    fault))
        return false;
    json_t *checksum =
        json_array_get(json_object_get(content->row, "checksums"), offset / CONTENT_CHUNK_BYTES);
    return (checksum && json_integer_value(checksum) == crc32_gzip_refl(0, out, size)) ||
           refuse_damaged(content, "it fails its checksum", fault);
}

static GBytes *read_chunks(const Content *content, uint64_t offset, size_t size, Fault *fault)
{
    g_autofree uint8_t *bytes = TRY_ARRAY(uint8_t, size, fault);
    if (!bytes)
        return NULL;
    for (size_t done = 0; done < size; done += CONTENT_CHUNK_BYTES)
        if (!read_chunk(content, offset + done, bytes + done, MIN(size - done, CONTENT_CHUNK_BYTES),
                        fault))
            return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *content_chunk(const Content *content, uint64_t offset, Fault *fault)
{
    uint64_t size = content_size(content);
    if (offset < size && offset % CONTENT_CHUNK_BYTES == 0)
        return read_chunks(content, offset, MIN(size - offset, CONTENT_CHUNK_BYTES), fault);
    fault_set(fault, ERR_BAD_OFFSET, "no chunk of the %s starts there", content->kind->noun);
    return NULL;
}

GBytes *content_whole(const Content *content, Fault *fault)
{
    return read_chunks(content, 0, content_size(content), fault);
}

bool content_verify(const Content *content, uint64_t from, const Pace *pace, Fault *fault)
{
    for (uint64_t at = from; at < content_size(content); at += CONTENT_CHUNK_BYTES) {
        g_autoptr(GBytes) chunk = content_chunk(content, at, fault);
        if (!chunk || !pace_proceed(pace, fault))
            return false;
    }
    return true;
}
