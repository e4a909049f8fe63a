/* The pool's turns and the memory budget. */
#include "server/work/budget.h"
#include "server/work/thread_pool.h"
#include "tests/unit/service/testing.h"

enum {
    ADA = 1,
    BO,
    CY,
    DI,
};

static bool has_begun(ThreadPool *pool, Turn *turn)
{
    return thread_pool_await(pool, turn, 0);
}

static void ask_all(ThreadPool *pool, Turn *turns, size_t count)
{
    for (size_t t = 0; t < count; t++)
        thread_pool_submit(pool, &turns[t]);
}

static void end_all(ThreadPool *pool, Turn *turns, size_t count)
{
    for (size_t t = 0; t < count; t++)
        thread_pool_end(pool, &turns[t]);
}

TEST(the_owner_with_the_fewest_turns_goes_next)
{
    ThreadPool *pool = thread_pool_new_threadless(4);
    Turn ada[6], bo[2];
    for (size_t t = 0; t < G_N_ELEMENTS(ada); t++)
        ada[t] = (Turn){.owner = ADA};
    bo[0] = bo[1] = (Turn){.owner = BO};
    ask_all(pool, ada, 6);
    ask_all(pool, bo, 2);
    assert_true(has_begun(pool, &ada[3]) && has_begun(pool, &bo[0]));
    assert_false(has_begun(pool, &ada[4]) || has_begun(pool, &bo[1]));

    end_all(pool, ada, 2);
    assert_true(has_begun(pool, &bo[1]));
    assert_false(has_begun(pool, &ada[4]));
    thread_pool_withdraw(pool, &ada[4]);
    thread_pool_end(pool, &ada[2]);
    assert_true(has_begun(pool, &ada[5]));
    end_all(pool, ada, 6);
    end_all(pool, bo, 2);
    thread_pool_free(pool);
}

TEST(owners_beyond_the_spare_places_go_in_order)
{
    ThreadPool *pool = thread_pool_new_threadless(1);
    Turn turns[] = {{.owner = ADA}, {.owner = BO}, {.owner = CY}, {.owner = DI}, {.owner = ADA}};
    ask_all(pool, turns, 5);
    assert_true(has_begun(pool, &turns[2]));
    assert_false(has_begun(pool, &turns[3]));
    thread_pool_end(pool, &turns[0]);
    assert_true(has_begun(pool, &turns[3]));
    assert_false(has_begun(pool, &turns[4]));
    end_all(pool, turns, 5);
    thread_pool_free(pool);
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

TEST(a_turn_runs_once_unless_it_is_withdrawn)
{
    Fault fault;
    ThreadPool *pool = thread_pool_new(1, &fault);
    int calls[3] = {0};
    Turn own = {.owner = ADA}, turns[3];
    for (size_t t = 0; t < 3; t++)
        turns[t] = (Turn){.owner = ADA, .run = count_call, .context = &calls[t]};
    thread_pool_submit(pool, &own);
    ask_all(pool, turns, 3);
    thread_pool_end(pool, &turns[1]);
    thread_pool_end(pool, &own);
    assert_true(thread_pool_await(pool, &turns[2], G_MAXINT64));
    end_all(pool, turns, 3);
    assert_memory_equal(calls, ((int[]){1, 0, 1}), sizeof calls);
    thread_pool_free(pool);
}

TEST(every_owner_leaves_memory_for_the_next)
{
    Budget *budget = budget_new(1600);
    Claim ada = {budget, ADA, 0}, again = ada, bo = {budget, BO, 0};
    assert_false(claim_resize(&ada, 1201, 0));
    assert_true(claim_resize(&ada, 1200, 0));
    assert_false(claim_resize(&again, 1, 0));
    assert_false(claim_resize(&bo, 301, 0));
    assert_true(claim_resize(&bo, 300, 0));
    claim_shrink(&ada, 100);
    assert_true(claim_resize(&again, 875, 0));
    assert_false(claim_resize(&again, 876, 0));
    claim_clear(&ada);
    claim_clear(&again);
    claim_clear(&bo);
    budget_free(budget);
}

static bool give_up_a_hundred(void *pointer, uint64_t spared)
{
    Claim *idle = pointer;
    if (idle->bytes <= spared)
        return false;
    claim_shrink(idle, idle->bytes - 100);
    return true;
}

TEST(idle_memory_gives_way_as_far_as_it_must)
{
    Budget *budget = budget_new(1600);
    Claim idle = {budget, ADA, 0}, wanted = {budget, BO, 0};
    budget_set_reclaimer(budget, give_up_a_hundred, &idle);
    assert_true(claim_resize(&idle, 1200, 0));
    assert_true(claim_resize(&wanted, 600, 0));
    assert_int_equal(idle.bytes, 800);
    assert_false(claim_resize(&wanted, 1200, 0));
    assert_int_equal(idle.bytes, 100);
    assert_true(claim_resize(&wanted, budget_largest_claim(budget), 0));
    claim_clear(&idle);
    claim_clear(&wanted);
    budget_free(budget);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_owner_with_the_fewest_turns_goes_next),
        cmocka_unit_test(owners_beyond_the_spare_places_go_in_order),
        cmocka_unit_test(a_turn_runs_once_unless_it_is_withdrawn),
        cmocka_unit_test(every_owner_leaves_memory_for_the_next),
        cmocka_unit_test(idle_memory_gives_way_as_far_as_it_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
