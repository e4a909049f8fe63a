/* Takes a store through its life, step by step. In each step it fails the first write, sync or
 * allocation, then the second, and so on until a run is untouched. After each run the store, and
 * what a crash would leave of it, must hold the whole step or none of it, and the whole if the step
 * was acknowledged.
 *
 * Every write and sync fails once with an I/O error. The other kinds of failure are tried at a few
 * points or, with the argument "all", at each of some 50,000, which takes many minutes. */
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/credentials.h"
#include "server/store/files.h"
#include "server/support/embedded.h"
#include "tests/unit/service/failures.h"
#include "tests/unit/service/store_fixture.h"

/* All that the steps change, without ids or times. */
#define STATE_SQL                                                                                  \
    "SELECT json_array("                                                                           \
    " (SELECT json_group_array(file) FROM datasets),"                                              \
    " (SELECT json_group_array(json_array(id, state, output_bytes, progress)) FROM jobs),"         \
    " (SELECT json_group_array(json_array(job, part, lease)) FROM tasks),"                         \
    " (SELECT json_group_array(bytes) FROM models), (SELECT json_group_array(type) FROM events),"  \
    " (SELECT json_group_array(bytes) FROM usage), (SELECT count(*) FROM parts),"                  \
    " (SELECT count(*) FROM tokens))"

/* Folders, within the working one. */
#define START "start"
#define RUN "run"
#define IMAGE "image"
#define NEXT "next"

static bool exhaustive;

/* Looked up before each step. */
static json_t *latest; /* {dataset, model, task, job, part, lease}: the newest, and the next task */

static bool took(json_t *answer)
{
    json_decref(answer);
    return answer != NULL;
}

static Task next_task(void)
{
    return (Task){
        .seq = json_integer_value(json_object_get(latest, "task")),
        .part = json_integer_value(json_object_get(latest, "part")),
        .job = (char *)json_text(latest, "job"),
        .lease = (char *)json_text(latest, "lease"),
        .owner = "ada",
    };
}

static bool submit_as(const char *id, size_t parts)
{
    json_t *request = json_pack("{s:s, s:i}", "dataset", json_text(latest, "dataset"), "folds", 2);
    return took(add_job(id, request, parts));
}

static bool send_whole(size_t size, bool is_model)
{
    const Task task = next_task();
    return send_chunk(&task, 0, size / 2) && send_result(&task, size / 2, size, is_model);
}

static bool upload(void)
{
    return took(add_dataset());
}

static bool issue_token(void)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:s}", "owner", "ada", "role", "user", "hash", "0");
    return took(store_add_token(store, values, &fault));
}

static bool submit_search(void)
{
    return submit_as("search", 2);
}

static bool submit_training(void)
{
    return submit_as("training", 0);
}

static bool submit_prediction(void)
{
    return submit_as("prediction", 0);
}

static bool lease(void)
{
    Task task = next_task();
    return took(lease_as(&task, "lease"));
}

static bool requeue(void)
{
    const Task task = next_task();
    const Fault why = fault_of(FAULT_DEVICE);
    return record_requeue(store, &task, &why, &fault);
}

static bool fail_task(void)
{
    const Task task = next_task();
    const Fault why = fault_of(FAULT_UNSOLVED);
    return record_failure(store, &task, &why, &(json_t *){NULL}, &fault);
}

static bool send_score(void)
{
    return send_whole(0, false);
}

static bool send_small_model(void)
{
    return send_whole(SMALL / 10, true);
}

static bool send_large_output(void)
{
    return send_whole(LARGE, false);
}

static bool import_large_model(void)
{
    return took(add_model(LARGE));
}

static bool cancel_search(void)
{
    return store_cancel_job(store, "search", &fault);
}

static bool delete_prediction(void)
{
    return store_delete(store, ITEM_JOB, "prediction", &fault);
}

static bool delete_model(void)
{
    return store_delete(store, ITEM_MODEL, json_text(latest, "model"), &fault);
}

static bool delete_dataset(void)
{
    return store_delete(store, ITEM_DATASET, json_text(latest, "dataset"), &fault);
}

static bool expire_models(void)
{
    return store_collect(store, &(Retention){.models = 1}, &(bool){0}, &fault);
}

/* Any write may be followed by this. */
static bool upload_and_checkpoint(void)
{
    bool uploaded = upload();
    db_checkpoint(store->db);
    return uploaded;
}

static bool restart(void)
{
    close_store();
    return open_store(RUN);
}

typedef struct {
    const char *name;
    bool (*run)(void); /* NULL: open the store */
    bool durable;      /* it survives a power cut */
} Step;

#define STEP(function, durable)                                                                    \
    {                                                                                              \
#function, function, durable                                                               \
    }

static const Step STEPS[] = {
    {"migrate", NULL, true},
    STEP(delete_model, true),
    STEP(issue_token, true),
    STEP(upload, true),
    STEP(submit_search, true),
    STEP(lease, false),
    STEP(requeue, true),
    STEP(lease, false),
    STEP(send_score, false),
    STEP(lease, false),
    STEP(fail_task, true),
    STEP(cancel_search, true),
    STEP(submit_training, true),
    STEP(lease, false),
    STEP(send_small_model, true),
    STEP(submit_prediction, true),
    STEP(lease, false),
    STEP(send_large_output, true),
    STEP(delete_prediction, true),
    STEP(import_large_model, true),
    STEP(expire_models, true),
    STEP(delete_dataset, true),
    STEP(upload_and_checkpoint, true),
    STEP(restart, true),
};

static void copy_file(const char *from, const char *to)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (g_file_get_contents(from, &bytes, &size, NULL))
        assert_true(
            g_file_set_contents_full(to, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* Those that `wanted` has, by their inode; or all, if it is NULL. They never change, so links do.
 */
static void link_files(const char *from, const char *to, const char *folder, GHashTable *wanted)
{
    g_autofree char *source = g_build_filename(from, folder, NULL);
    g_autofree char *target = g_build_filename(to, folder, NULL);
    g_mkdir_with_parents(target, 0700);
    g_autoptr(GDir) entries = g_dir_open(source, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *file = g_build_filename(source, name, NULL);
        g_autofree char *copy = g_build_filename(target, name, NULL);
        struct stat status;
        if (stat(file, &status) == 0 &&
            (!wanted || g_hash_table_contains(wanted, GSIZE_TO_POINTER(status.st_ino))))
            assert_true(link(file, copy) == 0 || errno == EEXIST);
    }
}

static void copy_store(const char *from, const char *to)
{
    remove_tree(to);
    link_files(from, to, DATASET_FOLDER, NULL);
    link_files(from, to, CONTENT_FOLDER, NULL);
    for (const char *const *name = (const char *[]){DATABASE_FILE, DATABASE_FILE "-wal", NULL};
         *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL);
        g_autofree char *target = g_build_filename(to, *name, NULL);
        copy_file(source, target);
    }
}

static GHashTable *synced_inodes;

/* Keeps IMAGE as a power cut would leave RUN: with only what has been synced. */
static void mirror_sync(int file)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *path = g_file_read_link(link, NULL), *name = g_path_get_basename(path);
    g_autofree char *copy = g_build_filename(IMAGE, name, NULL);
    struct stat status;
    assert_int_equal(fstat(file, &status), 0);
    if (g_str_has_prefix(name, DATABASE_FILE))
        copy_file(path, copy);
    else if (S_ISDIR(status.st_mode))
        link_files(RUN, IMAGE, name, synced_inodes);
    else
        g_hash_table_add(synced_inodes, GSIZE_TO_POINTER(status.st_ino));
}

static void assert_items_are_whole(void)
{
    json_auto_t *items = ask("SELECT json_group_array(json_array(kind, id, bytes)) FROM ("
                             " SELECT 'dataset' AS kind, id, 0 AS bytes FROM datasets UNION ALL"
                             " SELECT 'model', id, bytes FROM models UNION ALL"
                             " SELECT 'output', id, output_bytes FROM jobs WHERE output NOT NULL)");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *kind, *id;
        int size;
        assert_int_equal(json_unpack(json_array_get(items, i), "[ssi]", &kind, &id, &size), 0);
        if (g_str_equal(kind, "dataset")) {
            g_autoptr(Dataset) dataset = store_open_dataset(store, id, NULL, &fault);
            assert_true(dataset && dataset_verify(dataset, &fault));
        } else {
            bool is_model = g_str_equal(kind, "model");
            assert_holds_pattern(
                (is_model ? store_open_model : store_open_output)(store, id, &fault), size);
        }
    }
}

static json_t *checked_state(void)
{
    assert_items_are_whole();
    return ask(STATE_SQL);
}

/* Also checks that a start leaves no litter. */
static json_t *state_after_opening(const char *directory)
{
    if (!open_store(directory))
        fail_msg("%s", fault.message);
    store_tidy(store);
    assert_true(count("SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    assert_int_equal(count_files(store->dataset_dir),
                     count("SELECT count(DISTINCT file) FROM datasets"));
    assert_int_equal(count_files(store->content_dir), count("SELECT sum(in_file) FROM contents"));
    assert_false(count("SELECT count(*) FROM chunks WHERE content NOT IN"
                       " (SELECT content FROM models UNION SELECT ifnull(output, '') FROM jobs)"));
    json_t *state = checked_state();
    close_store();
    return state;
}

static void prepare(const Step *step)
{
    copy_store(START, RUN);
    if (!step->run)
        return;
    assert_true(open_store(RUN));
    json_decref(latest);
    latest = ask("SELECT json_object('dataset', (SELECT id FROM datasets ORDER BY seq DESC),"
                 " 'model', (SELECT id FROM models ORDER BY seq DESC), 'task', seq, 'job', job,"
                 " 'part', part, 'lease', lease) FROM (SELECT 1) LEFT JOIN tasks ORDER BY seq");
}

static bool run(const Step *step)
{
    return step->run ? step->run() : open_store(RUN);
}

typedef struct {
    json_t *before, *after;
} Outcomes;

/* Takes the state. */
static bool is_allowed(const Outcomes *outcomes, bool acknowledged, json_t *state)
{
    bool allowed = json_equal(state, outcomes->after) ||
                   (!acknowledged && json_equal(state, outcomes->before));
    json_decref(state);
    return allowed;
}

/* Returns whether anything failed. */
static bool run_with_failure(const Step *step, const Outcomes *outcomes, Failure kind, long spared)
{
    prepare(step);
    failures_start(kind, spared);
    bool acknowledged = run(step);
    bool touched = failures_stop();
    assert_true(acknowledged || touched);
    if (!acknowledged && kind == DISK_FULL)
        assert_string_equal(fault.code, "disk_full");

    copy_store(RUN, IMAGE);
    bool lives = !store || is_allowed(outcomes, acknowledged, checked_state());
    bool recovers = !store || took(store_add_worker_key(store, "key", NULL, &fault));
    close_store();
    if (!lives || !recovers || !is_allowed(outcomes, acknowledged, state_after_opening(IMAGE)))
        fail_msg("failure of kind %d after %ld calls", kind, spared);
    return touched;
}

/* Returns the state after it. */
static json_t *run_untouched(const Step *step)
{
    prepare(step);
    copy_store(RUN, IMAGE);
    g_hash_table_remove_all(synced_inodes);
    failures_on_sync = mirror_sync;
    assert_true(run(step));
    failures_on_sync = NULL;
    json_t *state = checked_state();
    close_store();
    copy_store(RUN, NEXT);
    json_auto_t *after_power_cut = state_after_opening(IMAGE);
    assert_true(!step->durable || json_equal(after_power_cut, state));
    return state;
}

static void sweep(const Step *step, const Outcomes *outcomes)
{
    for (Failure kind = 0; kind < FAILURE_KINDS; kind++) {
        long spared = 0;
        while (run_with_failure(step, outcomes, kind, spared))
            spared += exhaustive || kind == ONE_IO_ERROR ? 1 : 3 * spared + 5;
        assert_true(spared > 0 || kind == DISK_FULL); /* a restart needs no space */
    }
}

static bool is_repeated(const Step *step)
{
    for (const Step *earlier = STEPS; earlier < step; earlier++)
        if (earlier->run == step->run)
            return true;
    return false;
}

TEST(every_step_is_all_or_nothing)
{
    for (const Step *step = STEPS; step < STEPS + G_N_ELEMENTS(STEPS); step++) {
        print_message("%s\n", step->name);
        copy_store(START, IMAGE);
        json_auto_t *before = state_after_opening(IMAGE), *after = run_untouched(step);
        if (!is_repeated(step))
            sweep(step, &(Outcomes){before, after});
        copy_store(NEXT, START);
    }
}

/* With a model, and the start of another that never ended. */
static void write_version_1(void)
{
    sqlite3 *db;
    sqlite3_stmt *insert;
    g_mkdir_with_parents(START, 0700);
    assert_int_equal(sqlite3_open(START "/" DATABASE_FILE, &db), SQLITE_OK);
    g_autofree char *sql = g_strconcat(
        "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;",
        embedded_text("/schema/migrations/001-create.sql"), "PRAGMA user_version = 1;",
        "INSERT INTO models (id, owner, content, bytes, created_at, description)"
        " VALUES ('old', 'ada', 'whole', 20000, 0, '{}')",
        NULL);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_prepare_v2(db, "INSERT INTO chunks VALUES ('whole', 0, ?1), ('begun', 0, ?1)", -1,
                       &insert, NULL);
    sqlite3_bind_blob(insert, 1, pattern(), 20000, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_finalize(insert);
    sqlite3_close(db);
}

int main(int argc, char **argv)
{
    exhaustive = argc > 1 && g_str_equal(argv[1], "all");
    failures_install();
    ada = (Account){.owner = "ada", .storage_quota = 4 * LARGE};
    synced_inodes = g_hash_table_new(NULL, NULL);
    g_autofree char *folder = g_dir_make_tmp("svmpool-XXXXXX", NULL);
    assert_int_equal(chdir(folder), 0);
    write_version_1();

    const struct CMUnitTest tests[] = {cmocka_unit_test(every_step_is_all_or_nothing)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove_tree(folder);
    return failed;
}
