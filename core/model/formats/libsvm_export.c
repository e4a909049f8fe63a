/* The files that LIBSVM's tools read, with every number exact: a model for svm-predict, and the
 * ranges with which svm-scale prepares rows for a model that scales. */
#include <math.h>

#include "core/model/centres.h"
#include "core/model/formats/export.h"
#include "core/model/formats/libsvm.h"
#include "core/model/formats/printer.h"
#include "core/model/formats/without_text.h"

/* svm-scale keeps a range for every index, and visits each in every row. */
#define MAX_RANGES (1 << 24)

bool libsvm_check_plain(const Model *model, const char *tool, Fault *fault)
{
    if (!model_is_svm(model, "form in these files", fault))
        return false;
    if (model->table) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "a %s model cannot hold how this one turns a table's columns into features",
                  tool);
        return fault_advise(fault, "Export it with format=onnx, which holds that too.");
    }
    if (model->target == TARGET_LOG) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "a %s model cannot hold this one's log target, and would predict logarithms",
                  tool);
        return fault_advise(fault, "Export it with format=onnx, which holds that too.");
    }
    const Labels *labels = &model->labels;
    for (size_t place = 0; place < labels->count; place++) {
        size_t c = labels_listed(labels, place);
        double value = labels->value[c];
        if (!labels->name && value == trunc(value) && value >= INT32_MIN && value <= INT32_MAX)
            continue;
        NumberText buffer;
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "a %s model's labels are 32-bit integers, and this one has the label \"%s\"",
                  tool, label_text(labels, c, &buffer));
        return fault_advise(fault, "Export it with format=onnx, or number the classes with small "
                                   "integers and train again.");
    }
    return true;
}

static bool check_functions(const Model *model, Fault *fault)
{
    if (!check_without_text(model, "a LIBSVM model", fault))
        return false;
    if (stand_against_rest(&model->functions)) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "a LIBSVM model sets classes against each other, and this one sets each against "
                  "the rest");
        return fault_advise(fault, "Export it with format=liblinear or format=onnx.");
    }
    return libsvm_check_plain(model, "LIBSVM", fault);
}

static bool check_unscaled(const Model *model, Fault *fault)
{
    if (!check_functions(model, fault))
        return false;
    if (!model->scaler.count)
        return true;
    fault_set(fault, ERR_NOT_EXPORTABLE,
              "a LIBSVM model cannot hold this one's %s scaling, and would be wrong without it",
              SCALE_NAMES[model->scaler.method]);
    return fault_advise(fault,
                        "Export it with its range file for svm-scale -r: svmpool export MODEL -o "
                        "FILE --range FILE, or both format=libsvm-scaled and format=svm-scale. Or "
                        "export it as ONNX, or train it with the scale none.");
}

static bool check_scaled(const Model *model, Fault *fault)
{
    const Scaler *scaler = &model->scaler;
    if (!check_functions(model, fault))
        return false;
    if (!scaler->count) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "the model does not scale its rows, so it has no range file");
        return fault_advise(fault, "Export it with format=libsvm alone.");
    }
    if (scaler->column[0] == 0 && scaler->shift[0] != 0) {
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "the model shifts feature 0, which svm-scale skips in a row that leaves it out");
        return fault_advise(fault, "Export it with format=onnx, or number the features from 1 and "
                                   "train again.");
    }
    return model->features <= MAX_RANGES ||
           fault_set(fault, ERR_NOT_EXPORTABLE,
                     "a range file lists every feature, and %zu are past the limit of %d",
                     model->features, MAX_RANGES);
}

static void write_numbers(FILE *out, const char *key, const double *numbers, size_t count)
{
    fputs(key, out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %s", number_text(numbers[i]).text);
    fputc('\n', out);
}

static void write_header(FILE *out, const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    const AccelKernel *kernel = &functions->kernel;
    size_t pairs = class_pairs(functions->classes);
    fprintf(out, "svm_type %s\nkernel_type %s\n", SVM_TYPE_NAMES[model->type],
            KERNEL_FUNCTIONS[kernel->type].libsvm_name);
    if (kernel_takes(kernel->type, TAKES_DEGREE))
        fprintf(out, "degree %u\n", kernel->degree);
    if (kernel_takes(kernel->type, TAKES_GAMMA))
        write_numbers(out, "gamma", &kernel->gamma, 1);
    if (kernel_takes(kernel->type, TAKES_COEF0))
        write_numbers(out, "coef0", &kernel->coef0, 1);
    fprintf(out, "nr_class %zu\ntotal_sv %zu\n", functions->classes, functions->vectors.rows);
    write_numbers(out, "rho", functions->rho, pairs);
    if (svm_is_classifier(model->type))
        write_numbers(out, "label", model->labels.value, model->labels.count);
    if (model->prob_a)
        write_numbers(out, "probA", model->prob_a, pairs);
    if (model->prob_b)
        write_numbers(out, "probB", model->prob_b, pairs);
    if (model->density_marks)
        write_numbers(out, "prob_density_marks", model->density_marks, MODEL_DENSITY_MARKS);
    if (svm_is_classifier(model->type)) {
        fputs("nr_sv", out);
        for (size_t c = 0; c < functions->classes; c++)
            fprintf(out, " %zu",
                    (size_t)(functions->class_start[c + 1] - functions->class_start[c]));
        fputc('\n', out);
    }
    fputs("SV\n", out);
}

static void write_vectors(FILE *out, const DecisionFunctions *functions)
{
    const AccelMatrix *x = &functions->vectors;
    const double *coef = functions->coef;
    for (size_t v = 0; v < x->rows && !ferror(out); v++) {
        for (size_t slot = 0; slot + 1 < functions->classes; slot++)
            fprintf(out, "%s ", number_text(*coef++).text);
        for (RowEntry entry = row_entries(x, v); next_entry(&entry);)
            fprintf(out, "%u:%s ", entry.column, number_text(entry.value).text);
        fputc('\n', out);
    }
}

static void print_model(FILE *out, const void *subject)
{
    const Model *model = subject;
    write_header(out, model);
    write_vectors(out, &model->functions);
}

static bool write_model(const Model *model, const Sink *sink, Fault *fault)
{
    return print_to_sink(print_model, model, sink, fault);
}

/* svm-scale maps each range to 0 and 1. It drops a feature that has none, so one that the model
 * leaves as it is has the range from 0 to 1. */
static void print_ranges(FILE *out, const void *subject)
{
    const Model *model = subject;
    const Scaler *scaler = &model->scaler;
    fputs("x\n0 1\n", out);
    for (size_t column = model->base; column < model_columns(model) && !ferror(out); column++) {
        size_t c = columns_find(scaler->column, scaler->count, column);
        double least = c < scaler->count ? scaler->shift[c] : 0;
        double length = c < scaler->count ? 1 / scaler->factor[c] : 1;
        fprintf(out, "%zu %s %s\n", column, number_text(least).text,
                number_text(least + length).text);
    }
}

static bool write_ranges(const Model *model, const Sink *sink, Fault *fault)
{
    return print_to_sink(print_ranges, model, sink, fault);
}

const ExportFormat LIBSVM_FORMAT = {"libsvm",       "text/plain", ".model",
                                    check_unscaled, write_model,  NULL};
const ExportFormat SCALED_LIBSVM_FORMAT = {"libsvm-scaled", "text/plain", ".model",
                                           check_scaled,    write_model,  NULL};
const ExportFormat SVM_SCALE_FORMAT = {"svm-scale",  "text/plain", ".range",
                                       check_scaled, write_ranges, NULL};
