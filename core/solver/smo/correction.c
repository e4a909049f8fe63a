#include "core/solver/smo/correction.h"

#include "core/base/memory.h"
#include "core/solver/smo/finer_sums.h"
#include "core/solver/smo/host_sums.h"
#include "core/solver/smo/suspects.h"

enum {
    MOST_LOOKS = 32,
    /* In rounds; the later watches come at twice as many each time. A card's rounds are quick. */
    FIRST_HOST_WATCH = 64,
    FIRST_WATCH = 256,
};

/* In tolerances. A larger doubt marks an ill-conditioned problem, on which the rounding slows the
 * rounds and one correction is not enough. The host's 16 bits save so little that they bear least.
 */
static const double MOST_HOST_DOUBT = 24, MOST_DOUBT = 500;
/* Correcting the support vectors so often would cost more than the cheap values save. */
static const double MOST_CORRECTIONS = 4;
/* In tolerances. With a larger doubt, a device's finer sums would hardly serve. */
static const double MOST_DOUBT_FOR_FINER = 2;

bool correction_init(Correction *correction, Gram *gram, ActiveRows *active,
                     AccelPrecision precision, uint64_t seed, Fault *fault)
{
    size_t rows = active->dual->variables.rows;
    *correction = (Correction){gram,
                               active,
                               precision,
                               seed,
                               .coef = NEW_ARRAY(double, rows),
                               .exact_at = NEW_ARRAY(double, rows)};
    return (correction->coef && correction->exact_at) || fault_no_memory(fault);
}

void correction_clear(Correction *correction)
{
    free(correction->coef);
    free(correction->exact_at);
    *correction = (Correction){0};
}

double correction_doubt(const Correction *correction, size_t position)
{
    return correction->rate * (correction->distance - correction->exact_at[position]);
}

/* Returns how many support vectors there are. */
static size_t measure_distance(Correction *correction)
{
    const AccelDual *dual = &correction->active->dual->variables;
    double squares = 0;
    size_t vectors = 0;
    for (size_t p = 0; p < dual->rows; p++) {
        double coef = dual_coef(dual, p), move = coef - correction->coef[p];
        squares += move * move;
        vectors += coef != 0;
        correction->coef[p] = coef;
    }
    correction->distance += sqrt(squares);
    return vectors;
}

static CorrectionOutcome sample_doubt(const Correction *correction, double tolerance, double *doubt,
                                      Fault *fault)
{
    if (!suspects_doubt(correction->gram, correction->active, correction->seed, doubt, fault))
        return CORRECTION_FAILED;
    bool host = correction->precision == ACCEL_INT16 && gram_is_on_host(correction->gram);
    return *doubt <= (host ? MOST_HOST_DOUBT : MOST_DOUBT) * tolerance ? CORRECTION_NEEDLESS
                                                                       : CORRECTION_FUTILE;
}

bool correction_watch_due(const Correction *correction, uint64_t rounds)
{
    uint64_t first = gram_is_on_host(correction->gram) ? FIRST_HOST_WATCH : FIRST_WATCH;
    return !correction->sampled && rounds >= first && (rounds & (rounds - 1)) == 0;
}

CorrectionOutcome correction_watch(Correction *correction, double tolerance, Fault *fault)
{
    return active_read(correction->active, fault)
               ? sample_doubt(correction, tolerance, &(double){0}, fault)
               : CORRECTION_FAILED;
}

/* Lists the places of the active rows that may be in a violating pair, now or once the gap has
 * closed, and whose doubt would not fit in the room that the rounds leave. */
static size_t find_doubtful(const Correction *correction, double tolerance, uint32_t *places)
{
    const ActiveRows *active = correction->active;
    GradientRange extremes[MOST_GROUPS], widened[MOST_GROUPS];
    active_extremes(active, extremes);
    size_t count = 0;
    for (size_t a = 0; a < active->count; a++) {
        double doubt = correction_doubt(correction, active->order[a]);
        if (2 * doubt <= (1 - CORRECTED_GAP_SHARE) * tolerance)
            continue;
        for (size_t g = 0; g < MOST_GROUPS; g++)
            widened[g] = range_widened(extremes[g], 2 * doubt);
        if (!active_at_rest(active, widened, a))
            places[count++] = a;
    }
    return count;
}

/* From the device if it can be exact enough, and otherwise from the host. */
static bool better_sums(const Correction *correction, const bool *wanted, double tolerance,
                        double *f, double *doubt, Fault *fault)
{
    Gram *gram = correction->gram;
    const ActiveRows *active = correction->active;
    if (correction->precision == ACCEL_INT16 &&
        correction->rate * correction->distance <= MOST_DOUBT_FOR_FINER * tolerance) {
        if (!finer_sums(gram, active->meter, active->dual, wanted, FINER_DOUBT_SHARE * tolerance, f,
                        doubt, fault))
            return false;
        if (isfinite(*doubt))
            return true;
    }
    *doubt = 0;
    return host_sums(gram, active->meter, active->dual, gram_finer(gram, correction->precision),
                     wanted, f, fault);
}

static bool correct(Correction *correction, const uint32_t *places, size_t count, double tolerance,
                    Fault *fault)
{
    ActiveRows *active = correction->active;
    const Dual *dual = active->dual;
    AUTO_FREE bool *wanted = TRY_ZEROS(bool, dual->variables.rows, fault);
    AUTO_FREE double *exact = TRY_ZEROS(double, dual->variables.rows, fault);
    if (!wanted || !exact)
        return false;
    for (size_t i = 0; i < count; i++)
        wanted[active->order[places[i]]] = true;
    double doubt;
    if (!better_sums(correction, wanted, tolerance, exact, &doubt, fault))
        return false;

    for (size_t i = 0; i < count; i++) {
        size_t position = active->order[places[i]];
        double error = exact[position] - active->f[places[i]];
        if (correction->exact_at[position] == 0)
            correction->rate =
                fmax(correction->rate, MANY_ROWS_SAFETY * fabs(error) / correction->distance);
        active->offset[position] += error;
        correction->exact_at[position] = correction->distance - doubt / correction->rate;
    }
    correction->corrected += count;
    return true;
}

CorrectionOutcome correction_look(Correction *correction, double tolerance, Fault *fault)
{
    size_t vectors = measure_distance(correction);
    AUTO_FREE uint32_t *places = TRY_ARRAY(uint32_t, correction->active->count, fault);
    if (!places)
        return CORRECTION_FAILED;
    correction->looks++;
    if (!correction->sampled && correction->distance > 0) {
        double doubt;
        CorrectionOutcome outcome = sample_doubt(correction, tolerance, &doubt, fault);
        if (outcome != CORRECTION_NEEDLESS)
            return outcome;
        correction->rate = doubt / correction->distance;
        correction->sampled = true;
    }
    size_t count = find_doubtful(correction, tolerance, places);
    if (count == 0)
        return CORRECTION_NEEDLESS;
    if (correction->looks > MOST_LOOKS ||
        (double)correction->corrected > MOST_CORRECTIONS * (double)vectors)
        return CORRECTION_FUTILE;
    return correct(correction, places, count, tolerance, fault) ? CORRECTION_MADE
                                                                : CORRECTION_FAILED;
}
