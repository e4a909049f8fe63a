#include "core/decide/weighing.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/decide/joined.h"
#include "core/gram/gram_device.h"

/* A value's doubt is so many times its error if every kernel value were as wrong as can be. */
static const double SAFETY = 16;
/* A device finds distances from norms and products. Beyond this, that loses too many digits. */
static const double MOST_SENSITIVITY = 1e4;
enum {
    SAMPLE = 16
};

/* Each class's vectors add to the values of all its pairs. */
static bool add_classes(const AccelPlugin *plugin, AccelProblem *problem, const Joined *joined,
                        const DecisionFunctions *functions, size_t rows, double *values)
{
    size_t classes = functions->classes, outputs = classes - 1, pairs = class_pairs(classes);
    AUTO_FREE double *sums = NEW_ARRAY(double, outputs *rows);
    for (size_t i = 0; i < rows * pairs; i++)
        values[i] = -functions->rho[i % pairs];
    for (size_t own = 0; sums && own < classes; own++) {
        size_t first = functions->class_start[own], end = functions->class_start[own + 1];
        if (!plugin->weigh(problem, joined->numbers + first, functions->coef + first * outputs,
                           end - first, outputs, sums, &(AccelError){0}))
            return false;
        for (size_t o = 0; o < outputs; o++)
            for (size_t r = 0, pair = pair_of(classes, own, o); r < rows; r++)
                values[r * pairs + pair] += sums[o * rows + r];
    }
    return sums;
}

static bool sum_on_device(Gram *gram, const Joined *joined, const DecisionFunctions *functions,
                          double *values)
{
    const AccelPlugin *plugin = gram->accel->plugin;
    size_t vectors = functions->vectors.rows, rows = joined->x.rows - vectors;
    AccelError error;
    AccelData *data = gram_data(gram, ACCEL_FLOAT64, &(Fault){0});
    AccelProblem *problem =
        data ? plugin->problem(data, joined->numbers + vectors, rows, &error) : NULL;
    if (!problem)
        return false;
    bool summed = plugin->activate(problem, joined->numbers, rows, &error) &&
                  add_classes(plugin, problem, joined, functions, rows, values);
    plugin->release(problem);
    return summed;
}

static double doubt_of(const Gram *gram, const DecisionFunctions *functions)
{
    double total = sum_of_sizes(functions->coef, coefficient_count(functions));
    return SAFETY * gram_rounding(gram, ACCEL_FLOAT64) * total;
}

/* The host computes again a sample, and the rows with a sign in doubt, and must agree on all. */
static bool confirm(const Evaluator *evaluator, unsigned threads, const AccelMatrix *z,
                    size_t pairs, double doubt, double *values)
{
    AUTO_FREE uint32_t *listed = NEW_ARRAY(uint32_t, z->rows);
    size_t count = 0, stride = z->rows / SAMPLE + 1;
    for (size_t r = 0; listed && r < z->rows; r++) {
        bool settled = r % stride != 0;
        for (size_t i = r * pairs; i < (r + 1) * pairs; i++)
            settled &= isfinite(values[i]) && fabs(values[i]) > doubt;
        listed[count] = r;
        count += !settled;
    }
    AUTO_FREE double *claimed = NEW_ARRAY(double, count *pairs);
    if (!listed || !claimed)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(claimed + i * pairs, values + listed[i] * pairs, pairs * sizeof *values);
    bool agreed = evaluator_run(evaluator, threads, z, listed, count, values, &(Fault){0});
    for (size_t i = 0; agreed && i < count * pairs; i++)
        agreed = fabs(values[listed[i / pairs] * pairs + i % pairs] - claimed[i]) <= doubt;
    return agreed;
}

bool weigh_on_device(Accel *accel, const DecisionFunctions *functions, const Evaluator *evaluator,
                     const AccelMatrix *z, double *values)
{
    Joined joined;
    Gram *gram =
        joined_init(&joined, &functions->vectors, z, accel->host_threads)
            ? gram_new(accel, &joined.x, &functions->kernel, PRECISION_FLOAT64, &(Fault){0})
            : NULL;
    bool weighed = gram && gram->sensitivity < MOST_SENSITIVITY &&
                   sum_on_device(gram, &joined, functions, values) &&
                   confirm(evaluator, accel->host_threads, z, class_pairs(functions->classes),
                           doubt_of(gram, functions), values);
    gram_free(gram);
    joined_clear(&joined);
    return weighed;
}
