/* Repeats a simulated history in a real store, where every job tries to promote its model to one
 * alias. Between promotions_begin() and promotions_end(); otherwise the calls do nothing. */
#pragma once

#include "server/store/aliases.h"
#include "tests/unit/service/store_fixture.h"

#define MOST_PROMOTIONS 16

static struct {
    json_t *dataset;
    json_t *moves; /* the job of each move that the alias should have made, the latest first */
    Task tasks[MOST_PROMOTIONS];
    size_t moves_at_submission[MOST_PROMOTIONS];
    unsigned made, overtaken, repeats_refused; /* over all histories */
} promotions;

static inline void promotions_begin(void)
{
    g_autofree char *directory = g_dir_make_tmp("svmpool-XXXXXX", NULL);
    ada = (Account){.owner = "ada"};
    assert_true(open_store(directory));
    promotions.dataset = add_dataset();
    promotions.moves = json_array();
}

static inline void promotions_submit(const Task *task, char *job)
{
    if (!store)
        return;
    json_auto_t *request =
        json_pack("{s:O, s:f, s:{s:s}}", "dataset", json_object_get(promotions.dataset, "id"),
                  "holdout", 0.5, "promote", "alias", "prod");
    g_autoptr(JobSpec) spec = job_spec_parse(request, &fault);
    json_auto_t *live = store_live_model(store, "ada", "prod", &fault), *none = json_array();
    NewJob new = {&ada, spec, none, none, .live_model = (char *)json_string_value(live)};
    json_auto_t *added = store_add_job(store, job, &new, &fault);
    json_t *row = json_array_get(json_object_get(added, "tasks"), 0);
    assert_non_null(row);
    promotions.tasks[task->seq] =
        (Task){.seq = json_integer_value(json_array_get(row, 0)), .job = job, .owner = "ada"};
    promotions.moves_at_submission[task->seq] = json_array_size(promotions.moves);
}

static inline Task stored_task(const Task *task, const char *lease)
{
    Task stored = promotions.tasks[task->seq];
    stored.lease = (char *)lease;
    return stored;
}

static inline void promotions_lease(const Task *task, char *lease)
{
    Task stored = stored_task(task, NULL);
    json_auto_t *order = store ? lease_as(&stored, lease) : json_null();
    assert_non_null(order);
}

/* With `for_good`, the job fails. */
static inline void promotions_end_attempt(const Task *task, const Fault *why, bool for_good)
{
    const Task stored = stored_task(task, task->lease);
    if (store)
        assert_true(for_good ? record_failure(store, &stored, why, &(json_t *){NULL}, &fault)
                             : record_requeue(store, &stored, why, &fault));
}

static inline void promotions_cancel(const char *job)
{
    assert_true(!store || store_cancel_job(store, job, &fault));
}

static inline bool send_verdict(const Task *task, const char *lease, bool promoted)
{
    const Task stored = stored_task(task, lease);
    json_auto_t *result = json_pack("{s:{}, s:[], s:{s:{s:b}}}", "description", "warnings",
                                    "result", "promotion", "promoted", promoted);
    g_autoptr(Draft) output = draft_new(store), model = draft_new(store);
    assert_true(draft_append(model, pattern(), 8, &fault) && draft_seal(model, &fault));
    return record_result(store, &stored, result, &(Drafts){output, model}, &(json_t *){NULL},
                         &fault);
}

/* Most models win, but each counts only if no other was promoted since its job was submitted. */
static inline void promotions_succeed(const Task *task)
{
    if (!store)
        return;
    bool wins = task->seq % 4;
    assert_true(send_verdict(task, task->lease, wins));
    bool overtaken = promotions.moves_at_submission[task->seq] < json_array_size(promotions.moves);
    if (wins && !overtaken)
        json_array_insert_new(promotions.moves, 0, json_string(task->job));
    promotions.made += wins && !overtaken;
    promotions.overtaken += wins && overtaken;
}

/* The scheduler drops a result that comes late or twice. The store must refuse it too. */
static inline void promotions_repeat(const Task *task, const char *lease)
{
    if (!store)
        return;
    assert_false(send_verdict(task, lease, true));
    promotions.repeats_refused++;
}

static inline void promotions_end(void)
{
    json_auto_t *moved = ask("SELECT json_group_array(job) FROM"
                             " (SELECT job FROM alias_moves ORDER BY seq DESC)");
    json_auto_t *told = ask("SELECT json_group_array(id) FROM (SELECT id FROM jobs"
                            " WHERE json_extract(result, '$.promotion.promoted')"
                            " ORDER BY finished_at DESC)");
    json_auto_t *live = ask("SELECT json_quote(job) FROM aliases JOIN models ON models.id = model");
    assert_true(json_equal(moved, promotions.moves) && json_equal(told, promotions.moves));
    assert_true(!json_array_size(moved) || json_equal(live, json_array_get(moved, 0)));

    g_autofree char *directory = g_strdup(store->directory);
    close_store();
    assert_int_equal(remove_tree(directory), 0);
    json_decref(promotions.dataset);
    json_decref(promotions.moves);
}
