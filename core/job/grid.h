/* The points of a search. They are numbered with gamma changing most slowly and c fastest, and
 * every parameter rising. */
#pragma once

#include <jansson.h>

#include "core/base/fault.h"

typedef struct JobSpec JobSpec;

typedef enum {
    AXIS_GAMMA,
    AXIS_NU,
    AXIS_EPSILON,
    AXIS_C,
    AXIS_COUNT,
} Axis;

extern const char *const AXIS_NAMES[AXIS_COUNT];

typedef struct {
    bool searched;
    size_t count; /* 0 while it is "auto" */
    double *values;
} GridAxis;

typedef struct {
    bool wanted;    /* the job is a search */
    bool automatic; /* it left the choice of axes to grid_check() */
    GridAxis axis[AXIS_COUNT];
} Grid;

typedef struct {
    double c;
    double epsilon;
} Units;

/* Chooses the axes of an automatic search, and refuses one that the job has no use for. */
MUST_CHECK bool grid_check(JobSpec *spec, Fault *fault);
/* Gives each "auto" axis its values, from the job's gamma, the largest feasible nu and the units.
 * Sorts every axis, and drops its repeats. */
void grid_settle(JobSpec *spec, double largest_nu, Units units);

/* 1 for an axis that has no values. */
size_t grid_length(const Grid *grid, Axis axis);
/* It stops counting once it is past JOB_MAX_FITS. */
size_t grid_size(const Grid *grid);
/* For an axis that is searched. */
double grid_value(const Grid *grid, size_t point, Axis axis);
/* The plain job at one point. It borrows from `spec`, and is not to be freed. */
JobSpec grid_job_at(const JobSpec *spec, size_t point);

/* Counts the axes on which the point is at an end, though the parameter could go further. Warns of
 * each, unless `warnings` is NULL. */
size_t grid_edges(const Grid *grid, size_t point, json_t *warnings);
