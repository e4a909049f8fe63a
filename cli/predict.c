/* svmpool predict. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/pool.h"
#include "cli/predict_file.h"
#include "cli/table_options.h"
#include "core/model/labels.h"

/* Numbers keep all their digits. */
static void write_value(FILE *out, const char *before, const json_t *value)
{
    g_autofree char *text = json_is_real(value) ? g_strdup(number_text(json_real_value(value)).text)
                                                : value_text(value);
    fprintf(out, "%s%s", before, text);
}

static void write_header(FILE *out, const json_t *answer)
{
    fputs("prediction", out);
    const char *label;
    json_t *value;
    json_object_foreach (json_array_get(json_object_get(answer, "probabilities"), 0), label,
                         value) {
        g_autofree char *shown = printable(label);
        fprintf(out, "\tp(%s)", shown);
    }
    size_t p;
    json_t *pairs = json_object_get(answer, "pairs");
    json_array_foreach (pairs, p, value) {
        write_value(out, "\tf(", json_array_get(value, 0));
        write_value(out, " vs ", json_array_get(value, 1));
        fputc(')', out);
    }
    fputs(!pairs && json_object_get(answer, "decision_values") ? "\tf\n" : "\n", out);
}

static void write_rows(FILE *out, const json_t *answer)
{
    json_t *probabilities = json_object_get(answer, "probabilities");
    json_t *decisions = json_object_get(answer, "decision_values");
    if (probabilities || decisions)
        write_header(out, answer);

    size_t row, pair;
    const char *label;
    json_t *prediction, *value;
    json_array_foreach (json_object_get(answer, "predictions"), row, prediction) {
        write_value(out, "", prediction);
        json_object_foreach (json_array_get(probabilities, row), label, value)
            write_value(out, "\t", value);
        json_array_foreach (json_array_get(decisions, row), pair, value)
            write_value(out, "\t", value);
        fputc('\n', out);
    }
}

static void note_score(const json_t *metrics)
{
    const char *name = json_object_get(metrics, "accuracy") ? "accuracy" : "mse";
    note("%s %.6g on %.0f rows (baseline %.6g)", name, number_at(metrics, name),
         number_at(metrics, "rows"), number_at(metrics, "baseline"));
    const json_t *interval =
        json_object_get(json_object_get(json_object_get(metrics, "uncertainty"), name), "interval");
    if (interval)
        note("its 95%% interval is %.4g to %.4g, and --json gives the full report",
             json_number_value(json_array_get(interval, 0)),
             json_number_value(json_array_get(interval, 1)));
}

static void note_answer(const json_t *answer, bool probabilities)
{
    if (json_object_get(answer, "metrics"))
        note_score(json_object_get(answer, "metrics"));
    if (probabilities && json_object_get(answer, "threshold"))
        note("the threshold is %.6g: from that probability, the positive class is predicted",
             number_at(answer, "threshold"));
    if (json_object_get(answer, "laplace_scale"))
        note("errors follow a Laplace distribution of scale %g",
             number_at(answer, "laplace_scale"));
}

static Status report(const json_t *answer, const char *output, bool json)
{
    Fault fault;
    FILE *out = output_open(output, &fault);
    if (!out)
        return note_fault(&fault);
    if (json)
        print_json(out, answer);
    else
        write_rows(out, answer);
    if (!output_close(out, output, &fault))
        return note_fault(&fault);
    note_warnings(json_object_get(answer, "warnings"));
    if (!json)
        note_answer(answer, json_object_get(answer, "probabilities"));
    return STATUS_OK;
}

static Status save_csv(GBytes *csv, const json_t *report, const char *output, bool probabilities)
{
    Fault fault;
    if (!output_write(output, csv, &fault))
        return note_fault(&fault);
    note_warnings(json_object_get(report, "warnings"));
    note_answer(report, probabilities);
    return STATUS_OK;
}

static Status fetch_csv(Client *client, Request request, const char *output, bool probabilities)
{
    Fault fault;
    g_autoptr(GBytes) csv = client_fetch(client, request, &fault);
    json_auto_t *report = csv ? client_header_json(client, "Svmpool-Report") : NULL;
    return csv ? save_csv(csv, report, output, probabilities) : note_fault(&fault);
}

static Status predict_here(FilePrediction prediction, const char *threshold, const char *output,
                           bool csv, bool json)
{
    double number;
    if (threshold && !number_parse(threshold, threshold + strlen(threshold), &number))
        misused("--threshold takes a number");
    prediction.options.threshold = threshold ? &number : NULL;

    Fault fault;
    g_autoptr(GString) text = csv ? g_string_new(NULL) : NULL;
    json_auto_t *answer = predict_with_file(&prediction, text, &fault);
    if (!answer)
        return note_fault(&fault);
    if (!csv)
        return report(answer, output, json);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&text));
    return save_csv(bytes, answer, output, prediction.options.probabilities);
}

Status command_predict(int argc, char **argv)
{
    g_autofree char *dataset = NULL, *output = NULL, *threshold = NULL;
    gboolean probabilities = false, decision_values = false, json = false, csv = false;
    json_auto_t *table = json_object();
    const GOptionEntry options[] = {
        TEXT_OPTION("dataset", 0, &dataset, "ID", "Predict for a stored dataset, not for a file"),
        TEXT_OPTION("output", 'o', &output, "FILE", "Write here, not to standard output"),
        FLAG_OPTION("probabilities", &probabilities, "Add a column for each class"),
        FLAG_OPTION("decision-values", &decision_values, "Add a column for each pair of classes"),
        TEXT_OPTION("threshold", 0, &threshold, "NUMBER",
                    "Of two classes, in place of the model's own"),
        FLAG_OPTION("csv", &csv, "Print CSV, with the rows' ids; implied by --output FILE.csv"),
        JSON_OPTION(&json),
        {0},
    };
    const char *summary = "Prints a prediction for each row; - is standard input.\n"
                          "MODEL is an id, an alias, a name, or a file in svmpool's own format.\n"
                          "If the rows have labels, the score goes to standard error.";
    char **operands = arguments_parse(
        argc, argv,
        (Syntax){"MODEL FILE", 1, 2, summary, options, NULL, table_option_group(table, true)});
    if (!operands[1] == !dataset)
        misused("expected either FILE or --dataset");
    if (csv && json)
        misused("expected either --csv or --json");
    csv |= !json && output && g_str_has_suffix(output, ".csv");

    if (!dataset && is_model_file(operands[0])) {
        PredictOptions asked = {.decision_values = decision_values, .probabilities = probabilities};
        return predict_here((FilePrediction){operands[0], operands[1], table, asked}, threshold,
                            output, csv, json);
    }

    if (threshold)
        json_object_set_new(table, "threshold", json_lenient_string(threshold));
    g_autofree char *reading = table_query(table);
    g_autofree char *endpoint = path_with("/v1/models/%s/predict", operands[0]);
    g_autofree char *path = g_strdup_printf("%s?probabilities=%s&decision_values=%s%s", endpoint,
                                            probabilities ? "true" : "false",
                                            decision_values ? "true" : "false", reading);
    json_auto_t *stored =
        dataset ? json_pack("{so}", "dataset", json_lenient_string(dataset)) : NULL;

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    if (!client)
        return note_fault(&fault);
    Request request = {.path = path, .json = stored, .file = operands[1], .csv = csv};
    if (csv)
        return fetch_csv(client, request, output, probabilities);
    json_auto_t *answer = client_call(client, request, &fault);
    return answer ? report(answer, output, json) : note_fault(&fault);
}
