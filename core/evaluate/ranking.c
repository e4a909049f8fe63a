#include "core/evaluate/ranking.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/model/threshold.h"

/* Its bits rise as the score falls. */
static uint64_t key_of(const RankedRow *row)
{
    uint64_t bits;
    memcpy(&bits, &row->score, sizeof bits);
    return bits >> 63 ? bits : ~bits & INT64_MAX;
}

/* By radix, since qsort() would take longer than predicting the rows. Room for as many follows. */
static void sort_by_falling_score(RankedRow *rows, size_t count)
{
    enum {
        DIGIT_BITS = 11, /* which makes an even number of passes */
        DIGITS = 1 << DIGIT_BITS,
    };
    RankedRow *from = rows, *to = rows + count;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        uint32_t place[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            place[(key_of(&from[i]) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            place[digit] += place[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[place[(key_of(&from[i]) >> shift) % DIGITS]++] = from[i];
        RankedRow *emptied = from;
        from = to;
        to = emptied;
    }
}

static double score_for(const Labels *labels, const ScoredRow *row, size_t class)
{
    return labels->count > 2 ? row->class_scores[class]
                             : positive_score(labels, NULL, row->decision);
}

/* Rows that score under `least` count only in the totals. */
static void rank(Ranking *ranking, const Labels *labels, const ScoredRow *rows, size_t count,
                 size_t class, double least)
{
    *ranking = (Ranking){class, .rows = ranking->rows};
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        double score = score_for(labels, row, class);
        sides_add(&ranking->all, row, class);
        if (score >= least)
            ranking->rows[ranking->count++] = (RankedRow){score, row};
    }
    sort_by_falling_score(ranking->rows, ranking->count);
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

size_t ranking_pass_ties(const Ranking *ranking, size_t first, Sides *passed)
{
    size_t end = first;
    while (end < ranking->count && ranking->rows[end].score == ranking->rows[first].score)
        sides_add(passed, ranking->rows[end++].row, ranking->class);
    return end;
}

/* One block while a class is measured. A last one is empty, and so leaves all the rows in. */
typedef struct {
    double weight;    /* of its own rows, of every class */
    Sides passed;     /* its own rows above the threshold, */
    Sides before;     /* and above the previous one */
    double outranked; /* without its rows: the weight of pairs whose negative comes first, */
    double precision; /* and of the positives, each times the precision at its score */
    double classes;   /* that were present without it */
} Block;

static Sides sides_less(Sides sides, Sides some)
{
    return (Sides){sides.negative - some.negative, sides.positive - some.positive};
}

static void add_step(Block *block, Sides all_before, Sides all_passed)
{
    Sides before = sides_less(all_before, block->before);
    Sides passed = sides_less(all_passed, block->passed);
    double gained = passed.positive - before.positive, both = passed.negative + passed.positive;
    block->outranked += gained * (before.negative + passed.negative) / 2;
    block->precision += both > 0 ? gained * passed.positive / both : 0;
}

/* Only a step that passes a positive row adds to an area. */
static void sweep(const Ranking *ranking, Block *block, size_t blocks)
{
    Sides passed = {0};
    for (size_t first = 0, end; first < ranking->count; first = end) {
        Sides before = passed;
        end = ranking_pass_ties(ranking, first, &passed);
        bool gains = passed.positive > before.positive;
        for (size_t b = 0; gains && b < blocks; b++)
            block[b].before = block[b].passed;
        for (size_t i = first; blocks && i < end; i++) {
            const ScoredRow *row = ranking->rows[i].row;
            sides_add(&block[block_of(row, blocks)].passed, row, ranking->class);
        }
        for (size_t b = 0; gains && b <= blocks; b++)
            add_step(&block[b], before, passed);
    }
}

static void add_class(const Ranking *ranking, Block *block, size_t blocks, Areas *areas)
{
    const double rounding = 1e-9 * ranking->all.positive;
    for (size_t b = 0; b <= blocks; b++)
        block[b] = (Block){block[b].weight, .classes = block[b].classes};
    sweep(ranking, block, blocks);
    for (size_t b = 0; b <= blocks; b++) {
        double own = block[b].passed.positive;
        Sides all = sides_less(ranking->all, (Sides){block[b].weight - own, own});
        if (all.positive <= rounding || all.negative <= rounding)
            continue;
        areas[b].roc_auc += CLAMP(1 - block[b].outranked / all.positive / all.negative, 0, 1);
        areas[b].average_precision += fmin(block[b].precision / all.positive, 1);
        block[b].classes++;
    }
}

/* The rows that score under all of a class's own need no sorting, and they are usually most. */
bool measure_areas(const Labels *labels, const ScoredRow *rows, size_t count, size_t blocks,
                   Areas *areas, Fault *fault)
{
    g_auto(Ranking) ranking = {.rows = TRY_ARRAY(RankedRow, 2 * count, fault)};
    if (!ranking.rows)
        return false;
    g_autofree Block *block = g_new0(Block, blocks + 1);
    g_autofree double *least = g_new(double, labels->count);
    for (size_t c = 0; c < labels->count; c++)
        least[c] = INFINITY;
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        size_t class = (size_t)row->truth;
        if (class < labels->count)
            least[class] = fmin(least[class], score_for(labels, row, class));
        if (blocks)
            block[block_of(row, blocks)].weight += row->weight;
    }

    memset(areas, 0, (blocks + 1) * sizeof *areas);
    for (size_t c = 0; c < labels->count; c++) {
        if (isinf(least[c]) || (labels->count == 2 && c != labels_positive(labels)))
            continue;
        rank(&ranking, labels, rows, count, c, least[c]);
        add_class(&ranking, block, blocks, areas);
    }
    for (size_t b = 0; b <= blocks; b++)
        areas[b] = (Areas){areas[b].roc_auc / block[b].classes,
                           areas[b].average_precision / block[b].classes};
    return true;
}
