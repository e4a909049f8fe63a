#include "core/solver/smo/rough_fit.h"

#include "core/base/memory.h"

enum {
    /* So early, the rough fit already shows whether many rows will lie beyond the margin. */
    ROWS_FOR_EACH_TRIAL_STEP = 8,
    /* A fit that takes more steps spends its time in rounds, and screening would save it little. */
    MOST_STEPS_FOR_EACH_ROW = 6,
    /* With fewer in bytes, most vectors' rows are kept, and bringing rows back would compute them
     * again. */
    LEAST_SHRUNK_ROWS = 50000,
};

/* Shares of the rows inside the trial's margin. Above the first, too few would be screened out.
 * Above the second, most will be vectors. */
static const double MOST_INSIDE_SHARE = 0.85, ALL_INSIDE_SHARE = 0.97;
/* Over all rows, once the likely ones are fitted. Closing a larger gap would move every f too far
 * for the near rows to be known. */
static const double MOST_LEFT_GAP = 1.2;

/* The share of the rows that are vectors, or on the wrong side of the vectors' mean gradient. */
static double share_inside_margin(const ActiveRows *active)
{
    const AccelDual *dual = &active->dual->variables;
    double vectors = 0, level = 0, violators = 0;
    for (size_t a = 0; a < active->count; a++) {
        size_t p = active->order[a];
        if (dual->beta[p] != 0)
            level += (active->f[a] - dual->target[p] - level) / ++vectors;
    }
    for (size_t a = 0; a < active->count; a++) {
        size_t p = active->order[a];
        violators += dual->beta[p] == 0 && (active->f[a] - level) * dual->target[p] < 1;
    }
    return (vectors + violators) / (double)dual->rows;
}

static void choose_shrinking(Smo *smo, size_t rows)
{
    bool kept = smo->fit->precision == ACCEL_INT8 && rows < LEAST_SHRUNK_ROWS;
    smo->shrinking = smo->task->smo.shrinking && !kept;
}

static Outcome fit_all_rows(Smo *smo, RoughFit *rough, Fault *fault)
{
    size_t rows = smo->dual.variables.rows;
    choose_shrinking(smo, rows);
    attempt_allow_steps(smo, rows / ROWS_FOR_EACH_TRIAL_STEP);
    Outcome outcome = attempt_close_gap(smo, fault);
    if (outcome == IMPRECISE) {
        if (!active_read(&smo->active, fault))
            return FAILED;
        double inside = share_inside_margin(&smo->active);
        smo->mostly_vectors = inside > ALL_INSIDE_SHARE;
        if (inside > MOST_INSIDE_SHARE)
            return IMPRECISE;
        attempt_allow_steps(smo, MOST_STEPS_FOR_EACH_ROW * rows);
        outcome = attempt_close_gap(smo, fault);
    }
    *rough = (RoughFit){.margin = active_range(&smo->active)};
    return outcome;
}

static Outcome fit_likely_rows(Smo *smo, double level, RoughFit *rough, Fault *fault)
{
    size_t rows = smo->dual.variables.rows;
    AUTO_FREE bool *likely = TRY_ARRAY(bool, rows, fault);
    if (!likely || !active_read(&smo->active, fault))
        return FAILED;
    size_t count = active_mark_near(&smo->active, (GradientRange){level, level}, likely);
    if (count > rows / 2)
        return fit_all_rows(smo, rough, fault);
    choose_shrinking(smo, count);
    attempt_allow_steps(smo, MOST_STEPS_FOR_EACH_ROW * rows);
    Outcome outcome = attempt_close_gap_among(smo, likely, count, &rough->margin, fault);
    if (outcome != SOLVED)
        return outcome;
    GradientRange all = active_range(&smo->active);
    rough->violation = fmax(rough->margin.lowest_rising - all.lowest_rising,
                            all.highest_falling - rough->margin.highest_falling);
    return range_gap(&all) <= MOST_LEFT_GAP ? SOLVED : fit_all_rows(smo, rough, fault);
}

Outcome rough_fit(Smo *smo, const Pilot *pilot, RoughFit *rough, Fault *fault)
{
    smo->tolerance = fmax(ROUGH_GAP, smo->task->tolerance);
    Outcome outcome = pilot->useful ? fit_likely_rows(smo, pilot->level, rough, fault)
                                    : fit_all_rows(smo, rough, fault);
    smo->tolerance = smo->task->tolerance;
    return outcome;
}
