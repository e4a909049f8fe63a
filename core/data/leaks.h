/* Finds the columns of a table that give its label away, such as the reason why a customer left in
 * a table of who leaves. A model scores well on them, and is of no use where they are not known. */
#pragma once

#include "core/data/dataset.h"

#define MOST_LEAKS 5
#define LEAK_ROWS 20 /* with fewer, a column may match the label by chance */
#define LEAK_SEPARATION 0.95
#define LEAK_CORRELATION 0.98

typedef struct {
    uint32_t count;
    uint32_t column[MOST_LEAKS];
} Leaks;

/* It reads a sample of the rows. It finds no leak in a matrix, or in a table of one feature. */
Leaks leaks_find(const Dataset *dataset);

/* Appends "label_leak". */
void warn_of_leak(json_t *warnings, const char *column);
