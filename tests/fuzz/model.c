/* The readers of LIBSVM's and LIBLINEAR's model files. What it accepts must predict, and survive an
 * export. */
#include "tests/fuzz/harness.h"

#include <string.h>

#include "core/data/formats/reader.h"
#include "core/model/formats/export.h"
#include "core/model/formats/import.h"
#include "core/predict/predictor.h"

static Model *import(const void *text, size_t size, Fault *fault)
{
    g_autoptr(GBytes) bytes = import_bytes(text, size, fault);
    return bytes ? model_open(bytes, fault) : NULL;
}

static void check_round_trip(const Model *model)
{
    Fault fault;
    const ExportFormat *format = model->functions.weights ? &LIBLINEAR_FORMAT : &LIBSVM_FORMAT;
    g_autoptr(GBytes) text = export_to_bytes(format, model, &fault);
    g_assert_nonnull(text);
    g_autoptr(Model) again = import(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &fault);
    g_assert_nonnull(again);
    g_autoptr(GBytes) text_again = export_to_bytes(format, again, &fault);
    g_assert_true(g_bytes_equal(text, text_again));
}

static void check_prediction(const Model *model)
{
    static const char ROWS[] = "1 0:1 1:0.5 2:-1\n-1 0:2 2:3\n";
    Fault fault;
    g_autoptr(Dataset) rows = dataset_read(ROWS, strlen(ROWS), &(DatasetOptions){0}, &fault);
    PredictOptions options = {.decision_values = true, .probabilities = model->prob_a != NULL};
    g_auto(Predictor) predictor = {0};
    if (predictor_init(&predictor, model, rows, &options, 0, 0, &fault) &&
        predictor_run(&predictor, NULL, NULL, &fault))
        g_assert_true(predictor.next_row == rows->x.rows);
    else
        check_refusal(&fault);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Fault fault;
    g_autoptr(Model) model = import(bytes, size, &fault);
    if (!model) {
        check_refusal(&fault);
        return 0;
    }
    check_matrix(&model->functions.vectors);
    json_auto_t *description = model_describe(model);
    g_assert_nonnull(description);
    check_round_trip(model);
    check_prediction(model);
    return 0;
}
