/* Checks a device's sums against the host's, and tells rounding from a fault. */
#include "core/base/memory.h"
#include "core/gram/decay_table.h"
#include "core/gram/exact.h"
#include "core/gram/gram_private.h"
#include "core/gram/kernel_functions.h"

/* An error in f widens the true gap by up to twice as much. */
static const double HARMLESS_SHARE = 0.5;
/* An outlier's f may be huge. Its last digits decide nothing, however large they are. */
static const double LAST_DIGITS = 1e-12;
/* Rounding builds up over a fit's many updates, but never to so many times the worst for one. */
static const double MOST_ROUNDING = 1000;

static void sum_precomputed(const Gram *gram, const AuditClaim *claim, double *sums)
{
    for (size_t v = 0; v < claim->vector_count; v++)
        for (size_t r = 0; r < claim->count; r++)
            sums[r] += claim->coef[v] * reference_kernel(&gram->kernel, &gram->x, claim->vectors[v],
                                                         &gram->x, claim->rows[r]);
}

static double total_size(const AuditClaim *claim)
{
    return sum_of_sizes(claim->coef, claim->vector_count);
}

bool gram_largest_error(const Gram *gram, const AuditClaim *claim, double *error, Fault *fault)
{
    AUTO_FREE double *sums = TRY_ZEROS(double, claim->count, fault);
    if (!sums)
        return false;
    const Expansion expansion = {&gram->x, gram->norm, claim->vectors, claim->coef, .outputs = 1};
    if (gram->kernel.type == ACCEL_PRECOMPUTED)
        sum_precomputed(gram, claim, sums);
    else if (!exact_sums(&gram->kernel, &expansion, claim->vector_count, claim->rows, claim->count,
                         gram_threads(gram, 100.0 * claim->vector_count), sums))
        return fault_no_memory(fault);

    double own_error = gram->kernel.type == ACCEL_RBF ? DECAY_ERROR * total_size(claim) : 0;
    *error = 0;
    for (size_t r = 0; r < claim->count; r++) {
        double allowed =
            own_error + LAST_DIGITS * fabs(claim->f[r]) + (claim->doubt ? claim->doubt[r] : 0);
        double excess = fabs(sums[r] - claim->f[r]) - allowed;
        *error = isfinite(excess) ? fmax(*error, excess) : INFINITY;
    }
    return true;
}

static bool rounding_explains(const Gram *gram, const AuditClaim *claim, double error)
{
    if (claim->precision == ACCEL_INT16)
        return true;
    double total = total_size(claim);
    if (claim->precision == ACCEL_FLOAT32 && !(isfinite(error) && gram_suits_float32(gram)))
        return true;
    return !(error > MOST_ROUNDING * gram_rounding(gram, claim->precision) * total + claim->drift);
}

AuditVerdict gram_audit(const Gram *gram, const AuditClaim *claim, double *error, Fault *fault)
{
    if (!gram_largest_error(gram, claim, error, fault))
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
