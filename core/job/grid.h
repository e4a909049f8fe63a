/* The points of a search. They are numbered with gamma changing most slowly and c fastest, and
 * every parameter rising. */
#pragma once

#include <glib.h>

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
    bool wanted;     /* the job is a search */
    bool automatic;  /* it left the choice of axes to grid_check() */
    bool of_variant; /* so it may have no axis: see variants.h */
    GridAxis axis[AXIS_COUNT];
    GPtrArray *other_variants; /* JobSpecs, which only the first variant has; or NULL */
} Grid;

/* A value for each axis: 0 for one that is not searched. It need not be a point of the grid. */
typedef struct {
    double value[AXIS_COUNT];
    size_t variant; /* of the job, whose grid it belongs to */
} TrialSetting;

/* In the order of the variants, and then of the points. */
int setting_compare(const TrialSetting *left, const TrialSetting *right);
bool settings_agree_but_for_c(const TrialSetting *left, const TrialSetting *right);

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
/* Of the grids of all the job's variants; 0 if it is no search. */
size_t job_grid_points(const JobSpec *spec);
TrialSetting grid_setting(const Grid *grid, size_t point);
/* Whether the setting lies between the ends of every list. */
bool grid_encloses(const Grid *grid, const TrialSetting *setting);
/* The plain job at one setting. It borrows from `spec`, and is not to be freed. */
JobSpec grid_job_at(const JobSpec *spec, const TrialSetting *setting);

/* To three digits, which are easier to read, and to type into the next job. */
double grid_round(double value);
