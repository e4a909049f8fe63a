/* Combines the parts of a search, which each know one fold, into a trial for each point. */
#include <math.h>

#include "core/job/grid.h"
#include "core/search/search.h"
#include "core/model/labels.h"

/* Its score is the mean of the folds' by their weight, leaving out those that have none. */
static json_t *trial_json(const JobSpec *spec, json_t *parts, size_t point)
{
    size_t per_part = grid_size(spec) / grid_length(spec, "gamma"), folds = spec->folds;
    json_t *scores = json_array(), *error = NULL;
    double sum = 0, weights = 0, seconds = 0;
    bool pending = false;
    for (size_t fold = 0; fold < folds; fold++) {
        json_t *part = json_array_get(parts, point / per_part * folds + fold);
        json_t *run = json_array_get(json_object_get(part, "trials"), point % per_part);
        json_t *score = json_object_get(run, "score");
        double weight =
            json_is_number(score) ? json_number_value(json_object_get(part, "weight")) : 0;
        json_array_append(scores, score ? score : json_null());
        sum += weight * json_number_value(score);
        weights += weight;
        seconds += json_number_value(json_object_get(run, "seconds"));
        pending |= !json_is_object(part);
        if (!error)
            error = json_object_get(run ? run : part, "error");
    }

    json_auto_t *undefined = json_pack("{ss ss}", "code", "undefined_metric", "detail",
                                       "the metric is undefined on every fold: use fewer folds");
    if (!error && !pending && !isfinite(sum / weights))
        error = undefined;
    const char *state = error ? "failed" : "succeeded";
    return json_pack("{so ss so so so sO?}",                                       //
                     "settings", grid_settings(spec, point),                       //
                     "state", pending ? "pending" : state,                         //
                     "score", number_json(pending || error ? NAN : sum / weights), //
                     "scores", scores,                                             //
                     "seconds", number_json(seconds),                              //
                     "error", error);
}

json_t *search_trials_json(const JobSpec *spec, json_t *parts)
{
    json_t *trials = json_array();
    for (size_t point = 0; spec->search && point < grid_size(spec); point++)
        json_array_append_new(trials, trial_json(spec, parts, point));
    return trials;
}

static void append_number(GString *csv, json_t *number)
{
    if (json_is_number(number))
        g_string_append(csv, number_text(json_number_value(number)).text);
    g_string_append_c(csv, ',');
}

static void append_trial(GString *csv, json_t *trial)
{
    const char *name;
    size_t fold;
    json_t *value;
    json_object_foreach (json_object_get(trial, "settings"), name, value)
        append_number(csv, value);
    append_number(csv, json_object_get(trial, "score"));
    json_array_foreach (json_object_get(trial, "scores"), fold, value)
        append_number(csv, value);
    append_number(csv, json_object_get(trial, "seconds"));
    g_string_append_printf(csv, "%s,", json_string_value(json_object_get(trial, "state")));

    /* A worker wrote the code. Letters alone need no quoting, and cannot be a formula. */
    const char *code = json_string_value(json_object_get(json_object_get(trial, "error"), "code"));
    for (; code && *code; code++)
        g_string_append_c(csv, g_ascii_isalnum(*code) ? *code : '_');
    g_string_append(csv, "\r\n");
}

GBytes *search_trials_csv(const JobSpec *spec, json_t *parts)
{
    GString *csv = g_string_new("");
    for (const char *const *name = AXIS_NAMES; *name; name++)
        if (json_object_get(spec->search, *name))
            g_string_append_printf(csv, "%s,", *name);
    g_string_append_printf(csv, "%s,", METRIC_NAMES[spec->metric]);
    for (size_t fold = 0; fold < (size_t)spec->folds; fold++)
        g_string_append_printf(csv, "fold_%zu,", fold + 1);
    g_string_append(csv, "seconds,state,error\r\n");

    json_auto_t *trials = search_trials_json(spec, parts);
    for (size_t i = 0; i < json_array_size(trials); i++)
        append_trial(csv, json_array_get(trials, i));
    return g_string_free_to_bytes(csv);
}
