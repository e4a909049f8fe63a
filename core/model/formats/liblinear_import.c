#include <string.h>

#include "core/base/memory.h"
#include "core/model/formats/liblinear.h"
#include "core/model/formats/model_text.h"

enum {
    KEY_SOLVER_TYPE,
    KEY_NR_CLASS,
    KEY_LABEL,
    KEY_NR_FEATURE,
    KEY_BIAS,
    KEY_W,
};

static const char *const KEY_NAMES[] = {
    LIBLINEAR_FIRST_KEY, "nr_class", "label", "nr_feature", "bias", "w", NULL};

static const char *const SOLVER_TYPES[] = {"L2R_LR",
                                           "L2R_L2LOSS_SVC_DUAL",
                                           "L2R_L2LOSS_SVC",
                                           "L2R_L1LOSS_SVC_DUAL",
                                           "MCSVM_CS",
                                           "L1R_L2LOSS_SVC",
                                           "L1R_LR",
                                           "L2R_LR_DUAL",
                                           "L2R_L2LOSS_SVR",
                                           "L2R_L2LOSS_SVR_DUAL",
                                           "L2R_L1LOSS_SVR_DUAL",
                                           NULL};

typedef struct {
    ModelText text;
    const Pace *pace;
    const char *solver;
    double bias;  /* below 0 if the file has no line for it */
    size_t width; /* of a line of weights */
    double *w;    /* as in the file: a line for each feature */
    size_t capacity;
    Model draft;
} Importer;

static void importer_clear(Importer *importer)
{
    model_text_clear(&importer->text);
    g_free(importer->w);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Importer, importer_clear)

static bool read_header(Importer *importer)
{
    ModelText *text = &importer->text;
    size_t solver;
    if (!text_split_header(text, KEY_W) ||
        !text_read_name(text, KEY_SOLVER_TYPE, SOLVER_TYPES, &solver))
        return false;
    importer->solver = SOLVER_TYPES[solver];
    bool regression = strstr(importer->solver, "_SVR");
    if (!text_read_integers(text, KEY_NR_CLASS, 1, 2, regression ? 2 : MODEL_MAX_CLASSES) ||
        !text_read_integers(text, KEY_NR_FEATURE, 1, 0, ROW_MAX_INDEX) ||
        !text_read_numbers(text, KEY_BIAS, 1))
        return false;

    size_t classes = *text->numbers[KEY_NR_CLASS];
    Model *draft = &importer->draft;
    *draft =
        (Model){.type = regression ? SVM_EPSILON_SVR : SVM_C_SVC,
                .functions = {.kernel.type = ACCEL_LINEAR, .classes = classes, .weights = true},
                .base = 1,
                .features = *text->numbers[KEY_NR_FEATURE],
                .hinge = strstr(importer->solver, "L1LOSS")};
    importer->bias = *text->numbers[KEY_BIAS];
    /* Crammer and Singer's model of two classes has a second column, which no prediction reads. */
    importer->width =
        g_str_equal(importer->solver, "MCSVM_CS") ? classes : function_count(&draft->functions);
    if (regression)
        return !text->header[KEY_LABEL].begin ||
               text_refuse(text, &text->header[KEY_LABEL], "a regression has no \"label\"");
    return text_read_labels(text, KEY_LABEL, classes, &draft->labels);
}

/* The room grows with what has been read, whatever the header claims. */
static bool read_weights(Importer *importer)
{
    ModelText *text = &importer->text;
    size_t lines = importer->draft.features + (importer->bias >= 0), width = importer->width;
    for (size_t line = 0; line < lines; line++) {
        if (!text_next_line(text))
            return text_refuse(
                text, &text->line,
                "the model is cut short: it ends after %zu of its %zu lines of weights", line,
                lines);
        if (line == importer->capacity) {
            importer->capacity = 2 * line + 1;
            if (!TRY_RESIZE(importer->w, importer->capacity * width, text->fault))
                return false;
        }
        TextLine rest = text->line;
        if (!pace_proceed(importer->pace, text->fault) ||
            !text_take_numbers(text, &rest, importer->w + line * width, width))
            return false;
        if (!line_is_empty(rest))
            return text_refuse(text, &rest, "a line has more than %zu weights", width);
    }
    return !(text_next_line(text) || text->cut) ||
           text_refuse(text, &text->line, "more follows the %zu lines of weights", lines);
}

static GBytes *encode(const Importer *importer, Fault *fault)
{
    Model draft = importer->draft;
    size_t functions = function_count(&draft.functions), features = draft.features;
    g_auto(Matrix) vectors = {0};
    double *weight = matrix_restart_dense(&vectors, 1, 1 + features, functions, fault);
    if (!weight)
        return NULL;
    g_autofree double *rho = g_new0(double, functions), *ones = g_new(double, functions);
    g_autofree double *slope = g_new(double, functions), *offset = g_new0(double, functions);
    g_autofree uint64_t *start = g_new(uint64_t, draft.functions.classes + 1);
    for (size_t f = 0; f < functions; f++) {
        for (size_t j = 0; j < features; j++)
            *weight++ = importer->w[j * importer->width + f];
        if (importer->bias >= 0)
            rho[f] = -importer->bias * importer->w[features * importer->width + f];
        ones[f] = 1;
        slope[f] = -1;
    }
    for (size_t c = 0; c <= draft.functions.classes; c++)
        start[c] = MIN(c, functions);
    draft.functions.vectors = matrix_view(&vectors);
    draft.functions.class_start = start;
    draft.functions.coef = ones;
    draft.functions.rho = rho;
    if (strstr(importer->solver, "_LR")) { /* a logistic regression */
        draft.prob_a = slope;
        draft.prob_b = offset;
    }
    return model_encode(&draft, NULL, 1, fault);
}

GBytes *liblinear_import(FILE *in, const Pace *pace, Fault *fault)
{
    g_auto(Importer) importer = {{in, "LIBLINEAR", KEY_NAMES, .fault = fault}, .pace = pace};
    bool whole = read_header(&importer) && read_weights(&importer);
    if (ferror(in))
        whole = fault_errno(fault, "cannot read the model");
    return whole ? encode(&importer, fault) : NULL;
}
