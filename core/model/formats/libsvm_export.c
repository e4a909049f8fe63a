/* Text that LIBSVM reads, with every number exact. */
#include <math.h>

#include "core/model/centres.h"
#include "core/model/formats/export.h"
#include "core/model/formats/libsvm.h"
#include "core/model/formats/printer.h"

const char *const LIBSVM_KERNEL_NAMES[] = {"linear",  "polynomial",  "rbf",
                                           "sigmoid", "precomputed", NULL};

static bool check_exportable(const Model *model, Fault *fault)
{
    if (!model_is_svm(model, "LIBSVM form", fault))
        return false;
    if (model->table) {
        fault_set(fault, FAULT_INVALID, "not_exportable",
                  "a LIBSVM model cannot hold how this one turns a table's columns into features");
        return fault_advise(fault, "Export it with format=onnx, which holds that too.");
    }
    const Labels *labels = &model->labels;
    for (size_t c = 0; c < labels->count; c++) {
        double value = labels->value[c];
        if (!labels->name && value == trunc(value) && value >= INT32_MIN && value <= INT32_MAX)
            continue;
        NumberText buffer;
        fault_set(fault, FAULT_INVALID, "not_exportable",
                  "a LIBSVM model's labels are 32-bit integers, and this one has the label \"%s\"",
                  label_text(labels, c, &buffer));
        return fault_advise(fault, "Export it with format=onnx, or number the classes with small "
                                   "integers and train again.");
    }
    if (model->scaler.count) {
        fault_set(fault, FAULT_INVALID, "not_exportable",
                  "a LIBSVM model cannot hold this one's %s scaling, and would be wrong without it",
                  SCALE_NAMES[model->scaler.method]);
        return fault_advise(fault,
                            "Export it with format=onnx, or scale the data before the upload.");
    }
    return true;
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
            LIBSVM_KERNEL_NAMES[kernel->type]);
    if (kernel->type == ACCEL_POLY)
        fprintf(out, "degree %u\n", kernel->degree);
    if (kernel_has_gamma(kernel->type))
        write_numbers(out, "gamma", &kernel->gamma, 1);
    if (kernel_has_coef0(kernel->type))
        write_numbers(out, "coef0", &kernel->coef0, 1);
    fprintf(out, "nr_class %zu\ntotal_sv %zu\n", functions->classes, functions->vectors.rows);
    write_numbers(out, "rho", functions->rho, pairs);
    if (svm_is_classifier(model->type))
        write_numbers(out, "label", model->labels.value, model->labels.count);
    if (model->prob_a)
        write_numbers(out, "probA", model->prob_a, pairs);
    if (model->prob_b)
        write_numbers(out, "probB", model->prob_b, pairs);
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
        for (size_t e = x->start[v]; e < x->start[v + 1]; e++)
            fprintf(out, "%u:%s ", x->column[e], number_text(x->value[e]).text);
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

const ExportFormat LIBSVM_FORMAT = {"libsvm", "text/plain", ".model", check_exportable,
                                    write_model};
