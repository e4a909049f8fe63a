#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "accel/gpu/row_cache.h"
#include "core/base/random.h"

enum {
    POSITIONS = 20,
    LINES = 7,
};

/* The model: a position is present if fewer than LINES others were claimed since it last was. */
static void holds_the_most_recent_rows(void **state)
{
    (void)state;
    RowCache *cache = row_cache_new(POSITIONS, LINES, &(AccelError){0});
    Random random = {1};
    uint32_t content[LINES] = {0};
    size_t claimed_at[POSITIONS] = {0}, cleared_at = 0;
    for (size_t now = 1; now < 5000; now++) {
        uint32_t position = random_below(&random, POSITIONS), line;
        size_t newer = 0;
        for (size_t p = 0; p < POSITIONS; p++)
            newer += claimed_at[p] > claimed_at[position];

        bool present = row_cache_claim(cache, position, &line);
        assert_int_equal(present, claimed_at[position] > cleared_at && newer < LINES);
        assert_in_range(line, 0, LINES - 1);
        assert_true(!present || content[line] == position);
        content[line] = position;
        claimed_at[position] = now;
        if (now % 100 == 0) {
            row_cache_clear(cache);
            cleared_at = now;
        }
    }
    row_cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(holds_the_most_recent_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
