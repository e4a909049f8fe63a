#include "core/solver/gilbert/angle.h"

#include "core/base/memory.h"

#include <math.h>

enum {
    WINDOW_STEPS = 100
};

bool angle_rule_init(AngleRule *rule, size_t count, Fault *fault)
{
    double *sums = TRY_ZEROS(double, 3 * count, fault);
    if (sums)
        *rule = (AngleRule){.a = sums, .g = sums + count, .previous_a = sums + 2 * count};
    return sums;
}

void angle_rule_clear(AngleRule *rule)
{
    free(rule->a);
}

bool angle_rule_met(AngleRule *rule, Hulls *hulls)
{
    for (size_t p = 0; p < hulls->count; p++) {
        rule->a[p] += hulls->a[p];
        rule->g[p] += hulls->g[p];
    }
    if (++rule->steps % WINDOW_STEPS != 0)
        return false;

    double ww = 0, across = 0;
    for (size_t p = 0; p < hulls->count; p++) {
        ww += rule->a[p] * rule->g[p];
        across += rule->previous_a[p] * rule->g[p];
    }
    bool met = across > cos(hulls->task->tolerance) * sqrt(ww * rule->previous_ww);
    for (size_t p = 0; p < hulls->count; p++) {
        if (met) {
            hulls->a[p] = rule->a[p] / WINDOW_STEPS;
            hulls->g[p] = rule->g[p] / WINDOW_STEPS;
        }
        rule->previous_a[p] = rule->a[p];
        rule->a[p] = rule->g[p] = 0;
    }
    rule->previous_ww = ww;
    return met;
}
