#include "core/solver/smo/active.h"

#include <string.h>

#include "accel/sizes.h"
#include "core/base/memory.h"

enum {
    LEAST_THREADED_ROWS = 4096
};

static bool activate(ActiveRows *active, size_t begin, size_t end, Fault *fault)
{
    if (begin == active->held_begin && end == active->held_end)
        return true;
    active->held_begin = begin;
    active->held_end = end;
    AccelError error;
    return active->meter->plugin->activate(active->problem, active->order + begin, end - begin,
                                           &error) ||
           fault_from_accel(fault, &error);
}

bool active_hold(ActiveRows *active, Fault *fault)
{
    return activate(active, 0, active->count, fault);
}

static bool activate_all(ActiveRows *active, Fault *fault)
{
    active->count = active->dual->variables.rows;
    for (size_t p = 0; p < active->count; p++)
        active->order[p] = p;
    return active_hold(active, fault);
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

/* The rows from `begin` on, with room for so many coefficients, which are zeros. */
static SetAside *add_batch(ActiveRows *active, size_t begin, size_t count, Fault *fault)
{
    SetAside *batch = &active->batches[active->batch_count++];
    *batch = (SetAside){begin, active->count, count, TRY_ARRAY(uint32_t, count, fault),
                        .coef = TRY_ZEROS(double, count, fault)};
    return batch->position && batch->coef ? batch : NULL;
}

/* Sets the rows from `begin` on aside, with sums that lack all but `coef`, which may be NULL. */
static bool set_aside_behind(ActiveRows *active, size_t begin, const double *coef, Fault *fault)
{
    if (begin == active->count)
        return true;
    SetAside *batch = add_batch(active, begin, active->dual->variables.rows, fault);
    if (!batch)
        return false;
    for (size_t p = 0; p < batch->count; p++)
        batch->position[p] = p;
    if (coef)
        memcpy(batch->coef, coef, batch->count * sizeof *coef);
    active->count = begin;
    return true;
}

bool active_begin(ActiveRows *active, Fault *fault)
{
    size_t zeros = 0;
    while (zeros < active->count && dual_coef(&active->dual->variables, zeros) == 0)
        zeros++;
    return zeros == active->count || set_aside_behind(active, 0, NULL, fault);
}

bool active_begin_at(ActiveRows *active, const double *coef, const double *f, Fault *fault)
{
    size_t unknown = 0;
    for (size_t p = 0; p < active->count; p++)
        if (isnan(f[p]))
            active->order[unknown++] = p;
    for (size_t p = 0, a = unknown; p < active->count; p++) {
        if (!isnan(f[p])) {
            active->order[a] = p;
            active->f[a++] = active->offset[p] = f[p];
        }
    }
    return set_aside_behind(active, unknown, coef, fault) &&
           set_aside_behind(active, 0, NULL, fault);
}

static void drop_batch(ActiveRows *active)
{
    SetAside *batch = &active->batches[--active->batch_count];
    free(batch->position);
    free(batch->coef);
}

void active_release(ActiveRows *active)
{
    if (active->problem)
        active->meter->plugin->release(active->problem);
    active->problem = NULL;
}

void active_clear(ActiveRows *active)
{
    while (active->batch_count > 0)
        drop_batch(active);
    active_release(active);
    free(active->order);
    free(active->f);
    free(active->offset);
    *active = (ActiveRows){0};
}

unsigned active_threads(const ActiveRows *active)
{
    return active->count < LEAST_THREADED_ROWS ? 1 : active->meter->host_threads;
}

unsigned scattered_threads(const ActiveRows *active)
{
    return active->count < LEAST_UNCACHED_ROWS ? 1 : active->meter->host_threads;
}

bool active_read(ActiveRows *active, Fault *fault)
{
    AccelError error;
    if (!active->meter->plugin->read(active->problem, active->f + active->held_begin, &error))
        return fault_from_accel(fault, &error);
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t a = active->held_begin; a < active->held_end; a++)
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
            double rising = g + infinite_unless(dual->beta[v] < dual->upper[v]);
            double falling = g - infinite_unless(dual->beta[v] > dual->lower[v]);
            if (rising < lowest[group])
                lowest[group] = rising;
            if (falling > highest[group])
                highest[group] = falling;
        }
    }
    for (size_t group = 0; group < MOST_GROUPS; group++)
        extremes[group] = (GradientRange){lowest[group], highest[group]};
}

GradientRange active_range(const ActiveRows *active)
{
    GradientRange extremes[MOST_GROUPS];
    active_extremes(active, extremes);
    return *extremes;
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

size_t active_mark_near(const ActiveRows *active, GradientRange range, bool *marks)
{
    const GradientRange ranges[MOST_GROUPS] = {range};
    size_t count = 0;
    for (size_t p = 0; p < active->count; p++)
        count += marks[p] =
            active->dual->variables.beta[p] != 0 || !active_at_rest(active, ranges, p);
    return count;
}

bool active_keep(ActiveRows *active, const bool *stays, size_t staying, Fault *fault)
{
    size_t leaving = active->count - staying;
    if ((double)leaving < LEAST_RESTING_SHARE * (double)active->count || staying == 0 ||
        active->batch_count == MOST_BATCHES)
        return true;

    SetAside *batch = add_batch(active, staying, staying, fault);
    AUTO_FREE uint32_t *resting = TRY_ARRAY(uint32_t, leaving, fault);
    AUTO_FREE double *resting_f = TRY_ARRAY(double, leaving, fault);
    if (!batch || !resting || !resting_f)
        return false;
    for (size_t a = 0, stayed = 0; a < active->count; a++) {
        if (stays[a]) {
            batch->position[stayed] = active->order[a];
            batch->coef[stayed++] = dual_coef(&active->dual->variables, active->order[a]);
        } else {
            resting[a - stayed] = active->order[a];
            resting_f[a - stayed] = active->f[a];
        }
    }
    memcpy(active->order, batch->position, staying * sizeof *active->order);
    memcpy(active->order + staying, resting, leaving * sizeof *active->order);
    memcpy(active->f + staying, resting_f, leaving * sizeof *active->f);
    active->count = staying;
    return active_hold(active, fault);
}

bool active_shrink(ActiveRows *active, Fault *fault)
{
    AUTO_FREE bool *stays = TRY_ARRAY(bool, active->count, fault);
    if (!stays)
        return false;
    GradientRange extremes[MOST_GROUPS];
    active_extremes(active, extremes);
    size_t staying = 0;
#pragma omp parallel for num_threads(active_threads(active)) reduction(+ : staying)
    for (size_t a = 0; a < active->count; a++)
        staying += stays[a] = !active_at_rest(active, extremes, a);
    return active_keep(active, stays, staying, fault);
}

/* Adds to the batch's f the next few coefficients that have changed. */
static bool add_changes(ActiveRows *active, SetAside *batch, Fault *fault)
{
    size_t rows = batch->end - batch->begin, changed = 0;
    size_t most = smaller(meter_piece_vectors(active->meter, rows), batch->count);
    AUTO_FREE uint32_t *vectors = TRY_ARRAY(uint32_t, most, fault);
    AUTO_FREE double *change = TRY_ARRAY(double, most, fault);
    if (!vectors || !change)
        return false;
    for (; batch->next < batch->count && changed < most; batch->next++) {
        size_t position = batch->position[batch->next];
        double coef = dual_coef(&active->dual->variables, position);
        vectors[changed] = active->dual->rows[position];
        change[changed] = coef - batch->coef[batch->next];
        changed += change[changed] != 0;
        batch->coef[batch->next] = coef;
    }
    return activate(active, batch->begin, batch->end, fault) &&
           meter_apply(active->meter, active->problem, rows, vectors, change, changed, fault);
}

bool active_catch_up(ActiveRows *active, Fault *fault)
{
    SetAside *batch = &active->batches[active->batch_count - 1];
    if (!add_changes(active, batch, fault))
        return false;
    if (batch->next < batch->count)
        return true;
    active->count = batch->end;
    drop_batch(active);
    return active->batch_count ? active_read(active, fault) : activate_all(active, fault);
}
