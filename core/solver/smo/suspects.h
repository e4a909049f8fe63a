/* Chooses the rows of an SMO solution whose f the host checks. */
#pragma once

#include "core/gram/gram_device.h"
#include "core/solver/smo/active.h"

enum {
    MOST_SUSPECTS = 8 * AUDIT_ROWS
};

/* Starts as {0}. */
typedef struct {
    AuditClaim claim; /* but for its precision and tolerance */
    uint32_t position[MOST_SUSPECTS];
    uint32_t rows[MOST_SUSPECTS];
    double f[MOST_SUSPECTS];
    uint32_t *vectors;
    double *coef;
} Suspects;

/* Chooses among the active rows, by f as last read. */
MUST_CHECK bool suspects_choose(Suspects *suspects, const Gram *gram, const ActiveRows *active,
                                uint64_t seed, Fault *fault);
void suspects_clear(Suspects *suspects);

/* A doubt is so many times the largest error in a small sample, or among many rows. */
#define SAMPLE_SAFETY 4
#define MANY_ROWS_SAFETY 2

/* How far any active row's f may be from the truth, by a sample that differs from the audit's. */
MUST_CHECK bool suspects_doubt(const Gram *gram, const ActiveRows *active, uint64_t seed,
                               double *doubt, Fault *fault);

#define AUTO_SUSPECTS __attribute__((cleanup(suspects_clear))) Suspects
