#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/token.h"
#include "core/model/formats/libsvm.h"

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
    KEY_COUNT,
} Key;

static const char *const KEY_NAMES[] = {"svm_type", "kernel_type", "degree",   "gamma",
                                        "coef0",    "nr_class",    "total_sv", "rho",
                                        "label",    "probA",       "probB",    "prob_density_marks",
                                        "nr_sv",    "SV",          NULL};

typedef struct {
    FILE *in;
    const Pace *pace;
    bool allows_one_class;
    char *buffer; /* getline()'s */
    size_t buffer_size;
    TextLine line; /* within the buffer */
    bool cut;      /* the file ends in a line that lacks its newline */
    char *header_text[KEY_COUNT];
    TextLine header[KEY_COUNT]; /* what follows each key; zeros if it is absent */
    double *numbers[KEY_COUNT];
    uint64_t *class_start;
    double *coef;
    size_t coef_capacity;
    Matrix vectors;
    Row row;
    Model draft;
    Fault *fault;
} Importer;

static void importer_clear(Importer *importer)
{
    for (Key key = 0; key < KEY_COUNT; key++) {
        free(importer->header_text[key]);
        g_free(importer->numbers[key]);
    }
    free(importer->buffer);
    g_free(importer->class_start);
    g_free(importer->coef);
    matrix_clear(&importer->vectors);
    row_clear(&importer->row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Importer, importer_clear)

G_GNUC_PRINTF(3, 4)
static bool refuse(Importer *importer, const TextLine *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault_set(importer->fault, ERR_MALFORMED_MODEL, "%s", cause);
    return fault_at_line(importer->fault, MAX(line->number, 1), 0);
}

typedef struct {
    const char *begin;
    const char *end;
} Word;

/* Takes a word off the front of a line. It is empty at the line's end. */
static Word take_word(TextLine *line)
{
    const char *begin = skip_blanks(line->begin, line->end);
    line->begin = token_end(begin, line->end);
    return (Word){begin, line->begin};
}

static bool is_empty(TextLine line)
{
    return skip_blanks(line.begin, line.end) == line.end;
}

/* The place of the closing NULL if it is none of them. */
static size_t find_name(const char *const *names, Word word)
{
    size_t i = 0, length = word.end - word.begin;
    while (names[i] && (strlen(names[i]) != length || memcmp(names[i], word.begin, length) != 0))
        i++;
    return i;
}

/* Skips blank lines. A last line that lacks its newline may have been cut, and is not taken. */
static bool next_line(Importer *importer)
{
    do {
        ssize_t length = getline(&importer->buffer, &importer->buffer_size, importer->in);
        if (length <= 0)
            return false;
        const char *begin = importer->buffer, *end = begin + length;
        if (!importer->line.number)
            begin = skip_byte_order_mark(begin, end);
        if (end[-1] != '\n') {
            importer->cut = !is_empty((TextLine){begin, end, 0});
            return false;
        }
        end -= end - begin > 1 && end[-2] == '\r' ? 2 : 1;
        importer->line = (TextLine){begin, end, importer->line.number + 1};
    } while (is_empty(importer->line));
    return true;
}

static bool split_header(Importer *importer)
{
    while (!importer->header[KEY_SV].begin) {
        if (!next_line(importer))
            return refuse(importer, &importer->line,
                          "the file ends before its \"SV\" line: it is cut short, or is no model");
        TextLine line = importer->line;
        Word word = take_word(&line);
        Key key = find_name(KEY_NAMES, word);
        if (key == KEY_COUNT)
            return refuse(importer, &line, "%s is no keyword of a LIBSVM model",
                          quote(word.begin, word.end).text);
        if (importer->header[key].begin)
            return refuse(importer, &line, "\"%s\" appears twice", KEY_NAMES[key]);
        importer->header[key] = line;
        importer->header_text[key] = g_steal_pointer(&importer->buffer);
    }
    return is_empty(importer->header[KEY_SV]) ||
           refuse(importer, &importer->line, "\"SV\" must stand alone");
}

static bool require(Importer *importer, Key key)
{
    if (!importer->header[key].begin)
        refuse(importer, &importer->line, "the header lacks \"%s\"", KEY_NAMES[key]);
    return importer->header[key].begin;
}

static bool forbid(Importer *importer, Key key)
{
    return !importer->header[key].begin ||
           refuse(importer, &importer->header[key], "a model of type %s has no \"%s\"",
                  SVM_TYPE_NAMES[importer->draft.type], KEY_NAMES[key]);
}

static bool read_name(Importer *importer, Key key, const char *const *names, size_t *found)
{
    if (!require(importer, key))
        return false;
    TextLine line = importer->header[key];
    Word word = take_word(&line);
    *found = find_name(names, word);
    return (names[*found] && is_empty(line)) ||
           refuse(importer, &line, "unknown %s %s", KEY_NAMES[key],
                  quote(word.begin, line.end).text);
}

static bool take_numbers(Importer *importer, TextLine *line, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Word word = take_word(line);
        if (word.begin == word.end)
            return refuse(importer, line, "%zu numbers were expected, and there are %zu", count, i);
        if (!number_parse(word.begin, word.end, &numbers[i]))
            return refuse(importer, line, "%s is not a finite number",
                          quote(word.begin, word.end).text);
    }
    return true;
}

/* Into importer->numbers[key]. */
static bool read_numbers(Importer *importer, Key key, size_t count)
{
    if (!require(importer, key))
        return false;
    TextLine line = importer->header[key], rest = line;
    size_t words = 0;
    for (; !is_empty(rest); take_word(&rest))
        words++;
    if (words != count)
        return refuse(importer, &line, "\"%s\" has %zu values, and needs %zu", KEY_NAMES[key],
                      words, count);
    importer->numbers[key] = TRY_ARRAY(double, count, importer->fault);
    return importer->numbers[key] && take_numbers(importer, &line, importer->numbers[key], count);
}

static bool read_integers(Importer *importer, Key key, size_t count, double least, double most)
{
    if (!read_numbers(importer, key, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        double number = importer->numbers[key][i];
        if (number != trunc(number) || number < least || number > most)
            return refuse(importer, &importer->header[key],
                          "\"%s\" is %s, and must be a whole number from %.0f to %.0f",
                          KEY_NAMES[key], number_text(number).text, least, most);
    }
    return true;
}

/* Some writers give every kernel parameter, so one that is not needed is checked and dropped. */
static bool read_parameter(Importer *importer, Key key, bool needed, double *value)
{
    if (!needed && !importer->header[key].begin)
        return true;
    if (!(key == KEY_DEGREE ? read_integers(importer, key, 1, 0, INT32_MAX)
                            : read_numbers(importer, key, 1)))
        return false;
    *value = needed ? *importer->numbers[key] : 0;
    return key != KEY_GAMMA || *value >= 0 ||
           refuse(importer, &importer->header[key], "\"gamma\" is negative");
}

static bool read_kernel(Importer *importer)
{
    AccelKernel *kernel = &importer->draft.functions.kernel;
    size_t type;
    double degree = 0;
    g_autofree const char **names = g_new0(const char *, KERNEL_FUNCTION_COUNT + 1);
    for (unsigned k = 0; k < KERNEL_FUNCTION_COUNT; k++)
        names[k] = KERNEL_FUNCTIONS[k].libsvm_name;
    if (!read_name(importer, KEY_KERNEL_TYPE, names, &type) ||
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

    if (!read_integers(importer, KEY_LABEL, classes, INT32_MIN, INT32_MAX) ||
        !read_integers(importer, KEY_NR_SV, classes, 0, INT32_MAX))
        return false;
    draft->labels = (Labels){.count = classes, .value = importer->numbers[KEY_LABEL]};
    if (!labels_distinct(&draft->labels))
        return refuse(importer, &importer->header[KEY_LABEL], "a label appears twice");
    for (size_t c = 0; c < classes; c++)
        start[c + 1] = start[c] + (uint64_t)importer->numbers[KEY_NR_SV][c];
    return start[classes] == vectors || refuse(importer, &importer->header[KEY_NR_SV],
                                               "\"nr_sv\" adds up to %zu, and \"total_sv\" is %zu",
                                               (size_t)start[classes], vectors);
}

static bool read_probability(Importer *importer, size_t pairs)
{
    if (!importer->header[KEY_PROB_A].begin && !importer->header[KEY_PROB_B].begin)
        return true;
    Model *draft = &importer->draft;
    if (draft->type == SVM_ONE_CLASS)
        return forbid(importer, KEY_PROB_A) && forbid(importer, KEY_PROB_B);
    if (!read_numbers(importer, KEY_PROB_A, pairs) ||
        !(svm_is_classifier(draft->type) ? read_numbers(importer, KEY_PROB_B, pairs)
                                         : forbid(importer, KEY_PROB_B)))
        return false;
    draft->prob_a = importer->numbers[KEY_PROB_A];
    draft->prob_b = importer->numbers[KEY_PROB_B];
    return true;
}

static bool read_density_marks(Importer *importer)
{
    if (importer->draft.type != SVM_ONE_CLASS || !importer->header[KEY_DENSITY_MARKS].begin)
        return forbid(importer, KEY_DENSITY_MARKS);
    if (!read_numbers(importer, KEY_DENSITY_MARKS, MODEL_DENSITY_MARKS))
        return false;
    const double *marks = importer->draft.density_marks = importer->numbers[KEY_DENSITY_MARKS];
    for (size_t m = 1; m < MODEL_DENSITY_MARKS; m++)
        if (marks[m] < marks[m - 1])
            return refuse(importer, &importer->header[KEY_DENSITY_MARKS],
                          "the marks are not in ascending order");
    return true;
}

static bool read_header(Importer *importer)
{
    Model *draft = &importer->draft;
    size_t type;
    if (!split_header(importer) || !read_name(importer, KEY_SVM_TYPE, SVM_TYPE_NAMES, &type))
        return false;
    draft->type = type;
    bool lone = importer->allows_one_class && svm_is_classifier(type);
    if (!read_kernel(importer) ||
        !read_integers(importer, KEY_NR_CLASS, 1, lone ? 1 : 2,
                       svm_is_classifier(type) ? MODEL_MAX_CLASSES : 2) ||
        !read_integers(importer, KEY_TOTAL_SV, 1, 0, INT32_MAX))
        return false;

    size_t classes = draft->functions.classes = *importer->numbers[KEY_NR_CLASS];
    if (!read_numbers(importer, KEY_RHO, class_pairs(classes)))
        return false;
    draft->functions.rho = importer->numbers[KEY_RHO];
    return read_classes(importer, classes, *importer->numbers[KEY_TOTAL_SV]) &&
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
            return refuse(importer, &importer->line,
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
    if (!TRY_RESIZE(importer->coef, 2 * count, importer->fault))
        return false;
    importer->coef_capacity = 2 * count;
    return true;
}

static bool read_vector(Importer *importer)
{
    Matrix *vectors = &importer->vectors;
    Row *row = &importer->row;
    size_t slots = importer->draft.functions.classes - 1;
    TextLine rest = importer->line;
    if (!reserve_coefficients(importer, (vectors->rows + 1) * slots) ||
        !take_numbers(importer, &rest, importer->coef + vectors->rows * slots, slots) ||
        !row_parse(row, &importer->line, rest.begin, importer->fault) || !admit_columns(importer) ||
        !matrix_reserve(vectors, vectors->rows + 1, vectors->entries + row->count, importer->fault))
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
    if (!matrix_restart(&importer->vectors, 1, 0, 0, importer->fault))
        return false;

    draft->base = 1;
    while (importer->vectors.rows < total) {
        if (!next_line(importer))
            return refuse(importer, &importer->line,
                          "the model is cut short: it ends after %zu whole lines of its %zu "
                          "support vectors",
                          importer->vectors.rows, total);
        if (!pace_proceed(importer->pace, importer->fault) || !read_vector(importer))
            return false;
    }
    if (next_line(importer) || importer->cut)
        return refuse(importer, &importer->line, "more follows the %zu support vectors", total);

    draft->functions.coef = importer->coef;
    draft->functions.vectors = matrix_view(&importer->vectors);
    draft->features = importer->vectors.columns - draft->base;
    return true;
}

static bool read_draft(Importer *importer)
{
    bool whole = read_header(importer) && read_vectors(importer);
    return ferror(importer->in) ? fault_errno(importer->fault, "cannot read the model") : whole;
}

GBytes *libsvm_import(FILE *in, const Pace *pace, Fault *fault)
{
    g_auto(Importer) importer = {.in = in, .pace = pace, .fault = fault};
    return read_draft(&importer) ? model_encode(&importer.draft, NULL, fault) : NULL;
}

bool libsvm_read(FILE *in, DraftVisitor *visit, void *context, Fault *fault)
{
    g_auto(Importer) importer = {in, &(Pace){0}, .allows_one_class = true, .fault = fault};
    return read_draft(&importer) && visit(context, &importer.draft, fault);
}

GBytes *libsvm_import_text(const char *text, size_t size, Fault *fault)
{
    /* Under GCC 10's sanitizers, fmemopen() refuses a size of 0. */
    FILE *in = size ? fmemopen((void *)text, size, "r") : fopen("/dev/null", "re");
    if (!in) {
        fault_no_memory(fault);
        return NULL;
    }
    GBytes *bytes = libsvm_import(in, &(Pace){0}, fault);
    fclose(in);
    return bytes;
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
