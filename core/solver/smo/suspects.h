/* Which rows of an SMO solution the audit looks at. */
#pragma once

#include "core/gram/gram_device.h"
#include "core/solver/smo/dual.h"

typedef struct {
    const Gram *gram;
    const Dual *dual;
    const double *f; /* the device's, by position */
    double tolerance;
} Solution;

/* Reads the fit's precision, and fills in its audit_rows and audit_error. */
MUST_CHECK AuditVerdict solution_audit(const Solution *solution, uint64_t seed, Fit *fit,
                                       Fault *fault);
