#include "core/solver/smo/screening.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/solver/smo/finer_sums.h"
#include "core/solver/smo/host_sums.h"
#include "core/solver/smo/rough_fit.h"
#include "core/solver/smo/suspects.h"

enum {
    MOST_PASSES = 2,
    MOST_ROWS_IN_FLOATS = 11000, /* whose kernel matrix a CPU can keep */
};

static const double MOST_DOUBT = 1; /* the margin itself */
/* Of the rows that are vectors already, as in a fold that begins at the whole model. */
static const double MOST_GUESSED_SHARE = 0.6;
/* Rows farther out in the doubt hardly ever become vectors. */
static const double NEAR_DOUBT_SHARE = 0.4;

typedef struct {
    Smo *smo; /* in the rough fit's precision, with every row active */
    RoughFit rough;
    double doubt; /* how far its f may be from the truth */
    /* By position: */
    bool *near;
    double *rough_f;
} Screening;

/* For rows that are mostly vectors. Where many of those are free, the host's correction of 16 bits
 * would compute most values a second time. */
static Outcome fit_vectors(Smo *smo, Fault *fault)
{
    const AccelDual *dual = &smo->dual.variables;
    bool floats = gram_is_on_host(smo->gram) &&
                  5 * dual_count_free(dual) > 2 * dual_count_vectors(dual) &&
                  dual->rows <= MOST_ROWS_IN_FLOATS;
    AccelPrecision before = smo->fit->precision;
    smo->fit->precision = floats ? ACCEL_FLOAT32 : gram_finer(smo->gram, ACCEL_INT8);
    smo->sums_are_lent &= smo->fit->precision == before;
    smo->mostly_vectors = true;
    smo->saved = (SnapshotReader){0};
    Outcome outcome = attempt_whole(smo, fault);
    smo->sums_are_lent = false;
    return outcome;
}

/* The host checks the rows beyond this range afterwards. A card fits every doubtful row, which is
 * quicker than loading some a second time. */
static GradientRange near_range(const Screening *screening)
{
    double window = gram_is_on_host(screening->smo->gram)
                        ? fmax(NEAR_DOUBT_SHARE * screening->doubt, ROUGH_GAP)
                        : screening->doubt + 2 * ROUGH_GAP;
    return range_widened(screening->rough.margin, window);
}

/* While beta is still the rough fit's, so are the sums with which this fit can begin. */
static Outcome fit_near_rows(const Screening *screening, bool beta_is_rough, Fault *fault)
{
    Smo *smo = screening->smo;
    size_t count = active_mark_near(&smo->active, near_range(screening), screening->near);
    Smo part = {smo->gram,
                smo->task,
                smo->fit,
                smo->meter,
                .tolerance = smo->task->tolerance,
                .sums_are_lent = beta_is_rough};
    Outcome outcome = FAILED;
    if (dual_init_part(&part.dual, &smo->dual, screening->near, count, fault)) {
        for (size_t p = 0; p < count; p++)
            part.dual.f[p] = screening->rough_f[part.dual.position[p]];
        outcome = attempt_finer(&part, fit_vectors(&part, fault), fault);
        dual_update_whole(&part.dual);
    }
    smo->meter = part.meter;
    dual_clear(&part.dual);
    return outcome;
}

/* How far the near rows' f has moved shows how far another's may have. But a new vector has moved
 * by its own violation, and its neighbours move less. */
static void raise_doubt(Screening *screening)
{
    const Dual *dual = &screening->smo->dual;
    for (size_t p = 0; p < dual->variables.rows; p++) {
        double move = screening->near[p] ? fabs(dual->f[p] - screening->rough_f[p]) : 0;
        double own = dual->variables.beta[p] != 0 ? screening->rough.violation : 0;
        screening->doubt = fmax(screening->doubt, MANY_ROWS_SAFETY * move - own);
    }
}

/* Gives the near rows their exact f, and so too any other whose doubt could hide a violation. */
static bool settle_doubts(const Screening *screening, Fault *fault)
{
    Smo *smo = screening->smo;
    size_t rows = smo->active.count, count = 0;
    double *f = smo->active.f;
    for (size_t p = 0; p < rows; p++)
        f[p] = screening->near[p] ? smo->dual.f[p] : screening->rough_f[p];
    AUTO_FREE bool *doubtful = TRY_ARRAY(bool, rows, fault);
    if (!doubtful)
        return false;
    active_mark_near(&smo->active, range_widened(active_range(&smo->active), screening->doubt),
                     doubtful);
    for (size_t p = 0; p < rows; p++)
        count += doubtful[p] &= !screening->near[p];
    if (count == 0)
        return true;
    double doubt;
    return finer_sums(smo->gram, &smo->meter, &smo->dual, doubtful,
                      FINER_DOUBT_SHARE * smo->tolerance, f, &doubt, fault) &&
           (isfinite(doubt) ||
            host_sums(smo->gram, &smo->meter, &smo->dual, ACCEL_FLOAT32, doubtful, f, fault));
}

static Outcome screen(Screening *screening, Fault *fault)
{
    Smo *smo = screening->smo;
    size_t rows = smo->active.count;
    if (!suspects_doubt(smo->gram, &smo->active, smo->task->seed, &screening->doubt, fault))
        return FAILED;
    screening->doubt = fmax(screening->doubt, screening->rough.violation);
    attempt_leave_device(smo);
    memcpy(screening->rough_f, smo->active.f, rows * sizeof *screening->rough_f);
    for (size_t pass = 0; pass < MOST_PASSES && screening->doubt <= MOST_DOUBT; pass++) {
        Outcome outcome = fit_near_rows(screening, pass == 0, fault);
        if (outcome != SOLVED)
            return outcome;
        raise_doubt(screening);
        if (!settle_doubts(screening, fault))
            return FAILED;

        screening->rough.margin = active_range(&smo->active);
        smo->fit->gap = range_gap(&screening->rough.margin);
        if (smo->fit->gap < smo->task->tolerance) {
            memcpy(smo->dual.f, smo->active.f, rows * sizeof *smo->dual.f);
            smo->fit->screened = true;
            return SOLVED;
        }
    }
    smo->fit->precision = ACCEL_INT8;
    return IMPRECISE;
}

Outcome attempt_screened(Smo *smo, const Pilot *pilot, Fault *fault)
{
    size_t rows = smo->dual.variables.rows;
    if ((double)dual_count_vectors(&smo->dual.variables) > MOST_GUESSED_SHARE * (double)rows)
        return fit_vectors(smo, fault);
    AUTO_FREE bool *near = TRY_ARRAY(bool, rows, fault);
    AUTO_FREE double *rough_f = TRY_ARRAY(double, rows, fault);
    if (!near || !rough_f)
        return FAILED;
    Screening screening = {smo, .near = near, .rough_f = rough_f};
    Outcome outcome = attempt_begin(smo, fault);
    if (outcome == SOLVED)
        outcome = rough_fit(smo, pilot, &screening.rough, fault);
    if (outcome == SOLVED)
        outcome = screen(&screening, fault);
    else
        smo->fit->precision = ACCEL_INT8; /* so that 16 bits come next */
    attempt_end(smo);
    return outcome == IMPRECISE && smo->mostly_vectors ? fit_vectors(smo, fault) : outcome;
}
