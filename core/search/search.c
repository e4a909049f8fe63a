#include "core/search/search.h"

#include "core/search/adaptive.h"

static void free_part(void *part)
{
    part_free(part);
}

static void add_whole_grid(GPtrArray *parts, const Search *search)
{
    bool begun = trial_totals(search, search->trials->pdata[0]).ended;
    for (size_t index = 0; !begun && index < search_parts(search->spec); index++)
        g_ptr_array_add(parts, grid_part(search->spec, index));
}

/* A large gamma tends to take longest, so it goes first, and the round's workers end together. */
static void add_fold(GPtrArray *parts, const GArray *ranges, size_t fold)
{
    Part *part = NULL;
    for (size_t r = ranges->len; r-- > 0;) {
        const FoldRange *range = &g_array_index(ranges, FoldRange, r);
        if (fold < range->first || fold >= range->end)
            continue;
        if (!part || !settings_agree_but_for_c(&range->setting, part_setting(part, 0))) {
            part = part_new(fold);
            g_ptr_array_add(parts, part);
        }
        g_array_prepend_val(part->settings, range->setting);
    }
}

GPtrArray *search_next_round(const Search *search)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(free_part);
    if (!job_searches_adaptively(search->spec)) {
        add_whole_grid(parts, search);
        return parts;
    }
    g_autoptr(GArray) ranges = adaptive_choose(search);
    for (int64_t fold = 0; fold < search->spec->folds; fold++)
        add_fold(parts, ranges, fold);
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
