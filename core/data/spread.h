/* A matrix's variance and its columns' ranges, for the file's header. Unlike the Statistics, they
 * are gathered while the rows arrive, and ignore weights. */
#pragma once

#include "core/data/storage.h"

#define SPREAD_COLUMNS (1 << 16) /* ranges are kept for the columns below this */

/* Starts as {0}. */
typedef struct {
    double count; /* of the non-zeros, as are the next two */
    double mean;
    double squares; /* summed, about the mean */

    /* By column. The range may leave out zeros, which show in the count of the others. */
    double *least, *greatest, *filled;
    size_t columns;
} Spread;

void spread_add(Spread *spread, const AccelMatrix *x);
/* Reads `rows` and `features`, and sets `variance`, `widest` and `narrowest`. */
void spread_summarise(const Spread *spread, Summary *summary);
void spread_clear(Spread *spread);
