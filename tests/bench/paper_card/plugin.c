/* A plug-in that projects a card's time from the solver's real calls. Each call goes to the Alveo
 * plug-in's own code, over a card that only keeps time. The values then come from the CPU plug-in,
 * whose time is set aside. At 16 bits that is given the card's rounded rows, so that the solver has
 * the card's error to correct. */
#include <math.h>

#include "accel/loader.h"
#include "accel/xrt/device.h"
#include "tests/bench/paper_card/ledger.h"

extern const AccelPlugin card_plugin; /* accel/xrt/device.c's, under another name */

static Accel *cpu;

typedef struct {
    AccelData *card, *cpu;
    float *rounded;
} Data;

typedef struct {
    AccelProblem *card, *cpu;
} Problem;

static AccelDevice *open_device(const char *unit, const AccelOptions *options, AccelInfo *info,
                                AccelError *error)
{
    cpu = accel_open("cpu", options, error);
    return cpu ? card_plugin.open(unit, options, info, error) : NULL;
}

static void close_device(AccelDevice *device)
{
    card_plugin.close(device);
    accel_close(cpu);
}

static AccelData *load_rounded(Data *data, AccelError *error)
{
    const RoundedRows *rounded = &data->card->rounded;
    size_t rows = data->card->x.rows, width = rounded->words * ROWS16_LANES;
    data->rounded = host_new(rows * width, sizeof *data->rounded, error);
    if (!data->rounded)
        return NULL;
    bool rbf = data->card->kernel.type == ACCEL_RBF;
    double unit = rbf ? ldexp(1, -ROWS16_PRODUCT_BITS / 2) : sqrt(rounded->value_unit);
    for (size_t r = 0; r < rows; r++) {
        const Rows16Entry *entry = &rounded->entries[r];
        if (!entry->step)
            continue; /* it was not chosen */
        const int16_t *integers = rounded->matrix + (size_t)entry->first_word * ROWS16_LANES;
        double step = unit * ldexp(entry->step, -entry->shift);
        for (size_t p = 0; p < (size_t)(entry->last_index + 1) * ROWS16_LANES; p++)
            data->rounded[r * width + p] = (float)(integers[p] * step);
    }
    const AccelKernel kernel = {data->card->kernel.type, .gamma = M_LN2 / 2};
    return cpu->plugin->load(cpu->device, &(AccelMatrix){rows, width, .value32 = data->rounded},
                             &kernel, ACCEL_FLOAT32, error);
}

static void unload(AccelData *handle)
{
    Data *data = (Data *)handle;
    card_plugin.unload(data->card);
    STANDING_IN;
    if (data->cpu)
        cpu->plugin->unload(data->cpu);
    free(data->rounded);
    free(data);
}

/* Gives the card's data, if there is any, its stand-in. */
static AccelData *stand_in_for(AccelData *card, AccelError *error)
{
    if (!card)
        return NULL;
    STANDING_IN;
    Data *data = host_new(1, sizeof *data, error);
    if (!data) {
        card_plugin.unload(card);
        return NULL;
    }
    data->card = card;
    data->cpu =
        card->precision == ACCEL_INT16
            ? load_rounded(data, error)
            : cpu->plugin->load(cpu->device, &card->x, &card->kernel, card->precision, error);
    if (data->cpu)
        return (AccelData *)data;
    unload((AccelData *)data);
    return NULL;
}

static AccelData *load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                       AccelPrecision precision, AccelError *error)
{
    return stand_in_for(card_plugin.load(device, x, kernel, precision, error), error);
}

static AccelData *load_finer(const AccelData *coarse, const bool *chosen, AccelError *error)
{
    return stand_in_for(card_plugin.load_finer(((const Data *)coarse)->card, chosen, error), error);
}

static void release(AccelProblem *handle)
{
    Problem *problem = (Problem *)handle;
    if (problem->card)
        card_plugin.release(problem->card);
    STANDING_IN;
    if (problem->cpu)
        cpu->plugin->release(problem->cpu);
    free(problem);
}

static AccelProblem *new_problem(AccelData *handle, const uint32_t *rows, size_t count,
                                 AccelError *error)
{
    const Data *data = (Data *)handle;
    Problem *problem = host_new(1, sizeof *problem, error);
    if (!problem)
        return NULL;
    problem->card = card_plugin.problem(data->card, rows, count, error);
    if (problem->card) {
        STANDING_IN;
        problem->cpu = cpu->plugin->problem(data->cpu, rows, count, error);
    }
    if (problem->cpu)
        return (AccelProblem *)problem;
    release((AccelProblem *)problem);
    return NULL;
}

/* An entry that takes a problem, on the card and then on the CPU. */
#define ON_BOTH(entry, handle, ...)                                                                \
    if (!card_plugin.entry(((Problem *)(handle))->card, __VA_ARGS__))                              \
        return false;                                                                              \
    STANDING_IN;                                                                                   \
    return cpu->plugin->entry(((Problem *)(handle))->cpu, __VA_ARGS__)

static bool activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                     AccelError *error)
{
    ON_BOTH(activate, problem, positions, count, error);
}

static bool read_sums(AccelProblem *problem, double *f, AccelError *error)
{
    ON_BOTH(read, problem, f, error);
}

static bool kernel_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                        size_t stride, AccelError *error)
{
    ON_BOTH(rows, problem, vectors, count, out, stride, error);
}

static bool apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error)
{
    ON_BOTH(apply, problem, vectors, coef, count, error);
}

static size_t pass_vectors(const AccelData *data)
{
    return card_plugin.pass_vectors(((const Data *)data)->card);
}

static size_t probe(AccelInfo *found, size_t capacity)
{
    (void)found, (void)capacity;
    return 0;
}

__attribute__((visibility("default"))) const AccelPlugin accel_plugin = {
    .version = ACCEL_VERSION,
    .probe = probe,
    .open = open_device,
    .close = close_device,
    .load = load,
    .unload = unload,
    .problem = new_problem,
    .release = release,
    .activate = activate,
    .read = read_sums,
    .rows = kernel_rows,
    .apply = apply,
    .load_finer = load_finer,
    .pass_vectors = pass_vectors,
};
