/* Winners from integer arithmetic against those of float64, and the bound that they rest on. */
#include <stdlib.h>
#include <string.h>

#include "core/decide/decider.h"
#include "core/decide/stage.h"
#include "tests/unit/solver/fixture.h"

enum {
    VECTORS = 101,
    ROWS = 75,
    MOST_CLASSES = 5,
    MOST_PAIRS = 10,
};

/* The value in a column of a row or, from number ROWS on, of a vector. Each is hard in its own way.
 */
typedef double Draw(Random *random, size_t row, size_t column);

static double uniform(Random *random, size_t row, size_t column)
{
    (void)row, (void)column;
    return 2 * random_unit(random) - 1;
}

static double far_from_zero(Random *random, size_t row, size_t column)
{
    return uniform(random, row, column) + (column == 1 ? 1.7e9 : 0);
}

static double heavy_tailed(Random *random, size_t row, size_t column)
{
    return pow(uniform(random, row, column), 9) * (row % 17 ? 2 : 6);
}

/* Equal values would round alike, so that their errors would add up. */
static double two_points(Random *random, size_t row, size_t column)
{
    (void)random;
    return (row % 2 ? 0.3 : -0.7) * (double)(1 + column % 2);
}

/* Parallel rows have the largest products that the integer sums must hold. */
static double on_a_line(Random *random, size_t row, size_t column)
{
    (void)random, (void)column;
    return sin((double)row);
}

/* Large neighbours make the largest pair of products, and the largest of Winograd's factors. */
static double spiked(Random *random, size_t row, size_t column)
{
    return uniform(random, row, column) / 9 + (column <= 5 ? 3 * sin((double)row) : 0);
}

/* The rows have values in columns where no vector has any. */
static double gapped(Random *random, size_t row, size_t column)
{
    return column % 5 == 2 && row >= ROWS ? 0 : uniform(random, row, column);
}

static Draw *const DRAWS[] = {gapped,     uniform,   far_from_zero, heavy_tailed,
                              two_points, on_a_line, spiked};
static const size_t WIDTHS[] = {3, 33, 130, 257};

typedef struct {
    DecisionFunctions functions;
    uint64_t class_start[MOST_CLASSES + 1];
    double coef[VECTORS * (MOST_CLASSES - 1)], rho[MOST_PAIRS];
    AccelMatrix rows;
    size_t pairs;
} Machine;

static AccelMatrix draw_matrix(Draw *draw, size_t first, size_t rows, size_t width, Random *random)
{
    double *values = sample_alloc(rows * width, sizeof *values);
    for (size_t i = 0; i < rows * width; i++)
        values[i] = draw(random, first + i / width, 1 + i % width);
    return (AccelMatrix){rows, 1 + width, .value = values, .first_column = 1};
}

/* The rows have a column more than the vectors, and with many classes one class is empty. */
static void machine_init(Machine *machine, Draw *draw, size_t width, size_t classes)
{
    Random random = {width + classes};
    machine->pairs = class_pairs(classes);
    for (size_t c = 0; c <= classes; c++)
        machine->class_start[c] = c == 1 && classes > 2 ? 0 : VECTORS * c / classes;
    for (size_t i = 0; i < VECTORS * (classes - 1); i++)
        machine->coef[i] = uniform(&random, 0, 0) + (i / (classes - 1) % 2 ? 0.5 : -0.5);
    for (size_t pair = 0; pair < machine->pairs; pair++)
        machine->rho[pair] = uniform(&random, 0, 0) / 4;
    machine->functions = (DecisionFunctions){{ACCEL_RBF, .gamma = 3 / (double)width},
                                             draw_matrix(draw, ROWS, VECTORS, width, &random),
                                             classes,
                                             machine->class_start,
                                             machine->coef,
                                             .rho = machine->rho};
    machine->rows = draw_matrix(draw, 0, ROWS, width + 1, &random);
}

static void machine_clear(Machine *machine)
{
    sample_free(&machine->functions.vectors);
    sample_free(&machine->rows);
}

static double *decide(const Machine *machine, const AccelMatrix *rows, DecisionNeed need,
                      unsigned threads)
{
    Fault fault;
    Accel host = {&(AccelPlugin){0}, .info.abilities = ABILITY_HOST, .host_threads = threads};
    double *values = sample_alloc(rows->rows * machine->pairs, sizeof *values);
    Decider *decider = decider_new(&machine->functions, &fault);
    assert_true(decider && decider_run(decider, &host, rows, need, values, &fault));
    decider_free(decider);
    return values;
}

/* |w| by pair, from its definition. */
static void measure_steepness(const Machine *machine, double steepness[MOST_PAIRS])
{
    size_t classes = machine->functions.classes;
    double *values = decide(machine, &machine->functions.vectors, DECIDE_VALUES, 1);
    memset(steepness, 0, MOST_PAIRS * sizeof *steepness);
    for (size_t own = 0; own < classes; own++) {
        for (size_t v = machine->class_start[own]; v < machine->class_start[own + 1]; v++) {
            for (size_t o = 0; o < classes - 1; o++) {
                size_t pair = pair_of(classes, own, o);
                steepness[pair] += machine->coef[v * (classes - 1) + o] *
                                   (values[v * machine->pairs + pair] + machine->rho[pair]);
            }
        }
    }
    for (size_t pair = 0; pair < machine->pairs; pair++)
        steepness[pair] = sqrt(steepness[pair]);
    free(values);
}

/* Returns the largest error as a share of its bound. */
static double assert_bounded(const Machine *machine, RoundedType type)
{
    double steepness[MOST_PAIRS], values[ROWS * MOST_PAIRS], doubts[MOST_PAIRS], worst = 0;
    double *exact = decide(machine, &machine->rows, DECIDE_VALUES, 1);
    measure_steepness(machine, steepness);
    StageBasis basis = {&machine->functions, .steepness = steepness};
    assert_true(frame_init(&basis.frame, &machine->functions));
    Stage *stage = stage_new(&basis, type);
    StageScratch scratch;
    assert_true(stage && stage_scratch_init(&scratch, stage));

    for (size_t first = 0; first < ROWS; first += ROUNDED_ROWS) {
        uint32_t rows[ROUNDED_ROWS];
        size_t count = smaller(ROWS - first, ROUNDED_ROWS);
        for (size_t r = 0; r < count; r++)
            rows[r] = ROWS - 1 - first - r;
        stage_decide(stage, &scratch, &machine->rows, rows, count, values);
        for (size_t r = 0; r < count; r++) {
            stage_doubts(stage, &scratch, r, doubts);
            for (size_t pair = 0, at = rows[r] * machine->pairs; pair < machine->pairs;
                 pair++, at++) {
                assert_near(values[at], exact[at], doubts[pair]);
                worst = fmax(worst, fabs(values[at] - exact[at]) / doubts[pair]);
            }
        }
    }
    stage_scratch_clear(&scratch);
    stage_free(stage);
    frame_clear(&basis.frame);
    free(exact);
    return worst;
}

static void errors_stay_within_a_bound_that_is_not_idle(void **state)
{
    (void)state;
    if (!stages_exist())
        skip();
    for (size_t d = 0; d < sizeof DRAWS / sizeof *DRAWS; d++) {
        for (size_t w = 0; w < sizeof WIDTHS / sizeof *WIDTHS; w++) {
            Machine machine;
            machine_init(&machine, DRAWS[d], WIDTHS[w], 2 + (d + w) % 4);
            for (RoundedType type = 0; type < ROUNDED_TYPES; type++) {
                double worst = assert_bounded(&machine, type);
                assert_true(worst > 0.01 && worst < 0.5);
            }
            machine_clear(&machine);
        }
    }
}

static size_t winner(const double *values, size_t classes)
{
    size_t votes[MOST_CLASSES] = {0}, best = 0;
    for (size_t i = 0; i < classes; i++) {
        for (size_t j = i + 1; j < classes; j++)
            votes[*values++ > 0 ? i : j]++;
        best = votes[i] > votes[best] ? i : best;
    }
    return best;
}

/* Returns how many rows were settled without float64. */
static size_t assert_same_winners(const Machine *machine)
{
    size_t classes = machine->functions.classes, pairs = machine->pairs, rough = 0;
    double *exact = decide(machine, &machine->rows, DECIDE_VALUES, 1);
    double *values = decide(machine, &machine->rows, DECIDE_WINNER, 1);
    double *threaded = decide(machine, &machine->rows, DECIDE_WINNER, 3);
    assert_memory_equal(values, threaded, ROWS * pairs * sizeof *values);
    for (size_t at = 0; at < ROWS * pairs; at += pairs) {
        assert_int_equal(winner(values + at, classes), winner(exact + at, classes));
        rough += fabs(values[at] - exact[at]) > 1e-12 * fabs(exact[at]);
    }
    free(exact);
    free(values);
    free(threaded);
    return rough;
}

static void winners_are_those_of_float64_even_on_the_boundary(void **state)
{
    (void)state;
    size_t rough = 0, all = 0;
    for (size_t d = 0; d < sizeof DRAWS / sizeof *DRAWS; d++) {
        for (size_t w = 0; w < sizeof WIDTHS / sizeof *WIDTHS; w++, all += ROWS) {
            Machine machine;
            machine_init(&machine, DRAWS[d], WIDTHS[w], 2 + (d + w) % 4);
            /* Each pair's boundary passes a hair's breadth from a row, on either side. */
            double *exact = decide(&machine, &machine.rows, DECIDE_VALUES, 1);
            for (size_t pair = 0; pair < machine.pairs; pair++)
                machine.rho[pair] += exact[(ROWS - 1 - pair / 3) * machine.pairs + pair] +
                                     ((pair + d) % 2 ? 1e-9 : -1e-9);
            free(exact);
            rough += assert_same_winners(&machine);
            machine_clear(&machine);
        }
    }
    assert_true(!stages_exist() || rough > all / 2);
}

static void numbers_that_defy_rounding_are_left_to_float64(void **state)
{
    (void)state;
    const double sizes[] = {1e3, 1e9, 1e30, 1e150, 1e-40, 1e-300};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        for (size_t place = 0; place < 5; place++) {
            Machine machine;
            machine_init(&machine, uniform, 130, 2 + s % 2);
            double *vectors = (double *)machine.functions.vectors.value;
            double *rows = (double *)machine.rows.value;
            double *numbers[] = {vectors + 7, rows + 7, rows + 130, machine.coef,
                                 &machine.functions.kernel.gamma};
            *numbers[place] *= sizes[s];
            assert_same_winners(&machine);
            machine_clear(&machine);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_stay_within_a_bound_that_is_not_idle),
        cmocka_unit_test(winners_are_those_of_float64_even_on_the_boundary),
        cmocka_unit_test(numbers_that_defy_rounding_are_left_to_float64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
