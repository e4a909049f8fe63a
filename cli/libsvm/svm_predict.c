/* LIBSVM's svm-predict. It always works in this process, where the model is. */
#include <string.h>

#include "cli/commands.h"
#include "cli/libsvm/flags.h"
#include "cli/libsvm/local.h"
#include "core/model/formats/libsvm.h"
#include "core/predict/predictor.h"

static const char USAGE[] = "Usage: svm-predict [options] test_file model_file output_file\n"
                            "  -b 0|1  write probabilities, and predict the likeliest class (0)\n"
                            "  -q      print only warnings and errors\n";

typedef struct {
    int probability;
    bool quiet;
    const char *test_file;
    const char *model_file;
    const char *output_file;
} Arguments;

static bool parse_arguments(Arguments *arguments, char **argv, Fault *fault)
{
    Flags flags = {.next = argv + 1};
    while (flags_next(&flags)) {
        if (!g_str_equal(flags.name, "-b"))
            return flag_unknown(&flags, fault);
        if (!flag_integer(&flags, 0, 1, &arguments->probability, fault))
            return false;
    }
    if (g_strv_length(flags.next) != 3)
        return fault_set(fault, ERR_USAGE,
                         "expected options, then test_file model_file output_file");
    arguments->quiet = flags.quiet;
    arguments->test_file = flags.next[0];
    arguments->model_file = flags.next[1];
    arguments->output_file = flags.next[2];
    return true;
}

static Model *load_model(const char *path, Fault *fault)
{
    FILE *in = fopen(path, "re");
    if (!in) {
        fault_errno(fault, "cannot open %s", path);
        return NULL;
    }
    g_autoptr(GBytes) bytes = libsvm_import(in, &(Pace){0}, fault);
    fclose(in);
    if (!bytes)
        fault_prefix(fault, "%s", path);
    return bytes ? model_open(bytes, fault) : NULL;
}

static void write_header(FILE *out, const Model *model)
{
    if (model->type == SVM_ONE_CLASS) {
        fputs("label normal outlier\n", out);
        return;
    }
    fputs("labels", out);
    for (size_t c = 0; c < model->labels.count; c++)
        fprintf(out, " %.17g", model->labels.value[c]);
    fputc('\n', out);
}

static bool write_batch(void *out, const Predictor *predictor, const Batch *batch,
                        Fault *fault G_GNUC_UNUSED)
{
    const Labels *labels = &predictor->model->labels;
    if (batch->first == 0 && batch->probability)
        write_header(out, predictor->model);
    for (size_t row = 0; row < batch->rows; row++) {
        fprintf(out, "%.17g", labels->count ? labels->value[(size_t)batch->y[row]] : batch->y[row]);
        for (size_t c = 0; batch->probability && c < labels->count; c++)
            fprintf(out, " %g", batch->probability[row * labels->count + c]);
        fputc('\n', out);
    }
    return true;
}

/* The text is gathered first, so that a failed prediction leaves the output file alone. */
static bool write_predictions(const char *path, Predictor *predictor, Fault *fault)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return fault_no_memory(fault);
    bool done = predictor_run(predictor, write_batch, out, fault) &&
                (!ferror(out) || fault_no_memory(fault));
    done = (fclose(out) == 0 || fault_no_memory(fault)) && done;
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, size);
    return done && output_write(path, bytes, fault);
}

static void print_report(const Model *model, bool probability, const json_t *metrics)
{
    bool regression = svm_is_regression(model->type);
    if (model_has_probabilities(model) && !probability)
        puts("Model supports probability estimates, but disabled in prediction.");
    if (model->prob_a && probability && regression)
        printf("Prob. model for test data: target value = predicted value + z,\n"
               "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%g\n",
               *model->prob_a);
    if (metrics && regression) {
        printf("Mean squared error = %g (regression)\n", number_at(metrics, "mse"));
        printf("Squared correlation coefficient = %g (regression)\n",
               number_at(metrics, "squared_correlation"));
    } else if (metrics) {
        double correct = number_at(metrics, "correct"), rows = number_at(metrics, "rows");
        printf("Accuracy = %g%% (%.0f/%.0f) (classification)\n", correct / rows * 100, correct,
               rows);
    }
}

static bool predict(const Arguments *arguments, Fault *fault)
{
    g_autoptr(Model) model = load_model(arguments->model_file, fault);
    g_autoptr(Dataset) rows = model ? local_dataset(arguments->test_file, fault) : NULL;
    g_autoptr(Accel) accel = rows ? device_open(NULL, NULL, fault) : NULL;
    if (!accel)
        return false;
    if (arguments->probability && !model_has_probabilities(model))
        return fault_set(fault, ERR_NO_PROBABILITIES,
                         "the model has no probabilities: train it with -b 1");

    PredictOptions options = {.accel = accel,
                              .probabilities = arguments->probability,
                              .label_by_probability =
                                  arguments->probability && svm_is_classifier(model->type)};
    g_auto(Predictor) predictor = {0};
    if (!predictor_init(&predictor, model, rows, &options, 0, 0, fault) ||
        !write_predictions(arguments->output_file, &predictor, fault))
        return false;
    note_warnings(predictor.warnings);
    if (!arguments->quiet)
        print_report(model, arguments->probability, predictor.metrics);
    return true;
}

Status command_svm_predict(int argc, char **argv)
{
    if (argc == 1 || g_str_equal(argv[1], "--help")) {
        fputs(USAGE, stdout);
        return argc == 1 ? STATUS_FAILED : STATUS_OK;
    }
    Fault fault;
    Arguments arguments = {0};
    if (parse_arguments(&arguments, argv, &fault) && predict(&arguments, &fault))
        return STATUS_OK;
    note_fault(&fault);
    return STATUS_FAILED;
}
