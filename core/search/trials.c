#include "core/search/trials.h"

#include <stdlib.h>

#include "core/base/warning.h"

static void append_trial(Search *search, const TrialSetting *setting)
{
    size_t folds = search->spec->folds;
    Trial *trial = g_malloc0(sizeof *trial + folds * sizeof(FoldTrial));
    trial->setting = *setting;
    for (size_t fold = 0; fold < folds; fold++)
        trial->folds[fold].score = NAN;
    g_ptr_array_add(search->trials, trial);
    double *least = search->least[setting->variant].value,
           *most = search->most[setting->variant].value;
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        least[axis] = fmin(least[axis], setting->value[axis]);
        most[axis] = fmax(most[axis], setting->value[axis]);
    }
}

Search search_new(const JobSpec *spec)
{
    Search search = {spec, g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024),
                     .variants = variants_settings(spec)};
    for (size_t variant = 0; variant < job_variant_count(spec); variant++) {
        const Grid *grid = search_grid(&search, variant);
        search.least[variant] = grid_setting(grid, 0);
        for (size_t point = 0; point < grid_size(grid); point++) {
            TrialSetting setting = grid_setting(grid, point);
            setting.variant = variant;
            append_trial(&search, &setting);
        }
    }
    return search;
}

void search_clear(Search *search)
{
    g_ptr_array_unref(search->trials);
    g_string_chunk_free(search->text);
    json_decref(search->variants);
}

static int compare_with_trial(const void *setting, const void *trial)
{
    return setting_compare(setting, &(*(Trial *const *)trial)->setting);
}

static int compare_trials(const void *left, const void *right)
{
    return compare_with_trial(&(*(Trial *const *)left)->setting, right);
}

Trial *search_find(const Search *search, const TrialSetting *setting)
{
    Trial **found = bsearch(setting, search->trials->pdata, search->trials->len, sizeof(void *),
                            compare_with_trial);
    return found ? *found : NULL;
}

Trial *search_find_or_add(Search *search, const TrialSetting *setting)
{
    if (!search_find(search, setting)) {
        append_trial(search, setting);
        g_ptr_array_sort(search->trials, compare_trials);
    }
    return search_find(search, setting);
}

TrialError search_keep_error(const Search *search, const char *code, const char *detail)
{
    return (TrialError){g_string_chunk_insert_const(search->text, code),
                        g_string_chunk_insert_const(search->text, detail)};
}

TrialTotals trial_totals(const Search *search, const Trial *trial)
{
    size_t folds = search->spec->folds;
    TrialTotals totals = {0};
    double sum = 0, weights = 0;
    for (const FoldTrial *fold = trial->folds; fold < trial->folds + folds; fold++) {
        if (isfinite(fold->score)) {
            sum += fold->weight * fold->score;
            weights += fold->weight;
        }
        totals.ended += fold->ended;
        totals.seconds += fold->seconds;
        totals.error = totals.error.code ? totals.error : fold->error;
    }
    totals.score = isfinite(sum / weights) ? sum / weights : NAN;
    if (!totals.error.code && totals.ended == folds && isnan(totals.score))
        totals.error = (TrialError){error_code(ERR_UNDEFINED_METRIC),
                                    "the metric is undefined on every fold: use fewer folds"};
    return totals;
}

static double deficit_of(const Search *search, double score, double other)
{
    return METRICS[search->spec->metric].is_error ? score - other : other - score;
}

/* In a tie a setting inside the others wins, and then the earlier, whose model is the smoother. */
static bool overtakes(const Search *search, const Trial *trial)
{
    TrialTotals own = trial_totals(search, trial);
    if (own.error.code || isnan(own.score))
        return false;
    if (!search->leader)
        return true;
    TrialTotals best = trial_totals(search, search->leader);
    if (own.ended != best.ended)
        return own.ended > best.ended;
    double deficit = deficit_of(search, own.score, best.score);
    if (fabs(deficit) > 1e-12 * fabs(best.score))
        return deficit < 0;
    return search_edges(search, &trial->setting, NULL) <
           search_edges(search, &search->leader->setting, NULL);
}

static Standing standing_of(const Search *search, const Trial *trial)
{
    double rows = 0, weights = 0, sum = 0, leader_sum = 0;
    for (int64_t fold = 0; search->leader && fold < search->spec->folds; fold++) {
        const FoldTrial *own = &trial->folds[fold], *leader = &search->leader->folds[fold];
        if (!isfinite(own->score) || !isfinite(leader->score))
            continue;
        rows += own->rows;
        weights += own->weight;
        sum += own->weight * own->score;
        leader_sum += own->weight * leader->score;
    }
    return (Standing){rows, leader_sum / weights, deficit_of(search, sum, leader_sum) / weights};
}

void search_rank(Search *search)
{
    search->leader = NULL;
    for (unsigned t = 0; t < search->trials->len; t++)
        if (overtakes(search, search->trials->pdata[t]))
            search->leader = search->trials->pdata[t];
    for (unsigned t = 0; t < search->trials->len; t++) {
        Trial *trial = search->trials->pdata[t];
        trial->standing = standing_of(search, trial);
    }
}

size_t search_edges(const Search *search, const TrialSetting *setting, json_t *warnings)
{
    size_t edges = 0;
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        double value = setting->value[axis];
        double least = search->least[setting->variant].value[axis];
        double most = search->most[setting->variant].value[axis];
        bool low = value == least && value > 0;
        bool high = value == most && !(axis == AXIS_NU && value == 1);
        if (least == most || !(low || high))
            continue;
        edges++;
        if (warnings)
            warning_add(warnings, WARN_BEST_ON_EDGE,
                        "the best %s, %g, is the %s that was tried: a %s one may be better",
                        AXIS_NAMES[axis], value, low ? "smallest" : "largest",
                        low ? "smaller" : "larger");
    }
    return edges;
}
