#include "core/predict/predict_csv.h"

#include <string.h>

#include "core/data/csv_cell.h"
#include "core/data/table.h"

#define DIGIT_CELL_BYTES (sizeof "0," - 1)

CsvRowBytes predict_csv_row_bytes(const Model *model, const PredictOptions *options)
{
    const Labels *labels = &model->labels;
    CsvRowBytes bytes = {DIGIT_CELL_BYTES, sizeof(NumberText)};
    for (size_t c = 0; labels->name && c < labels->count; c++) {
        size_t length = strlen(labels->name[c]);
        bytes.least = c ? MIN(bytes.least, length + 1) : length + 1;
        bytes.most = MAX(bytes.most, 2 * length + sizeof "\"'\""); /* quotes are doubled */
    }
    size_t numbers = predict_numbers(model, options);
    bytes.least += numbers * DIGIT_CELL_BYTES;
    bytes.most += numbers * sizeof(NumberText);
    return bytes;
}

static void add_cell(GString *csv, const char *text)
{
    csv_append_text(csv, text);
    g_string_append_c(csv, ',');
}

static void end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

static void add_number(GString *csv, double number)
{
    g_string_append(csv, number_text(number).text);
    g_string_append_c(csv, ',');
}

/* With many classes, their titles are far longer than a batch. */
static bool add_pair_titles(GString *csv, const Model *model, const Sink *sink, Fault *fault)
{
    const Labels *labels = &model->labels;
    NumberText first, second;
    FOR_EACH_FUNCTION (pair, &model->functions) {
        if (csv->len > BATCH_TEXT_BYTES / 2) {
            if (!sink_write(sink, csv->str, csv->len, fault))
                return false;
            g_string_truncate(csv, 0);
        }
        g_autofree char *title = g_strdup_printf(
            "f(%s vs %s)", label_text(labels, pair.first, &first),
            pair.second == PAIR_REST ? "the rest" : label_text(labels, pair.second, &second));
        add_cell(csv, title);
    }
    return true;
}

bool predict_csv_header(const Predictor *predictor, const Sink *sink, Fault *fault)
{
    const Labels *labels = &predictor->model->labels;
    g_autoptr(GString) csv = g_string_new(NULL);
    if (predictor->rows->ids)
        add_cell(csv, predictor->rows->table->id);
    add_cell(csv, "prediction");
    for (size_t c = 0; predictor_gives_probabilities(predictor) && c < labels->count; c++) {
        NumberText label;
        g_autofree char *title =
            g_strdup_printf("p(%s)", label_text(labels, labels_listed(labels, c), &label));
        add_cell(csv, title);
    }
    if (predictor->options.decision_values && !labels->count)
        add_cell(csv, "f");
    else if (predictor->options.decision_values &&
             !add_pair_titles(csv, predictor->model, sink, fault))
        return false;
    end_row(csv);
    return sink_write(sink, csv->str, csv->len, fault);
}

void predict_csv_rows(const Predictor *predictor, const Batch *batch, GString *csv)
{
    const Labels *labels = &predictor->model->labels;
    const DecisionBlock *block = &batch->block;
    const char *id = batch->ids;
    for (size_t row = 0; row < batch->rows; row++) {
        if (id) {
            add_cell(csv, id);
            id += strlen(id) + 1;
        }
        NumberText label;
        if (labels->count)
            add_cell(csv, label_text(labels, (size_t)batch->y[row], &label));
        else
            add_number(csv, batch->y[row]);
        for (size_t c = 0; batch->probability && c < labels->count; c++)
            add_number(csv, batch->probability[row * labels->count + labels_listed(labels, c)]);
        for (size_t pair = 0; predictor->options.decision_values && pair < block->pairs; pair++)
            add_number(csv, block->values[row * block->pairs + pair]);
        end_row(csv);
    }
}

bool predict_csv_all(Predictor *predictor, const Sink *sink, Fault *fault)
{
    if (!predict_csv_header(predictor, sink, fault))
        return false;
    g_auto(Batch) batch = {0};
    g_autoptr(GString) csv = g_string_new(NULL);
    while (predictor_next(predictor, &batch)) {
        if (!predictor_compute(predictor, &batch, fault))
            return false;
        predictor_tally(predictor, &batch);
        predict_csv_rows(predictor, &batch, g_string_truncate(csv, 0));
        if (!sink_write(sink, csv->str, csv->len, fault))
            return false;
    }
    return predictor_finish(predictor, fault);
}

json_t *predict_csv_report(const Predictor *predictor, const char *model)
{
    return json_pack("{ss so* sO* sO}", "model", model, "threshold",
                     predictor_threshold_json(predictor), "metrics", predictor->metrics, "warnings",
                     predictor->warnings);
}
