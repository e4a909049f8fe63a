/* The Verilated kernel against its twin. hls/rtl/check runs it.
 *
 *     test_rtl LIBRARY [LAUNCHES] */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accel/sizes.h"
#include "core/base/random.h"
#include "hls/rtl/model.h"
#include "hls/sim/board.h"

enum {
    MATRIX_ROWS = 50,
    REGISTERS = 32,
};

static const ModelLibrary *library;
static Model *model;
static unsigned launches = 100;
static Random random_state;

typedef struct {
    uint32_t scalars[ROWS16_SCALARS];
    ModelLaunch launch;
    Rows16Report *expected; /* the twin's results, by the word */
    size_t result_words;
    uint64_t words_read;
} Case;

static uint32_t below(uint64_t limit)
{
    return random_below(&random_state, limit);
}

/* Anywhere in 64 bits, at any multiple of `alignment`, and often just below a carry. */
static void *add_buffer(Case *test, unsigned buffer, size_t size, uint64_t alignment)
{
    uint64_t region = (uint64_t)(ROWS16_BUFFERS * below(1 << 20) + buffer + 1) << 40;
    size = divide_up(size, WORD_BYTES) * WORD_BYTES;
    test->launch.buffers[buffer] =
        (ModelBuffer){region - below(256) * alignment, test_malloc(size + 1), size};
    return memset(test->launch.buffers[buffer].memory, 0xee, size);
}

/* The first two rows are the extremes. */
static void add_matrix(Case *test)
{
    size_t features = test->scalars[ROWS16_WORDS] * ROWS16_LANES;
    int16_t *matrix =
        add_buffer(test, ROWS16_MATRIX, MATRIX_ROWS * features * sizeof *matrix, WORD_BYTES);
    for (size_t i = 0; i < MATRIX_ROWS * features; i++)
        matrix[i] = (int16_t)(i < features       ? INT16_MIN
                              : i < 2 * features ? INT16_MAX
                                                 : below(1 << 16));
}

/* Most entries keep RBF between 0 and 1, where it has something to get wrong. */
static void add_list(Case *test, unsigned buffer, size_t count, bool ragged)
{
    uint32_t words = test->scalars[ROWS16_WORDS];
    Rows16Entry *list = add_buffer(test, buffer, count * sizeof *list, WORD_BYTES);
    for (size_t e = 0; e < count; e++) {
        bool wild = below(8) == 0;
        list[e] = (Rows16Entry){
            .first_word = (uint64_t)below(MATRIX_ROWS) * words,
            .last_index = ragged ? below(words) : words - 1,
            .weight = (int32_t)below(2 * ROWS16_MAX_WEIGHT + 2) - ROWS16_MAX_WEIGHT - 1,
            .step = below(ROWS16_MAX_STEP + 1),
            .shift = wild ? below(ROWS16_MAX_SHIFT + 1) : 16 + below(3),
            .half_norm = random_bits(&random_state) >> (wild ? 20 + below(44) : 32 + below(3)),
        };
    }
}

/* Beside the kernel's flags in a case's mode: its rows differ in length. */
enum {
    RAGGED = 4
};

static Case new_case(uint32_t words, uint32_t held, uint32_t streamed, uint32_t mode,
                     uint64_t result_alignment)
{
    Case test = {.scalars = {words, held, streamed, mode % RAGGED}};
    test.result_words = rows16_result_words(test.scalars, library->size.vectors);
    add_matrix(&test);
    add_list(&test, ROWS16_HELD, held, mode & RAGGED);
    add_list(&test, ROWS16_STREAMED, streamed, mode & RAGGED);
    add_buffer(&test, ROWS16_RESULTS, (test.result_words + 1) * WORD_BYTES, result_alignment);

    void *buffers[ROWS16_BUFFERS];
    for (unsigned b = 0; b < ROWS16_RESULTS; b++)
        buffers[b] = test.launch.buffers[b].memory;
    buffers[ROWS16_RESULTS] = test.expected = test_calloc(test.result_words + 1, WORD_BYTES);
    twin_run(library->size, buffers, test.scalars);
    test.words_read = twin_words_read(library->size, buffers, test.scalars);
    return test;
}

/* Around the sizes at which something changes, such as a pass, a chunk or a page. */
static Case random_case(uint64_t result_alignment)
{
    uint32_t words = below(16) ? 1 + below(22) : below(2) ? ROWS16_MAX_WORDS : 60 + below(10);
    uint32_t held = 1 + below(words > 22 ? 20 : 2 * library->size.vectors + 9);
    uint32_t streamed = 1 + below(words > 22 || below(4) == 0 ? 9 : 70);
    return new_case(words, held, streamed, below(2 * RAGGED), result_alignment);
}

static void free_case(Case *test)
{
    for (unsigned b = 0; b < ROWS16_BUFFERS; b++)
        test_free(test->launch.buffers[b].memory);
    test_free(test->expected);
}

static const Rows16Report *run(Case *test)
{
    const KernelSignature kernel = {.buffers = ROWS16_BUFFERS, .scalars = ROWS16_SCALARS};
    uint32_t registers[REGISTERS] = {0};
    for (unsigned b = 0; b < ROWS16_BUFFERS; b++)
        memcpy(&registers[sim_argument_offset(&kernel, b) / 4], &test->launch.buffers[b].address,
               8);
    for (unsigned s = 0; s < ROWS16_SCALARS; s++)
        registers[sim_argument_offset(&kernel, ROWS16_BUFFERS + s) / 4] = test->scalars[s];
    test->launch.registers = registers;
    test->launch.register_count = REGISTERS;
    const char *broken = library->run(model, &test->launch);
    test->launch.registers = NULL;
    if (broken)
        fail_msg("%s", broken);
    return (Rows16Report *)test->launch.buffers[ROWS16_RESULTS].memory + test->result_words;
}

/* Returns the cycles that the kernel counted. */
static uint64_t compare(Case *test, bool ideal)
{
    const Rows16Report *report = run(test);
    Rows16Report *expected = &test->expected[test->result_words];
    uint64_t twin = expected->cycles;
    if (!ideal)
        expected->cycles = report->cycles;
    if (memcmp(report - test->result_words, test->expected,
               (test->result_words + 1) * WORD_BYTES) != 0)
        fail_msg("%u words, %u held, %u streamed, mode %u: the kernel (%lu cycles) and the twin "
                 "(%lu) differ",
                 test->scalars[0], test->scalars[1], test->scalars[2], test->scalars[3],
                 report->cycles, twin);
    assert_int_equal(test->launch.words_read, test->words_read);
    uint64_t cycles = report->cycles;
    free_case(test);
    return cycles;
}

static void the_twin_has_the_same_bits_and_cycles_on_an_ideal_memory(void **state)
{
    (void)state;
    for (unsigned n = 0; n < launches; n++) {
        Case test = random_case(1024);
        compare(&test, true);
    }
}

static void stalls_on_every_channel_change_no_bit(void **state)
{
    (void)state;
    static const unsigned PERCENTS[] = {0, 10, 30, 50, 80};
    for (unsigned n = 0; n < launches; n++) {
        Case test = random_case(WORD_BYTES);
        for (Channel channel = 0; channel < CHANNELS; channel++)
            test.launch.stall_percent[channel] = PERCENTS[below(5)];
        test.launch.read_latency = below(200);
        compare(&test, false);
    }
}

/* Each in turn fills the queues behind it. */
static void one_very_slow_channel_loses_nothing(void **state)
{
    (void)state;
    for (Channel channel = 0; channel < CHANNELS; channel++) {
        Case test = new_case(1, 2 * library->size.vectors, 300, ROWS16_RBF, WORD_BYTES);
        test.launch.stall_percent[channel] = channel == CHANNEL_WRITE_RESPONSE ? 99 : 97;
        compare(&test, false);
    }
}

static void the_tile_takes_a_word_every_cycle(void **state)
{
    (void)state;
    const uint32_t words = 24, passes = 3, held = passes * library->size.vectors, streamed = 500;
    for (uint32_t mode = ROWS16_RBF; mode <= (ROWS16_RBF | ROWS16_SUMMED); mode += ROWS16_SUMMED) {
        size_t chunks = mode & ROWS16_SUMMED ? divide_up(streamed, library->size.sum_rows) : 1;
        uint64_t taken = words * (chunks * held + passes * streamed);
        Case test = new_case(words, held, streamed, mode, 1024);
        uint64_t cycles = compare(&test, true);
        printf("%s: %lu words in %lu cycles\n", mode & ROWS16_SUMMED ? "Sums" : "Values", taken,
               cycles);
        assert_in_range(cycles, taken, taken + 100);
    }
}

/* The rows' addresses come from the lists, so the latency is paid twice, and once more at most. */
static void a_slow_answer_from_memory_is_paid_for_only_at_the_start(void **state)
{
    (void)state;
    Case test = new_case(24, 2 * library->size.vectors, 200, ROWS16_SUMMED, 1024);
    uint64_t ideal = test.expected[test.result_words].cycles;
    test.launch.read_latency = 200;
    assert_in_range(compare(&test, false), ideal + 2 * 199, ideal + 3 * 200);
}

static void sums_span_chunks(void **state)
{
    (void)state;
    for (uint32_t more = 0; more < 2; more++) {
        Case test = new_case(1, library->size.vectors + 1, library->size.sum_rows + more,
                             ROWS16_RBF | ROWS16_SUMMED, 1024);
        compare(&test, true);
    }
    Case test = new_case(2, library->size.vectors + 3, 2 * library->size.sum_rows + 13,
                         ROWS16_SUMMED | RAGGED, WORD_BYTES);
    for (Channel channel = 0; channel < CHANNELS; channel++)
        test.launch.stall_percent[channel] = 50;
    compare(&test, false);
}

static void an_empty_launch_only_reports(void **state)
{
    (void)state;
    for (uint32_t mode = 0; mode < 4; mode++) {
        Case test = new_case(3, mode % 2 * 5, (1 - mode % 2) * 5, mode, 1024);
        assert_int_equal(test.result_words, 0);
        compare(&test, true);
    }
}

static void a_bus_error_is_reported_and_then_forgotten(void **state)
{
    (void)state;
    Case test = new_case(2, 3, 5, 0, 1024);
    ((Rows16Entry *)test.launch.buffers[ROWS16_STREAMED].memory)[4].first_word = 2 * MATRIX_ROWS;
    assert_int_equal(run(&test)->bus_error, 1);
    free_case(&test);
    test = new_case(2, 3, 5, 0, 1024);
    compare(&test, true);
}

static void the_exponential_is_within_four_billionths(void **state)
{
    (void)state;
    assert_int_equal(twin_power(0), 1 << ROWS16_RBF_BITS);
    assert_int_equal(twin_power(-1), 1 << ROWS16_RBF_BITS);
    for (int64_t x = 0; x < INT64_C(40) << ROWS16_PRODUCT_BITS; x += 1 + below(x / 65536 + 1000))
        assert_true(fabs(ldexp(twin_power(x), -ROWS16_RBF_BITS) -
                         exp2(-ldexp((double)x, -ROWS16_PRODUCT_BITS))) < 4e-9);
}

int main(int argc, char **argv)
{
    void *file = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!file) {
        fprintf(stderr, "%s\n", argc > 1 ? dlerror() : "usage: test_rtl LIBRARY [LAUNCHES]");
        return 2;
    }
    library = dlsym(file, MODEL_SYMBOL);
    launches = argc > 2 ? strtoul(argv[2], NULL, 10) : launches;
    model = library->open(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_twin_has_the_same_bits_and_cycles_on_an_ideal_memory),
        cmocka_unit_test(stalls_on_every_channel_change_no_bit),
        cmocka_unit_test(one_very_slow_channel_loses_nothing),
        cmocka_unit_test(the_tile_takes_a_word_every_cycle),
        cmocka_unit_test(a_slow_answer_from_memory_is_paid_for_only_at_the_start),
        cmocka_unit_test(sums_span_chunks),
        cmocka_unit_test(an_empty_launch_only_reports),
        cmocka_unit_test(a_bus_error_is_reported_and_then_forgotten),
        cmocka_unit_test(the_exponential_is_within_four_billionths),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    library->close(model);
    return failed;
}
