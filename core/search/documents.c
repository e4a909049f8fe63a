#include "core/search/documents.h"

/* NULL if there is no error. */
static json_t *error_json(TrialError error)
{
    return json_pack("{ss ss}", "code", error.code, "detail", error.detail);
}

json_t *search_part_json(const Search *search, size_t part)
{
    json_t *trials = json_array();
    for (size_t index = 0; index < search_part_size(search->spec); index++) {
        const FoldTrial *trial = search_part_trial(search, part, index);
        json_array_append_new(trials, json_pack("{sf so so*}", "seconds", trial->seconds, "score",
                                                number_json(trial->score), "error",
                                                error_json(trial->error)));
    }
    return json_pack("{so so}", "weight", number_json(search_part_trial(search, part, 0)->weight),
                     "trials", trials);
}

static FoldTrial trial_from_json(const Search *search, json_t *part, size_t index)
{
    json_t *own = json_array_get(json_object_get(part, "trials"), index);
    json_t *score = json_object_get(own, "score");
    FoldTrial trial = {json_is_object(part), json_number_value(json_object_get(part, "weight")),
                       json_number_value(json_object_get(own, "seconds")),
                       .score = json_is_number(score) ? json_number_value(score) : NAN};
    const char *code, *detail;
    if (json_unpack(own ? own : part, "{s{ss ss}}", "error", "code", &code, "detail", &detail) == 0)
        trial.error = search_keep_error(search, code, detail);
    return trial;
}

Search search_from_parts(const JobSpec *spec, json_t *parts)
{
    Search search = search_new(spec);
    for (size_t part = 0; part < search_parts(spec); part++)
        for (size_t index = 0; index < search_part_size(spec); index++)
            *search_part_trial(&search, part, index) =
                trial_from_json(&search, json_array_get(parts, part), index);
    return search;
}

json_t *search_settings_json(const Grid *grid, size_t point)
{
    json_t *settings = json_object();
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (grid->axis[axis].searched)
            json_object_set_new(settings, AXIS_NAMES[axis],
                                number_json(grid_value(grid, point, axis)));
    return settings;
}

static const char *state_of(Trial trial)
{
    return trial.pending ? "pending" : trial.error.code ? "failed" : "succeeded";
}

json_t *search_trials_json(const JobSpec *spec, json_t *parts)
{
    g_auto(Search) search = search_from_parts(spec, parts);
    json_t *trials = json_array();
    for (size_t point = 0; point < grid_size(&spec->search); point++) {
        Trial trial = search_trial(&search, point);
        json_t *scores = json_array();
        for (int64_t fold = 0; fold < spec->folds; fold++)
            json_array_append_new(scores,
                                  number_json(search.trials[point * spec->folds + fold].score));
        json_array_append_new(trials,
                              json_pack("{so ss so so so so?}",                                 //
                                        "settings", search_settings_json(&spec->search, point), //
                                        "state", state_of(trial),                               //
                                        "score", number_json(trial.score),                      //
                                        "scores", scores,                                       //
                                        "seconds", number_json(trial.seconds),                  //
                                        "error", error_json(trial.error)));
    }
    return trials;
}

static void append_number(GString *csv, double number)
{
    g_string_append_printf(csv, "%s,", isfinite(number) ? number_text(number).text : "");
}

static void append_trial(GString *csv, const Search *search, size_t point)
{
    const JobSpec *spec = search->spec;
    Trial trial = search_trial(search, point);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (spec->search.axis[axis].searched)
            append_number(csv, grid_value(&spec->search, point, axis));
    append_number(csv, trial.score);
    for (int64_t fold = 0; fold < spec->folds; fold++)
        append_number(csv, search->trials[point * spec->folds + fold].score);
    append_number(csv, trial.seconds);
    g_string_append_printf(csv, "%s,", state_of(trial));

    /* A worker wrote the code. Letters alone need no quoting, and cannot be a formula. */
    for (const char *code = trial.error.code; code && *code; code++)
        g_string_append_c(csv, g_ascii_isalnum(*code) ? *code : '_');
    g_string_append(csv, "\r\n");
}

GBytes *search_trials_csv(const JobSpec *spec, json_t *parts)
{
    GString *csv = g_string_new("");
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (spec->search.axis[axis].searched)
            g_string_append_printf(csv, "%s,", AXIS_NAMES[axis]);
    g_string_append_printf(csv, "%s,", METRICS[spec->metric].name);
    for (size_t fold = 0; fold < (size_t)spec->folds; fold++)
        g_string_append_printf(csv, "fold_%zu,", fold + 1);
    g_string_append(csv, "seconds,state,error\r\n");

    g_auto(Search) search = search_from_parts(spec, parts);
    for (size_t point = 0; point < grid_size(&spec->search); point++)
        append_trial(csv, &search, point);
    return g_string_free_to_bytes(csv);
}
