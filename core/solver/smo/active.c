#include "core/solver/smo/active.h"

#include "core/base/memory.h"

/* The device repacks the rows that stay, so fewer than this share are not worth setting aside. */
static const double LEAST_SHARE = 0.2;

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
    *active =
        (ActiveRows){dual, meter, .order = NEW_ARRAY(uint32_t, rows), .f = NEW_ARRAY(double, rows)};
    if (!active->order || !active->f)
        return fault_no_memory(fault);

    AccelError error;
    active->problem = meter->plugin->problem(data, dual->rows, rows, &error);
    if (!active->problem)
        return fault_from_accel(fault, &error);
    return activate_all(active, fault) && catch_up(active, rows, active->order, NULL, rows, fault);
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
    *active = (ActiveRows){0};
}

bool active_read(ActiveRows *active, Fault *fault)
{
    AccelError error;
    return active->meter->plugin->read(active->problem, active->f, &error) ||
           fault_from_accel(fault, &error);
}

typedef struct {
    double lowest_rising, highest_falling;
} GradientRange;

static void find_extremes(const ActiveRows *active, GradientRange extremes[MOST_GROUPS])
{
    const AccelDual *dual = &active->dual->variables;
    extremes[0] = extremes[1] = (GradientRange){INFINITY, -INFINITY};
    for (size_t half = 0; half < dual->halves; half++) {
        for (size_t a = 0; a < active->count; a++) {
            size_t v = half * dual->rows + active->order[a];
            GradientRange *group = &extremes[dual_group(dual, v)];
            double g = active->f[a] - dual->target[v];
            if (g < group->lowest_rising && dual->beta[v] < dual->upper[v])
                group->lowest_rising = g;
            if (g > group->highest_falling && dual->beta[v] > dual->lower[v])
                group->highest_falling = g;
        }
    }
}

/* Whether none of a row's variables could be part of a violating pair. */
static bool at_rest(const ActiveRows *active, const GradientRange *extremes, size_t a)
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
    find_extremes(active, extremes);

    /* Those that stay fill it from the front, and the others from the back. */
    AUTO_FREE uint32_t *sorted = NEW_ARRAY(uint32_t, active->count);
    if (!sorted)
        return fault_no_memory(fault);
    size_t staying = 0, leaving = 0;
    for (size_t a = 0; a < active->count; a++) {
        bool resting = at_rest(active, extremes, a);
        sorted[resting ? active->count - 1 - leaving : staying] = active->order[a];
        leaving += resting;
        staying += !resting;
    }
    if ((double)leaving < LEAST_SHARE * (double)active->count || staying == 0)
        return true;

    SetAside *batch = &active->batches[active->batch_count++];
    *batch = (SetAside){staying, active->count, NEW_ARRAY(uint32_t, staying),
                        NEW_ARRAY(double, staying)};
    if (!batch->position || !batch->coef)
        return fault_no_memory(fault);
    for (size_t a = 0; a < staying; a++) {
        active->order[a] = batch->position[a] = sorted[a];
        batch->coef[a] = dual_coef(&active->dual->variables, sorted[a]);
    }
    for (size_t a = 0; a < leaving; a++)
        active->order[staying + a] = sorted[active->count - 1 - a];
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
