#include "cli/summary.h"

#include <math.h>

#include "cli/split_summary.h"

#define TITLE_WIDTH 17
#define TITLE "%-" G_STRINGIFY(TITLE_WIDTH) "s"
#define MOST_RECALLS 20

/* A label, in full where it is a number. */
static char *label_at(const json_t *object, const char *path)
{
    const json_t *label = json_at(object, path);
    return json_is_real(label) ? g_strdup_printf("%.15g", json_real_value(label))
                               : value_text(label);
}

static void print_member(int width, const char *title, const json_t *job, const char *path)
{
    g_autofree char *text = value_text(json_at(job, path));
    printf("%-*s%s\n", width, title, text);
}

static void print_recalls(const json_t *classes)
{
    size_t count = json_array_size(classes);
    for (size_t c = 0; c < MIN(count, MOST_RECALLS); c++) {
        const json_t *class = json_array_get(classes, c);
        g_autofree char *label = label_at(class, "label");
        if (number_at(class, "rows") > 0)
            printf(TITLE "%.3f of %.0f rows of %s\n", "  recall", number_at(class, "recall"),
                   number_at(class, "rows"), label);
    }
    if (count > MOST_RECALLS)
        printf(TITLE "and %zu more classes: see --json\n", "", count - MOST_RECALLS);
}

static void print_errors(const json_t *metrics)
{
    printf(TITLE "%.6g on average, in the target's unit (root mean square %.6g)\n", "  error",
           number_at(metrics, "mae"), sqrt(number_at(metrics, "mse")));
    if (isfinite(number_at(metrics, "mape")))
        printf(TITLE "%.3g%% on average\n", "  relative error", 100 * number_at(metrics, "mape"));
    printf(TITLE "%.4f\n", "  r2", number_at(metrics, "r2"));
}

static void print_score(const char *title, const json_t *evaluation, const char *caveat)
{
    if (!evaluation)
        return;
    g_autofree char *metric = value_text(json_object_get(evaluation, "metric"));
    g_autofree char *positive = label_at(evaluation, "positive");
    printf(TITLE "%s %.6g", title, metric, number_at(evaluation, "score"));
    if (json_object_get(evaluation, "positive"))
        printf(" for %s", positive);
    puts(caveat);
    if (isfinite(number_at(evaluation, "baseline")))
        printf(TITLE "%.6g\n", "  baseline", number_at(evaluation, "baseline"));
    const json_t *interval = json_object_get(evaluation, "interval");
    if (json_is_array(interval))
        printf(TITLE "%.4g to %.4g\n", "  95% interval",
               json_number_value(json_array_get(interval, 0)),
               json_number_value(json_array_get(interval, 1)));
    if (number_at(evaluation, "optimism") > 0)
        printf(TITLE
               "%.2g was luck in the search: the score allows for it, and the lines below do not\n",
               "  optimism", number_at(evaluation, "optimism"));

    const json_t *metrics = json_object_get(evaluation, "metrics");
    if (json_object_get(metrics, "classes"))
        print_recalls(json_object_get(metrics, "classes"));
    else
        print_errors(metrics);
}

static void print_search(const json_t *job)
{
    print_member(TITLE_WIDTH, "best setting", job, "result.search.best");
    printf(TITLE "%.0f", "trials", number_at(job, "result.search.trials"));
    double skipped = number_at(job, "result.search.skipped");
    if (skipped > 0)
        printf(", of which %.0f were skipped as unlikely to win", skipped);
    putchar('\n');
}

static void print_threshold(const json_t *job)
{
    g_autofree char *positive = label_at(job, "spec.positive");
    printf(TITLE "predicts %s from a probability of %.4g\n", "threshold", positive,
           number_at(job, "result.threshold"));
}

static void print_promotion(const json_t *promotion)
{
    if (!promotion)
        return;
    g_autofree char *alias = value_text(json_object_get(promotion, "alias"));
    bool promoted = json_is_true(json_object_get(promotion, "promoted"));
    printf(TITLE "%s to %s\n", "promotion", promoted ? "promoted" : "not promoted", alias);
    print_member(TITLE_WIDTH, "", promotion, "message");
}

static void print_training(const json_t *job, const char *type)
{
    print_member(TITLE_WIDTH, "job", job, "id");
    print_member(TITLE_WIDTH, "model", job, "model");
    const char *purpose = g_str_has_suffix(type, "svc")   ? "classification"
                          : g_str_has_suffix(type, "svr") ? "regression"
                                                          : "outlier detection";
    g_autofree char *shown = printable(type);
    printf(TITLE "%s (%s)\n", "type", shown, purpose);
    if (number_at(job, "result.support_vectors") > 0)
        print_member(TITLE_WIDTH, "support vectors", job, "result.support_vectors");
    printf(TITLE "%.10g\n", "objective", number_at(job, "result.objective"));
    if (json_at(job, "result.search"))
        print_search(job);
    if (json_at(job, "result.threshold"))
        print_threshold(job);
    print_score("training rows", json_at(job, "result.training"),
                " (this flatters: --folds 5 scores rows that the model has not seen)");
    print_score("cross-validation", json_at(job, "result.cv"), "");
    print_score("test", json_at(job, "result.test"), "");
    print_split(json_at(job, "result"), TITLE_WIDTH);
    print_importance(json_at(job, "result"), TITLE_WIDTH);
    print_promotion(json_at(job, "result.promotion"));
}

static void print_numbers(json_t *result)
{
    const char *key;
    json_t *value;
    json_object_foreach (result, key, value) {
        g_autofree char *title = printable(key);
        if (json_is_number(value))
            printf(TITLE " %.10g\n", title, json_number_value(value));
        else if (json_is_null(value))
            printf(TITLE " -\n", title);
    }
}

static void print_sizes(const json_t *sizes)
{
    printf(TITLE, "sizes");
    for (size_t c = 0; c < json_array_size(sizes); c++)
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(json_array_get(sizes, c)));
    putchar('\n');
}

/* A type without a summary of its own gets the numbers in its result. */
static void print_analysis(const json_t *job, const char *type)
{
    json_t *result = json_at(job, "result");
    if (g_strcmp0(type, "profile") == 0)
        print_profile(result);
    else
        print_numbers(result);
    if (json_at(result, "sizes"))
        print_sizes(json_at(result, "sizes"));
    if (json_text(job, "model"))
        print_member(TITLE_WIDTH + 1, "model", job, "model");
    print_member(TITLE_WIDTH + 1, "job", job, "id");
}

void print_summary(const json_t *job)
{
    const char *type = json_string_value(json_at(job, "spec.type"));
    bool trained = type && json_at(job, "result.support_vectors");
    if (trained)
        print_training(job, type);
    else
        print_analysis(job, type);
    g_autofree char *device = value_text(json_at(job, "device.id"));
    printf("%-*s%.3f s on %s%s\n", TITLE_WIDTH + !trained, "time", number_at(job, "timing.total_s"),
           device, json_is_true(json_at(job, "device.simulated")) ? " (simulated)" : "");
}
