#include "core/gram/self_test.h"

#include <math.h>
#include <string.h>

#include "accel/host_memory.h"
#include "accel/smo.h"
#include "core/gram/kernel_functions.h"

/* Odd sizes, so that every device meets its ragged edges. */
enum {
    ROWS = 83,
    COLUMNS = 19,
    VECTORS = 11,
    /* So many variables that a device must choose a working set. All but ROWS of them are fixed. */
    VARIABLES = 51 * ROWS,
};

typedef struct {
    uint64_t start[ROWS + 1];
    uint32_t column[ROWS * COLUMNS];
    double value[ROWS * COLUMNS];
    uint32_t rows[ROWS];
    AccelMatrix x;
} Question;

typedef struct {
    double f[ROWS];
    union {
        float narrow[ROWS];
        double wide[ROWS];
    } first_row;

    /* From a device that runs SMO itself: a round from zero, and the state after it. */
    AccelRound round;
    double beta[ROWS];
    double sums[ROWS];
} Answer;

static const struct {
    const char *name;
    double allowed;
} PRECISIONS[] = {
    [ACCEL_FLOAT32] = {"float32", 1e-4},
    [ACCEL_FLOAT64] = {"float64", 1e-12},
    [ACCEL_INT16] = {"16-bit", 2e-3},
    [ACCEL_INT8] = {"8-bit", 0.1},
};

static const AccelKernel KERNEL = {ACCEL_RBF, .gamma = 0.1};
static const double COEF[VECTORS] = {1, -2, 0.5, 3, -1, 0.25, -0.75, 2, -3, 1.5, -0.5};

static void pose(Question *question)
{
    uint64_t end = question->start[0] = 0;
    for (size_t r = 0; r < ROWS; r++) {
        for (size_t c = r % 3; c < COLUMNS; c += 1 + r % 2) {
            question->column[end] = c;
            question->value[end] = sin((double)(end * end));
            end++;
        }
        question->start[r + 1] = end;
        question->rows[r] = r;
    }
    question->x =
        (AccelMatrix){ROWS, COLUMNS, question->start, question->column, .value = question->value};
}

static double label_of(size_t row)
{
    return row % 2 ? 1 : -1;
}

typedef struct {
    uint32_t rows[VARIABLES], positions[VARIABLES];
    double target[VARIABLES], lower[VARIABLES], upper[VARIABLES], beta[VARIABLES], f[VARIABLES];
} RoundQuestion;

static bool ask_for_round(const AccelPlugin *plugin, AccelData *data, Answer *answer,
                          AccelError *error)
{
    RoundQuestion *q = host_new(1, sizeof *q, error);
    if (!q)
        return false;
    for (size_t v = 0; v < VARIABLES; v++) {
        q->rows[v] = v % ROWS;
        q->positions[v] = v;
        q->target[v] = v < ROWS ? label_of(v) : 0;
        q->lower[v] = fmin(q->target[v], 0);
        q->upper[v] = fmax(q->target[v], 0);
    }
    AccelDual dual = {VARIABLES, 1, false, q->target, q->lower, q->upper, q->beta};
    AccelProblem *problem = plugin->problem(data, q->rows, VARIABLES, error);
    bool answered = problem && plugin->activate(problem, q->positions, VARIABLES, error) &&
                    plugin->smo->begin(problem, &dual, error) &&
                    plugin->smo->round(problem, 1e-3, &answer->round, error) &&
                    plugin->smo->read(problem, q->beta, error) &&
                    plugin->read(problem, q->f, error);
    memcpy(answer->beta, q->beta, sizeof answer->beta);
    memcpy(answer->sums, q->f, sizeof answer->sums);
    if (problem)
        plugin->release(problem);
    free(q);
    return answered;
}

static bool ask(const Accel *accel, const Question *question, AccelPrecision precision,
                Answer *answer, AccelError *error)
{
    const AccelPlugin *plugin = accel->plugin;
    AccelData *data = plugin->load(accel->device, &question->x, &KERNEL, precision, error);
    if (!data)
        return false;
    AccelProblem *problem = plugin->problem(data, question->rows, ROWS, error);
    bool answered = problem && plugin->activate(problem, question->rows, ROWS, error) &&
                    plugin->rows(problem, question->rows, 1, &answer->first_row, ROWS, error) &&
                    plugin->apply(problem, question->rows, COEF, VECTORS, error) &&
                    plugin->read(problem, answer->f, error);
    if (problem)
        plugin->release(problem);
    answered = answered && (!plugin->smo || ask_for_round(plugin, data, answer, error));
    plugin->unload(data);
    return answered;
}

static bool is_right(const Question *question, AccelPrecision precision, const Answer *answer)
{
    const AccelMatrix *x = &question->x;
    for (size_t r = 0; r < ROWS; r++) {
        double f = 0;
        for (size_t v = 0; v < VECTORS; v++)
            f += COEF[v] * reference_kernel(&KERNEL, x, v, x, r);
        double value =
            precision == ACCEL_FLOAT64 ? answer->first_row.wide[r] : answer->first_row.narrow[r];
        if (!(fabs(f - answer->f[r]) + fabs(value - reference_kernel(&KERNEL, x, 0, x, r)) <
              PRECISIONS[precision].allowed))
            return false;
    }
    return true;
}

/* The gap at zero is 2. The round must narrow it, stay feasible, and keep f equal to K beta. */
static bool round_is_right(const Question *question, AccelPrecision precision, const Answer *answer)
{
    const AccelMatrix *x = &question->x;
    double total = 0, lowest = INFINITY, highest = -INFINITY;
    for (size_t r = 0; r < ROWS; r++) {
        double f = 0, beta = answer->beta[r], y = label_of(r);
        for (size_t v = 0; v < ROWS; v++)
            f += answer->beta[v] * reference_kernel(&KERNEL, x, v, x, r);
        if (!(fabs(f - answer->sums[r]) < PRECISIONS[precision].allowed) || beta * y < 0 ||
            beta * y > 1)
            return false;
        total += beta;
        lowest = beta < fmax(y, 0) ? fmin(lowest, f - y) : lowest;
        highest = beta > fmin(y, 0) ? fmax(highest, f - y) : highest;
    }
    return answer->round.gap == 2 && highest - lowest < 1 && fabs(total) < 1e-9;
}

bool device_self_test(Accel *accel, Fault *fault)
{
    Question question;
    pose(&question);
    for (unsigned precision = 0; precision < ACCEL_PRECISIONS; precision++) {
        Answer answer;
        AccelError error;
        if (!accel_has_precision(&accel->info, precision))
            continue;
        if (!ask(accel, &question, precision, &answer, &error)) {
            if (accel_rounds_rows(precision) && error.status == ACCEL_UNSUPPORTED)
                continue;
            return fault_from_accel(fault, &error) || fault_prefix(fault, "self-test");
        }
        if (!is_right(&question, precision, &answer) ||
            (accel->plugin->smo && !round_is_right(&question, precision, &answer)))
            return fault_set(fault, ERR_SELF_TEST_FAILED,
                             "%s gave wrong answers in its %s self-test", accel->info.id,
                             PRECISIONS[precision].name);
    }
    return true;
}
