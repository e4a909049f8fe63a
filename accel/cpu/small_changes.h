/* A small change of a coefficient needs few digits of its kernel row. For RBF on flags, 16 bits of
 * a value can be looked up in half of the time that all of it takes.
 *
 * The errors of many small changes mostly cancel, but not if those share a sign, as the
 * coefficients of a large class do. So they are measured. A few of the problem's rows are
 * witnesses, for which every sum is computed both ways before the others get it. */
#pragma once

#include "accel/cpu/cpu.h"

/* Makes the data's engine use the look-up, if that suits its rows of flags. */
void small_changes_plan(AccelData *data, size_t longest_row);

/* See allow_error in accel.h. */
void small_changes_allow(AccelProblem *problem, double error);
void small_changes_clear(SmallChanges *state);
