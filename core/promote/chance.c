#include "core/promote/chance.h"

#include <math.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"

static double log_factorial(size_t n)
{
    return lgamma_r((double)n + 1, &(int){0});
}

static double log_choose(size_t n, size_t k)
{
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

/* That `drawn` of `total` rows, taken at random, include at least `hits` of the `marked` ones. */
static double hypergeometric_tail(size_t total, size_t marked, size_t drawn, size_t hits)
{
    double tail = 0, log_draws = log_choose(total, drawn);
    for (size_t k = hits; k <= MIN(marked, drawn); k++)
        tail += exp(log_choose(marked, k) + log_choose(total - marked, drawn - k) - log_draws);
    return fmin(tail, 1);
}

typedef struct {
    double rows; /* first, to be sorted by */
    size_t class;
} ClassSize;

/* Deals the classes to the sides 1 and 0 in turn, the commonest first. For g_free(). */
static double *deal_classes(const Labels *labels, const ScoredRow *rows, size_t count)
{
    size_t classes = labels->count + 1; /* the last is any that the model lacks */
    g_autofree ClassSize *sizes = g_new(ClassSize, classes);
    for (size_t c = 0; c < classes; c++)
        sizes[c] = (ClassSize){0, c};
    for (size_t i = 0; i < count; i++)
        sizes[(size_t)rows[i].truth].rows++;
    qsort(sizes, classes, sizeof *sizes, compare_doubles);
    double *side = g_new(double, classes);
    for (size_t place = 0; place < classes; place++)
        side[sizes[classes - 1 - place].class] = place % 2 == 0;
    return side;
}

/* The value above which lie as nearly `wanted` of the values as their ties allow, though not all or
 * none of them unless they are all equal. `sorted` is working space. */
static double find_cut(const double *values, double *sorted, size_t count, size_t wanted)
{
    qsort(memcpy(sorted, values, count * sizeof *sorted), count, sizeof *sorted, compare_doubles);
    double cut = INFINITY, least_miss = INFINITY;
    for (size_t i = 1; i < count; i++) {
        double miss = fabs((double)(count - i) - (double)wanted);
        if (sorted[i - 1] < sorted[i] && miss < least_miss) {
            cut = sorted[i - 1];
            least_miss = miss;
        }
    }
    return cut;
}

/* As numbers that rise together if the model is right. */
static void list_values(const Labels *labels, const ScoredRow *rows, size_t count, bool by_decision,
                        double *truth, double *answer)
{
    g_autofree double *side = labels->count ? deal_classes(labels, rows, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        truth[i] = side ? side[(size_t)rows[i].truth] : rows[i].truth;
        answer[i] = side ? side[(size_t)rows[i].predicted] : rows[i].predicted;
        if (by_decision && labels->count == 2) {
            truth[i] = rows[i].truth == 0;
            answer[i] = rows[i].decision;
        }
    }
}

/* By group, and at random within one. */
static int compare_groups(const void *a, const void *b)
{
    const ScoredRow *left = a, *right = b;
    return left->group != right->group ? COMPARE(left->group, right->group)
                                       : COMPARE(random_mix(left->row), random_mix(right->row));
}

/* Returns how many rows are left. */
static size_t keep_one_of_each_group(ScoredRow *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, compare_groups);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || !rows[i].group || rows[i].group != rows[kept - 1].group)
            rows[kept++] = rows[i];
    return kept;
}

bool chance_of_agreement(const Labels *labels, ScoredRow *rows, size_t count, bool by_decision,
                         double *chance, Fault *fault)
{
    count = keep_one_of_each_group(rows, count);
    size_t room = 3 * count + 1;
    g_autofree double *truth = TRY_ARRAY(double, room, fault);
    if (!truth)
        return false;
    double *answer = truth + count, *sorted = answer + count;
    list_values(labels, rows, count, by_decision, truth, answer);

    size_t marked = 0, drawn = 0, hits = 0;
    double truth_cut = find_cut(truth, sorted, count, count / 2);
    for (size_t i = 0; i < count; i++)
        marked += truth[i] > truth_cut;
    double answer_cut = find_cut(answer, sorted, count, marked);
    for (size_t i = 0; i < count; i++) {
        drawn += answer[i] > answer_cut;
        hits += answer[i] > answer_cut && truth[i] > truth_cut;
    }
    *chance = hypergeometric_tail(count, marked, drawn, hits);
    return true;
}
