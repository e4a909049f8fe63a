/* What the database guarantees by itself, whatever the scheduler believes. */
#include <ftw.h>

#include "core/data/reader.h"
#include "server/store/datasets.h"
#include "server/store/jobs.h"
#include "server/store/models.h"
#include "server/store/tasks.h"
#include "tests/unit/service/testing.h"

#define MODEL_BYTES 200000
#define FIRST_CHUNK 100000

static const Account ACCOUNT = {.owner = "ada"};
static Store *store;
static Task task; /* leased as "first" */
static Fault fault;
static char model[MODEL_BYTES];

static int64_t count(const char *sql)
{
    db_begin(store->db, DB_READ);
    json_auto_t *number = db_get(store->db, sql, NULL);
    assert_true(db_end(store->db, &fault));
    return json_integer_value(number);
}

static void lease_as(char *lease)
{
    Worker worker = worker_named("cpu-1");
    task.lease = NULL;
    json_auto_t *order = store_lease_task(store, &task, lease, &worker, &fault);
    assert_string_equal(json_text(order, "lease"), lease);
    task.lease = lease;
}

static int start_a_job(G_GNUC_UNUSED void **state)
{
    static const char ROWS[] = "1 1:1\n-1 1:2\n";
    g_autofree char *directory = g_dir_make_tmp("svmpool-XXXXXX", NULL);
    store = store_open(directory, &fault);
    g_autoptr(Dataset) rows = dataset_read(
        ROWS, strlen(ROWS), &(DatasetOptions){.directory = store->dataset_dir}, &fault);
    json_auto_t *dataset = store_add_dataset(store, &ACCOUNT, rows, NULL, &fault);
    json_auto_t *request = json_pack("{s:s}", "dataset", json_text(dataset, "id"));
    json_auto_t *warnings = json_array();
    g_autoptr(JobSpec) spec = job_spec_parse(request, &fault);
    assert_true(job_spec_resolve(spec, rows, NULL, warnings, &fault));
    json_decref(store_add_job(
        store, "job", &(NewJob){.account = &ACCOUNT, .spec = spec, .warnings = warnings}, &fault));
    task = (Task){.seq = 1, .job = "job"};
    lease_as("first");
    for (size_t b = 0; b < MODEL_BYTES; b++)
        model[b] = (char)(b % 251);
    return 0;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static int remove_store(G_GNUC_UNUSED void **state)
{
    g_autofree char *directory = g_strdup(store->directory);
    store_close(store);
    return nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static bool send_chunk(void)
{
    json_auto_t *header = json_pack("{s:i}", "offset", 0);
    return store_task_chunk(store, &(WireMessage){header, "chunk", task.lease, model, FIRST_CHUNK},
                            &fault);
}

static bool send_result(void)
{
    json_auto_t *header =
        json_pack("{s:i, s:i, s:{}, s:{}, s:[]}", "offset", FIRST_CHUNK, "payload_bytes",
                  MODEL_BYTES, "description", "result", "warnings");
    WireMessage result = {header, "result", task.lease, model + FIRST_CHUNK,
                          MODEL_BYTES - FIRST_CHUNK};
    return store_task_result(store, &task, &result, &fault);
}

static void assert_still_running(void)
{
    assert_int_equal(count("SELECT count(*) FROM jobs WHERE state = 'running'"), 1);
    assert_int_equal(count("SELECT count(*) FROM models"), 0);
}

static void assert_one_success(void)
{
    json_auto_t *job = store_item(store, ITEM_JOB, "job", &fault);
    assert_string_equal(json_text(job, "state"), "succeeded");
    g_autoptr(GBytes) bytes = store_model_bytes(store, json_text(job, "model"), &fault);
    assert_int_equal(g_bytes_get_size(bytes), MODEL_BYTES);
    assert_memory_equal(g_bytes_get_data(bytes, NULL), model, MODEL_BYTES);
    assert_int_equal(count("SELECT sum(length(bytes)) FROM chunks"), MODEL_BYTES);
    assert_int_equal(count("SELECT count(*) FROM events WHERE type = 'succeeded'"), 1);
}

TEST(repeated_messages_make_one_model)
{
    assert_true(send_chunk() && send_chunk() && send_result());
    assert_false(send_result());
    assert_string_equal(fault.code, "stale_lease");
    assert_one_success();
}

TEST(a_model_with_a_piece_missing_is_not_committed)
{
    assert_false(send_result());
    assert_still_running();
    assert_true(send_chunk() && send_result());
    assert_one_success();
}

TEST(an_ended_lease_leaves_nothing_and_commits_nothing)
{
    Fault why = fault_of(FAULT_DEVICE);
    assert_true(send_chunk() && store_requeue_task(store, &task, &why, &fault));
    lease_as("second");
    task.lease = "first";
    assert_false(send_result());
    assert_false(store_fail_task(store, &task, &why, &fault));
    assert_still_running();
    task.lease = "second";
    assert_true(send_chunk() && send_result());
    assert_one_success();
}

TEST(a_cancelled_job_cannot_succeed)
{
    assert_true(send_chunk() && store_cancel_job(store, "job", &fault));
    assert_false(send_result());
    assert_int_equal(count("SELECT count(*) FROM chunks"), 0);
}

TEST(a_full_disk_commits_all_or_nothing)
{
    assert_true(send_chunk());
    assert_true(count("PRAGMA max_page_count = 1") > 1); /* it stops at the present size */
    assert_false(send_result());
    assert_int_equal(fault.kind, FAULT_NO_SPACE);
    assert_still_running();
    assert_int_equal(count("PRAGMA max_page_count = 1000"), 1000);
    assert_true(send_result());
    assert_one_success();
}

TEST(the_sweep_does_not_wait_for_an_upload)
{
    g_autofree char *published = g_strdup_printf("%s/%064d-0", store->dataset_dir, 0);
    assert_true(g_file_set_contents(published, "", 0, NULL));
    g_rw_lock_reader_lock(&store->files);
    assert_true(store_sweep_datasets(store, &fault));
    assert_true(g_file_test(published, G_FILE_TEST_EXISTS));
    g_rw_lock_reader_unlock(&store->files);
    assert_true(store_sweep_datasets(store, &fault));
    assert_false(g_file_test(published, G_FILE_TEST_EXISTS));
}

#define WITH_A_JOB(name) cmocka_unit_test_setup_teardown(name, start_a_job, remove_store)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_A_JOB(repeated_messages_make_one_model),
        WITH_A_JOB(a_model_with_a_piece_missing_is_not_committed),
        WITH_A_JOB(an_ended_lease_leaves_nothing_and_commits_nothing),
        WITH_A_JOB(a_cancelled_job_cannot_succeed),
        WITH_A_JOB(a_full_disk_commits_all_or_nothing),
        WITH_A_JOB(the_sweep_does_not_wait_for_an_upload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
