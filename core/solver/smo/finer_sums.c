#include "core/solver/smo/finer_sums.h"

#include "accel/sizes.h"
#include "core/base/memory.h"
#include "core/solver/smo/suspects.h"

enum {
    LEAST_ROWS = 128 /* the host sums fewer in less time than a device takes to load */
};

typedef struct {
    const Dual *dual;
    bool *chosen; /* by row of the matrix: it is wanted, or a vector */
    size_t count, vector_count;
    uint32_t *positions; /* the wanted ones */
    double *f;           /* of those */
    uint32_t *vectors;
    double *coef;
} Sums;

static void list_rows(Sums *sums, const bool *wanted)
{
    for (size_t p = 0; p < sums->dual->variables.rows; p++) {
        double coef = dual_coef(&sums->dual->variables, p);
        sums->chosen[sums->dual->rows[p]] |= wanted[p] || coef != 0;
        sums->positions[sums->count] = p;
        sums->count += wanted[p];
        sums->vectors[sums->vector_count] = sums->dual->rows[p];
        sums->coef[sums->vector_count] = coef;
        sums->vector_count += coef != 0;
    }
}

static bool sum(const Sums *sums, Meter *meter, AccelData *data, Fault *fault)
{
    const AccelPlugin *plugin = meter->plugin;
    AccelError error;
    AccelProblem *problem =
        plugin->problem(data, sums->dual->rows, sums->dual->variables.rows, &error);
    if (!problem)
        return fault_from_accel(fault, &error);
    bool summed = (plugin->activate(problem, sums->positions, sums->count, &error) ||
                   fault_from_accel(fault, &error)) &&
                  meter_apply(meter, problem, sums->count, sums->vectors, sums->coef,
                              sums->vector_count, fault) &&
                  (plugin->read(problem, sums->f, &error) || fault_from_accel(fault, &error));
    plugin->release(problem);
    return summed;
}

static bool sample_doubt(const Sums *sums, const Gram *gram, double *doubt, Fault *fault)
{
    uint32_t rows[AUDIT_ROWS];
    double f[AUDIT_ROWS];
    const AuditClaim claim = {rows,          f,          smaller(sums->count, AUDIT_ROWS),
                              sums->vectors, sums->coef, .vector_count = sums->vector_count};
    for (size_t s = 0; s < claim.count; s++) {
        size_t i = s * sums->count / claim.count;
        rows[s] = sums->dual->rows[sums->positions[i]];
        f[s] = sums->f[i];
    }
    if (!gram_largest_error(gram, &claim, doubt, fault))
        return false;
    *doubt *= SAMPLE_SAFETY;
    return true;
}

bool finer_sums(Gram *gram, Meter *meter, const Dual *dual, const bool *wanted, double most_doubt,
                double *f, double *doubt, Fault *fault)
{
    *doubt = INFINITY;
    if (!meter->plugin->load_finer)
        return true;
    size_t rows = dual->variables.rows;
    AUTO_FREE bool *chosen = TRY_ZEROS(bool, gram->x.rows, fault);
    AUTO_FREE uint32_t *numbers = TRY_ARRAY(uint32_t, 2 * rows, fault);
    AUTO_FREE double *reals = TRY_ARRAY(double, 2 * rows, fault);
    const AccelData *coarse = gram_data(gram, ACCEL_INT16, fault);
    if (!chosen || !numbers || !reals || !coarse)
        return false;
    Sums sums = {dual, chosen, .positions = numbers, reals, numbers + rows, reals + rows};
    list_rows(&sums, wanted);
    if (sums.count < LEAST_ROWS)
        return true;

    AccelError error;
    AccelData *data = meter->plugin->load_finer(coarse, chosen, &error);
    if (!data)
        return error.status == ACCEL_UNSUPPORTED || fault_from_accel(fault, &error);
    bool summed = sum(&sums, meter, data, fault) && sample_doubt(&sums, gram, doubt, fault);
    meter->plugin->unload(data);
    if (*doubt > most_doubt)
        *doubt = INFINITY;
    for (size_t i = 0; summed && i < sums.count; i++)
        f[sums.positions[i]] = sums.f[i];
    return summed;
}
