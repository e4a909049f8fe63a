/* Lets a cheap, approximate device do the bulk of a fit, and still closes the true gap.
 *
 * The device's f is off by an amount that grows with how far beta has moved since that f was last
 * exact. A sample of rows tells how fast, which gives each row a doubt. Where the doubt could carry
 * a row past the tolerance, the host computes its f exactly, and keeps the difference as an offset.
 * The rounds then go on with the cheap values, whose error now follows only the small changes that
 * remain. */
#pragma once

#include "core/solver/smo/active.h"

/* The rounds must close the gap to this share of the tolerance. The rest is room for doubt. */
#define CORRECTED_GAP_SHARE 0.5
/* A device's finer sums serve if they leave half of that room. */
#define FINER_DOUBT_SHARE ((1 - CORRECTED_GAP_SHARE) / 4)

typedef struct {
    Gram *gram;
    ActiveRows *active;
    AccelPrecision precision; /* the device's; the host's sums are in the next finer one */
    uint64_t seed;

    double *coef;     /* by position, at the last look */
    double distance;  /* that the coefficients have moved in all, from look to look */
    double *exact_at; /* by position: that distance when its f was last exact */
    double rate;      /* doubt for each unit of distance */
    bool sampled;     /* the rate is known */
    size_t looks;
    size_t corrected; /* rows, in all */
} Correction;

/* Clear it even after a failure. */
MUST_CHECK bool correction_init(Correction *correction, Gram *gram, ActiveRows *active,
                                AccelPrecision precision, uint64_t seed, Fault *fault);
void correction_clear(Correction *correction);

typedef enum {
    CORRECTION_NEEDLESS, /* nothing needs doing now */
    CORRECTION_MADE,
    CORRECTION_FUTILE, /* the device is too coarse for this problem */
    CORRECTION_FAILED, /* the fault says why */
} CorrectionOutcome;

/* A long fit is watched before the rate is known, so that it leaves a futile precision early. */
bool correction_watch_due(const Correction *correction, uint64_t rounds);
MUST_CHECK CorrectionOutcome correction_watch(Correction *correction, double tolerance,
                                              Fault *fault);
/* Looks at the active rows, by f as last read, and corrects those that need it. */
MUST_CHECK CorrectionOutcome correction_look(Correction *correction, double tolerance,
                                             Fault *fault);
/* How far this position's f may be from the truth, at the last look. */
double correction_doubt(const Correction *correction, size_t position);
