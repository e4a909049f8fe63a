#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/model/formats/libsvm.h"
#include "core/model/formats/model_text.h"

typedef enum {
    KEY_SVM_TYPE,
    KEY_KERNEL_TYPE,
    KEY_DEGREE,
    KEY_GAMMA,
    KEY_COEF0,
    KEY_NR_CLASS,
    KEY_TOTAL_SV,
    KEY_RHO,
    KEY_LABEL,
    KEY_PROB_A,
    KEY_PROB_B,
    KEY_DENSITY_MARKS,
    KEY_NR_SV,
    KEY_SV,
} Key;

static const char *const KEY_NAMES[] = {"svm_type", "kernel_type", "degree",   "gamma",
                                        "coef0",    "nr_class",    "total_sv", "rho",
                                        "label",    "probA",       "probB",    "prob_density_marks",
                                        "nr_sv",    "SV",          NULL};

typedef struct {
    ModelText text;
    const Pace *pace;
    bool allows_one_class;
    uint64_t *class_start;
    double *coef;
    size_t coef_capacity;
    Matrix vectors;
    Row row;
    Model draft;
} Importer;

static void importer_clear(Importer *importer)
{
    model_text_clear(&importer->text);
    g_free(importer->class_start);
    g_free(importer->coef);
    matrix_clear(&importer->vectors);
    row_clear(&importer->row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Importer, importer_clear)

static bool forbid(Importer *importer, Key key)
{
    return !importer->text.header[key].begin ||
           text_refuse(&importer->text, &importer->text.header[key],
                       "a model of type %s has no \"%s\"", SVM_TYPE_NAMES[importer->draft.type],
                       KEY_NAMES[key]);
}

/* Some writers give every kernel parameter, so one that is not needed is checked and dropped. */
static bool read_parameter(Importer *importer, Key key, bool needed, double *value)
{
    if (!needed && !importer->text.header[key].begin)
        return true;
    if (!(key == KEY_DEGREE ? text_read_integers(&importer->text, key, 1, 0, INT32_MAX)
                            : text_read_numbers(&importer->text, key, 1)))
        return false;
    *value = needed ? *importer->text.numbers[key] : 0;
    return key != KEY_GAMMA || *value >= 0 ||
           text_refuse(&importer->text, &importer->text.header[key], "\"gamma\" is negative");
}

static bool read_kernel(Importer *importer)
{
    AccelKernel *kernel = &importer->draft.functions.kernel;
    size_t type;
    double degree = 0;
    g_autofree const char **names = g_new0(const char *, KERNEL_FUNCTION_COUNT + 1);
    for (unsigned k = 0; k < KERNEL_FUNCTION_COUNT; k++)
        names[k] = KERNEL_FUNCTIONS[k].libsvm_name;
    if (!text_read_name(&importer->text, KEY_KERNEL_TYPE, names, &type) ||
        !read_parameter(importer, KEY_DEGREE, kernel_takes(type, TAKES_DEGREE), &degree) ||
        !read_parameter(importer, KEY_GAMMA, kernel_takes(type, TAKES_GAMMA), &kernel->gamma) ||
        !read_parameter(importer, KEY_COEF0, kernel_takes(type, TAKES_COEF0), &kernel->coef0))
        return false;
    kernel->type = type;
    kernel->degree = degree;
    return true;
}

static bool read_classes(Importer *importer, size_t classes, size_t vectors)
{
    Model *draft = &importer->draft;
    uint64_t *start = importer->class_start = g_new0(uint64_t, classes + 1);
    draft->functions.class_start = start;
    if (!svm_is_classifier(draft->type)) {
        start[1] = start[2] = vectors;
        if (draft->type == SVM_ONE_CLASS)
            draft->labels = ONE_CLASS_LABELS;
        return forbid(importer, KEY_LABEL) && forbid(importer, KEY_NR_SV);
    }

    if (!text_read_labels(&importer->text, KEY_LABEL, classes, &draft->labels) ||
        !text_read_integers(&importer->text, KEY_NR_SV, classes, 0, INT32_MAX))
        return false;
    for (size_t c = 0; c < classes; c++)
        start[c + 1] = start[c] + (uint64_t)importer->text.numbers[KEY_NR_SV][c];
    return start[classes] == vectors ||
           text_refuse(&importer->text, &importer->text.header[KEY_NR_SV],
                       "\"nr_sv\" adds up to %zu, and \"total_sv\" is %zu", (size_t)start[classes],
                       vectors);
}

static bool read_probability(Importer *importer, size_t pairs)
{
    if (!importer->text.header[KEY_PROB_A].begin && !importer->text.header[KEY_PROB_B].begin)
        return true;
    Model *draft = &importer->draft;
    if (draft->type == SVM_ONE_CLASS)
        return forbid(importer, KEY_PROB_A) && forbid(importer, KEY_PROB_B);
    if (!text_read_numbers(&importer->text, KEY_PROB_A, pairs) ||
        !(svm_is_classifier(draft->type) ? text_read_numbers(&importer->text, KEY_PROB_B, pairs)
                                         : forbid(importer, KEY_PROB_B)))
        return false;
    draft->prob_a = importer->text.numbers[KEY_PROB_A];
    draft->prob_b = importer->text.numbers[KEY_PROB_B];
    return true;
}

static bool read_density_marks(Importer *importer)
{
    if (importer->draft.type != SVM_ONE_CLASS || !importer->text.header[KEY_DENSITY_MARKS].begin)
        return forbid(importer, KEY_DENSITY_MARKS);
    if (!text_read_numbers(&importer->text, KEY_DENSITY_MARKS, MODEL_DENSITY_MARKS))
        return false;
    const double *marks = importer->draft.density_marks = importer->text.numbers[KEY_DENSITY_MARKS];
    for (size_t m = 1; m < MODEL_DENSITY_MARKS; m++)
        if (marks[m] < marks[m - 1])
            return text_refuse(&importer->text, &importer->text.header[KEY_DENSITY_MARKS],
                               "the marks are not in ascending order");
    return true;
}

static bool read_header(Importer *importer)
{
    Model *draft = &importer->draft;
    size_t type;
    if (!text_split_header(&importer->text, KEY_SV) ||
        !text_read_name(&importer->text, KEY_SVM_TYPE, SVM_TYPE_NAMES, &type))
        return false;
    draft->type = type;
    bool lone = importer->allows_one_class && svm_is_classifier(type);
    if (!read_kernel(importer) ||
        !text_read_integers(&importer->text, KEY_NR_CLASS, 1, lone ? 1 : 2,
                            svm_is_classifier(type) ? MODEL_MAX_CLASSES : 2) ||
        !text_read_integers(&importer->text, KEY_TOTAL_SV, 1, 0, INT32_MAX))
        return false;

    size_t classes = draft->functions.classes = *importer->text.numbers[KEY_NR_CLASS];
    if (!text_read_numbers(&importer->text, KEY_RHO, class_pairs(classes)))
        return false;
    draft->functions.rho = importer->text.numbers[KEY_RHO];
    return read_classes(importer, classes, *importer->text.numbers[KEY_TOTAL_SV]) &&
           read_probability(importer, class_pairs(classes)) && read_density_marks(importer);
}

/* Widens the model to hold the vector that has just been parsed. */
static bool admit_columns(Importer *importer)
{
    const Row *row = &importer->row;
    size_t highest = row->count ? row->column[row->count - 1] : 0;
    if (importer->draft.functions.kernel.type == ACCEL_PRECOMPUTED) {
        double serial = row->count == 1 && !highest ? *row->value : 0;
        if (serial < 1 || serial > ROW_MAX_INDEX || serial != trunc(serial))
            return text_refuse(&importer->text, &importer->text.line,
                               "a precomputed kernel's vector must be \"0:\" and a serial number");
        highest = serial;
    } else if (row->count && !*row->column) {
        importer->draft.base = 0;
    }
    importer->vectors.columns = MAX(importer->vectors.columns, highest + 1);
    return true;
}

/* The room grows with what has been read, whatever the header claims. */
static bool reserve_coefficients(Importer *importer, size_t count)
{
    if (count <= importer->coef_capacity)
        return true;
    if (!TRY_RESIZE(importer->coef, 2 * count, importer->text.fault))
        return false;
    importer->coef_capacity = 2 * count;
    return true;
}

static bool read_vector(Importer *importer)
{
    Matrix *vectors = &importer->vectors;
    Row *row = &importer->row;
    size_t slots = importer->draft.functions.classes - 1;
    TextLine rest = importer->text.line;
    if (!reserve_coefficients(importer, (vectors->rows + 1) * slots) ||
        !text_take_numbers(&importer->text, &rest, importer->coef + vectors->rows * slots, slots) ||
        !row_parse(row, &importer->text.line, rest.begin, importer->text.fault) ||
        !admit_columns(importer) ||
        !matrix_reserve(vectors, vectors->rows + 1, vectors->entries + row->count,
                        importer->text.fault))
        return false;
    for (size_t e = 0; e < row->count; e++)
        if (row->value[e] != 0)
            matrix_append(vectors, row->column[e], row->value[e]);
    matrix_end_row(vectors);
    return true;
}

static bool read_vectors(Importer *importer)
{
    Model *draft = &importer->draft;
    size_t total = importer->class_start[draft->functions.classes];
    if (!matrix_restart(&importer->vectors, 1, 0, 0, importer->text.fault))
        return false;

    draft->base = 1;
    while (importer->vectors.rows < total) {
        if (!text_next_line(&importer->text))
            return text_refuse(&importer->text, &importer->text.line,
                               "the model is cut short: it ends after %zu whole lines of its %zu "
                               "support vectors",
                               importer->vectors.rows, total);
        if (!pace_proceed(importer->pace, importer->text.fault) || !read_vector(importer))
            return false;
    }
    if (text_next_line(&importer->text) || importer->text.cut)
        return text_refuse(&importer->text, &importer->text.line,
                           "more follows the %zu support vectors", total);

    draft->functions.coef = importer->coef;
    draft->functions.vectors = matrix_view(&importer->vectors);
    draft->features = importer->vectors.columns - draft->base;
    return true;
}

static bool read_draft(Importer *importer)
{
    bool whole = read_header(importer) && read_vectors(importer);
    return ferror(importer->text.in) ? fault_errno(importer->text.fault, "cannot read the model")
                                     : whole;
}

GBytes *libsvm_import(FILE *in, const Pace *pace, Fault *fault)
{
    g_auto(Importer) importer = {{in, "LIBSVM", KEY_NAMES, .fault = fault}, .pace = pace};
    return read_draft(&importer) ? model_encode(&importer.draft, NULL, 1, fault) : NULL;
}

bool libsvm_read(FILE *in, DraftVisitor *visit, void *context, Fault *fault)
{
    g_auto(Importer) importer = {
        {in, "LIBSVM", KEY_NAMES, .fault = fault}, &(Pace){0}, .allows_one_class = true};
    return read_draft(&importer) && visit(context, &importer.draft, fault);
}

/* A number is held once as it is read and once in the model's bytes, with an index both times. */
size_t libsvm_import_memory(FILE *in)
{
    const size_t word_bytes = 2 * (sizeof(double) + sizeof(uint32_t));
    size_t words = 0, line = 0, longest_line = 0;
    bool in_word = false;
    for (int byte; (byte = getc_unlocked(in)) != EOF; in_word = byte > ' ') {
        words += !in_word && byte > ' ';
        line = byte == '\n' ? 0 : line + 1;
        longest_line = MAX(longest_line, line);
    }
    rewind(in);
    return words * word_bytes + 2 * longest_line;
}
