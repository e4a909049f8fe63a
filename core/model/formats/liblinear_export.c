/* A model for LIBLINEAR's predict. Its weights are in the units of unscaled rows. */
#include "core/base/memory.h"
#include "core/model/formats/export.h"
#include "core/model/formats/liblinear.h"
#include "core/model/formats/libsvm.h"
#include "core/model/formats/printer.h"
#include "core/model/formats/without_text.h"
#include "core/model/weights.h"

#define MAX_WEIGHTS (1 << 27)

typedef struct {
    const Model *model;
    Weights weights;
    double *by_column; /* each function's weight, for the used columns and then the bias */
} Export;

static size_t weight_count(const Model *model)
{
    return model_columns(model) * function_count(&model->functions);
}

static bool check(const Model *model, Fault *fault)
{
    const DecisionFunctions *functions = &model->functions;
    if (!check_without_text(model, "a LIBLINEAR model", fault) ||
        !libsvm_check_plain(model, "LIBLINEAR", fault))
        return false;
    if (functions->kernel.type != ACCEL_LINEAR || model->type == SVM_ONE_CLASS ||
        (functions->classes > 2 && !functions->weights)) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "a LIBLINEAR model is a linear classifier or regression, in which more than two "
                  "classes stand each against the rest");
        return fault_advise(
            fault, "Train it with \"solver\": \"linear\", or export it with format=libsvm.");
    }
    if (!model->base) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "the model numbers its features from 0, and LIBLINEAR from 1");
        return fault_advise(fault, "Export it with format=onnx, or number the features from 1 and "
                                   "train again.");
    }
    return weight_count(model) <= MAX_WEIGHTS ||
           fault_set(fault, ERR_NOT_EXPORTABLE,
                     "a LIBLINEAR model lists every weight, and %zu are past the limit of %d",
                     weight_count(model), MAX_WEIGHTS);
}

static const char *solver_type(const Model *model)
{
    if (svm_is_regression(model->type))
        return model->hinge ? "L2R_L1LOSS_SVR_DUAL" : "L2R_L2LOSS_SVR";
    return model->hinge || !model->functions.weights ? "L2R_L1LOSS_SVC_DUAL" : "L2R_L2LOSS_SVC";
}

/* NULL stands for zeros. */
static void print_line(FILE *out, const double *weights, size_t count)
{
    for (size_t f = 0; f < count; f++)
        fprintf(out, "%s ", number_text(weights ? weights[f] : 0).text);
    fputc('\n', out);
}

static void print_model(FILE *out, const void *subject)
{
    const Export *export = subject;
    const Model *model = export->model;
    size_t functions = function_count(&model->functions), used = 0;
    fprintf(out, LIBLINEAR_FIRST_KEY " %s\nnr_class %zu\n", solver_type(model),
            model->functions.classes);
    if (model->labels.count) {
        fputs("label ", out);
        print_line(out, model->labels.value, model->labels.count);
    }
    fprintf(out, "nr_feature %zu\nbias 1\nw\n", model->features);
    for (size_t column = 1; column <= model->features && !ferror(out); column++) {
        bool is_used = used < export->weights.count && export->weights.column[used] == column;
        print_line(out, is_used ? export->by_column + used++ * functions : NULL, functions);
    }
    print_line(out, export->by_column + export->weights.count * functions, functions);
}

static bool gather(Export *export, Fault *fault)
{
    const DecisionFunctions *functions = &export->model->functions;
    Weights *weights = &export->weights;
    size_t count = function_count(functions);
    export->by_column = TRY_ARRAY(double, (weights->count + 1) * count, fault);
    if (!export->by_column)
        return false;
    FOR_EACH_FUNCTION (pair, functions) {
        weights_sum(weights, pair);
        for (size_t i = 0; i < weights->count; i++)
            export->by_column[i * count + pair.index] = weights->weight[i];
        export->by_column[weights->count * count + pair.index] = weights->bias;
    }
    return true;
}

static bool write_model(const Model *model, const Sink *sink, Fault *fault)
{
    Export export = {.model = model};
    bool written = weights_init(&export.weights, model, fault) && gather(&export, fault) &&
                   print_to_sink(print_model, &export, sink, fault);
    weights_clear(&export.weights);
    g_free(export.by_column);
    return written;
}

static uint64_t memory(const Model *model)
{
    size_t entries = matrix_length(&model->functions.vectors);
    size_t lines = MIN(entries, model->features) + 1;
    return entries * MATRIX_ENTRY_BYTES +
           lines * function_count(&model->functions) * sizeof(double);
}

const ExportFormat LIBLINEAR_FORMAT = {"liblinear", "text/plain", ".liblinear",
                                       check,       write_model,  memory};
