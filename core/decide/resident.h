/* One decision function that stays on the host's device in float32, so that a batch costs only its
 * own rows' work. Like a Screening, it leaves the rows near the boundary to float64. */
#pragma once

#include "core/decide/screen.h"

typedef struct Resident Resident;

/* These two are for vectors with so many entries. */
bool resident_suits(const DecisionFunctions *functions, size_t entries);
size_t resident_memory(const DecisionFunctions *functions, size_t entries);

/* For a row, in multiply-adds of float64. */
double resident_row_work(const DecisionFunctions *functions, size_t entries);
/* Of one thread's resident_screen(), for so many rows of about `width` entries each. */
size_t resident_run_memory(size_t rows, size_t width);

/* The device's plug-in has `resident`. NULL if there is no memory, or float32 is too coarse. */
Resident *resident_new(Accel *accel, const DecisionFunctions *functions,
                       const Evaluator *evaluator);
void resident_free(Resident *resident);

/* As screen_rows(). It also fails if it would leave many of the rows in doubt. */
MUST_CHECK bool resident_screen(Screening *screening, const Resident *resident, const Accel *accel,
                                const AccelMatrix *z, double *values);
