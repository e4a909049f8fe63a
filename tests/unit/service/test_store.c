/* What the store guarantees by itself, whatever the scheduler believes. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/data/files.h"
#include "core/job/job_type.h"
#include "server/store/files.h"
#include "tests/unit/service/store_fixture.h"

#define FIRST_CHUNK 100000

static Task task; /* of the job "job", leased as "first" */
static json_t *dataset;
static size_t size; /* of its result */

static json_t *plain_request(void)
{
    return json_pack("{s:s}", "dataset", json_text(dataset, "id"));
}

static int start_a_job(void **state)
{
    size = (size_t)*state;
    ada = (Account){.owner = "ada", .storage_quota = LARGE + 2 * SMALL};
    g_autofree char *directory = g_dir_make_tmp("svmpool-XXXXXX", NULL);
    assert_true(open_store(directory));
    dataset = add_dataset();
    json_decref(add_job("job", plain_request(), 0));
    task = (Task){.seq = 1, .job = "job", .owner = "ada"};
    json_auto_t *order = lease_as(&task, "first");
    assert_string_equal(json_text(order, "lease"), "first");
    return 0;
}

static int remove_store(G_GNUC_UNUSED void **state)
{
    g_autofree char *directory = g_strdup(store->directory);
    json_decref(dataset);
    close_store();
    return remove_tree(directory);
}

static bool send_start(void)
{
    return send_chunk(&task, 0, FIRST_CHUNK);
}

static bool send_rest(void)
{
    return send_result(&task, FIRST_CHUNK, size, true);
}

static void assert_stores(size_t bytes)
{
    bool large = bytes > SMALL_CONTENT_BYTES;
    assert_int_equal(count("SELECT sum(length(bytes)) FROM chunks"), large ? 0 : bytes);
    assert_int_equal(count_files(store->content_dir), large);
    assert_int_equal(count("SELECT bytes - (SELECT sum(file_bytes) FROM datasets) FROM usage"),
                     bytes);
}

static void assert_still_running(void)
{
    assert_int_equal(count("SELECT count(*) FROM jobs WHERE state = 'running'"), 1);
    assert_stores(0);
}

static void assert_one_success(void)
{
    json_auto_t *job = store_item(store, ITEM_JOB, "job", &fault);
    assert_string_equal(json_text(job, "state"), "succeeded");
    assert_holds_pattern(store_open_model(store, json_text(job, "model"), &fault), size);
    assert_stores(size);
    assert_int_equal(count("SELECT count(*) FROM events WHERE type = 'succeeded'"), 1);
}

static void write_sql(const char *sql)
{
    Db *db = db_begin(store->db, DB_WRITE);
    db_run(db, sql, NULL);
    assert_true(db_end(db, &fault));
}

static bool can_claim(uint64_t bytes)
{
    uint64_t claimed = 0;
    bool granted = store_claim(store, &ada, &claimed, bytes, &fault);
    store_release(store, ada.owner, &claimed);
    return granted;
}

TEST(repeated_messages_make_one_model)
{
    assert_true(send_start() && send_start() && send_chunk(&task, 10, FIRST_CHUNK) && send_rest());
    assert_false(send_rest());
    assert_string_equal(fault.code, "stale_lease");
    assert_one_success();
}

TEST(a_model_with_a_piece_missing_is_not_committed)
{
    assert_false(send_rest());
    assert_string_equal(fault.code, "chunk_missing");
    assert_still_running();
    assert_true(send_start() && send_rest());
    assert_one_success();
}

TEST(an_ended_lease_leaves_nothing_and_commits_nothing)
{
    Fault why = fault_of(FAULT_DEVICE);
    assert_true(send_start() && record_requeue(store, &task, &why, &fault));
    json_decref(lease_as(&task, "second"));
    task.lease = "first";
    assert_false(send_rest());
    assert_false(record_failure(store, &task, &why, &(json_t *){NULL}, &fault));
    assert_still_running();
    task.lease = "second";
    assert_true(send_start() && send_rest());
    assert_one_success();
}

TEST(a_cancelled_job_cannot_succeed)
{
    assert_true(send_start() && store_cancel_job(store, "job", &fault));
    assert_false(send_rest());
    assert_stores(0);
}

TEST(a_full_disk_commits_all_or_nothing)
{
    write_sql("PRAGMA max_page_count = 1"); /* it stops at the present size */
    assert_false(send_start() && send_rest());
    assert_int_equal(fault.kind, FAULT_NO_SPACE);
    assert_still_running();
    write_sql("PRAGMA max_page_count = 1000");
    assert_true(send_start() && send_rest());
    assert_one_success();
}

TEST(a_result_holds_its_share_of_the_quota_until_its_lease_ends)
{
    assert_true(send_chunk(&task, 0, size));
    intake_prune(intake);
    assert_false(can_claim(3 * SMALL));
    assert_true(store_cancel_job(store, "job", &fault));
    intake_prune(intake);
    assert_true(can_claim(LARGE));
}

TEST(a_result_stops_at_the_quota)
{
    json_decref(add_model(3 * SMALL));
    assert_true(send_start());
    assert_false(send_chunk(&task, FIRST_CHUNK, size - FIRST_CHUNK));
    assert_string_equal(fault.code, "storage_quota");
    assert_true(can_claim(LARGE - 2 * SMALL));
}

TEST(a_job_whose_output_cannot_fit_is_refused)
{
    json_auto_t *request = plain_request(), *warnings = json_array();
    g_autoptr(JobSpec) spec = job_spec_parse(request, &fault);
    NewJob job = {
        .account = &ada, .spec = spec, .warnings = warnings, .needs.least_output_bytes = 2 * LARGE};
    assert_null(store_add_job(store, "over the quota", &job, &fault));
    assert_string_equal(fault.code, "storage_quota");
    ada.storage_quota = 0;
    job.needs.least_output_bytes = UINT64_C(1) << 60;
    assert_null(store_add_job(store, "over the disk", &job, &fault));
    assert_string_equal(fault.code, "disk_full");
}

static void damage_last_byte(void)
{
    if (size <= SMALL_CONTENT_BYTES) {
        write_sql(
            "UPDATE chunks SET bytes = CAST(substr(bytes, 1, length(bytes) - 1) || 'x' AS BLOB)");
        return;
    }
    json_auto_t *name = ask("SELECT json_quote(name) FROM contents");
    g_autofree char *path = g_build_filename(store->content_dir, json_string_value(name), NULL);
    int file = chmod(path, 0600) == 0 ? open(path, O_WRONLY) : -1;
    assert_true(write_at(file, "x", 1, size - 1));
    close(file);
}

TEST(damage_is_found_in_the_chunk_that_has_it)
{
    assert_true(send_result(&task, 0, size, false));
    assert_holds_pattern(store_open_output(store, "job", &fault), size);
    damage_last_byte();
    g_autoptr(Content) output = store_open_output(store, "job", &fault);
    for (uint64_t at = 0; at < size; at += CONTENT_CHUNK_BYTES) {
        g_autoptr(GBytes) chunk = content_chunk(output, at, &fault);
        assert_int_equal(chunk == NULL, size - at <= CONTENT_CHUNK_BYTES);
    }
    assert_string_equal(fault.code, "output_corrupt");
    assert_null(content_whole(output, &fault));
}

TEST(what_is_deleted_during_a_read_is_not_called_damaged)
{
    assert_true(send_result(&task, 0, size, false));
    g_autoptr(Content) output = store_open_output(store, "job", &fault);
    assert_true(store_delete(store, ITEM_JOB, "job", &fault));
    assert_stores(0);
    assert_null(content_whole(output, &fault));
    assert_string_equal(fault.code, "job_not_found");
}

static off_t database_bytes(void)
{
    store_tidy(store);
    store_tidy(store);
    g_autofree char *path = g_build_filename(store->directory, DATABASE_FILE, NULL);
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return file.st_size;
}

TEST(deleting_gives_the_databases_pages_back)
{
    json_auto_t *model = add_model(SMALL_CONTENT_BYTES);
    assert_true(database_bytes() > SMALL_CONTENT_BYTES);
    assert_true(store_delete(store, ITEM_MODEL, json_text(model, "id"), &fault));
    assert_true(database_bytes() < 2 << 20);
}

TEST(what_expires_leaves_nothing)
{
    assert_true(send_result(&task, 0, size, false));
    json_decref(add_model(SMALL));
    g_usleep(2);
    bool more;
    assert_true(store_collect(store, &(Retention){.jobs = 1, .models = 1}, &more, &fault));
    assert_stores(0);
}

TEST(a_backup_keeps_a_deleted_file_until_the_next_sweep)
{
    json_auto_t *model = add_model(size);
    int backup = open(store->dataset_dir, O_RDONLY);
    assert_int_equal(flock(backup, LOCK_SH), 0);
    assert_true(store_delete(store, ITEM_MODEL, json_text(model, "id"), &fault));
    assert_int_equal(count_files(store->content_dir), 1);
    close(backup);
    assert_true(store_sweep_files(store, &fault));
    assert_stores(0);
}

TEST(the_sweep_spares_a_file_whose_row_is_on_its_way)
{
    g_autoptr(Draft) draft = draft_new(store);
    assert_true(draft_append(draft, pattern(), size, &fault) && draft_seal(draft, &fault));
    assert_true(store_sweep_files(store, &fault));
    assert_int_equal(count_files(store->content_dir), 1);
    g_clear_pointer(&draft, draft_free);
    assert_stores(0);
}

TEST(the_sweep_spares_a_file_that_is_replacing_another)
{
    g_autofree char *interim = g_build_filename(store->content_dir, CONTENT_PREFIX "_1.2a", NULL);
    store_pin_file(store, CONTENT_PREFIX "_1");
    assert_true(g_file_set_contents(interim, "", 0, NULL) && store_sweep_files(store, &fault));
    assert_int_equal(count_files(store->content_dir), 1);
    store_unpin_file(store, CONTENT_FOLDER, CONTENT_PREFIX "_1");
    assert_true(store_sweep_files(store, &fault));
    assert_int_equal(count_files(store->content_dir), 0);
}

TEST(a_reader_does_not_wait_for_a_writer)
{
    Db *writer = db_begin(store->db, DB_WRITE);
    db_run(writer, "DELETE FROM tasks", NULL);
    assert_int_equal(count("SELECT count(*) FROM tasks"), 1);
    assert_true(db_end(writer, &fault));
    assert_int_equal(count("SELECT count(*) FROM tasks"), 0);
}

static void *read_slowly(void *stop)
{
    while (!*(atomic_bool *)stop) {
        Db *db = db_begin(store->db, DB_READ);
        db_get_number(db, "SELECT count(*) FROM models", NULL);
        g_usleep(30 * G_TIME_SPAN_MILLISECOND);
        assert_true(db_end(db, &(Fault){0}));
    }
    return NULL;
}

TEST(the_log_stays_short_under_unbroken_reading_and_writing)
{
    atomic_bool stop = false;
    GThread *reader = g_thread_new("reader", read_slowly, &stop);
    ada.storage_quota = 0;
    for (int m = 0; m < 20; m++)
        json_decref(add_model(CONTENT_CHUNK_BYTES));
    stop = true;
    g_thread_join(reader);
    g_autofree char *path = g_build_filename(store->directory, DATABASE_FILE "-wal", NULL);
    struct stat log;
    assert_int_equal(stat(path, &log), 0);
    assert_in_range(log.st_size, 1, 6 << 20);
}

TEST(a_part_is_sent_with_its_own_gamma_only)
{
    json_t *request = plain_request();
    json_object_update_new(request, json_pack("{s:i, s:{s:[f, f, f], s:[f, f]}}", "folds", 2,
                                              "search", "gamma", 0.1, 1.0 / 3, 7.5, "c", 0.5, 1.5));
    json_decref(add_job("search", request, 6));
    json_auto_t *order = lease_as(&(Task){.seq = 5, .job = "search", .part = 4}, "fourth");
    json_auto_t *expected = json_pack("{s:[f], s:[f, f]}", "gamma", 1.0 / 3, "c", 0.5, 1.5);
    assert_true(json_equal(json_object_get(json_object_get(order, "spec"), "search"), expected));
    assert_int_equal(json_integer_value(json_object_get(order, "part")), 2);
}

TEST(the_end_of_a_round_brings_the_next_even_if_its_parts_failed)
{
    json_auto_t *request = plain_request(), *warnings = json_array();
    json_object_update_new(request, json_pack("{s:i, s:f, s:{s:[i, i, i], s:[i, i]}}", "folds", 2,
                                              "screening_tolerance", 0.1, "search", "c", 1, 2, 3,
                                              "gamma", 1, 2));
    g_autoptr(JobSpec) spec = job_spec_parse(request, &fault);
    json_auto_t *plans = job_plan(spec, NULL);
    NewJob job = {.account = &ada, .spec = spec, .plans = plans, .warnings = warnings};
    json_auto_t *round = store_add_job(store, "search", &job, &fault);
    Fault why;
    fault_set(&why, ERR_WORKER_LOST, "gone");

    size_t rounds = 0, tried = 0;
    for (; round; rounds++) {
        json_t *added = NULL, *row;
        size_t r;
        json_array_foreach (json_object_get(round, "tasks"), r, row) {
            Task part = {.seq = json_integer_value(json_array_get(row, 0)),
                         .part = json_integer_value(json_array_get(row, 1)),
                         .job = "search"};
            if (!part.part)
                continue;
            assert_null(added);
            json_auto_t *order = lease_as(&part, "lease");
            json_t *lists = json_object_get(json_object_get(order, "spec"), "search");
            tried += json_array_size(json_object_get(lists, "c"));
            assert_true(record_failure(store, &part, &why, &added, &fault));
        }
        json_decref(round);
        round = added;
    }
    assert_int_equal(rounds, 2);
    assert_int_equal(tried, grid_size(&spec->search));
}

#define WITH_A_JOB(name, result_size)                                                              \
    {                                                                                              \
#name " " #result_size, name, start_a_job, remove_store, (void *)(size_t)(result_size)     \
    }
#define IN_BOTH_SIZES(name) WITH_A_JOB(name, SMALL), WITH_A_JOB(name, LARGE)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_SIZES(repeated_messages_make_one_model),
        IN_BOTH_SIZES(a_model_with_a_piece_missing_is_not_committed),
        IN_BOTH_SIZES(an_ended_lease_leaves_nothing_and_commits_nothing),
        IN_BOTH_SIZES(a_cancelled_job_cannot_succeed),
        WITH_A_JOB(a_full_disk_commits_all_or_nothing, SMALL),
        WITH_A_JOB(a_result_holds_its_share_of_the_quota_until_its_lease_ends, LARGE),
        WITH_A_JOB(a_result_stops_at_the_quota, LARGE),
        WITH_A_JOB(a_job_whose_output_cannot_fit_is_refused, LARGE),
        IN_BOTH_SIZES(damage_is_found_in_the_chunk_that_has_it),
        WITH_A_JOB(what_is_deleted_during_a_read_is_not_called_damaged, SMALL),
        WITH_A_JOB(deleting_gives_the_databases_pages_back, SMALL),
        IN_BOTH_SIZES(what_expires_leaves_nothing),
        WITH_A_JOB(a_backup_keeps_a_deleted_file_until_the_next_sweep, LARGE),
        WITH_A_JOB(the_sweep_spares_a_file_whose_row_is_on_its_way, LARGE),
        WITH_A_JOB(the_sweep_spares_a_file_that_is_replacing_another, SMALL),
        WITH_A_JOB(a_reader_does_not_wait_for_a_writer, SMALL),
        WITH_A_JOB(the_log_stays_short_under_unbroken_reading_and_writing, SMALL),
        WITH_A_JOB(a_part_is_sent_with_its_own_gamma_only, SMALL),
        WITH_A_JOB(the_end_of_a_round_brings_the_next_even_if_its_parts_failed, SMALL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
