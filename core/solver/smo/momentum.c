#include "core/solver/smo/momentum.h"

#include "accel/sizes.h"
#include "core/base/memory.h"

enum {
    LEAST_SWEEP_SETS = 2,
    IDLE_SWEEP_SETS = 8, /* while there is no leap to make */
    /* With more active rows for each free variable, the vectors are still being found. A leap then
     * saves less than its passes over the rows cost. */
    MOST_ROWS_FOR_EACH_FREE = 10,
    MOST_SETBACKS = 4,
    ABSORBERS = 128, /* variables that share what the bounds take from a group's sum */
};

/* A sweep ends once the sets have admitted this share of the free variables. */
static const double SWEEP_SHARE = 0.6;
/* A leap is a multiple of the sweep's own move. Bounds cut some of it off, so it goes only part of
 * the way to the lowest point on that line. Nesterov's method shows why it stays under 1. */
static const double CAUTION = 0.65, SHORTEST_LEAP = 0.15, LONGEST_LEAP = 0.75;
/* If the bounds cut off more than this share of its squared length, a leap undoes more than it
 * gains. */
static const double MOST_DEPARTURE = 0.35;

/* The objective along the sweep's move. */
typedef struct {
    double slope, curvature;
    size_t free;
} Line;

/* Where the variables land. For each that departs from the straight line, its kernel row must make
 * up the difference in f. */
typedef struct {
    double *beta; /* by variable */
    uint32_t *vectors;
    double *departure;
    size_t departures;
    double excess[MOST_GROUPS];
    double straight_squares, departure_squares;
} Leap;

bool momentum_init(Momentum *momentum, ActiveRows *active, Fault *fault)
{
    const AccelDual *dual = &active->dual->variables;
    *momentum = (Momentum){active, .beta = NEW_ARRAY(double, dual->halves * dual->rows),
                           .f = NEW_ARRAY(double, dual->rows)};
    return (momentum->beta && momentum->f) || fault_no_memory(fault);
}

void momentum_clear(Momentum *momentum)
{
    free(momentum->beta);
    free(momentum->f);
}

void momentum_forget(Momentum *momentum)
{
    momentum->rows = 0;
}

/* Rows that were set aside during the sweep are left out. Gradients are therefore taken from the
 * middle of their range, where those rows' moves would count for nothing. */
static Line measure_stretch(const Momentum *momentum, const double *levels, size_t first,
                            size_t end)
{
    const ActiveRows *active = momentum->active;
    const AccelDual *dual = &active->dual->variables;
    Line line = {0};
    for (size_t a = first; a < end; a++) {
        size_t position = active->order[a];
        for (size_t v = position; v < dual->halves * dual->rows; v += dual->rows) {
            double move = dual->beta[v] - momentum->beta[v];
            line.free += dual_is_free(dual, v);
            double level = levels[dual_group(dual, v)];
            line.slope += move * (active->f[a] - dual->target[v] - level);
            line.curvature += move * (active->f[a] - momentum->f[position]);
        }
    }
    return line;
}

/* In a fixed number of stretches, so that the threads do not change the sums. */
static Line measure_line(const Momentum *momentum, const WorkingSet *set)
{
    double levels[MOST_GROUPS];
    for (size_t group = 0; group < MOST_GROUPS; group++) {
        GradientRange range = working_set_range(set, group);
        levels[group] = range_middle(&range);
    }
    size_t rows = momentum->active->count;
    Line parts[MOST_STRETCHES], line = {0};
#pragma omp parallel for num_threads(active_threads(momentum->active))
    for (size_t s = 0; s < MOST_STRETCHES; s++)
        parts[s] = measure_stretch(momentum, levels, rows * s / MOST_STRETCHES,
                                   rows * (s + 1) / MOST_STRETCHES);
    for (size_t s = 0; s < MOST_STRETCHES; s++)
        line = (Line){line.slope + parts[s].slope, line.curvature + parts[s].curvature,
                      line.free + parts[s].free};
    return line;
}

static double leap_length(Momentum *momentum, const Line *line)
{
    if (momentum->rows == 0 || !(line->curvature > 0))
        return 0;
    bool uphill = line->slope > line->curvature / 2;
    momentum->setbacks += uphill;
    double length = CAUTION * -line->slope / line->curvature;
    return length >= SHORTEST_LEAP ? fmin(length, LONGEST_LEAP) : 0;
}

static void depart(Leap *leap, const Dual *dual, size_t v, double difference)
{
    leap->vectors[leap->departures] = dual->rows[dual_position(&dual->variables, v)];
    leap->departure[leap->departures++] = difference;
    leap->departure_squares += difference * difference;
    leap->excess[dual_group(&dual->variables, v)] += difference;
}

/* A variable that has come to a bound stays there. Writes every variable's departure, by its row's
 * place and then by its half. Returns the squared length of the straight line. */
static double follow_stretch(const Momentum *momentum, double length, size_t first, size_t end,
                             Leap *leap)
{
    const AccelDual *dual = &momentum->active->dual->variables;
    double squares = 0, *departure = leap->departure + first * dual->halves;
    for (size_t a = first; a < end; a++) {
        for (size_t v = momentum->active->order[a]; v < dual->halves * dual->rows;
             v += dual->rows) {
            double straight = dual->beta[v] + length * (dual->beta[v] - momentum->beta[v]);
            leap->beta[v] = !dual_is_free(dual, v)      ? dual->beta[v]
                            : straight < dual->lower[v] ? dual->lower[v]
                            : straight > dual->upper[v] ? dual->upper[v]
                                                        : straight;
            squares += (straight - dual->beta[v]) * (straight - dual->beta[v]);
            *departure++ = leap->beta[v] - straight;
        }
    }
    return squares;
}

/* In stretches, as measure_line() is. Only the departures that are not 0 are then kept. */
static void follow_line(const Momentum *momentum, double length, Leap *leap)
{
    const ActiveRows *active = momentum->active;
    const AccelDual *dual = &active->dual->variables;
    size_t rows = momentum->rows;
    double squares[MOST_STRETCHES];
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t s = 0; s < MOST_STRETCHES; s++)
        squares[s] = follow_stretch(momentum, length, rows * s / MOST_STRETCHES,
                                    rows * (s + 1) / MOST_STRETCHES, leap);
    for (size_t s = 0; s < MOST_STRETCHES; s++)
        leap->straight_squares += squares[s];
    for (size_t at = 0; at < rows * dual->halves; at++)
        if (leap->departure[at] != 0)
            depart(leap, active->dual,
                   active->order[at / dual->halves] + at % dual->halves * dual->rows,
                   leap->departure[at]);
}

/* The working set's free members restore the group's sum, since many of them are solved next. */
static bool absorb_excess(Leap *leap, const WorkingSet *set, size_t group)
{
    const Dual *whole = set->active->dual;
    const AccelDual *dual = &whole->variables;
    for (size_t m = 0, left = ABSORBERS; m < set->count && leap->excess[group] != 0; m++) {
        size_t v = set->variable[m];
        size_t likely_left = divide_up(set->count - m, 4); /* many members are not free */
        double share = -leap->excess[group] / (double)smaller(left, likely_left);
        double beta = leap->beta[v] + share;
        if (dual_group(dual, v) != group || !dual_is_free(dual, v) || beta <= dual->lower[v] ||
            beta >= dual->upper[v])
            continue;
        leap->beta[v] = beta;
        depart(leap, whole, v, share);
        left--;
    }
    return leap->excess[group] == 0;
}

/* Begins the next sweep here. */
static void remember(Momentum *momentum)
{
    const ActiveRows *active = momentum->active;
    const AccelDual *dual = &active->dual->variables;
    momentum->rows = active->count;
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t a = 0; a < active->count; a++) {
        momentum->f[active->order[a]] = active->f[a];
        for (size_t v = active->order[a]; v < dual->halves * dual->rows; v += dual->rows)
            momentum->beta[v] = dual->beta[v];
    }
}

static bool land(Momentum *momentum, const Leap *leap, double length, Fault *fault)
{
    ActiveRows *active = momentum->active;
    const AccelDual *dual = &active->dual->variables;
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t a = 0; a < active->count; a++)
        active->offset[active->order[a]] += length * (active->f[a] - momentum->f[active->order[a]]);
    remember(momentum);
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t a = 0; a < active->count; a++)
        for (size_t v = active->order[a]; v < dual->halves * dual->rows; v += dual->rows)
            dual->beta[v] = leap->beta[v];
    return meter_apply(active->meter, active->problem, active->count, leap->vectors,
                       leap->departure, leap->departures, fault) &&
           active_read(active, fault);
}

static bool try_leap(Momentum *momentum, WorkingSet *set, double length, Fault *fault)
{
    const AccelDual *dual = &momentum->active->dual->variables;
    size_t most = dual->halves * momentum->rows + set->count;
    AUTO_FREE double *beta = TRY_ARRAY(double, dual->halves * dual->rows, fault);
    AUTO_FREE uint32_t *vectors = TRY_ARRAY(uint32_t, most, fault);
    AUTO_FREE double *departure = TRY_ARRAY(double, most, fault);
    if (!beta || !vectors || !departure)
        return false;
    Leap leap = {beta, vectors, .departure = departure};
    follow_line(momentum, length, &leap);
    if (leap.departure_squares > MOST_DEPARTURE * leap.straight_squares ||
        !absorb_excess(&leap, set, 0) || !absorb_excess(&leap, set, 1)) {
        remember(momentum);
        return true;
    }
    if (!land(momentum, &leap, length, fault))
        return false;
    working_set_follow(set);
    return true;
}

bool momentum_follow(Momentum *momentum, WorkingSet *set, Fault *fault)
{
    momentum->admitted += set->count - set->fresh;
    if (momentum->admitted < larger(momentum->due, LEAST_SWEEP_SETS * set->count) ||
        set->count == 0 || momentum->setbacks >= MOST_SETBACKS)
        return true;
    Line line = measure_line(momentum, set);
    momentum->admitted = 0;
    if (line.free <= larger(set->count, momentum->active->count / MOST_ROWS_FOR_EACH_FREE)) {
        momentum->due = IDLE_SWEEP_SETS * set->count;
        momentum_forget(momentum);
        return true;
    }
    momentum->due = (size_t)(SWEEP_SHARE * (double)line.free);
    double length = leap_length(momentum, &line);
    if (length > 0)
        return try_leap(momentum, set, length, fault);
    remember(momentum);
    return true;
}
