#include "core/solver/smo/screening.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/solver/smo/host_sums.h"
#include "core/solver/smo/suspects.h"

enum {
    /* So early, the rough fit already shows whether many rows will lie beyond the margin. */
    ROWS_FOR_EACH_TRIAL_STEP = 8,
    /* A fit that takes more steps spends its time in rounds, and bytes would save it little. */
    MOST_STEPS_FOR_EACH_ROW = 6,
    /* With fewer, most vectors' rows are kept, and bringing rows back would compute them again. */
    LEAST_SHRUNK_ROWS = 50000,
    MOST_PASSES = 2,
    MOST_ROWS_IN_FLOATS = 11000, /* whose kernel matrix a CPU can keep */
};

/* The margin is 1, and the bytes' error in f is about a hundredth of it. */
static const double ROUGH_GAP = 0.1, MOST_DOUBT = 1;
/* Shares of the rows inside the trial's margin. Above the first, too few would be screened out.
 * Above the second, most will be vectors. */
static const double MOST_INSIDE_SHARE = 0.85, ALL_INSIDE_SHARE = 0.97;
/* Of the rows that are vectors already, as in a fold that begins at the whole model. */
static const double MOST_GUESSED_SHARE = 0.6;
/* Rows within this share of the doubt are fitted. Those farther out hardly ever become vectors, so
 * it is cheaper to check them afterwards. */
static const double NEAR_DOUBT_SHARE = 0.4;

typedef struct {
    Smo *smo;     /* in bytes, with every row active */
    double doubt; /* how far its f may be from the truth */
    /* By position: */
    bool *near;
    double *rough_f;
} Screening;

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

static Outcome fit_roughly(Smo *smo, Fault *fault)
{
    size_t rows = smo->dual.variables.rows;
    smo->shrinking &= rows >= LEAST_SHRUNK_ROWS;
    smo->step_limit = rows / ROWS_FOR_EACH_TRIAL_STEP;
    Outcome outcome = attempt_close_gap(smo, fault);
    if (outcome != IMPRECISE)
        return outcome;
    if (!active_read(&smo->active, fault))
        return FAILED;
    double inside = share_inside_margin(&smo->active);
    smo->mostly_vectors = inside > ALL_INSIDE_SHARE;
    if (inside > MOST_INSIDE_SHARE)
        return IMPRECISE;
    smo->step_limit = MOST_STEPS_FOR_EACH_ROW * rows;
    return attempt_close_gap(smo, fault);
}

/* Marks the rows that might violate if their f were so far off, and returns how many. */
static size_t mark_near(const Screening *screening, double window, bool *marks)
{
    const ActiveRows *active = &screening->smo->active;
    GradientRange extremes[MOST_GROUPS];
    active_extremes(active, extremes);
    *extremes = range_widened(*extremes, window);
    size_t count = 0;
    for (size_t p = 0; p < active->count; p++)
        count += marks[p] =
            active->dual->variables.beta[p] != 0 || !active_at_rest(active, extremes, p);
    return count;
}

static size_t count_vectors(const AccelDual *dual)
{
    size_t vectors = 0;
    for (size_t v = 0; v < dual->rows; v++)
        vectors += dual->beta[v] != 0;
    return vectors;
}

/* For rows that are mostly vectors. Where many of those are free, correcting 16 bits would compute
 * most values a second time. */
static Outcome fit_vectors(Smo *smo, Fault *fault)
{
    const AccelDual *dual = &smo->dual.variables;
    size_t free = 0;
    for (size_t v = 0; v < dual->rows; v++)
        free += dual_is_free(dual, v);
    bool floats = 5 * free > 2 * count_vectors(dual) && dual->rows <= MOST_ROWS_IN_FLOATS;
    smo->fit->precision = floats ? ACCEL_FLOAT32 : gram_finer(smo->gram, ACCEL_INT8);
    smo->mostly_vectors = true;
    smo->saved = (SnapshotReader){0};
    return attempt_whole(smo, fault);
}

static Outcome fit_near_rows(const Screening *screening, size_t count, Fault *fault)
{
    Smo *smo = screening->smo;
    Smo part = {smo->gram, smo->task, smo->fit, smo->meter, .tolerance = smo->task->tolerance};
    Outcome outcome = FAILED;
    if (dual_init_part(&part.dual, &smo->dual, screening->near, count, fault)) {
        outcome = attempt_finer(&part, fit_vectors(&part, fault), fault);
        dual_update_whole(&part.dual);
    }
    smo->meter = part.meter;
    dual_clear(&part.dual);
    return outcome;
}

/* Gives the near rows their exact f, and so too any other whose doubt could hide a violation. How
 * far the near rows' f has moved shows how far another's may have. */
static bool settle_doubts(Screening *screening, Fault *fault)
{
    Smo *smo = screening->smo;
    size_t rows = smo->active.count, count = 0;
    double *f = smo->active.f, *exact = smo->dual.f;
    for (size_t p = 0; p < rows; p++) {
        f[p] = screening->near[p] ? exact[p] : screening->rough_f[p];
        screening->doubt =
            fmax(screening->doubt, MANY_ROWS_SAFETY * fabs(f[p] - screening->rough_f[p]));
    }
    AUTO_FREE bool *doubtful = TRY_ARRAY(bool, rows, fault);
    if (!doubtful)
        return false;
    mark_near(screening, screening->doubt, doubtful);
    for (size_t p = 0; p < rows; p++)
        count += doubtful[p] &= !screening->near[p];
    return count == 0 ||
           host_sums(smo->gram, &smo->meter, &smo->dual, ACCEL_FLOAT32, doubtful, f, fault);
}

static Outcome screen(Screening *screening, Fault *fault)
{
    Smo *smo = screening->smo;
    size_t rows = smo->active.count;
    if (!suspects_doubt(smo->gram, &smo->active, smo->task->seed, &screening->doubt, fault))
        return FAILED;
    attempt_leave_device(smo);
    memcpy(screening->rough_f, smo->active.f, rows * sizeof *screening->rough_f);
    for (size_t pass = 0; pass < MOST_PASSES && screening->doubt <= MOST_DOUBT; pass++) {
        size_t count = mark_near(screening, NEAR_DOUBT_SHARE * screening->doubt, screening->near);
        Outcome outcome = fit_near_rows(screening, count, fault);
        if (outcome != SOLVED)
            return outcome;
        if (!settle_doubts(screening, fault))
            return FAILED;

        GradientRange extremes[MOST_GROUPS];
        active_extremes(&smo->active, extremes);
        smo->fit->gap = fmax(extremes->highest_falling - extremes->lowest_rising, 0);
        if (smo->fit->gap < smo->task->tolerance) {
            memcpy(smo->dual.f, smo->active.f, rows * sizeof *smo->dual.f);
            smo->fit->sum_doubt = screening->doubt;
            return SOLVED;
        }
    }
    smo->fit->precision = ACCEL_INT8;
    return IMPRECISE;
}

Outcome attempt_screened(Smo *smo, Fault *fault)
{
    size_t rows = smo->dual.variables.rows;
    if ((double)count_vectors(&smo->dual.variables) > MOST_GUESSED_SHARE * (double)rows)
        return fit_vectors(smo, fault);
    AUTO_FREE bool *near = TRY_ARRAY(bool, rows, fault);
    AUTO_FREE double *rough_f = TRY_ARRAY(double, rows, fault);
    if (!near || !rough_f)
        return FAILED;
    smo->fit->precision = ACCEL_INT8;
    Outcome outcome = attempt_begin(smo, fault);
    smo->tolerance = fmax(ROUGH_GAP, smo->task->tolerance);
    if (outcome == SOLVED)
        outcome = fit_roughly(smo, fault);
    smo->tolerance = smo->task->tolerance;
    if (outcome == SOLVED)
        outcome = screen(&(Screening){smo, .near = near, .rough_f = rough_f}, fault);
    attempt_end(smo);
    return outcome == IMPRECISE && smo->mostly_vectors ? fit_vectors(smo, fault) : outcome;
}
