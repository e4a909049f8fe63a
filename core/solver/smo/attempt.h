/* Attempts at a fit in one precision. Each runs rounds, on the host or the device, until the gap is
 * closed and the audit agrees. */
#pragma once

#include "core/solver/smo/state.h"

/* What an attempt came to. If it is the last, the fault says what went wrong. */
typedef enum {
    SOLVED,
    INEXACT,   /* solved, but the audit found the sums too coarse */
    IMPRECISE, /* a finer precision might do better */
    FAILED,
} Outcome;

/* Goes on from the dual's beta, in the fit's precision. Once solved, the dual has its f. */
MUST_CHECK Outcome attempt_whole(Smo *smo, Fault *fault);
/* Follows an attempt with others in finer precisions, for as long as those might do better. */
MUST_CHECK Outcome attempt_finer(Smo *smo, Outcome outcome, Fault *fault);

/* An attempt's steps. SOLVED means that it may go on, and it must be ended whatever they return. */

MUST_CHECK Outcome attempt_begin(Smo *smo, Fault *fault);
/* After so many more steps, closing the gap is given up as IMPRECISE. */
void attempt_allow_steps(Smo *smo, uint64_t steps);
/* Leaves every row active, with beta and f on the host. */
MUST_CHECK Outcome attempt_close_gap(Smo *smo, Fault *fault);
/* The same, but only for the gap among the `count` marked rows, whose range becomes `reached`.
 * All rows must be active. */
MUST_CHECK Outcome attempt_close_gap_among(Smo *smo, const bool *marked, size_t count,
                                           GradientRange *reached, Fault *fault);
/* Frees what the rounds hold, here and on the device. Only the active rows' f stays. */
void attempt_leave_device(Smo *smo);
void attempt_end(Smo *smo);
