/* The scheduler's rules, one at a time. */
#include "tests/unit/service/scheduler_world.h"

TEST(priority_goes_first_and_then_age)
{
    start(false);
    add("old", (Task){0});
    add("new", (Task){0});
    add("urgent", (Task){.priority = 1});
    assert_waits("new", "no_worker", 3);
    idle("cpu-1");
    expect("urgent>cpu-1");
    assert_waits("old", "workers_busy", 1);
    scheduler_complete(world.scheduler, task_of("urgent"));
    expect("old>cpu-1");
}

TEST(a_task_that_cannot_run_holds_up_no_other)
{
    start(false);
    add("card", (Task){.needs.backend = backend_of("xrt")});
    add("huge",
        (Task){.needs = {.backend = backend_of("cuda"), .memory_bytes = UINT64_C(1) << 40}});
    add("plain", (Task){0});
    idle("cpu-1");
    idle("cuda-1");
    expect("plain>cpu-1");
    assert_waits("card", "no_worker", 1);
    assert_waits("huge", "no_suitable_worker", 2);
}

static void idle_with(const char *id, uint64_t memory_bytes, bool resting)
{
    Worker status = worker_named(id);
    status.device.info.memory_bytes = memory_bytes;
    status.resting = resting;
    scheduler_hear(world.scheduler, &status, world.now);
}

TEST(a_task_too_large_for_all_tries_the_largest_once_none_is_awaited)
{
    start(false);
    add("huge", (Task){.needs.memory_bytes = 1000});
    for (int64_t end = world.now + TIMEOUT; world.now < end; world.now += SECOND) {
        idle_with("cpu-small", 10, false);
        idle_with("cpu-large", 20, false);
        expect("");
    }
    expect("huge>cpu-large");
    fails("huge", FAULT_NO_MEMORY);
    expect("fail:huge");

    idle_with("cpu-large", 20, true);
    add("next", (Task){.needs.memory_bytes = 15});
    expect("");
    Fault why = fault_of(FAULT_CANCELLED);
    scheduler_worker_left(world.scheduler, "cpu-large", &why, world.now);
    expect("");
    for (int s = 0; s < 600 && !world.log->len; s++) {
        idle_with("cpu-small", 10, false);
        pass_time(SECOND);
    }
    expect("next>cpu-small");
}

static void is_disputed(const char *job)
{
    Fault why;
    fault_relay(&why, FAULT_UNSOLVED, "audit_disputed", "the audit disagrees");
    scheduler_attempt_failed(world.scheduler, task_of(job), &why, world.now);
}

static bool is_condemned(const char *id)
{
    return scheduler_worker(world.scheduler, id)->order;
}

TEST(a_dispute_with_no_second_device_fails_the_job_alone)
{
    start(true);
    idle("cpu-1");
    add("a", (Task){0});
    expect("a>cpu-1");
    is_disputed("a");
    expect("fail:a");
    assert_false(is_condemned("cpu-1"));
}

TEST(a_dispute_that_a_like_device_repeats_fails_the_job_alone)
{
    start(false);
    idle("cuda-1");
    add("a", (Task){0});
    expect("a>cuda-1");
    idle("cpu-1");
    busy("cuda-2", NULL);
    is_disputed("a");
    idle("cuda-1");
    expect("requeue:a");
    idle("cuda-2");
    expect("a>cuda-2");
    is_disputed("a");
    expect("fail:a");
    assert_false(is_condemned("cuda-1") || is_condemned("cuda-2"));
}

TEST(success_elsewhere_orders_quarantine_until_it_is_obeyed)
{
    start(false);
    idle("cuda-1");
    add("a", (Task){0});
    expect("a>cuda-1");
    idle("cpu-1");
    is_disputed("a");
    expect("requeue:a a>cpu-1");
    assert_false(is_condemned("cuda-1"));
    scheduler_complete(world.scheduler, task_of("a"));

    add("b", (Task){.needs.backend = backend_of("cuda")});
    idle("cuda-1");
    expect("");
    assert_true(is_condemned("cuda-1") && !is_condemned("cpu-1"));
    Worker status = worker_named("cuda-1");
    status.resting = status.quarantined = true;
    scheduler_hear(world.scheduler, &status, world.now);
    assert_false(is_condemned("cuda-1"));
    idle("cuda-1");
    expect("b>cuda-1");
}

TEST(a_dispute_whose_judge_leaves_goes_back_and_condemns_nobody)
{
    start(false);
    idle("cpu-1");
    add("a", (Task){0});
    expect("a>cpu-1");
    busy("cpu-2", NULL);
    is_disputed("a");
    idle("cpu-1");
    expect("requeue:a");
    Fault why = fault_of(FAULT_CANCELLED);
    scheduler_worker_left(world.scheduler, "cpu-2", &why, world.now);
    expect("a>cpu-1");
    scheduler_complete(world.scheduler, task_of("a"));
    assert_false(is_condemned("cpu-1"));
}

TEST(auto_takes_a_simulated_device_only_when_there_is_no_other)
{
    start(false);
    idle("xrt-sim");
    busy("cpu-1", NULL);
    add("auto", (Task){0});
    expect("");
    Fault why = fault_of(FAULT_CANCELLED);
    scheduler_worker_left(world.scheduler, "cpu-1", &why, world.now);
    expect("auto>xrt-sim");
}

TEST(auto_waits_for_a_cpu_worker_that_is_starting)
{
    start(true);
    idle("xrt-sim");
    add("auto", (Task){0});
    add("named", (Task){.needs.backend = backend_of("xrt")});
    expect("named>xrt-sim");
    assert_waits("auto", "no_worker", 1);
}

TEST(a_bad_job_fails_at_once)
{
    start(false);
    idle("cpu-1");
    idle("cuda-1");
    add("a", (Task){0});
    expect("a>cpu-1");
    fails("a", FAULT_UNSOLVED);
    expect("fail:a");
    assert_null(scheduler_job_tasks(world.scheduler, "a"));
}

TEST(a_device_fault_is_retried_three_times_and_elsewhere_if_possible)
{
    start(false);
    idle("cpu-1");
    add("a", (Task){0});
    expect("a>cpu-1");
    for (int retry = 0; retry < MAX_RETRIES; retry++) {
        fails("a", FAULT_DEVICE);
        idle("cpu-1");
        idle("cpu-2");
        expect(retry % 2 ? "requeue:a a>cpu-1" : "requeue:a a>cpu-2");
    }
    fails("a", FAULT_DEVICE);
    expect("fail:a");
}

TEST(a_retry_waits_for_a_busy_worker_rather_than_go_back)
{
    start(false);
    idle("cpu-1");
    busy("cpu-2", NULL);
    add("a", (Task){0});
    expect("a>cpu-1");
    fails("a", FAULT_INTERNAL);
    idle("cpu-1");
    expect("requeue:a");
    idle("cpu-2");
    expect("a>cpu-2");
}

TEST(a_task_that_is_handed_back_loses_no_retry)
{
    start(false);
    add("a", (Task){.losses = MAX_RETRIES});
    idle("cpu-1");
    expect("a>cpu-1");
    Fault why = fault_of(FAULT_CANCELLED);
    scheduler_worker_left(world.scheduler, "cpu-1", &why, world.now);
    idle("cpu-1"); /* a late message */
    expect("requeue:a");
}

TEST(an_unsuited_device_passes_on_an_auto_job_only)
{
    start(false);
    idle("xrt-1");
    add("auto", (Task){0});
    expect("auto>xrt-1");
    idle("cpu-1");
    fails("auto", FAULT_UNSUITED);
    idle("xrt-1");
    expect("requeue:auto auto>cpu-1");
    fails("auto", FAULT_UNSUITED);
    expect("fail:auto");

    idle("cpu-1");
    add("named", (Task){.needs.backend = backend_of("xrt")});
    expect("named>xrt-1");
    fails("named", FAULT_UNSUITED);
    expect("fail:named");
}

TEST(a_lease_lasts_while_its_holder_names_it)
{
    start(false);
    add("a", (Task){.lease = "restored", .holder = "cpu-1"});
    for (int beat = 0; beat < 3; beat++) {
        pass_time(TIMEOUT - SECOND);
        busy("cpu-1", "restored");
    }
    expect("");
    pass_time(TIMEOUT);
    expect("requeue:a");
    assert_null(scheduler_leased(world.scheduler, "restored"));
    assert_null(scheduler_worker(world.scheduler, "cpu-1"));
}

TEST(a_pause_of_the_server_ends_no_lease)
{
    start(false);
    idle("cpu-1");
    add("a", (Task){0});
    expect("a>cpu-1");
    world.now += 100 * TIMEOUT;
    expect("");
    assert_non_null(scheduler_worker(world.scheduler, "cpu-1"));
}

TEST(a_full_disk_delays_and_loses_nothing)
{
    start(false);
    world.disk_full = true;
    idle("cpu-1");
    add("a", (Task){0});
    expect("");
    assert_waits("a", "not_recorded", 1);
    world.disk_full = false;
    pass_time(SECOND);
    expect("a>cpu-1");

    world.disk_full = true;
    pass_time(5 * TIMEOUT);
    world.disk_full = false;
    pass_time(SECOND);
    expect("requeue:a");
    assert_int_equal(task_of("a")->losses, 1);
}

/* Completes whichever of the job's tasks is running. */
static void completes(const char *job)
{
    const GPtrArray *tasks = scheduler_job_tasks(world.scheduler, job);
    unsigned t = 0;
    while (!((Task *)tasks->pdata[t])->lease)
        t++;
    scheduler_complete(world.scheduler, tasks->pdata[t]);
}

TEST(owners_take_turns_whatever_their_priorities)
{
    start(false);
    add("a1", (Task){.owner = "ada", .priority = 9});
    add("a2", (Task){.owner = "ada", .priority = 9});
    add("a3", (Task){.owner = "ada", .priority = 9});
    add("b1", (Task){.owner = "bo"});
    add("b2", (Task){.owner = "bo"});
    assert_waits("b2", "no_worker", 2);
    idle("cpu-1");
    expect("a1>cpu-1");
    completes("a1");
    expect("b1>cpu-1");
    idle("cpu-2");
    expect("a2>cpu-2");
    completes("a2");
    expect("a3>cpu-2"); /* the other still has a task running */
}

TEST(a_search_spreads_starves_nobody_and_ends_last)
{
    start(false);
    for (unsigned part = 1; part <= 4; part++)
        add("search", (Task){.part = part % 4});
    add("plain", (Task){0});
    idle("cpu-1");
    expect("search>cpu-1");
    fails("search", FAULT_UNSOLVED);
    idle("cpu-1");
    expect("fail:search plain>cpu-1");
    idle("cpu-2");
    expect("search>cpu-2");
    completes("plain");
    expect("search>cpu-1");
    completes("search");
    expect("");
    completes("search");
    expect("search>cpu-2");
    assert_int_equal(task_of("search")->part, 0);
}

TEST(a_worker_that_has_the_dataset_is_preferred)
{
    start(false);
    for (int w = 0; w < 3; w++) {
        Worker status = worker_named((const char *[]){"cpu-1", "cpu-2", "cpu-3"}[w]);
        json_auto_t *cached = status.cached = json_pack("[s]", w == 1 ? "wanted" : "other");
        scheduler_hear(world.scheduler, &status, world.now);
    }
    add("a", (Task){.file = "wanted"});
    expect("a>cpu-2");
}

TEST(a_resting_worker_takes_nothing)
{
    start(false);
    Worker status = worker_named("cpu-1");
    status.resting = true;
    scheduler_hear(world.scheduler, &status, world.now);
    add("a", (Task){0});
    expect("");
    assert_waits("a", "workers_resting", 1);
    idle("cpu-1");
    expect("a>cpu-1");
}

static void unstored(const char *job, FaultKind kind, int times)
{
    Fault why = fault_of(kind);
    while (times-- > 0)
        scheduler_result_unstored(world.scheduler, task_of(job), &why, world.now);
}

TEST(a_result_that_cannot_be_stored_ends_its_attempt_unless_the_disk_is_full)
{
    start(false);
    add("a", (Task){0});
    idle("cpu-1");
    expect("a>cpu-1");
    for (int round = 0; round < 2 * MAX_UNSTORED; round++) {
        unstored("a", FAULT_MALFORMED, 1);
        unstored("a", FAULT_NO_SPACE, 1);
    }
    unstored("a", FAULT_INTERNAL, MAX_UNSTORED - 1);
    expect("");
    unstored("a", FAULT_INTERNAL, 1);
    expect("requeue:a");
    idle("cpu-1");
    expect("a>cpu-1");
    unstored("a", FAULT_INTERNAL, MAX_UNSTORED - 1);
    expect("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE(priority_goes_first_and_then_age),
        RULE(a_task_that_cannot_run_holds_up_no_other),
        RULE(a_task_too_large_for_all_tries_the_largest_once_none_is_awaited),
        RULE(a_dispute_with_no_second_device_fails_the_job_alone),
        RULE(a_dispute_that_a_like_device_repeats_fails_the_job_alone),
        RULE(success_elsewhere_orders_quarantine_until_it_is_obeyed),
        RULE(a_dispute_whose_judge_leaves_goes_back_and_condemns_nobody),
        RULE(auto_takes_a_simulated_device_only_when_there_is_no_other),
        RULE(auto_waits_for_a_cpu_worker_that_is_starting),
        RULE(owners_take_turns_whatever_their_priorities),
        RULE(a_search_spreads_starves_nobody_and_ends_last),
        RULE(a_worker_that_has_the_dataset_is_preferred),
        RULE(a_resting_worker_takes_nothing),
        RULE(a_bad_job_fails_at_once),
        RULE(a_retry_waits_for_a_busy_worker_rather_than_go_back),
        RULE(a_device_fault_is_retried_three_times_and_elsewhere_if_possible),
        RULE(a_task_that_is_handed_back_loses_no_retry),
        RULE(an_unsuited_device_passes_on_an_auto_job_only),
        RULE(a_lease_lasts_while_its_holder_names_it),
        RULE(a_pause_of_the_server_ends_no_lease),
        RULE(a_full_disk_delays_and_loses_nothing),
        RULE(a_result_that_cannot_be_stored_ends_its_attempt_unless_the_disk_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
