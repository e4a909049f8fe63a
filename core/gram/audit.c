/* Checks a device's sums against the host's, and tells rounding from a fault. */
#include "core/base/memory.h"
#include "core/gram/exact.h"
#include "core/gram/gram_private.h"
#include "core/gram/kernel_functions.h"

/* The vectors are summed in a fixed number of parts, whatever the number of threads. */
enum {
    PARTS = 16
};

/* An error in f widens the true gap by up to twice as much. */
static const double HARMLESS_SHARE = 0.5;
/* An outlier's f may be huge. Its last digits decide nothing, however large they are. */
static const double LAST_DIGITS = 1e-12;
/* Rounding builds up over a fit's many updates, but never to so many times the worst for one. */
static const double MOST_ROUNDING = 1000;

static bool sum_parts(const Gram *gram, const AuditClaim *claim, const uint32_t *rows, size_t count,
                      double sums[PARTS][EXACT_ROWS])
{
    const Expansion expansion = {&gram->x, gram->norm, claim->vectors, claim->coef, .outputs = 1};
    const ColumnMap same_columns = {0};
    bool filled = true;
#pragma omp parallel num_threads(gram_threads(gram, 100.0 * claim->vector_count))                  \
    reduction(&& : filled)
    {
        ExactPanel panel = exact_panel(&gram->kernel, &same_columns, gram->x.columns);
        filled = exact_fill(&panel, &gram->x, rows, count);
#pragma omp for
        for (size_t part = 0; part < PARTS; part++)
            if (filled)
                exact_sum(&panel, &expansion, claim->vector_count * part / PARTS,
                          claim->vector_count * (part + 1) / PARTS, &sums[part]);
        exact_panel_clear(&panel);
    }
    return filled;
}

static void sum_precomputed(const Gram *gram, const AuditClaim *claim, const uint32_t *rows,
                            size_t count, double sums[EXACT_ROWS])
{
    for (size_t v = 0; v < claim->vector_count; v++)
        for (size_t r = 0; r < count; r++)
            sums[r] += claim->coef[v] * reference_kernel(&gram->kernel, &gram->x, claim->vectors[v],
                                                         &gram->x, rows[r]);
}

static bool largest_error(const Gram *gram, const AuditClaim *claim, double *error, Fault *fault)
{
    *error = 0;
    for (size_t first = 0; first < claim->count; first += EXACT_ROWS) {
        size_t count = claim->count - first < EXACT_ROWS ? claim->count - first : EXACT_ROWS;
        double sums[PARTS][EXACT_ROWS] = {0};
        if (gram->kernel.type == ACCEL_PRECOMPUTED)
            sum_precomputed(gram, claim, claim->rows + first, count, sums[0]);
        else if (!sum_parts(gram, claim, claim->rows + first, count, sums))
            return fault_no_memory(fault);

        for (size_t r = 0; r < count; r++) {
            double difference = -claim->f[first + r];
            for (size_t part = 0; part < PARTS; part++)
                difference += sums[part][r];
            difference = fabs(difference) - LAST_DIGITS * fabs(claim->f[first + r]);
            *error = isfinite(difference) ? fmax(*error, difference) : INFINITY;
        }
    }
    return true;
}

static bool rounding_explains(const Gram *gram, const AuditClaim *claim, double error)
{
    double total = 0;
    for (size_t v = 0; v < claim->vector_count; v++)
        total += fabs(claim->coef[v]);
    if (claim->precision == ACCEL_FLOAT32 && !(isfinite(error) && gram_suits_float32(gram)))
        return true;
    return !(error > MOST_ROUNDING * gram_rounding(gram, claim->precision) * total + claim->drift);
}

AuditVerdict gram_audit(const Gram *gram, const AuditClaim *claim, double *error, Fault *fault)
{
    if (!largest_error(gram, claim, error, fault))
        return AUDIT_FAILED;
    if (*error <= HARMLESS_SHARE * claim->tolerance)
        return AUDIT_PASSED;

    if (!rounding_explains(gram, claim, *error)) {
        fault_set(fault, ERR_AUDIT_FAILED,
                  "a sum from %s is off by %.3g, which rounding does not explain",
                  gram->accel->info.id, *error);
        return AUDIT_FAILED;
    }
    if (gram_may_refine(gram, claim->precision))
        return AUDIT_REFINE;

    bool float32 = claim->precision == ACCEL_FLOAT32;
    fault_set(fault, ERR_PRECISION_LOST,
              "%s rounding moved a sum by %.3g, too much for a tolerance of %.3g",
              float32 ? "float32" : "float64", *error, claim->tolerance);
    fault_advise(
        fault,
        float32
            ? "Use precision \"auto\" or \"float64\"."
            : "Scale the features, bring c and the weights nearer to 1, or raise the tolerance.");
    return AUDIT_FAILED;
}
