/* OpenMP's constructs, on the library's own threads. */
#include <omp.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "library/team.h"
#include "tests/unit/library/testing.h"

enum {
    COUNT = 211
};

static int disband(void **state)
{
    (void)state;
    team_disband();
    return 0;
}

static void run_loops(unsigned threads, size_t count, atomic_int *hits)
{
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic, 3) nowait
        for (size_t i = 0; i < count; i++)
            hits[i]++;
#pragma omp for schedule(guided) nowait
        for (size_t i = count; i > 0; i--)
            hits[i - 1]++;
#pragma omp for schedule(guided, 5) nowait
        for (int i = -7; i < 2 * (int)count - 7; i += 2)
            hits[(i + 7) / 2]++;
#pragma omp for schedule(dynamic)
        for (int i = (int)count - 1; i >= 0; i--)
            hits[i]++;
#pragma omp for schedule(static)
        for (size_t i = 0; i < count; i++)
            hits[i]++;
    }
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int i = 0; i < COUNT; i++)
        hits[i] += (size_t)i < count;
#pragma omp parallel for schedule(guided) num_threads(threads)
    for (int i = 0; i < COUNT; i++)
        hits[i] += (size_t)i < count;
}

static void every_schedule_runs_each_iteration_once(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 40; round++) {
        atomic_int hits[COUNT] = {0};
        size_t count = round * 37 % COUNT;
        run_loops(1 + round * 3 % 5, count, hits);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(hits[i], i < count ? 7 : 0);
    }
}

static void threads_wait_for_each_other_and_take_turns(void **state)
{
    (void)state;
    int singles = 0, turns = 0, seen = 0, numbers = 0;
#pragma omp parallel num_threads(4) reduction(+ : seen, numbers)
    {
        numbers += 1 << omp_get_thread_num();
        for (int round = 0; round < 20; round++) {
#pragma omp single nowait
#pragma omp atomic
            singles++;
#pragma omp critical
            turns++;
#pragma omp barrier
            seen += turns == (round + 1) * omp_get_num_threads();
#pragma omp barrier
        }
    }
    assert_int_equal(numbers, 15);
    assert_int_equal(singles, 20);
    assert_int_equal(seen, 80);
}

static int threads_of_a_region(void)
{
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    return threads;
}

static void only_the_outermost_region_of_several_threads_gets_them(void **state)
{
    (void)state;
    for (int outer = 1; outer <= 2; outer++) {
        int inner = 0;
#pragma omp parallel for schedule(dynamic) num_threads(outer) reduction(+ : inner)
        for (int i = 0; i < 10; i++)
            inner += threads_of_a_region();
        assert_int_equal(inner, outer == 1 ? 30 : 10);
    }
}

/* It counts processor time, which other programs do not add to. The pauses are long, because a
 * hypervisor can stretch the brief spin before a sleep to milliseconds. */
static void idle_threads_sleep(void **state)
{
    (void)state;
    const clock_t pauses = 3, pause_us = 100000;
    clock_t before = clock();
    for (clock_t pause = 0; pause < pauses; pause++) {
        assert_int_equal(threads_of_a_region(), 3);
        usleep(pause_us);
    }
    assert_in_range(clock() - before, 0, pauses * pause_us / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_schedule_runs_each_iteration_once, disband),
        cmocka_unit_test_teardown(threads_wait_for_each_other_and_take_turns, disband),
        cmocka_unit_test_teardown(only_the_outermost_region_of_several_threads_gets_them, disband),
        cmocka_unit_test_teardown(idle_threads_sleep, disband),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
