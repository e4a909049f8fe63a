/* Placement by predicted time, with a slow card and a fast one beside the CPU. */
#include "tests/unit/service/scheduler_world.h"

#include <math.h>

#define SLOW_CARD "xrt-1"
#define FAST_CARD "cuda-1"

/* A worker that computes so many times as fast as the CPU. Only the CPU has no latency. */
static void idle_at(const char *id, double speed)
{
    Worker status = worker_named(id);
    bool is_cpu = status.device.info.abilities & ABILITY_HOST;
    status.rates = (DeviceRates){.value_s = 1e-9 / speed, .call_s = is_cpu ? 0 : 1e-3};
    scheduler_hear(world.scheduler, &status, world.now);
}

/* One that takes the CPU so long. */
static Task lasting(double seconds)
{
    return (Task){
        .needs = {.kernel = ACCEL_RBF, .work = {.kernel_values = 1e9 * seconds, .calls = 10}}};
}

static Task lasting_on(const char *backend, double seconds)
{
    Task task = lasting(seconds);
    task.needs.backend = backend_of(backend);
    return task;
}

static void finish(const char *job)
{
    scheduler_complete(world.scheduler, task_of(job));
}

static void assert_about(double seconds, double expected)
{
    if (!(fabs(seconds - expected) <= 0.01 * expected))
        fail_msg("%g s is not about %g s", seconds, expected);
}

TEST(a_large_job_goes_to_a_card_only_if_that_is_faster)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(SLOW_CARD, 0.2);
    add("a", lasting(1000));
    expect("a>cpu-1");
    finish("a");
    idle_at(FAST_CARD, 10);
    add("b", lasting(1000));
    expect("b>" FAST_CARD);
}

TEST(a_small_job_stays_on_the_cpu_for_the_latency_of_a_fast_card)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(FAST_CARD, 10);
    add("a", lasting(0.005));
    expect("a>cpu-1");
}

TEST(sparse_rows_stay_off_a_card_that_multiplies_their_zeros)
{
    start(false);
    Worker cpu = worker_named("cpu-1"), card = worker_named("xrt-1");
    cpu.rates = (DeviceRates){.column_s = 2e-11, .nonzero_s = 4e-11};
    card.rates = (DeviceRates){.column_s = 1e-11, .nonzero_s = 16e-11};
    scheduler_hear(world.scheduler, &cpu, world.now);
    scheduler_hear(world.scheduler, &card, world.now);
    Task task = lasting(1);
    task.needs.work.columns = 300;
    task.needs.work.nonzeros = 12;
    add("sparse", task);
    expect("sparse>cpu-1");
    finish("sparse");
    task.needs.work.nonzeros = 300;
    add("dense", task);
    expect("dense>xrt-1");
}

TEST(a_card_that_is_fast_only_in_16_bits_gets_only_the_jobs_that_allow_them)
{
    start(false);
    idle_at("cpu-1", 1);
    Worker card = worker_named("xrt-1");
    card.rates = (DeviceRates){.value_s = 5e-9, .int16_value_s = 2e-10};
    scheduler_hear(world.scheduler, &card, world.now);
    Task task = lasting(10);
    add("floats", task);
    expect("floats>cpu-1");
    finish("floats");
    task.needs.work.int16_share = 1;
    add("rounded", task);
    expect("rounded>xrt-1");
}

TEST(a_job_waits_for_the_cpu_rather_than_take_a_slow_card)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(SLOW_CARD, 0.2);
    add("a", lasting(10));
    add("b", lasting(10));
    expect("a>cpu-1");
    assert_waits("b", "workers_busy", 1);
    finish("a");
    expect("b>cpu-1");
}

TEST(a_slow_card_takes_what_would_wait_longer_than_it_needs)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(SLOW_CARD, 0.2);
    add("long", lasting(1000));
    add("short", lasting(10));
    expect("long>cpu-1 short>" SLOW_CARD);
}

TEST(a_slow_card_helps_with_a_long_queue_from_behind)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(SLOW_CARD, 0.22);
    add("a", lasting(10));
    add("b", lasting(10));
    add("c", lasting(10));
    expect("a>cpu-1");
    add("d", lasting(10));
    expect("d>" SLOW_CARD);
}

TEST(a_slow_card_helps_with_a_search_of_many_parts)
{
    for (unsigned parts = 2; parts <= 200; parts *= 100) {
        start(false);
        idle_at("cpu-1", 1);
        idle_at(SLOW_CARD, 0.2);
        Task task = lasting(10 * (parts + 1));
        task.needs.parts = parts;
        for (unsigned t = 1; t <= parts + 1; t++) {
            task.part = t % (parts + 1);
            add("s", task);
        }
        expect(parts == 2 ? "s>cpu-1" : "s>cpu-1 s>" SLOW_CARD);
        if (parts == 2)
            stop(NULL);
    }
}

TEST(jobs_that_name_the_fast_card_count_in_the_wait_for_it)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(FAST_CARD, 10);
    add("a", lasting(100));
    add("b", lasting(100));
    expect("a>" FAST_CARD);
    add("named", lasting_on("cuda", 1000));
    expect("b>cpu-1");
}

TEST(waiting_ends_when_the_job_in_front_overruns)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at(FAST_CARD, 10);
    add("a", lasting(10));
    add("b", lasting(10));
    expect("a>" FAST_CARD);
    Worker card = *scheduler_worker(world.scheduler, FAST_CARD);
    int seconds = 0;
    for (; seconds < 100 && !world.log->len; seconds++) {
        idle_at("cpu-1", 1);
        card.lease = task_of("a")->lease;
        scheduler_hear(world.scheduler, &card, world.now);
        pass_time(SECOND);
    }
    expect("b>cpu-1");
    assert_in_range(seconds, 10, 30);
}

TEST(noise_in_the_rates_of_like_workers_leaves_none_idle)
{
    start(false);
    idle_at("cpu-1", 4);
    idle_at("cpu-2", 1);
    add("a", lasting(10));
    add("b", lasting(10));
    expect("a>cpu-1 b>cpu-2");
}

TEST(a_simulated_card_is_not_preferred_however_fast)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at("xrt-sim", 100);
    add("a", lasting(10));
    add("b", lasting(10));
    expect("a>cpu-1");
}

TEST(a_slow_card_leaves_a_job_to_the_cpu_worker_that_is_starting)
{
    start(true);
    idle_at(SLOW_CARD, 0.2);
    add("a", lasting(10));
    expect("");
    for (int seconds = 0; seconds < 200 && !world.log->len; seconds++) {
        idle_at(SLOW_CARD, 0.2);
        pass_time(SECOND);
    }
    expect("a>" SLOW_CARD); /* since that worker never came */
}

TEST(a_device_is_given_only_what_it_says_that_it_can_do)
{
    start(false);
    Worker card = worker_named("xrt-1");
    card.device.info.abilities = ABILITY_KERNEL(ACCEL_LINEAR) | ABILITY_ANALYTICS;
    scheduler_hear(world.scheduler, &card, world.now);
    add("rbf", lasting(1));
    add("bits", (Task){.needs.fixed_point = true});
    add("kmeans", (Task){.needs.analytics = true});
    expect("kmeans>xrt-1");
    assert_waits("rbf", "no_suitable_worker", 1);
}

TEST(each_back_end_that_could_run_a_job_has_an_estimate)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at("cpu-2", 1);
    idle_at(FAST_CARD, 10);
    idle_at("xrt-sim", 100);
    Task task = lasting(1100);
    task.owner = "owner";
    json_auto_t *details = json_object();
    assert_about(scheduler_estimate(world.scheduler, &task, details), 110);
    const json_t *estimates = json_object_get(details, "estimates");
    assert_int_equal(json_object_size(estimates), 3);
    assert_about(json_number(estimates, "cpu"), 1100);
    json_auto_t *simulated = json_pack("[s]", "xrt");
    assert_true(json_equal(json_object_get(details, "simulated"), simulated));

    task.needs.backend = BACKEND_HOST;
    task.needs.parts = 10; /* five for each worker, and then the last task */
    assert_about(scheduler_estimate(world.scheduler, &task, details), 600);
    assert_int_equal(json_object_size(json_object_get(details, "estimates")), 1);
}

static double time_left(const char *job, int64_t after)
{
    return scheduler_time_left(world.scheduler, job, world.now + after);
}

TEST(the_time_left_follows_the_estimate_and_then_the_pace)
{
    start(false);
    add("a", lasting(100));
    assert_true(isnan(time_left("a", 0)));
    idle_at("cpu-1", 1);
    expect("a>cpu-1");
    assert_about(time_left("a", 30 * SECOND), 70);
    assert_about(time_left("a", 300 * SECOND), 100);
    task_of("a")->progress = json_pack("{s:i, s:i}", "finished", 200, "total", 1000);
    assert_about(time_left("a", 300 * SECOND), 1200);
}

TEST(the_time_left_of_a_search_counts_the_rounds_to_come)
{
    start(false);
    idle_at("cpu-1", 1);
    idle_at("cpu-2", 1);
    Task task = lasting(1100);
    task.needs.parts = 10;
    for (unsigned t = 1; t <= 4; t++) {
        task.part = t % 4;
        add("s", task);
    }
    expect("s>cpu-2 s>cpu-1");
    assert_about(time_left("s", 10 * SECOND), 590);
}

TEST(a_job_that_took_longer_is_expected_to_again_by_its_owner_alone)
{
    start(false);
    idle_at("cpu-1", 1);
    add("a", lasting(100));
    expect("a>cpu-1");
    scheduler_learn(world.scheduler, task_of("a"), 700, &(DeviceRates){.value_s = 2e-9});
    finish("a");

    Task same = lasting(100), other = lasting(10);
    same.owner = other.owner = "owner";
    assert_about(scheduler_estimate(world.scheduler, &same, NULL), 700);
    assert_about(scheduler_estimate(world.scheduler, &other, NULL), 20);
    same.owner = "stranger";
    assert_about(scheduler_estimate(world.scheduler, &same, NULL), 200);
}

TEST(long_tasks_correct_rates_and_short_ones_hardly_do)
{
    const JobWork work = {1e10, 100, 10, .calls = 1e4, .loaded = 1e6, .serial_steps = 1e8};
    DeviceRates rates = usual_rates(2);
    double first_s = rates_seconds(&rates, &work, false, false);
    rates_correct(&rates, 1e-5, 1e-3);
    assert_about(rates_seconds(&rates, &work, false, false), first_s);
    for (int task = 0; task < 12; task++)
        rates_correct(&rates, rates_seconds(&rates, &work, false, false), 5 * first_s);
    assert_about(rates_seconds(&rates, &work, false, false), 5 * first_s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE(a_large_job_goes_to_a_card_only_if_that_is_faster),
        RULE(a_small_job_stays_on_the_cpu_for_the_latency_of_a_fast_card),
        RULE(sparse_rows_stay_off_a_card_that_multiplies_their_zeros),
        RULE(a_card_that_is_fast_only_in_16_bits_gets_only_the_jobs_that_allow_them),
        RULE(a_job_waits_for_the_cpu_rather_than_take_a_slow_card),
        RULE(a_slow_card_takes_what_would_wait_longer_than_it_needs),
        RULE(a_slow_card_helps_with_a_long_queue_from_behind),
        RULE(a_slow_card_helps_with_a_search_of_many_parts),
        RULE(jobs_that_name_the_fast_card_count_in_the_wait_for_it),
        RULE(waiting_ends_when_the_job_in_front_overruns),
        RULE(noise_in_the_rates_of_like_workers_leaves_none_idle),
        RULE(a_simulated_card_is_not_preferred_however_fast),
        RULE(a_slow_card_leaves_a_job_to_the_cpu_worker_that_is_starting),
        RULE(a_device_is_given_only_what_it_says_that_it_can_do),
        RULE(each_back_end_that_could_run_a_job_has_an_estimate),
        RULE(the_time_left_follows_the_estimate_and_then_the_pace),
        RULE(the_time_left_of_a_search_counts_the_rounds_to_come),
        RULE(a_job_that_took_longer_is_expected_to_again_by_its_owner_alone),
        cmocka_unit_test(long_tasks_correct_rates_and_short_ones_hardly_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
