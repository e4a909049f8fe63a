#include "core/search/optimism.h"

#include "core/base/random.h"

#define DRAWS 1000
/* Any two folds' models share most of their rows, and so their luck. The spread between folds
 * therefore shows only about half of the variance of their mean. */
#define SHARED_LUCK 2

/* The trials that have a score on every fold on which the winner has one. */
typedef struct {
    size_t folds;      /* how many those are */
    GArray *lead;      /* by trial: its mean score less the winner's, with higher better */
    GArray *deviation; /* by trial and fold: what the fold adds to that, beyond its share */
} Rivals;

static void add_rival(Rivals *rivals, const JobSpec *spec, const Trial *trial, const Trial *winner)
{
    double sign = METRICS[spec->metric].is_error ? -1 : 1, lead = 0, weight = 0;
    bool ever_as_good = false;
    for (int64_t f = 0; f < spec->folds; f++) {
        const FoldTrial *own = &trial->folds[f], *best = &winner->folds[f];
        if (!isfinite(best->score))
            continue;
        weight += best->weight;
        ever_as_good |= sign * (own->score - best->score) >= 0;
        lead += best->weight / weight * (sign * (own->score - best->score) - lead);
    }
    /* The wide spread of a far worse trial says nothing of the winner's luck. */
    if (!isfinite(lead) || !ever_as_good)
        return;
    g_array_append_val(rivals->lead, lead);
    for (int64_t f = 0; f < spec->folds; f++) {
        const FoldTrial *own = &trial->folds[f], *best = &winner->folds[f];
        double deviation = best->weight / weight * (sign * (own->score - best->score) - lead);
        if (isfinite(best->score))
            g_array_append_val(rivals->deviation, deviation);
    }
}

static double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * G_PI * random_unit(random));
}

/* Scores plus noise like their own are independent of the same scores less that noise. So the first
 * may choose a trial, and the second then judge it fairly. */
static double judge_a_choice(const Rivals *rivals, const double *push)
{
    const double *lead = (const double *)rivals->lead->data;
    const double *deviation = (const double *)rivals->deviation->data;
    double highest = 0, judged = 0;
    for (unsigned t = 0; t < rivals->lead->len; t++) {
        double noise = 0;
        for (size_t f = 0; f < rivals->folds; f++)
            noise += push[f] * *deviation++;
        if (lead[t] + noise > highest) {
            highest = lead[t] + noise;
            judged = lead[t] - noise;
        }
    }
    return judged;
}

double search_optimism(const JobSpec *spec, const GPtrArray *trials, const Trial *winner)
{
    g_autoptr(GArray) lead = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) deviation = g_array_new(false, false, sizeof(double));
    Rivals rivals = {0, lead, deviation};
    for (int64_t f = 0; f < spec->folds; f++)
        rivals.folds += isfinite(winner->folds[f].score);
    if (rivals.folds < 2)
        return 0;
    for (unsigned t = 0; t < trials->len; t++)
        add_rival(&rivals, spec, trials->pdata[t], winner);

    double scale = sqrt(SHARED_LUCK * (double)rivals.folds / (double)(rivals.folds - 1)), loss = 0;
    g_autofree double *push = g_new(double, rivals.folds);
    Random random = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        for (size_t f = 0; f < rivals.folds; f++)
            push[f] = scale * random_normal(&random);
        loss -= judge_a_choice(&rivals, push) / DRAWS;
    }
    return fmax(loss, 0);
}
