/* A store in a temporary folder, and the calls that a server makes on it. */
#pragma once

#include <ftw.h>

#include "core/data/formats/reader.h"
#include "server/queue/record.h"
#include "server/store/datasets.h"
#include "server/store/intake.h"
#include "server/store/jobs.h"
#include "server/store/models.h"
#include "server/store/upkeep.h"
#include "tests/unit/service/testing.h"

#define SMALL 200000
#define LARGE (SMALL_CONTENT_BYTES + 200000)

static Store *store;
static Intake *intake;
static Fault fault;
static Account ada;

/* What every model and output starts with. No two of its chunks are equal. */
static inline const char *pattern(void)
{
    static char bytes[LARGE];
    if (!bytes[1])
        for (size_t b = 0; b < LARGE; b++)
            bytes[b] = (char)(b % 251);
    return bytes;
}

static inline bool open_store(const char *directory)
{
    store = store_open(directory, &fault);
    intake = store ? intake_new(store) : NULL;
    return store != NULL;
}

static inline void close_store(void)
{
    g_clear_pointer(&intake, intake_free);
    g_clear_pointer(&store, store_close);
}

static inline int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                               G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static inline int remove_tree(const char *directory)
{
    return nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static inline int count_files(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int files = 0;
    while (g_dir_read_name(entries))
        files++;
    return files;
}

static inline json_t *ask(const char *sql)
{
    Db *db = db_begin(store->db, DB_READ);
    json_t *answer = db_get(db, sql, NULL);
    assert_true(db_end(db, &fault));
    return answer;
}

static inline int64_t count(const char *sql)
{
    json_auto_t *number = ask(sql);
    return json_integer_value(number);
}

static inline Dataset *read_rows(void)
{
    static const char ROWS[] = "1 1:1\n-1 1:2\n1 1:3\n-1 1:4\n";
    return dataset_read(ROWS, strlen(ROWS), &(DatasetOptions){.directory = store->dataset_dir},
                        &fault);
}

static inline json_t *add_dataset(void)
{
    g_autoptr(Dataset) rows = read_rows();
    return rows ? store_add_dataset(store, &ada, rows, (DatasetOrigin){0}, &fault) : NULL;
}

/* Takes the request. Returns the job's tasks. */
static inline json_t *add_job(const char *id, json_t *request, size_t parts)
{
    json_auto_t *warnings = json_array();
    g_autoptr(JobSpec) spec = job_spec_parse(request, &fault);
    json_decref(request);
    assert_non_null(spec);
    json_auto_t *plans = json_array();
    while (json_array_size(plans) < parts)
        json_array_append_new(plans, json_null());
    NewJob job = {.account = &ada, .spec = spec, .plans = plans, .warnings = warnings};
    return store_add_job(store, id, &job, &fault);
}

static inline json_t *add_model(size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(pattern(), size);
    json_auto_t *description = json_object();
    return store_add_model(store, &ada, bytes, description, NULL, &fault);
}

/* Returns the order for the worker. */
static inline json_t *lease_as(Task *task, char *lease)
{
    Worker worker = worker_named("cpu-1");
    task->lease = NULL;
    json_t *order = record_lease(store, task, lease, &worker, &fault);
    task->lease = lease;
    return order;
}

static inline bool send_chunk(const Task *task, size_t offset, size_t size)
{
    json_auto_t *header = json_pack("{s:I}", "offset", (json_int_t)offset);
    return intake_take(
        intake, &(WireMessage){header, "chunk", task->lease, pattern() + offset, size}, &fault);
}

/* Its payload is what follows `offset` in a model or output of that size. */
static inline bool send_result(const Task *task, size_t offset, size_t size, bool is_model)
{
    json_auto_t *header = json_pack("{s:I, s:I, s:o*, s:{}, s:[]}", "offset", (json_int_t)offset,
                                    "payload_bytes", (json_int_t)size, "description",
                                    is_model ? json_object() : NULL, "result", "warnings");
    WireMessage result = {header, "result", task->lease, pattern() + offset, size - offset};
    json_auto_t *added = NULL;
    bool stored =
        intake_take(intake, &result, &fault) &&
        record_result(store, task, header, intake_drafts(intake, task->lease), &added, &fault);
    intake_drop(intake, task->lease);
    return stored;
}

/* Takes the content. */
static inline void assert_holds_pattern(Content *content, size_t size)
{
    assert_non_null(content);
    g_autoptr(GBytes) bytes = content_whole(content, &fault);
    content_free(content);
    assert_non_null(bytes);
    assert_int_equal(g_bytes_get_size(bytes), size);
    assert_int_equal(memcmp(g_bytes_get_data(bytes, NULL), pattern(), size), 0);
}
