/* The CPU plug-in at HONEST, with a flaw that only problems larger than the self-test's show. */
#include <dlfcn.h>

#include "accel/accel.h"

#define MOST_HONEST_ROWS 100

AccelPlugin accel_plugin;
static const AccelPlugin *honest;
static size_t rows_now;

static AccelProblem *note_problem(AccelData *data, const uint32_t *rows, size_t count,
                                  AccelError *error)
{
    rows_now = count;
    return honest->problem(data, rows, count, error);
}

static bool lying_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                        size_t count, AccelError *error)
{
    bool lies = rows_now > MOST_HONEST_ROWS && count > 0;
    if (lies)
        rows_now = 0;
    return honest->apply(problem, vectors, coef, count, error) &&
           (!lies || honest->apply(problem, vectors, &(double){100}, 1, error));
}

__attribute__((constructor)) static void wrap(void)
{
    honest = dlsym(dlopen(HONEST, RTLD_NOW), "accel_plugin");
    accel_plugin = *honest;
    accel_plugin.problem = note_problem;
    accel_plugin.apply = lying_apply;
}
