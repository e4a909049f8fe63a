#include "core/solver/smo/active.h"

#include <string.h>

#include "core/base/memory.h"

enum {
    LEAST_THREADED_ROWS = 4096
};

static bool activate(ActiveRows *active, size_t begin, size_t end, Fault *fault)
{
    AccelError error;
    return active->meter->plugin->activate(active->problem, active->order + begin, end - begin,
                                           &error) ||
           fault_from_accel(fault, &error);
}

static bool activate_all(ActiveRows *active, Fault *fault)
{
    active->count = active->dual->variables.rows;
    for (size_t p = 0; p < active->count; p++)
        active->order[p] = p;
    return activate(active, 0, active->count, fault);
}

/* Adds to the f of so many active rows whatever has changed at these positions since their
 * coefficients were `then`, or NULL for zeros. */
static bool catch_up(ActiveRows *active, size_t rows, const uint32_t *positions, const double *then,
                     size_t count, Fault *fault)
{
    AUTO_FREE uint32_t *vectors = NEW_ARRAY(uint32_t, count);
    AUTO_FREE double *change = NEW_ARRAY(double, count);
    if (!vectors || !change)
        return fault_no_memory(fault);
    size_t changed = 0;
    for (size_t i = 0; i < count; i++) {
        vectors[changed] = active->dual->rows[positions[i]];
        change[changed] = dual_coef(&active->dual->variables, positions[i]) - (then ? then[i] : 0);
        changed += change[changed] != 0;
    }
    return meter_apply(active->meter, active->problem, rows, vectors, change, changed, fault);
}

bool active_init(ActiveRows *active, const Dual *dual, AccelData *data, Meter *meter, Fault *fault)
{
    size_t rows = dual->variables.rows;
    *active = (ActiveRows){dual, meter, .order = NEW_ARRAY(uint32_t, rows),
                           .f = NEW_ARRAY(double, rows), .offset = NEW_ARRAY(double, rows)};
    if (!active->order || !active->f || !active->offset)
        return fault_no_memory(fault);

    AccelError error;
    active->problem = meter->plugin->problem(data, dual->rows, rows, &error);
    if (!active->problem)
        return fault_from_accel(fault, &error);
    return activate_all(active, fault);
}

bool active_begin(ActiveRows *active, Fault *fault)
{
    return catch_up(active, active->count, active->order, NULL, active->count, fault);
}

static void drop_batch(ActiveRows *active)
{
    SetAside *batch = &active->batches[--active->batch_count];
    free(batch->position);
    free(batch->coef);
}

void active_clear(ActiveRows *active)
{
    while (active->batch_count > 0)
        drop_batch(active);
    if (active->problem)
        active->meter->plugin->release(active->problem);
    free(active->order);
    free(active->f);
    free(active->offset);
    *active = (ActiveRows){0};
}

unsigned active_threads(const ActiveRows *active)
{
    return active->count < LEAST_THREADED_ROWS ? 1 : active->meter->host_threads;
}

bool active_read(ActiveRows *active, Fault *fault)
{
    AccelError error;
    if (!active->meter->plugin->read(active->problem, active->f, &error))
        return fault_from_accel(fault, &error);
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t a = 0; a < active->count; a++)
        active->f[a] += active->offset[active->order[a]];
    return true;
}

void active_extremes(const ActiveRows *active, GradientRange extremes[MOST_GROUPS])
{
    const AccelDual *dual = &active->dual->variables;
    double lowest[] = {INFINITY, INFINITY}, highest[] = {-INFINITY, -INFINITY};
    // clang-format off
#pragma omp parallel for num_threads(active_threads(active)) \
    reduction(min : lowest) reduction(max : highest)
    // clang-format on
    for (size_t a = 0; a < active->count; a++) {
        for (size_t v = active->order[a]; v < dual->halves * dual->rows; v += dual->rows) {
            size_t group = dual_group(dual, v);
            double g = active->f[a] - dual->target[v];
            if (g < lowest[group] && dual->beta[v] < dual->upper[v])
                lowest[group] = g;
            if (g > highest[group] && dual->beta[v] > dual->lower[v])
                highest[group] = g;
        }
    }
    for (size_t group = 0; group < MOST_GROUPS; group++)
        extremes[group] = (GradientRange){lowest[group], highest[group]};
}

bool active_at_rest(const ActiveRows *active, const GradientRange *extremes, size_t a)
{
    const AccelDual *dual = &active->dual->variables;
    bool resting = true;
    for (size_t v = active->order[a]; v < dual->halves * dual->rows; v += dual->rows) {
        const GradientRange *group = &extremes[dual_group(dual, v)];
        double g = active->f[a] - dual->target[v];
        resting &= ((dual->beta[v] <= dual->lower[v]) & (g > group->highest_falling)) |
                   ((dual->beta[v] >= dual->upper[v]) & (g < group->lowest_rising));
    }
    return resting;
}

bool active_shrink(ActiveRows *active, Fault *fault)
{
    if (active->batch_count == MOST_BATCHES)
        return true;
    GradientRange extremes[MOST_GROUPS];
    active_extremes(active, extremes);
    size_t leaving = 0;
#pragma omp parallel for num_threads(active_threads(active)) reduction(+ : leaving)
    for (size_t a = 0; a < active->count; a++)
        leaving += active_at_rest(active, extremes, a);
    size_t staying = active->count - leaving;
    if ((double)leaving < LEAST_RESTING_SHARE * (double)active->count || staying == 0)
        return true;

    SetAside *batch = &active->batches[active->batch_count++];
    *batch = (SetAside){staying, active->count, NEW_ARRAY(uint32_t, staying),
                        NEW_ARRAY(double, staying)};
    AUTO_FREE uint32_t *resting = NEW_ARRAY(uint32_t, leaving);
    if (!batch->position || !batch->coef || !resting)
        return fault_no_memory(fault);
    for (size_t a = 0, stayed = 0; a < active->count; a++) {
        if (active_at_rest(active, extremes, a)) {
            resting[a - stayed] = active->order[a];
        } else {
            batch->position[stayed] = active->order[a];
            batch->coef[stayed++] = dual_coef(&active->dual->variables, active->order[a]);
        }
    }
    memcpy(active->order, batch->position, staying * sizeof *active->order);
    memcpy(active->order + staying, resting, leaving * sizeof *active->order);
    active->count = staying;
    return activate(active, 0, staying, fault);
}

bool active_restore(ActiveRows *active, Fault *fault)
{
    for (; active->batch_count > 0; drop_batch(active)) {
        SetAside *batch = &active->batches[active->batch_count - 1];
        if (!activate(active, batch->begin, batch->end, fault) ||
            !catch_up(active, batch->end - batch->begin, batch->position, batch->coef, batch->begin,
                      fault))
            return false;
    }
    return activate_all(active, fault);
}
