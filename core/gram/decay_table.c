#include "core/gram/decay_table.h"

#include <math.h>
#include <pthread.h>

typedef union {
    double value;
    uint64_t bits;
} Level;

double decay_table[UINT16_MAX + 1], decay_short_table[DECAY_SHORT_ENTRIES];

/* The long table begins an entry early, as rounding can leave a distance just below 0. */
static void tabulate(void)
{
    const uint64_t step = (uint64_t)1 << DECAY_SHIFT;
    Level level = {DECAY_BASE};
    for (level.bits -= step; level.value < DECAY_END; level.bits += step)
        decay_table[(uint16_t)(level.bits >> DECAY_SHIFT)] =
            DECAY_FACTOR * exp2(DECAY_BASE - level.value);
    for (int entry = 0; entry < DECAY_SHORT_ENTRIES; entry++)
        decay_short_table[entry] =
            DECAY_SHORT_FACTOR * exp2(DECAY_BASE + (double)entry / DECAY_SHORT_ENTRIES);
}

void decay_tabulate(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate);
}
