/* The reader of svmpool's own model files. What it accepts must survive all that a server does with
 * a model. The checksum is put right first, as a forger would. */
#include "tests/fuzz/harness.h"

#include <string.h>
#include <zlib.h>

#include "core/data/formats/reader.h"
#include "core/model/formats/export.h"
#include "core/model/weights.h"
#include "core/predict/predict_csv.h"

#define CHECKSUM_AT 12
#define CHECKED_FROM 16
#define MOST_MEMORY (64 << 20)

/* The seeds' table has these columns. */
static const char *const ROWS[] = {
    "1 0:1 1:0.5 2:-1\n-1 0:2 2:3\n",
    "{\"x\": [[1, 2], [0, -3]], \"y\": [1, 2]}",
    "size,colour,day,note,y\n1.5,red,2024-03-01,a red fox,yes\n,mauve,,,no\n$2,blue,x,fox,3\n",
    "size,colour,day,note,y\n1.5,red,2024-03-01,a red fox,yes\n,mauve,,,no\n",
};

static GBytes *with_right_checksum(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = g_memdup2(bytes, size);
    if (size >= CHECKED_FROM) {
        uint32_t checksum = crc32_z(0, copy + CHECKED_FROM, size - CHECKED_FROM);
        memcpy(copy + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    return g_bytes_new_take(copy, size);
}

/* As a server's budget would. */
static bool allow(void *context G_GNUC_UNUSED, uint64_t memory, Fault *fault)
{
    return memory <= MOST_MEMORY || fault_set(fault, ERR_MEMORY_LIMIT, "too large");
}

static bool write_batch(void *csv, const Predictor *predictor, const Batch *batch,
                        Fault *fault G_GNUC_UNUSED)
{
    predict_csv_rows(predictor, batch, csv);
    return true;
}

static void check_prediction(const Model *model, const char *text, bool in_full)
{
    Fault fault;
    DatasetOptions reading = {.zero_based = model->base == 0, .schema = model->table};
    g_autoptr(Dataset) rows = dataset_read(text, strlen(text), &reading, &fault);
    PredictOptions options = {.decision_values = in_full,
                              .probabilities = in_full && model_has_probabilities(model)};
    g_auto(Predictor) predictor = {0};
    g_autoptr(GString) csv = g_string_new(NULL);
    if (rows && predictor_init(&predictor, model, rows, &options, 0, 0, &fault) &&
        allow(NULL, predictor.plan.memory, &fault) &&
        predictor_run(&predictor, write_batch, csv, &fault))
        g_assert_true(predictor.next_row == rows->x.rows);
    else
        check_refusal(&fault);
}

static bool discard(void *context G_GNUC_UNUSED, const void *bytes G_GNUC_UNUSED,
                    size_t size G_GNUC_UNUSED, Fault *fault G_GNUC_UNUSED)
{
    return true;
}

static void check_export(const Model *model, const ExportFormat *format)
{
    Fault fault;
    if (!format->check(model, &fault) ||
        (format->memory && !allow(NULL, format->memory(model), &fault)) ||
        !format->write(model, &(Sink){discard, NULL}, &fault))
        check_refusal(&fault);
}

static void check_weights(const Model *model)
{
    Fault fault;
    g_auto(Weights) weights = {0};
    if (weights_init(&weights, model, &fault))
        weights_sum(&weights, function_first(&model->functions));
    else
        check_refusal(&fault);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Fault fault;
    g_autoptr(GBytes) file = with_right_checksum(bytes, size);
    g_autoptr(Model) model = model_open_within(file, &(Allowance){allow, NULL}, &fault);
    if (!model) {
        check_refusal(&fault);
        return 0;
    }
    check_matrix(&model->functions.vectors);
    json_auto_t *description = model_describe(model);
    g_assert_nonnull(description);
    for (size_t r = 0; r < 2 * G_N_ELEMENTS(ROWS); r++)
        check_prediction(model, ROWS[r / 2], r % 2);
    check_export(model, &SCALED_LIBSVM_FORMAT);
    check_export(model, &SVM_SCALE_FORMAT);
    check_export(model, &LIBLINEAR_FORMAT);
    check_export(model, &ONNX_FORMAT);
    check_weights(model);
    return 0;
}
