#include "server/api/answer.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/data/files.h"
#include "server/store/space.h"

#define PIECE_BYTES (64 << 10)
#define START_BYTES (1 << 20) /* an answer that is no longer needs no file */

struct AnswerSpool {
    Store *store;
    GMutex lock;
    GHashTable *spooled_by; /* an owner's quark -> the bytes that their answers have on the disk */
};

typedef struct {
    GBytes *bytes; /* or NULL if it is in the file */
    uint64_t offset;
    size_t size;
} Piece;

typedef struct {
    GArray *pieces; /* or NULL */
    GString *text;  /* what follows them */
} Part;

struct Answer {
    AnswerSpool *spool;
    Request *request; /* until it is sent */
    Part parts[ANSWER_PARTS];
    Claim memory; /* for the pieces that are not in the file */
    int file;     /* or -1 */
    uint64_t spooled;

    size_t next_part; /* to be sent */
    size_t next_piece;
};

AnswerSpool *answer_spool_new(Store *store)
{
    AnswerSpool *spool = g_new(AnswerSpool, 1);
    *spool = (AnswerSpool){.store = store, .spooled_by = g_hash_table_new(NULL, NULL)};
    g_mutex_init(&spool->lock);
    return spool;
}

void answer_spool_free(AnswerSpool *spool)
{
    g_hash_table_destroy(spool->spooled_by);
    g_mutex_clear(&spool->lock);
    g_free(spool);
}

/* Adds to what the answer's owner has on the disk, and returns the total. */
static uint64_t count_spooled(const Answer *answer, int64_t bytes)
{
    AnswerSpool *spool = answer->spool;
    void *owner = GUINT_TO_POINTER(answer->memory.owner);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&spool->lock);
    size_t total = GPOINTER_TO_SIZE(g_hash_table_lookup(spool->spooled_by, owner)) + bytes;
    g_hash_table_insert(spool->spooled_by, owner, GSIZE_TO_POINTER(total));
    return total;
}

Answer *answer_new(AnswerSpool *spool, Request *request)
{
    Answer *answer = g_new(Answer, 1);
    *answer = (Answer){spool, request, .memory = work_claim(request->work), .file = -1};
    for (size_t p = 0; p < ANSWER_PARTS; p++)
        answer->parts[p].text = g_string_new(NULL);
    return answer;
}

void answer_free(Answer *answer)
{
    for (Part *part = answer->parts; part < answer->parts + ANSWER_PARTS; part++) {
        g_clear_pointer(&part->pieces, g_array_unref);
        g_string_free(part->text, true);
    }
    if (answer->file >= 0) {
        close(answer->file);
        count_spooled(answer, -(int64_t)answer->spooled);
    }
    claim_clear(&answer->memory);
    g_free(answer);
}

static void piece_clear(void *piece)
{
    g_bytes_unref(((Piece *)piece)->bytes);
}

static bool keep_in_memory(Answer *answer, Piece *piece, const char *bytes)
{
    if (!claim_resize(&answer->memory, answer->memory.bytes + piece->size, 0))
        return false;
    piece->bytes = g_bytes_new(bytes, piece->size);
    return true;
}

/* One owner's answers may take half of the room for uploads, which leaves some for others. */
static bool keep_in_file(Answer *answer, Piece *piece, const char *bytes)
{
    Store *store = answer->spool->store;
    if (count_spooled(answer, 0) + 2 * piece->size > store_upload_room(store))
        return false;
    if (answer->file < 0)
        answer->file = open(store->dataset_dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (answer->file < 0 || !write_at(answer->file, bytes, piece->size, answer->spooled))
        return false;
    piece->offset = answer->spooled;
    answer->spooled += piece->size;
    count_spooled(answer, (int64_t)piece->size);
    return true;
}

static bool refuse_for_room(const Answer *answer, Fault *fault)
{
    if (count_spooled(answer, 0) == answer->spooled)
        return refuse_for_disk("an answer of this size", fault);
    fault_set(fault, ERR_BUSY, "your other answers take up the server's disk");
    return fault_advise(fault, "try again, with fewer requests at a time");
}

static bool add_piece(Answer *answer, Part *part, const char *bytes, size_t size, Fault *fault)
{
    Piece piece = {.size = size};
    bool at_start = !answer->spooled && answer->memory.bytes + size <= START_BYTES;
    if (!(at_start && keep_in_memory(answer, &piece, bytes)) &&
        !keep_in_file(answer, &piece, bytes) && !keep_in_memory(answer, &piece, bytes))
        return refuse_for_room(answer, fault);
    if (!part->pieces) {
        part->pieces = g_array_new(false, false, sizeof piece);
        g_array_set_clear_func(part->pieces, piece_clear);
    }
    g_array_append_val(part->pieces, piece);
    return true;
}

static bool store_text(Answer *answer, Part *part, Fault *fault)
{
    GString *text = part->text;
    if (text->len < PIECE_BYTES)
        return true;
    bool added = add_piece(answer, part, text->str, text->len, fault);
    g_string_truncate(text, 0);
    return added;
}

GString *answer_text(Answer *answer, size_t part)
{
    return answer->parts[part].text;
}

bool answer_flush(Answer *answer, Fault *fault)
{
    for (size_t p = 0; p < ANSWER_PARTS; p++)
        if (!store_text(answer, &answer->parts[p], fault))
            return false;
    return work_proceed(answer->request->work, fault);
}

bool answer_write(Answer *answer, size_t part, const char *bytes, size_t size, Fault *fault)
{
    GString *text = answer_text(answer, part);
    for (size_t done = 0, some; done < size; done += some) {
        some = MIN(size - done, PIECE_BYTES - MIN(text->len, PIECE_BYTES));
        g_string_append_len(text, bytes + done, (gssize)some);
        if (!store_text(answer, &answer->parts[part], fault))
            return false;
    }
    return true;
}

static bool write_first_part(void *answer, const void *bytes, size_t size, Fault *fault)
{
    return answer_write(answer, 0, bytes, size, fault) && answer_flush(answer, fault);
}

Sink answer_sink(Answer *answer)
{
    return (Sink){write_first_part, answer};
}

static GBytes *read_piece(const Answer *answer, const Piece *piece, Fault *fault)
{
    if (piece->bytes)
        return g_bytes_ref(piece->bytes);
    g_autofree char *bytes = TRY_ARRAY(char, piece->size, fault);
    if (bytes && read_at(answer->file, bytes, piece->size, piece->offset))
        return g_bytes_new_take(g_steal_pointer(&bytes), piece->size);
    fault_errno(fault, "cannot read the answer back");
    return NULL;
}

static GBytes *next_piece(void *source, uint64_t offset, Fault *fault)
{
    (void)offset;
    Answer *answer = source;
    for (;;) {
        const Part *part = &answer->parts[answer->next_part];
        if (part->pieces && answer->next_piece < part->pieces->len)
            return read_piece(answer, &g_array_index(part->pieces, Piece, answer->next_piece++),
                              fault);
        answer->next_part++;
        answer->next_piece = 0;
        if (part->text->len)
            return g_bytes_new_static(part->text->str, part->text->len);
    }
}

static bool send_short(Answer *answer, const char *media_type, size_t size)
{
    GString *whole = g_string_sized_new(size);
    for (const Part *part = answer->parts; part < answer->parts + ANSWER_PARTS; part++)
        g_string_append_len(whole, part->text->str, (gssize)part->text->len);
    Request *request = answer->request;
    answer_free(answer);
    return reply_bytes(request, media_type, g_string_free_to_bytes(whole));
}

bool answer_send(Answer *answer, const char *media_type, Fault *fault)
{
    uint64_t size = answer->memory.bytes + answer->spooled;
    for (size_t p = 0; p < ANSWER_PARTS; p++)
        size += answer->parts[p].text->len;
    if (size < PIECE_BYTES)
        return send_short(answer, media_type, size);
    Request *request = g_steal_pointer(&answer->request);
    return reply_stream(request, media_type,
                        (Stream){size, next_piece, answer, (GDestroyNotify)answer_free}, fault);
}

bool answer_fits(size_t lists, size_t length, const char *what, Fault *fault)
{
    if (!length || lists <= ANSWER_MAX_NUMBERS / length)
        return true;
    return fault_set(fault, ERR_ANSWER_TOO_LARGE,
                     "%zu times %zu %s are more than the %d that one answer may hold", lists,
                     length, what, ANSWER_MAX_NUMBERS);
}
