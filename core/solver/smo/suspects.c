#include "core/solver/smo/suspects.h"

#include "core/base/memory.h"
#include "core/base/random.h"

enum {
    AUDITED_STRETCHES = 5,
    ROWS_FOR_EACH_AUDITED = 512,
};

/* The rows whose f matters most, or is likeliest to be wrong. */
typedef enum {
    WORST_RISING,
    WORST_FALLING,
    LONGEST,
    SUSPICION_COUNT,
} Suspicion;

static double suspicion_of(const Gram *gram, const ActiveRows *active, size_t a, Suspicion kind)
{
    if (kind == LONGEST)
        return gram->norm[active->dual->rows[active->order[a]]];
    const AccelDual *dual = &active->dual->variables;
    double worst = -INFINITY, sign = kind == WORST_RISING ? -1 : 1;
    for (size_t v = active->order[a]; v < dual->halves * dual->rows; v += dual->rows) {
        double key = sign * (active->f[a] - dual->target[v]);
        if (key > worst &&
            (sign < 0 ? dual->beta[v] < dual->upper[v] : dual->beta[v] > dual->lower[v]))
            worst = key;
    }
    return worst;
}

static size_t prime_suspect(const Gram *gram, const ActiveRows *active, size_t stretch,
                            Suspicion kind)
{
    size_t suspect = active->count * stretch / AUDITED_STRETCHES;
    size_t end = active->count * (stretch + 1) / AUDITED_STRETCHES;
    double highest = -INFINITY;
    for (size_t a = suspect; a < end; a++) {
        double suspicion = suspicion_of(gram, active, a, kind);
        if (suspicion > highest) {
            highest = suspicion;
            suspect = a;
        }
    }
    return suspect;
}

/* Suspects of each kind from a few stretches of the rows, and then random rows. */
static size_t choose_places(const Gram *gram, const ActiveRows *active, uint64_t seed,
                            uint32_t places[MOST_SUSPECTS])
{
    size_t rows = active->count, count = 0;
    if (rows <= AUDIT_ROWS) {
        for (; count < rows; count++)
            places[count] = count;
        return count;
    }
    count = (size_t)AUDITED_STRETCHES * SUSPICION_COUNT;
#pragma omp parallel for num_threads(active_threads(active))
    for (size_t s = 0; s < count; s++)
        places[s] = prime_suspect(gram, active, s / SUSPICION_COUNT, s % SUSPICION_COUNT);
    size_t wanted = (1 + rows / ROWS_FOR_EACH_AUDITED / AUDIT_ROWS) * AUDIT_ROWS;
    for (Random random = {seed}; count < wanted && count < MOST_SUSPECTS; count++)
        places[count] = random_below(&random, rows);
    return count;
}

bool suspects_choose(Suspects *suspects, const Gram *gram, const ActiveRows *active, uint64_t seed,
                     Fault *fault)
{
    const Dual *dual = active->dual;
    suspects->vectors = TRY_ARRAY(uint32_t, dual->variables.rows, fault);
    suspects->coef = TRY_ARRAY(double, dual->variables.rows, fault);
    if (!suspects->vectors || !suspects->coef)
        return false;
    uint32_t places[MOST_SUSPECTS];
    AuditClaim *claim = &suspects->claim;
    *claim = (AuditClaim){.rows = suspects->rows,
                          .f = suspects->f,
                          .count = choose_places(gram, active, seed, places),
                          .vectors = suspects->vectors,
                          .coef = suspects->coef};
    for (size_t i = 0; i < claim->count; i++) {
        suspects->position[i] = active->order[places[i]];
        suspects->rows[i] = dual->rows[suspects->position[i]];
        suspects->f[i] = active->f[places[i]];
    }
    for (size_t p = 0; p < dual->variables.rows; p++) {
        suspects->vectors[claim->vector_count] = dual->rows[p];
        suspects->coef[claim->vector_count] = dual_coef(&dual->variables, p);
        claim->vector_count += suspects->coef[claim->vector_count] != 0;
    }
    return true;
}

void suspects_clear(Suspects *suspects)
{
    free(suspects->vectors);
    free(suspects->coef);
}

bool suspects_doubt(const Gram *gram, const ActiveRows *active, uint64_t seed, double *doubt,
                    Fault *fault)
{
    AUTO_SUSPECTS sample = {0};
    if (!suspects_choose(&sample, gram, active, ~seed, fault) ||
        !gram_largest_error(gram, &sample.claim, doubt, fault))
        return false;
    *doubt *= SAMPLE_SAFETY;
    return true;
}
