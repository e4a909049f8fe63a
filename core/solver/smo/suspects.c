#include "core/solver/smo/suspects.h"

#include "core/base/memory.h"
#include "core/base/random.h"

enum {
    AUDITED_STRETCHES = 5,
    ROWS_FOR_EACH_AUDITED = 512,
    MOST_AUDITED = 8 * AUDIT_ROWS,
};

/* The rows whose f matters most, or is likeliest to be wrong. */
typedef enum {
    WORST_RISING,
    WORST_FALLING,
    LONGEST,
    SUSPICION_COUNT,
} Suspicion;

static double suspicion_of(const Solution *solution, size_t position, Suspicion kind)
{
    if (kind == LONGEST)
        return solution->gram->norm[solution->dual->rows[position]];
    const AccelDual *dual = &solution->dual->variables;
    double worst = -INFINITY, sign = kind == WORST_RISING ? -1 : 1;
    for (size_t v = position; v < dual->halves * dual->rows; v += dual->rows)
        if (sign < 0 ? dual->beta[v] < dual->upper[v] : dual->beta[v] > dual->lower[v])
            worst = fmax(worst, sign * (solution->f[position] - dual->target[v]));
    return worst;
}

static size_t prime_suspect(const Solution *solution, size_t begin, size_t end, Suspicion kind)
{
    size_t suspect = begin;
    double highest = -INFINITY;
    for (size_t p = begin; p < end; p++) {
        double suspicion = suspicion_of(solution, p, kind);
        if (suspicion > highest) {
            highest = suspicion;
            suspect = p;
        }
    }
    return suspect;
}

/* Suspects of each kind from a few stretches of the rows, and then random rows. */
static size_t choose_audited(const Solution *solution, uint64_t seed,
                             uint32_t positions[MOST_AUDITED])
{
    size_t rows = solution->dual->variables.rows, count = 0;
    if (rows <= AUDIT_ROWS) {
        for (; count < rows; count++)
            positions[count] = count;
        return count;
    }
    for (size_t s = 0; s < AUDITED_STRETCHES; s++)
        for (Suspicion kind = 0; kind < SUSPICION_COUNT; kind++)
            positions[count++] = prime_suspect(solution, rows * s / AUDITED_STRETCHES,
                                               rows * (s + 1) / AUDITED_STRETCHES, kind);
    size_t wanted = (1 + rows / ROWS_FOR_EACH_AUDITED / AUDIT_ROWS) * AUDIT_ROWS;
    for (Random random = {seed}; count < wanted && count < MOST_AUDITED; count++)
        positions[count] = random_below(&random, rows);
    return count;
}

AuditVerdict solution_audit(const Solution *solution, uint64_t seed, Fit *fit, Fault *fault)
{
    const Dual *dual = solution->dual;
    AUTO_FREE uint32_t *vectors = TRY_ARRAY(uint32_t, dual->variables.rows, fault);
    AUTO_FREE double *coef = TRY_ARRAY(double, dual->variables.rows, fault);
    if (!vectors || !coef)
        return AUDIT_FAILED;
    uint32_t rows[MOST_AUDITED];
    double f[MOST_AUDITED];
    AuditClaim claim = {.rows = rows,
                        .f = f,
                        .count = choose_audited(solution, seed, rows),
                        .vectors = vectors,
                        .coef = coef,
                        .precision = fit->precision,
                        .tolerance = solution->tolerance};
    for (size_t i = 0; i < claim.count; i++) {
        f[i] = solution->f[rows[i]];
        rows[i] = dual->rows[rows[i]];
    }
    for (size_t p = 0; p < dual->variables.rows; p++) {
        vectors[claim.vector_count] = dual->rows[p];
        coef[claim.vector_count] = dual_coef(&dual->variables, p);
        claim.vector_count += coef[claim.vector_count] != 0;
    }
    fit->audit_rows = claim.count;
    return gram_audit(solution->gram, &claim, &fit->audit_error, fault);
}
