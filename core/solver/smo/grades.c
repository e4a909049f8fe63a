#include "core/solver/smo/grades.h"

#include "accel/sizes.h"

enum {
    RUN = 240 /* a byte can count so many, and it is a whole number of vectors */
};

static size_t count_from(const uint8_t *grade, size_t count, uint8_t least)
{
    size_t total = 0;
    for (size_t first = 0; first < count; first += RUN) {
        uint8_t in_run = 0;
        for (size_t i = first, end = smaller(first + RUN, count); i < end; i++)
            in_run += grade[i] >= least;
        total += in_run;
    }
    return total;
}

/* The highest grade that more than `wanted` items reach, or 0. */
static uint8_t find_cut(const uint8_t *grade, size_t count, size_t wanted)
{
    uint8_t cut = 0;
    for (uint8_t bit = (TOP_GRADE + 1) / 2; bit > 0; bit /= 2)
        if (count_from(grade, count, cut + bit) > wanted)
            cut += bit;
    return cut;
}

/* Every item above the cut is picked. Each item at it earns a share of the places that are left. */
size_t pick_by_grade(const uint8_t *grade, size_t count, size_t wanted, uint32_t *picked)
{
    uint8_t cut = find_cut(grade, count, wanted);
    size_t above = cut < TOP_GRADE ? count_from(grade, count, cut + 1) : 0;
    size_t places = cut ? wanted - above : 0, ties = count_from(grade, count, cut) - above;
    size_t earned = 0, found = 0;
    for (size_t i = 0; i < count && found < wanted; i++) {
        earned += grade[i] == cut ? places : 0;
        size_t due = earned >= ties && grade[i] == cut;
        earned -= due * ties;
        picked[found] = i;
        found += due | (grade[i] > cut);
    }
    return found;
}
