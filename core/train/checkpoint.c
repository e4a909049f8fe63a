#include "core/train/checkpoint.h"

#include <isa-l/crc.h>
#include <string.h>

#include "core/base/random.h"
#include "core/train/svm_snapshot.h"

/* Later SVMs are not kept once the finished ones take so much, as with thousands of folds. */
#define MOST_FINISHED_BYTES (256 << 20)
/* Raise it when a snapshot's meaning changes between releases. */
#define FORMAT 1

/* The bytes are the task's hash, then for each SVM a SavedSvm and its snapshots, and last a CRC-32.
 * A snapshot is a SavedSnapshot and so many bytes. */
typedef struct {
    uint64_t key;
    double seconds;
    uint64_t keepers;   /* 0 if it is finished, and its one snapshot is the whole SVM */
    uint64_t snapshots; /* that follow */
} SavedSvm;

typedef struct {
    uint64_t keeper;
    uint64_t finished;
    uint64_t basis;
    uint64_t size;
} SavedSnapshot;

struct KeptSvm {
    Checkpoint *checkpoint;
    uint64_t key;
    bool inherited;    /* from an earlier attempt, and not yet opened */
    double seconds;    /* before it was opened */
    int64_t opened_at; /* or 0 */
    Snapshot whole;    /* once it is finished; until then it has keepers */
    FitKeeper *keepers;
    size_t keeper_count;
    size_t earlier_warnings; /* the run's, when it was opened */
};

struct Checkpoint {
    char *task_hash;
    Keeping keeping; /* its lock guards the rest too */
    GPtrArray *svms;
    size_t finished_bytes;
    _Atomic bool is_long; /* a checkpoint has been asked for, or read */
};

static void drop_keepers(KeptSvm *kept)
{
    for (size_t k = 0; k < kept->keeper_count; k++)
        snapshot_clear(&kept->keepers[k].snapshot);
    g_clear_pointer(&kept->keepers, g_free);
    kept->keeper_count = 0;
}

static void kept_svm_free(void *pointer)
{
    KeptSvm *kept = pointer;
    kept->checkpoint->finished_bytes -= kept->whole.size;
    snapshot_clear(&kept->whole);
    drop_keepers(kept);
    g_free(kept);
}

Checkpoint *checkpoint_new(const char *task)
{
    g_autofree char *identity =
        g_strdup_printf("%s %d %zu %s", SVMPOOL_VERSION, FORMAT, sizeof(Fit), task);
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1),
                               .keeping.lock = PTHREAD_MUTEX_INITIALIZER,
                               .svms = g_ptr_array_new_with_free_func(kept_svm_free)};
    return checkpoint;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    g_ptr_array_unref(checkpoint->svms);
    g_free(checkpoint->task_hash);
    g_free(checkpoint);
}

/* As GMutexLocker: it holds the lock until the end of its scope. */
typedef pthread_mutex_t Locker;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Locker, pthread_mutex_unlock)

static Locker *lock(Checkpoint *checkpoint)
{
    pthread_mutex_lock(&checkpoint->keeping.lock);
    return &checkpoint->keeping.lock;
}

/* Without memory for its keepers, it has none. */
static KeptSvm *add_svm(Checkpoint *checkpoint, uint64_t key, size_t keepers)
{
    KeptSvm *kept = g_new(KeptSvm, 1);
    *kept = (KeptSvm){checkpoint, key, .keepers = g_try_new0(FitKeeper, keepers)};
    for (; kept->keepers && kept->keeper_count < keepers; kept->keeper_count++)
        kept->keepers[kept->keeper_count].keeping = &checkpoint->keeping;
    g_ptr_array_add(checkpoint->svms, kept);
    return kept;
}

static bool read_snapshot(KeptSvm *kept, SnapshotReader *reader)
{
    SavedSnapshot saved;
    if (!SNAPSHOT_GET(reader, &saved, 1) || saved.keeper >= MAX(kept->keeper_count, 1))
        return false;
    FitKeeper *keeper = kept->keepers ? &kept->keepers[saved.keeper] : NULL;
    Snapshot *snapshot = keeper ? &keeper->snapshot : &kept->whole;
    uint8_t *bytes = snapshot->bytes ? NULL : snapshot_get_new(reader, saved.size, 1);
    if (!bytes)
        return false;
    *snapshot = (Snapshot){.bytes = bytes, .size = saved.size, .capacity = saved.size};
    kept->checkpoint->finished_bytes += kept->whole.size;
    if (keeper) {
        keeper->finished = saved.finished;
        keeper->basis = saved.basis;
    }
    return true;
}

static bool read_svm(Checkpoint *checkpoint, SnapshotReader *reader)
{
    SavedSvm saved;
    if (!SNAPSHOT_GET(reader, &saved, 1) || saved.keepers > class_pairs(MODEL_MAX_CLASSES))
        return false;
    KeptSvm *kept = add_svm(checkpoint, saved.key, saved.keepers);
    kept->inherited = true;
    kept->seconds = saved.seconds;
    bool whole = kept->keeper_count == saved.keepers && isfinite(saved.seconds);
    for (size_t s = 0; whole && s < saved.snapshots; s++)
        whole = read_snapshot(kept, reader);
    return whole;
}

bool checkpoint_read(Checkpoint *checkpoint, const void *bytes, size_t size)
{
    uint32_t checksum;
    size_t hash_size = strlen(checkpoint->task_hash);
    if (size < hash_size + sizeof checksum || memcmp(bytes, checkpoint->task_hash, hash_size) != 0)
        return false;
    size -= sizeof checksum;
    memcpy(&checksum, (const uint8_t *)bytes + size, sizeof checksum);
    SnapshotReader reader = {.next = (const uint8_t *)bytes + hash_size, .left = size - hash_size};
    bool whole = checksum == crc32_gzip_refl(0, bytes, size);
    while (whole && reader.left)
        whole = read_svm(checkpoint, &reader);
    checkpoint->is_long = true;
    if (!whole)
        g_ptr_array_set_size(checkpoint->svms, 0);
    return whole;
}

static size_t count_snapshots(const KeptSvm *kept)
{
    size_t count = kept->whole.size > 0;
    for (size_t k = 0; k < kept->keeper_count; k++)
        count += kept->keepers[k].snapshot.size > 0;
    return count;
}

static double seconds_of(const KeptSvm *kept)
{
    int64_t open_for = kept->opened_at ? g_get_monotonic_time() - kept->opened_at : 0;
    return kept->seconds + (double)open_for / G_TIME_SPAN_SECOND;
}

double checkpoint_seconds(Checkpoint *checkpoint)
{
    g_autoptr(Locker) locked = lock(checkpoint);
    double seconds = 0;
    for (unsigned s = 0; s < checkpoint->svms->len; s++)
        if (count_snapshots(checkpoint->svms->pdata[s]))
            seconds += seconds_of(checkpoint->svms->pdata[s]);
    return seconds;
}

void checkpoint_ask(Checkpoint *checkpoint)
{
    checkpoint->is_long = true;
    keeping_ask(&checkpoint->keeping);
}

bool checkpoint_is_answered(Checkpoint *checkpoint)
{
    g_autoptr(Locker) locked = lock(checkpoint);
    return checkpoint->keeping.awaited == 0;
}

bool checkpoint_has_changed(Checkpoint *checkpoint)
{
    g_autoptr(Locker) locked = lock(checkpoint);
    return checkpoint->keeping.changed;
}

typedef struct {
    const Sink *sink;
    uint32_t checksum;
    Fault *fault;
} Writer;

static bool write_bytes(Writer *writer, const void *bytes, size_t size)
{
    writer->checksum = crc32_gzip_refl(writer->checksum, bytes, size);
    return sink_write(writer->sink, bytes, size, writer->fault);
}

static bool write_snapshot(Writer *writer, SavedSnapshot saved, const Snapshot *snapshot)
{
    saved.size = snapshot->size;
    return !saved.size || (write_bytes(writer, &saved, sizeof saved) &&
                           write_bytes(writer, snapshot->bytes, snapshot->size));
}

static bool write_svm(Writer *writer, const KeptSvm *kept)
{
    const SavedSvm saved = {kept->key, seconds_of(kept), kept->keeper_count, count_snapshots(kept)};
    if (!saved.snapshots)
        return true;
    bool written = write_bytes(writer, &saved, sizeof saved) &&
                   write_snapshot(writer, (SavedSnapshot){0}, &kept->whole);
    for (size_t k = 0; written && k < kept->keeper_count; k++) {
        const FitKeeper *keeper = &kept->keepers[k];
        written =
            write_snapshot(writer, (SavedSnapshot){k, keeper->finished, .basis = keeper->basis},
                           &keeper->snapshot);
    }
    return written;
}

bool checkpoint_write(Checkpoint *checkpoint, const Sink *sink, Fault *fault)
{
    g_autoptr(Locker) locked = lock(checkpoint);
    Writer writer = {sink, 0, fault};
    bool written = write_bytes(&writer, checkpoint->task_hash, strlen(checkpoint->task_hash));
    for (unsigned s = 0; written && s < checkpoint->svms->len; s++)
        written = write_svm(&writer, checkpoint->svms->pdata[s]);
    written = written && sink_write(sink, &writer.checksum, sizeof writer.checksum, fault);
    checkpoint->keeping.changed = !written;
    return written;
}

static uint64_t key_of(const JobSpec *spec, const RowSet *set)
{
    json_auto_t *settings = job_spec_json(spec);
    g_autofree char *text = json_dumps(settings, JSON_COMPACT);
    uint64_t key = 0;
    for (const char *letter = text; letter && *letter; letter++)
        key = random_mix(key + (uint8_t)*letter);
    for (size_t i = 0; i < set->count; i++)
        key = random_mix(key + set->rows[i]);
    return key;
}

static KeptSvm *find_inherited(const Checkpoint *checkpoint, uint64_t key, size_t keepers)
{
    for (unsigned s = 0; s < checkpoint->svms->len; s++) {
        KeptSvm *kept = checkpoint->svms->pdata[s];
        if (kept->inherited && kept->key == key &&
            (kept->whole.size || kept->keeper_count == keepers))
            return kept;
    }
    return NULL;
}

KeptSvm *kept_svm_open(JobRun *run, const RowSet *set)
{
    Checkpoint *checkpoint = run->task->checkpoint;
    if (!checkpoint)
        return NULL;
    uint64_t key = key_of(run->spec, set);
    size_t keepers = MAX(class_pairs(set->classes), set->classes);
    g_autoptr(Locker) locked = lock(checkpoint);
    KeptSvm *kept = find_inherited(checkpoint, key, keepers);
    kept = kept ? kept : add_svm(checkpoint, key, keepers);
    kept->inherited = false;
    kept->opened_at = g_get_monotonic_time();
    kept->earlier_warnings = json_array_size(run->warnings);
    run->began_s -= kept->seconds;
    return kept;
}

/* The SVM, and then the JSON of the warnings that its solver gave. */
static Snapshot snapshot_whole(const KeptSvm *kept, const JobRun *run, const FittedSvm *svm)
{
    json_auto_t *warnings = json_array();
    for (size_t w = kept->earlier_warnings; w < json_array_size(run->warnings); w++)
        json_array_append(warnings, json_array_get(run->warnings, w));
    g_autofree char *text = json_dumps(warnings, JSON_COMPACT);
    Snapshot whole = {.failed = !text};
    svm_snapshot(&whole, svm);
    snapshot_put(&whole, text, text ? strlen(text) : 0);
    return whole;
}

bool kept_svm_recall(const KeptSvm *kept, JobRun *run, FittedSvm *svm)
{
    if (!kept || !kept->whole.size)
        return false;
    SnapshotReader reader = snapshot_reader(&kept->whole);
    if (!svm_from_snapshot(svm, &reader, run))
        return false;
    json_auto_t *warnings = json_loadb((const char *)reader.next, reader.left, 0, NULL);
    json_array_extend(run->warnings, warnings);
    return true;
}

FitKeeper *kept_svm_keepers(const KeptSvm *kept)
{
    return kept ? kept->keepers : NULL;
}

void kept_svm_close(KeptSvm *kept, const JobRun *run, const FittedSvm *svm)
{
    if (!kept)
        return;
    Checkpoint *checkpoint = kept->checkpoint;
    g_autoptr(Locker) locked = lock(checkpoint);
    kept->seconds = seconds_of(kept);
    kept->opened_at = 0;
    drop_keepers(kept);
    /* A short job does not pay for a copy of its last SVM. */
    bool worth_keeping =
        svm && (checkpoint->is_long || run->done.finished + svm->pairs < run->done.total);
    if (worth_keeping && !kept->whole.size && checkpoint->finished_bytes < MOST_FINISHED_BYTES) {
        kept->whole = snapshot_whole(kept, run, svm);
        checkpoint->finished_bytes += kept->whole.size;
        checkpoint->keeping.changed = true;
    }
    if (!svm || !kept->whole.size || kept->whole.failed)
        g_ptr_array_remove(checkpoint->svms, kept);
}
