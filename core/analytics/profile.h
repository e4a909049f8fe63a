/* The statistics of each column, and how columns go with each other and with the label.
 * docs/analytics.md defines them. A figure that is undefined is NAN. */
#pragma once

#include "core/analytics/common.h"

enum {
    PROFILE_QUANTILES = 7,
    PROFILE_BINS = 20,               /* and the most categories that are listed */
    PROFILE_MOST_COMPARED = 1024,    /* columns whose pairs are correlated */
    PROFILE_MOST_WITH_MISSING = 256, /* the same if cells are missing, which is slower */
};

extern const char *const PROFILE_QUANTILE_NAMES[PROFILE_QUANTILES];

typedef enum {
    PEARSON,
    SPEARMAN,
    COEFFICIENTS,
} Coefficient;

typedef struct {
    AccelMatrix x;           /* in which a NAN is a missing cell */
    const bool *is_category; /* by column, or NULL; a category's values are 0, 1, 2 and so on */

    const double *label;    /* by row, or NULL */
    bool label_is_category; /* its values are then classes */
    size_t classes;         /* 0 if the label is a quantity, or absent */
    const uint32_t *class;  /* by row */
} ProfileInput;

typedef struct {
    uint32_t column; /* in the input */
    bool is_category;
    uint32_t missing;
    uint32_t nonzeros;
    uint32_t distinct;
    AccelMoments moments;
    double quantile[PROFILE_QUANTILES];

    /* A histogram from the least value to the greatest, or else the commonest categories. */
    uint32_t bins;
    uint32_t bin_rows[PROFILE_BINS];
    uint32_t bin_category[PROFILE_BINS];

    double with_label[COEFFICIENTS];
    double separation;

    /* Ranks are taken less their mean. */
    double zero_rank;
    double rank_squares;
} ColumnProfile;

typedef struct {
    size_t count; /* of columns: all of the input's, unless it is wide and some are unused */
    ColumnProfile *columns;
    const ColumnProfile *label; /* or NULL */

    size_t comparable;                 /* columns of numbers that are not constant */
    size_t compared;                   /* the fullest of those */
    uint32_t *compared_columns;        /* ascending, as places in `columns` */
    double *correlation[COEFFICIENTS]; /* [i * compared + j] */
} Profile;

/* The monitor is told how many columns are finished. Clear the profile even after a failure. */
MUST_CHECK bool profile_make(const Accel *accel, const ProfileInput *input,
                             const FitMonitor *monitor, Profile *profile, Fault *fault);
void profile_clear(Profile *profile);

/* Where a bin of the histogram starts. Each holds its start, and the last holds its end too. */
double histogram_edge(const ColumnProfile *column, size_t bin);
