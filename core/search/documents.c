#include "core/search/documents.h"

#include "core/data/csv_cell.h"
#include "core/search/search.h"
#include "core/search/verdict.h"

static const char *const STATE_NAMES[] = {
    [TRIAL_PENDING] = "pending",
    [TRIAL_SUCCEEDED] = "succeeded",
    [TRIAL_FAILED] = "failed",
    [TRIAL_SKIPPED] = "skipped",
};

/* NULL if there is no error. */
static json_t *error_json(TrialError error)
{
    return json_pack("{ss ss}", "code", error.code, "detail", error.detail);
}

static double number_or_nan(const json_t *json)
{
    return json_is_number(json) ? json_number_value(json) : NAN;
}

json_t *part_outcome_json(const Part *part, const Search *search)
{
    json_t *trials = json_array();
    FoldTrial trial = {0};
    for (size_t index = 0; index < part->settings->len; index++) {
        trial = search_find(search, part_setting(part, index))->folds[part->fold];
        json_array_append_new(trials, json_pack("{sf so so*}", "seconds", trial.seconds, "score",
                                                number_json(trial.score), "error",
                                                error_json(trial.error)));
    }
    return json_pack("{so so so}", "weight", number_json(trial.weight), "rows",
                     number_json(trial.rows), "trials", trials);
}

static bool has_ended(const json_t *outcome)
{
    return outcome && !json_is_null(outcome);
}

static FoldTrial trial_from_json(const Search *search, json_t *outcome, size_t index)
{
    json_t *own = json_array_get(json_object_get(outcome, "trials"), index);
    FoldTrial trial = {has_ended(outcome), json_number_value(json_object_get(outcome, "weight")),
                       json_number_value(json_object_get(outcome, "rows")),
                       json_number_value(json_object_get(own, "seconds")),
                       .score = number_or_nan(json_object_get(own, "score"))};
    const char *code, *detail;
    if (!json_unpack(own ? own : outcome, "{s{ss ss}}", "error", "code", &code, "detail", &detail))
        trial.error = search_keep_error(search, code, detail);
    return trial;
}

/* Only c has more than one value. */
static json_t *lists_json(const Part *part, const Grid *grid)
{
    json_t *lists = json_object();
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (!grid->axis[axis].searched)
            continue;
        json_t *list = json_array();
        for (size_t index = 0; index < (axis == AXIS_C ? part->settings->len : 1); index++)
            json_array_append_new(list, number_json(part_setting(part, index)->value[axis]));
        json_object_set_new(lists, AXIS_NAMES[axis], list);
    }
    return lists;
}

/* `variants` is the list that the job's JSON has, if it has one. */
static json_t *plan_json(const Part *part, const Search *search, const json_t *variants)
{
    size_t variant = part_setting(part, 0)->variant;
    json_t *lists = lists_json(part, search_grid(search, variant));
    json_int_t fold = (json_int_t)part->fold + 1;
    if (!variants)
        return json_pack("{sI so}", "fold", fold, "search", lists);
    json_t *narrowed = json_copy(json_array_get(variants, variant));
    json_object_set_new(narrowed, "search", lists);
    return json_pack("{sI sI s[o]}", "fold", fold, "variant", (json_int_t)variant, "search",
                     narrowed);
}

static Part *part_from_plan(const JobSpec *spec, json_t *plan)
{
    json_t *lists = json_object_get(plan, "search");
    if (job_has_variants(spec))
        lists = json_object_get(json_array_get(lists, 0), "search");
    size_t variant = json_integer_value(json_object_get(plan, "variant"));
    json_int_t fold = json_integer_value(json_object_get(plan, "fold"));
    Part *part = part_new(CLAMP(fold, 1, spec->folds) - 1);
    size_t count = MAX(json_array_size(json_object_get(lists, AXIS_NAMES[AXIS_C])), 1);
    for (size_t index = 0; index < count; index++) {
        TrialSetting setting = {.variant = MIN(variant, job_variant_count(spec) - 1)};
        for (Axis axis = 0; axis < AXIS_COUNT; axis++)
            setting.value[axis] = json_number_value(json_array_get(
                json_object_get(lists, AXIS_NAMES[axis]), axis == AXIS_C ? index : 0));
        g_array_append_val(part->settings, setting);
    }
    return part;
}

Search search_from_parts(const JobSpec *spec, json_t *parts)
{
    Search search = search_new(spec);
    size_t p;
    json_t *item;
    json_array_foreach (parts, p, item) {
        bool planned = search_has_plans(spec);
        g_autoptr(Part) part =
            planned ? part_from_plan(spec, json_object_get(item, "plan")) : grid_part(spec, p);
        json_t *outcome = planned ? json_object_get(item, "outcome") : item;
        for (size_t index = 0; index < part->settings->len; index++)
            search_find_or_add(&search, part_setting(part, index))->folds[part->fold] =
                trial_from_json(&search, outcome, index);
        search.running |= !has_ended(outcome);
    }
    search_rank(&search);
    return search;
}

json_t *search_plans_json(const JobSpec *spec, json_t *parts)
{
    json_t *plans = json_array();
    if (!spec->search.wanted)
        return plans;
    g_auto(Search) search = search_from_parts(spec, parts);
    g_autoptr(GPtrArray) round = search_next_round(&search);
    json_auto_t *job = job_has_variants(spec) ? job_spec_json(spec) : NULL;
    for (unsigned p = 0; p < round->len; p++)
        json_array_append_new(
            plans, search_has_plans(spec)
                       ? plan_json(round->pdata[p], &search, json_object_get(job, "search"))
                       : json_null());
    return plans;
}

json_t *search_settings_json(const Search *search, const TrialSetting *setting)
{
    const Grid *grid = search_grid(search, setting->variant);
    json_t *settings = json_copy(json_array_get(search->variants, setting->variant));
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (grid->axis[axis].searched)
            json_object_set_new(settings, AXIS_NAMES[axis], number_json(setting->value[axis]));
    return settings;
}

static Search search_so_far(const JobSpec *spec, json_t *parts, json_t *fold_scores)
{
    Search search = search_from_parts(spec, parts);
    g_autofree double *scores = g_new(double, spec->folds);
    for (int64_t fold = 0; fold < spec->folds; fold++)
        scores[fold] = number_or_nan(json_array_get(fold_scores, fold));
    if (json_is_array(fold_scores) && search.leader)
        search_confirm(&search, scores);
    return search;
}

static json_t *trial_json(const Search *search, const Trial *trial)
{
    Verdict verdict = trial_verdict(search, trial);
    json_t *scores = json_array();
    for (int64_t fold = 0; fold < search->spec->folds; fold++)
        json_array_append_new(scores, number_json(trial->folds[fold].score));
    return json_pack("{so ss so so so so so?}",                                 //
                     "settings", search_settings_json(search, &trial->setting), //
                     "state", STATE_NAMES[verdict.state],                       //
                     "score", number_json(verdict.score),                       //
                     "estimate", number_json(verdict.estimate),                 //
                     "scores", scores,                                          //
                     "seconds", number_json(verdict.seconds),                   //
                     "error", error_json(verdict.error));
}

json_t *search_trials_json(const JobSpec *spec, json_t *parts, json_t *fold_scores)
{
    g_auto(Search) search = search_so_far(spec, parts, fold_scores);
    json_t *trials = json_array();
    for (unsigned t = 0; t < search.trials->len; t++)
        json_array_append_new(trials, trial_json(&search, search.trials->pdata[t]));
    return trials;
}

static void append_number(GString *csv, double number)
{
    g_string_append_printf(csv, "%s,", isfinite(number) ? number_text(number).text : "");
}

/* A word, or a class's weights as JSON. A setting that a variant lacks is left empty. */
static void append_setting(GString *csv, const json_t *value)
{
    bool is_blank = !value || json_is_null(value);
    if (!is_blank && !json_is_number(value)) {
        g_autofree char *json = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        csv_append_text(csv, json_is_string(value) ? json_string_value(value) : json);
    }
    append_number(csv, number_or_nan(value));
}

/* An object whose keys are the settings that any trial has. */
static json_t *setting_columns(const Search *search)
{
    json_t *columns = json_copy(json_array_get(search->variants, 0));
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        for (size_t v = 0; v < job_variant_count(search->spec); v++)
            if (search_grid(search, v)->axis[axis].searched)
                json_object_set_new(columns, AXIS_NAMES[axis], json_null());
    return columns;
}

static void append_trial(GString *csv, const Search *search, const Trial *trial, json_t *columns)
{
    const JobSpec *spec = search->spec;
    Verdict verdict = trial_verdict(search, trial);
    json_auto_t *settings = search_settings_json(search, &trial->setting);
    const char *name;
    json_t *unused;
    json_object_foreach (columns, name, unused)
        append_setting(csv, json_object_get(settings, name));
    append_number(csv, verdict.score);
    for (int64_t fold = 0; fold < spec->folds; fold++)
        append_number(csv, trial->folds[fold].score);
    append_number(csv, verdict.seconds);
    g_string_append_printf(csv, "%s,", STATE_NAMES[verdict.state]);

    /* A worker wrote the code. Letters alone need no quoting, and cannot be a formula. */
    for (const char *code = verdict.error.code; code && *code; code++)
        g_string_append_c(csv, g_ascii_isalnum(*code) ? *code : '_');
    if (job_searches_adaptively(spec))
        g_string_append_printf(
            csv, ",%s", isfinite(verdict.estimate) ? number_text(verdict.estimate).text : "");
    g_string_append(csv, "\r\n");
}

GBytes *search_trials_csv(const JobSpec *spec, json_t *parts, json_t *fold_scores)
{
    GString *csv = g_string_new("");
    g_auto(Search) search = search_so_far(spec, parts, fold_scores);
    json_auto_t *columns = setting_columns(&search);
    const char *name;
    json_t *unused;
    json_object_foreach (columns, name, unused)
        g_string_append_printf(csv, "%s,", name);
    g_string_append_printf(csv, "%s,", METRICS[spec->metric].name);
    for (size_t fold = 0; fold < (size_t)spec->folds; fold++)
        g_string_append_printf(csv, "fold_%zu,", fold + 1);
    g_string_append_printf(csv, "seconds,state,error%s\r\n",
                           job_searches_adaptively(spec) ? ",estimate" : "");

    for (unsigned t = 0; t < search.trials->len; t++)
        append_trial(csv, &search, search.trials->pdata[t], columns);
    return g_string_free_to_bytes(csv);
}
