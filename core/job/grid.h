/* The points of a search. They are numbered with gamma changing most slowly and c fastest, and
 * every parameter rising. */
#pragma once

#include "core/job/spec.h"

/* The parameters that can be searched, in that order, and ending in NULL. */
extern const char *const AXIS_NAMES[];

/* What an automatic grid is laid out by, with the job's gamma. */
typedef struct {
    double largest_nu;
    double target_unit;
} GridHints;

/* Replaces each "auto" with a list, and sorts every list, dropping repeats. */
void grid_settle(JobSpec *spec, const GridHints *hints);

/* Of one parameter: 1 if it has no list. */
size_t grid_length(const JobSpec *spec, const char *name);
/* 0 if it is still "auto". */
double grid_largest(const JobSpec *spec, const char *name, double if_not_searched);
/* It stops counting once it is past JOB_MAX_FITS. */
size_t grid_size(const JobSpec *spec);

/* An object from parameter to value. */
json_t *grid_settings(const JobSpec *spec, size_t point);
/* Counts the parameters that are at an end of their list, though they could go further. Warns of
 * each, unless `warnings` is NULL. */
size_t grid_edges(const JobSpec *spec, json_t *settings, json_t *warnings);
