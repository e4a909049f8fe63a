#include "cli/training_summary.h"

#include <math.h>

#include "cli/output.h"

#define TITLE "%-17s"
#define MOST_RECALLS 20

/* A label, in full where it is a number. */
static char *label_at(const json_t *object, const char *path)
{
    const json_t *label = json_at(object, path);
    return json_is_real(label) ? g_strdup_printf("%.15g", json_real_value(label))
                               : value_text(label);
}

static void print_member(const char *title, const json_t *job, const char *path)
{
    g_autofree char *text = value_text(json_at(job, path));
    printf(TITLE "%s\n", title, text);
}

static void print_type(const json_t *job)
{
    const char *type = json_text(json_object_get(job, "spec"), "type");
    g_autofree char *shown = printable(type ? type : "");
    const char *purpose = g_str_has_suffix(shown, "svc")   ? "classification"
                          : g_str_has_suffix(shown, "svr") ? "regression"
                                                           : "outlier detection";
    printf(TITLE "%s (%s)\n", "type", shown, purpose);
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

    const json_t *metrics = json_object_get(evaluation, "metrics");
    if (json_object_get(metrics, "classes"))
        print_recalls(json_object_get(metrics, "classes"));
    else
        print_errors(metrics);
}

void print_training(const json_t *job)
{
    print_member("job", job, "id");
    print_member("model", job, "model");
    print_type(job);
    print_member("support vectors", job, "result.support_vectors");
    printf(TITLE "%.10g\n", "objective", number_at(job, "result.objective"));
    if (json_at(job, "result.search"))
        print_member("best setting", job, "result.search.best");
    print_score("training rows", json_at(job, "result.training"),
                " (this flatters: --folds 5 scores rows that the model has not seen)");
    print_score("cross-validation", json_at(job, "result.cv"), "");
    print_score("test", json_at(job, "result.test"), "");
    g_autofree char *device = value_text(json_at(job, "device.id"));
    printf(TITLE "%.3f s on %s%s\n", "time", number_at(job, "timing.total_s"), device,
           json_is_true(json_at(job, "device.simulated")) ? " (simulated)" : "");
}
