/* Turns a date into the columns that a kernel sees: the time elapsed, a sine and a cosine for its
 * place in each cycle, and a flag for a missing date, whose other columns are 0. */
#pragma once

#include "core/data/dataset.h"

typedef enum {
    CYCLE_DAY,
    CYCLE_WEEK,
    CYCLE_MONTH,
    CYCLE_YEAR,
    DATE_CYCLES,
} DateCycle;

typedef struct {
    const char *name; /* of a place in it */
    double length;    /* in seconds for the day, and otherwise in days */
    double seconds;
    size_t bins; /* for testing whether the label follows it */
} CycleTraits;

extern const CycleTraits CYCLES[DATE_CYCLES];

#define DATE_COLUMNS (2 + 2 * DATE_CYCLES)
#define DAYS_BEFORE_1970 719468 /* from 1 March of the year 0, so that leap days come last */

/* What is learnt from the training rows. Models store it. */
typedef struct {
    double first, last; /* the time elapsed stands still outside these */
    double mean;
    double factor;
    double radius[DATE_CYCLES];
    double missing;  /* the flag's value: 0 if no training row lacks the date */
    double variance; /* about the sum of the columns' */
} DateEncoding;

typedef struct {
    const Dataset *dataset;
    const uint32_t *rows; /* NULL for all */
    size_t count;
    bool follows_label; /* parts of a date that the label does not vary with count for less */
    bool extrapolates;  /* the model can continue a trend, as a linear one does */
} DateRows;

DateEncoding date_encoding_fit(const DateRows *rows, size_t feature);
/* Whether they encode alike. */
bool date_encoding_equal(const DateEncoding *a, const DateEncoding *b);

void date_encode(const DateEncoding *encoding, double seconds, double columns[DATE_COLUMNS]);
/* Such as "sold: weekday (sine)", each for g_free(). */
void date_column_names(const char *name, char *names[DATE_COLUMNS]);
