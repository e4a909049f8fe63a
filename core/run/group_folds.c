#include "core/run/group_folds.h"

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"

typedef struct {
    uint32_t number;
    uint32_t rows;
    uint32_t rarity; /* the rows of its rarest class, in the whole set */
    uint32_t turn;   /* that class's place in the order of classes */
    uint64_t lot;    /* shuffles the groups of one size */
} DealtGroup;

/* Class by class, and the largest first, so that small groups can even the folds out. */
static int in_dealing_order(const void *a, const void *b)
{
    const DealtGroup *left = a, *right = b;
    if (left->turn != right->turn)
        return COMPARE(left->turn, right->turn);
    return left->rows != right->rows ? COMPARE(right->rows, left->rows)
                                     : COMPARE(left->lot, right->lot);
}

/* `place` is by group number, and starts as zeros. */
static void gather_groups(const Split *split, DealtGroup *groups, uint32_t *place)
{
    const RowSet *set = split->rows;
    Random random = {split->seed};
    for (size_t turn = 0, count = 0; turn < set->classes; turn++) {
        size_t c = set->fold_order[turn], size = row_set_class_size(set, c);
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
            uint32_t number = split->group[set->rows[i]];
            if (!place[number]) {
                groups[count] = (DealtGroup){number, 0, size, turn, random_bits(&random)};
                place[number] = ++count;
            }
            DealtGroup *group = &groups[place[number] - 1];
            group->rows++;
            if (size < group->rarity)
                *group = (DealtGroup){number, group->rows, size, turn, group->lot};
        }
    }
}

typedef struct {
    size_t of_class; /* that is being dealt */
    size_t in_all;
} FoldRows;

static size_t emptiest(const FoldRows *folds, size_t count)
{
    size_t best = 0;
    for (size_t f = 1; f < count; f++)
        if (folds[f].of_class < folds[best].of_class ||
            (folds[f].of_class == folds[best].of_class && folds[f].in_all < folds[best].in_all))
            best = f;
    return best;
}

static void deal(const DealtGroup *groups, size_t count, size_t folds, uint32_t *fold_of_group)
{
    g_autofree FoldRows *filled = g_new0(FoldRows, folds);
    for (const DealtGroup *group = groups; group < groups + count; group++) {
        for (size_t f = 0; group > groups && group->turn != group[-1].turn && f < folds; f++)
            filled[f].of_class = 0;
        size_t fold = fold_of_group[group->number] = emptiest(filled, folds);
        filled[fold].of_class += group->rows;
        filled[fold].in_all += group->rows;
    }
}

uint32_t *assign_groups(const Split *split, size_t folds, Fault *fault)
{
    const RowSet *set = split->rows;
    g_autofree DealtGroup *groups = TRY_ARRAY(DealtGroup, split->groups, fault);
    g_autofree uint32_t *by_group = TRY_ZEROS(uint32_t, split->dataset_rows, fault);
    uint32_t *fold = groups && by_group ? TRY_ARRAY(uint32_t, set->count, fault) : NULL;
    if (!fold)
        return NULL;
    gather_groups(split, groups, by_group);
    qsort(groups, split->groups, sizeof *groups, in_dealing_order);
    deal(groups, split->groups, folds, by_group);
    for (size_t i = 0; i < set->count; i++)
        fold[i] = by_group[split->group[set->rows[i]]];
    return fold;
}
