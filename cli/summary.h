/* The results of jobs, for a terminal. */
#pragma once

#include "cli/output.h"

/* Says in a few lines what a succeeded job of any type made. */
void print_summary(const json_t *job);
/* The table of columns in a profile's result. */
void print_profile(const json_t *result);
