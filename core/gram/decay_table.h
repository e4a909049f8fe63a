/* A table from which a cubic reaches the RBF kernel's 2^-t in float64.
 *
 * A *level* is -t - DECAY_BASE, and its own leading bits, without the sign, are its entry's number.
 * So the entries lie DECAY_STEP apart at first, and twice as far whenever the level doubles. The
 * value has by then fallen by far more than the cubic's error has grown. */
#pragma once

#include <math.h>
#include <stdint.h>

enum {
    DECAY_BASE = 8,
    DECAY_END = 1024, /* levels stay above minus this */
    DECAY_SHIFT = 40, /* an entry's number is the 16 bits above so many */
    DECAY_SHORT_BITS = 4,
    DECAY_SHORT_ENTRIES = 1 << DECAY_SHORT_BITS,
};

#define DECAY_ERROR 1e-14 /* the most by which a value is off */
#define DECAY_STEP ((double)DECAY_BASE / (1 << (52 - DECAY_SHIFT)))
/* The cubic's last coefficient. The table has it, which saves a multiplication. */
#define DECAY_FACTOR ((-1.0 / 6 + M_LN2 * DECAY_STEP / 12) * M_LN2 * M_LN2 * M_LN2)

/* For each entry's highest level. Any 16 bits are a valid place, even a NaN's. */
extern double decay_table[UINT16_MAX + 1];

/* The same for a quintic, over one doubling of the value in equal steps of its exponent. */
#define DECAY_SHORT_FACTOR 0.0013625753374092637
extern double decay_short_table[DECAY_SHORT_ENTRIES];

/* Fills the tables, the first time that any thread calls it. */
void decay_tabulate(void);
