#include "core/model/predict_csv.h"

#include <string.h>

#include "core/data/csv_cell.h"
#include "core/data/table.h"
#include "core/model/match.h"

static void add_cell(GString *csv, const char *text)
{
    csv_append_text(csv, text);
    g_string_append_c(csv, ',');
}

static void end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

static void add_numbers(GString *csv, const double *table, size_t row, size_t width)
{
    for (size_t c = 0; table && c < width; c++)
        add_cell(csv, number_text(table[row * width + c]).text);
}

static void add_header(GString *csv, const Labels *labels, const Dataset *rows,
                       const Prediction *prediction)
{
    NumberText first, second;
    if (rows->ids)
        add_cell(csv, rows->table->id);
    add_cell(csv, "prediction");
    for (size_t c = 0; prediction->probability && c < labels->count; c++) {
        g_autofree char *title = g_strdup_printf("p(%s)", label_text(labels, c, &first));
        add_cell(csv, title);
    }
    if (prediction->decision && !labels->count)
        add_cell(csv, "f");
    for (Pair pair = FIRST_PAIR; prediction->decision && pair.second < labels->count;
         pair = pair_next(pair, labels->count)) {
        g_autofree char *title =
            g_strdup_printf("f(%s vs %s)", label_text(labels, pair.first, &first),
                            label_text(labels, pair.second, &second));
        add_cell(csv, title);
    }
    end_row(csv);
}

static GBytes *write_csv(const Model *model, const Dataset *rows, const Prediction *prediction)
{
    const Labels *labels = &model->labels;
    GString *csv = g_string_new(NULL);
    add_header(csv, labels, rows, prediction);
    const char *id = rows->ids;
    for (size_t row = 0; row < prediction->rows; row++) {
        if (id) {
            add_cell(csv, id);
            id += strlen(id) + 1;
        }
        double y = prediction->y[row];
        add_cell(csv, labels->name ? labels->name[(size_t)y] : number_text(y).text);
        add_numbers(csv, prediction->probability, row, labels->count);
        add_numbers(csv, prediction->decision, row, class_pairs(model->functions.classes));
        end_row(csv);
    }
    return g_string_free_to_bytes(csv);
}

GBytes *model_predict_csv(const Model *model, const Dataset *rows, const PredictOptions *options,
                          Prediction *prediction, Fault *fault)
{
    g_autoptr(Dataset) matched = NULL;
    if (!model_match_rows(model, &rows, &matched, fault))
        return NULL;
    g_auto(Prediction) own = {0};
    prediction = prediction ? prediction : &own;
    return model_predict(model, rows, options, prediction, fault)
               ? write_csv(model, rows, prediction)
               : NULL;
}
