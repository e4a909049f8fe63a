/* What a Fitter needs of a Gram: its rows on the device, and the host's check of the answer. */
#pragma once

#include <pthread.h>

#include "core/gram/columns.h"
#include "core/gram/gram.h"

/* Solvers only read it. */
struct Gram {
    Accel *accel;
    /* The rows as the device has them. Row numbers and kernel values are those of the caller's
     * matrix, but columns may be renumbered and, for RBF, shifted. */
    AccelMatrix x;
    AccelKernel kernel;
    Precision precision;

    ColumnMap columns;
    double *shifted_values;
    double *norm; /* by row: its squared length, with which its rounding errors grow */

    size_t nonzeros;
    double largest_norm;
    double largest_given_norm; /* before any shift */
    double largest_value;      /* a bound on |K| */
    double sensitivity;        /* how many times a rounding error can grow on its way into K */

    pthread_mutex_t loading; /* guards all below */
    AccelData *loaded[ACCEL_PRECISIONS];
    uint32_t *first_copy;
    bool refused[ACCEL_PRECISIONS];
    Accel
        *host; /* if the device is not the host's processor, and its sums have needed correcting */
    AccelData *on_host;
};

/* Whether the device is the host's own processor. */
static inline bool gram_is_on_host(const Gram *gram)
{
    return gram->accel->info.abilities & ABILITY_HOST;
}

/* K(row, row), in float64. */
double gram_diagonal(const Gram *gram, uint32_t row);

/* How many of the host's threads are worth starting for work of so many cycles. */
unsigned gram_threads(const Gram *gram, double cycles);

/* About the worst error in one kernel value. */
double gram_rounding(const Gram *gram, AccelPrecision precision);
/* The same for a term of a float32 sum, whose running total is rounded too. */
double gram_term_rounding(const Gram *gram);
/* Whether the numbers are so moderate that gram_rounding() holds for float32. */
bool gram_suits_float32(const Gram *gram);
/* The precision in which to begin a fit whose coefficients may reach `coef_norm` (the root of the
 * sum of their squares) and whose sums must be right to `tolerance`. */
AccelPrecision gram_precision(const Gram *gram, double coef_norm, double tolerance);
/* Loads the rows on first use. The Gram owns the answer. */
MUST_CHECK AccelData *gram_data(Gram *gram, AccelPrecision precision, Fault *fault);
/* For each row, the first that is identical to it. They are found on first use. */
MUST_CHECK const uint32_t *gram_first_copies(Gram *gram, Fault *fault);
/* Whether the device takes these rows in a precision that rounds them. It loads them to find out.
 */
bool gram_offers(Gram *gram, AccelPrecision precision);
/* The next precision for a fit to try. */
AccelPrecision gram_finer(Gram *gram, AccelPrecision precision);
/* As gram_data() in float32, but on the host's processor, which `host` becomes. */
MUST_CHECK AccelData *gram_data_on_host(Gram *gram, const Accel **host, Fault *fault);

/* A device's claim that, for each i, f[i] = the sum over v of coef[v] K(vectors[v], rows[i]). */
typedef struct {
    const uint32_t *rows;
    const double *f;
    size_t count;
    const uint32_t *vectors;
    const double *coef;
    size_t vector_count;
    AccelPrecision precision;
    double tolerance;    /* of the fit's stopping rule, in the units of f */
    double drift;        /* the most that the solver's own rounding can have added to f */
    const double *doubt; /* NULL, or for each row an error that the solver has allowed for */
} AuditClaim;

#define AUDIT_ROWS 32 /* a fit checks at least so many: its worst violators, and random ones */

typedef enum {
    AUDIT_PASSED,
    AUDIT_REFINE, /* the precision was too coarse: go on in a finer one */
    AUDIT_FAILED, /* the fault says why */
} AuditVerdict;

/* Recomputes the sums on the host in float64. `error` becomes the largest difference, less its
 * row's doubt. */
MUST_CHECK bool gram_largest_error(const Gram *gram, const AuditClaim *claim, double *error,
                                   Fault *fault);
/* The same, with a judgement. */
MUST_CHECK AuditVerdict gram_audit(const Gram *gram, const AuditClaim *claim, double *error,
                                   Fault *fault);
/* Whether a fit that has gone wrong in this precision may go on in a finer one. */
bool gram_may_refine(const Gram *gram, AccelPrecision precision);
