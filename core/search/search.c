#include "core/search/search.h"

#include "core/search/adaptive.h"

static void free_part(void *part)
{
    part_free(part);
}

static void add_whole_grid(GPtrArray *parts, const Search *search)
{
    for (size_t index = 0; index < search_parts(search->spec); index++)
        g_ptr_array_add(parts, grid_part(search->spec, index));
}

static GArray *choose_all(const Search *search)
{
    GArray *chosen = g_array_new(false, false, sizeof(FoldRange));
    for (unsigned t = 0; t < search->trials->len; t++) {
        const Trial *trial = search->trials->pdata[t];
        FoldRange range = {trial->setting, 0, search->spec->folds};
        g_array_append_val(chosen, range);
    }
    return chosen;
}

/* The ranges differ only in c. */
static void add_fold(GPtrArray *parts, const FoldRange *first, const FoldRange *end, size_t fold)
{
    g_autoptr(Part) part = part_new(fold);
    for (const FoldRange *range = first; range < end; range++)
        if (range->first <= fold && fold < range->end)
            g_array_append_val(part->settings, range->setting);
    if (part->settings->len)
        g_ptr_array_add(parts, g_steal_pointer(&part));
}

/* A large gamma tends to take longest, so it goes first, and the round's workers end together. Its
 * folds follow each other, since they may share a Gram. */
static void add_chosen(GPtrArray *parts, const Search *search)
{
    g_autoptr(GArray) chosen =
        job_searches_adaptively(search->spec) ? adaptive_choose(search) : choose_all(search);
    const FoldRange *ranges = (const FoldRange *)chosen->data;
    for (size_t end = chosen->len, first = end; first-- > 0;) {
        if (first && settings_agree_but_for_c(&ranges[first - 1].setting, &ranges[first].setting))
            continue;
        for (int64_t fold = 0; fold < search->spec->folds; fold++)
            add_fold(parts, ranges + first, ranges + end, fold);
        end = first;
    }
}

GPtrArray *search_next_round(const Search *search)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(free_part);
    if (!job_searches_adaptively(search->spec) &&
        trial_totals(search, search->trials->pdata[0]).ended)
        return parts;
    if (search_has_plans(search->spec))
        add_chosen(parts, search);
    else
        add_whole_grid(parts, search);
    return parts;
}

bool search_run(Search *search, JobRun *run, Fault *fault)
{
    for (;;) {
        search_rank(search);
        g_autoptr(GPtrArray) parts = search_next_round(search);
        if (!parts->len)
            return true;
        for (unsigned p = 0; p < parts->len; p++)
            if (!part_run(parts->pdata[p], search, run, fault))
                return false;
    }
}
