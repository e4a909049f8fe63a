#include "core/solver/smo/pilot.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/gram/gram_device.h"

enum {
    /* With fewer rows, or narrower ones, kernel rows are too cheap to be worth saving. */
    LEAST_ROWS = 30000,
    LEAST_ROW_VALUES = 48,
    ROWS_FOR_EACH_SAMPLED = 24,
    MOST_STEPS_FOR_EACH_ROW = 2,
    /* Vectors that go straight to their bounds seldom move again, so they meet each row only about
     * once without a pilot. */
    LEAST_STEPS_FOR_EACH_BOUNDED = 2,
};

static const double PILOT_GAP = 0.5;
/* Of the sample. With more vectors, its margin misses too many of the whole problem's. */
static const double MOST_VECTOR_SHARE = 1.0 / 3;

static bool may_pay(const Smo *smo)
{
    const AccelDual *dual = &smo->dual.variables;
    return smo->task->type == SVM_C_SVC && accel_rounds_rows(smo->fit->precision) &&
           dual->rows >= LEAST_ROWS &&
           smo->gram->nonzeros >= LEAST_ROW_VALUES * smo->gram->x.rows &&
           smo->meter.progress.iterations == 0 && dual_count_vectors(dual) == 0;
}

static bool is_useful(const AccelDual *dual, uint64_t steps)
{
    size_t vectors = dual_count_vectors(dual);
    return vectors > 0 && (double)vectors <= MOST_VECTOR_SHARE * (double)dual->rows &&
           steps > LEAST_STEPS_FOR_EACH_BOUNDED * (vectors - dual_count_free(dual));
}

static Outcome fit_sample(Smo *sample, Pilot *pilot, Fault *fault)
{
    const AccelDual *dual = &sample->dual.variables;
    Outcome outcome = attempt_begin(sample, fault);
    attempt_allow_steps(sample, MOST_STEPS_FOR_EACH_ROW * dual->rows);
    if (outcome == SOLVED)
        outcome = attempt_close_gap(sample, fault);
    if (outcome == SOLVED) {
        GradientRange margin = active_range(&sample->active);
        *pilot = (Pilot){is_useful(dual, sample->meter.progress.iterations), range_middle(&margin)};
    }
    attempt_end(sample);
    return outcome;
}

bool pilot_fit(Smo *smo, Pilot *pilot, Fault *fault)
{
    *pilot = (Pilot){0};
    if (!may_pay(smo))
        return true;
    size_t rows = smo->dual.variables.rows, count = 0;
    AUTO_FREE bool *sampled = TRY_ARRAY(bool, rows, fault);
    if (!sampled)
        return false;
    Random random = {smo->task->seed};
    for (size_t p = 0; p < rows; p++)
        count += sampled[p] = random_below(&random, ROWS_FOR_EACH_SAMPLED) == 0;

    FitTask unsaved = *smo->task;
    unsaved.keeper = NULL;
    Smo sample = {smo->gram, &unsaved, smo->fit, smo->meter, .tolerance = PILOT_GAP};
    bool fitted = dual_init_part(&sample.dual, &smo->dual, sampled, count, fault) &&
                  fit_sample(&sample, pilot, fault) != FAILED;
    if (pilot->useful)
        dual_update_whole(&sample.dual);
    smo->meter = sample.meter;
    dual_clear(&sample.dual);
    return fitted;
}
