#include "core/evaluate/ranking.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "accel/wide.h"
#include "core/base/memory.h"
#include "core/model/threshold.h"

/* Two classes' score is the decision value times `sign`. */
static double score_for(const Labels *labels, const ScoredRow *row, size_t class, double sign)
{
    return labels->count > 2 ? row->class_scores[class] : sign * row->decision + 0.0;
}

/* Rows that score under `least` count only in the totals. */
static void rank(Ranking *ranking, const Labels *labels, const ScoredRow *rows, size_t count,
                 size_t class, double least)
{
    RankedRow *unsorted = ranking->rows + count;
    Ranking ranked = {class, .rows = ranking->rows};
    double sign = labels->count == 2 ? positive_score(labels, NULL, 1) : 1;
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        double score = score_for(labels, row, class, sign);
        sides_add(&ranked.all, row, class);
        unsorted[ranked.count] = (RankedRow){score, row};
        ranked.count += score >= least;
    }
    sort_ranked_rows(unsorted, ranked.count, ranked.rows);
    *ranking = ranked;
}

bool rank_two_classes(Ranking *ranking, const Labels *labels, const ScoredRow *rows, size_t count,
                      Fault *fault)
{
    ranking->rows = TRY_ARRAY(RankedRow, 2 * count, fault);
    if (ranking->rows)
        rank(ranking, labels, rows, count, labels_positive(labels), -INFINITY);
    return ranking->rows;
}

void ranking_clear(Ranking *ranking)
{
    g_free(ranking->rows);
}

/* Sums by block, while a threshold falls through a class's ranking. They give the areas without
 * each block. A last block is empty, and so leaves all the rows in. */
typedef struct {
    size_t blocks;
    /* The weight of the block's rows that the threshold has passed. */
    double positive[MOST_BLOCKS + 1], negative[MOST_BLOCKS + 1];
    /* The weight of pairs in which a negative outranks a positive, with ties as halves: of all of
     * them, and of those with a row in the block. */
    double outranked, own_outranked[MOST_BLOCKS + 1];
    /* The weight of the other blocks' positives, each times the precision at its score. */
    double precision[MOST_BLOCKS + 1];
} Sweep;

/* The rows of one score, which the threshold passes together. */
typedef struct {
    const RankedRow *first, *end;
    Sides before, passed;
} Step;

/* It stays between 0 and 1 even if the other blocks have only rounding errors. */
SPECIALISED double precision_without(const Sweep *sweep, size_t b, Sides passed)
{
    double positive = fabs(passed.positive - sweep->positive[b]);
    return positive / (positive + fabs(passed.negative - sweep->negative[b]) + DBL_MIN);
}

/* A pair within a block is counted at both of its rows, so its positive takes it off again: half
 * before the step's rows pass, and half after. */
SPECIALISED void discount_own_pairs(Sweep *sweep, const RankedRow *ranked, size_t class)
{
    size_t b = block_of(ranked->row, sweep->blocks);
    sweep->own_outranked[b] -= sides_of(ranked->row, class).positive * sweep->negative[b] / 2;
}

SPECIALISED void take_step(Sweep *sweep, const Ranking *ranking, Step step)
{
    double gained = step.passed.positive - step.before.positive;
    double negative_above = (step.before.negative + step.passed.negative) / 2;
    double positive_below = ranking->all.positive - step.before.positive - gained / 2;
    sweep->outranked += gained * negative_above;

    for (const RankedRow *each = step.first; gained > 0 && each < step.end; each++)
        discount_own_pairs(sweep, each, ranking->class);
    for (const RankedRow *each = step.first; each < step.end; each++) {
        size_t b = block_of(each->row, sweep->blocks);
        Sides own = sides_of(each->row, ranking->class);
        sweep->own_outranked[b] += own.positive * negative_above + own.negative * positive_below;
        sweep->positive[b] += own.positive;
        sweep->negative[b] += own.negative;
    }
    if (!(gained > 0))
        return;
    for (const RankedRow *each = step.first; each < step.end; each++) {
        size_t b = block_of(each->row, sweep->blocks);
        discount_own_pairs(sweep, each, ranking->class);
        sweep->precision[b] -=
            sides_of(each->row, ranking->class).positive * precision_without(sweep, b, step.passed);
    }
#pragma omp simd
    for (size_t b = 0; b <= sweep->blocks; b++)
        sweep->precision[b] += gained * precision_without(sweep, b, step.passed);
}

ALSO_WIDE static void sweep_ranking(Sweep *sweep, const Ranking *ranking)
{
    Sides passed = {0};
    for (size_t first = 0, end; first < ranking->count; first = end) {
        Sides before = passed;
        end = ranking_pass_ties(ranking, first, &passed);
        take_step(sweep, ranking,
                  (Step){ranking->rows + first, ranking->rows + end, before, passed});
    }
}

/* The areas' sums over classes. */
typedef struct {
    size_t blocks;
    double weight[MOST_BLOCKS + 1];  /* of the block's own rows, of every class */
    double classes[MOST_BLOCKS + 1]; /* that were present without it */
    Areas areas[MOST_BLOCKS + 1];
} Totals;

static void add_class(Totals *totals, const Ranking *ranking)
{
    const double rounding = 1e-9 * ranking->all.positive;
    Sweep sweep = {.blocks = totals->blocks};
    sweep_ranking(&sweep, ranking);
    for (size_t b = 0; b <= sweep.blocks; b++) {
        double positive = ranking->all.positive - sweep.positive[b];
        double negative = ranking->all.negative - (totals->weight[b] - sweep.positive[b]);
        if (positive <= rounding || negative <= rounding)
            continue;
        double outranked = sweep.outranked - sweep.own_outranked[b];
        totals->areas[b].roc_auc += CLAMP(1 - outranked / positive / negative, 0, 1);
        totals->areas[b].average_precision += CLAMP(sweep.precision[b] / positive, 0, 1);
        totals->classes[b]++;
    }
}

/* The rows that score under all of a class's own need no sorting, and they are usually most. */
static bool add_classes(Totals *totals, const Labels *labels, const ScoredRow *rows, size_t count,
                        Fault *fault)
{
    g_auto(Ranking) ranking = {.rows = TRY_ARRAY(RankedRow, 2 * count, fault)};
    if (!ranking.rows)
        return false;
    g_autofree double *least = g_new(double, labels->count);
    for (size_t c = 0; c < labels->count; c++)
        least[c] = INFINITY;
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        size_t class = (size_t)row->truth;
        if (class < labels->count)
            least[class] = MIN(least[class], row->class_scores[class]);
    }
    for (size_t c = 0; c < labels->count; c++) {
        if (isinf(least[c]))
            continue;
        rank(&ranking, labels, rows, count, c, least[c]);
        add_class(totals, &ranking);
    }
    return true;
}

bool measure_areas(const Labels *labels, const ScoredRow *rows, size_t count, size_t blocks,
                   Areas *areas, Ranking *ranking, Fault *fault)
{
    Totals totals = {.blocks = MAX(blocks, 1)};
    for (const ScoredRow *row = rows; row < rows + count; row++)
        totals.weight[block_of(row, totals.blocks)] += row->weight;
    if (labels->count > 2 ? !add_classes(&totals, labels, rows, count, fault)
                          : !rank_two_classes(ranking, labels, rows, count, fault))
        return false;
    if (labels->count == 2)
        add_class(&totals, ranking);
    for (size_t b = 0; b <= blocks; b++) {
        size_t from = b < blocks ? b : totals.blocks;
        areas[b] = (Areas){totals.areas[from].roc_auc / totals.classes[from],
                           totals.areas[from].average_precision / totals.classes[from]};
    }
    return true;
}
