/* From the graph's inputs to the rows that the kernel sees, as encoder.c and scaler.c do it. */
#include <string.h>

#include "core/base/number.h"
#include "core/data/table/options.h"
#include "core/model/formats/onnx/stages.h"

#define UNKNOWN (-1) /* in place of a category's number */

/* Memory in the graph, with the allocator's overhead. */
#define NODE_BYTES 768 /* an operator, a constant or an input */
#define KEY_BYTES 96   /* a text in a vocabulary, beside its letters */
#define NUMBER_NODES 6
#define MISSING_NUMBER_NODES 3
#define CATEGORY_NODES 24
#define DATE_NODES 120

const char **onnx_declare_inputs(OnnxGraph *graph, const Model *model)
{
    const Table *table = model->table;
    const char **inputs = g_new0(const char *, (table ? table->count : 1) + 1);
    if (!table)
        inputs[0] = onnx_input(graph, "x", ONNX_DOUBLE, onnx_width(model));
    for (size_t f = 0; table && f < table->count; f++)
        inputs[f] = onnx_input(graph, table->features[f].name,
                               table->features[f].category_count ? ONNX_STRING : ONNX_DOUBLE, 1);
    return inputs;
}

/* Older runtimes have IsNaN only for float32. */
const char *onnx_is_nan(OnnxGraph *graph, const char *input)
{
    return ONNX_OP(graph, "IsNaN", onnx_cast(graph, input, ONNX_FLOAT));
}

/* A number such as -999 is missing too, if the table was read with that option. */
static const char *encode_number(OnnxGraph *graph, const char *input, double fill,
                                 const TableOptions *options)
{
    const char *missing = onnx_is_nan(graph, input);
    for (char **text = options->missing.also; text && *text; text++) {
        double number;
        if (number_parse(*text, strchr(*text, 0), &number))
            missing = ONNX_OP(graph, "Or", missing,
                              ONNX_OP(graph, "Equal", input, onnx_number(graph, number)));
    }
    return ONNX_OP(graph, "Where", missing, onnx_number(graph, fill), input);
}

/* The texts that a column knows, and the category of each. */
typedef struct {
    GHashTable *listed;
    GPtrArray *texts;
    GArray *categories;
} Spellings;

static void spellings_clear(Spellings *vocabulary)
{
    g_hash_table_unref(vocabulary->listed);
    g_ptr_array_unref(vocabulary->texts);
    g_array_unref(vocabulary->categories);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spellings, spellings_clear)

/* No operator trims a text, so the usual padding is listed. */
static const char *const PADDINGS[] = {"%s", " %s", "%s ", " %s "};

static void add_with_padding(Spellings *vocabulary, const char *text, int64_t category)
{
    for (size_t p = 0; p < G_N_ELEMENTS(PADDINGS); p++) {
        g_autofree char *padded = g_strdup_printf(PADDINGS[p], text);
        if (g_hash_table_contains(vocabulary->listed, padded))
            continue;
        g_hash_table_add(vocabulary->listed, padded);
        g_ptr_array_add(vocabulary->texts, g_steal_pointer(&padded));
        g_array_append_val(vocabulary->categories, category);
    }
}

static Spellings vocabulary_of(const Table *table, size_t feature, bool keep_case)
{
    Spellings vocabulary = {g_hash_table_new(g_str_hash, g_str_equal),
                            g_ptr_array_new_with_free_func(g_free),
                            g_array_new(false, false, sizeof(int64_t))};
    g_autoptr(GArray) spellings = table_spellings(table, feature);
    for (size_t s = 0; s < spellings->len; s++) {
        const TableSpelling *spelling = &g_array_index(spellings, TableSpelling, s);
        if (keep_case) {
            add_with_padding(&vocabulary, spelling->text, spelling->category);
            continue;
        }
        /* Some runtimes lower every letter, and others only those of ASCII. */
        g_autofree char *all = g_utf8_strdown(spelling->text, -1);
        g_autofree char *ascii = g_ascii_strdown(spelling->text, -1);
        add_with_padding(&vocabulary, all, spelling->category);
        add_with_padding(&vocabulary, ascii, spelling->category);
    }
    return vocabulary;
}

static const char *lower_case(OnnxGraph *graph, const char *column)
{
    const char *texts = ONNX_OP(graph, "Reshape", column, ONNX_INTEGERS(graph, -1));
    OnnxNode *node = onnx_node(graph, "StringNormalizer", NAMES(texts), 1);
    onnx_set_text(graph, node, "case_change_action", "LOWER");
    onnx_set_text(graph, node, "locale", "C"); /* the default, en_US, is often not installed */
    return ONNX_OP(graph, "Reshape", node->output[0], ONNX_INTEGERS(graph, -1, 1));
}

/* Each cell's category from 0, where a missing cell's comes last, or else UNKNOWN. */
static const char *find_category(OnnxGraph *graph, const char *input, const Table *table,
                                 size_t feature, bool keep_case)
{
    g_auto(Spellings) vocabulary = vocabulary_of(table, feature, keep_case);
    size_t count = vocabulary.texts->len;
    OnnxNode *node = onnx_node(graph, "ai.onnx.ml.LabelEncoder",
                               NAMES(keep_case ? input : lower_case(graph, input)), 1);
    onnx_set_texts(graph, node, "keys_strings", (const char *const *)vocabulary.texts->pdata,
                   count);
    onnx_set_integers(graph, node, "values_int64s",
                      &g_array_index(vocabulary.categories, int64_t, 0), count);
    onnx_set_integer(graph, node, "default_int64", UNKNOWN);
    return node->output[0];
}

static const char *one_hot(OnnxGraph *graph, const char *category, size_t count)
{
    const char *all = onnx_range(graph, onnx_integer(graph, count));
    return onnx_cast(graph, ONNX_OP(graph, "Equal", category, all), ONNX_DOUBLE);
}

static OnnxFeatures encode_table(OnnxGraph *graph, const Encoder *encoder,
                                 const char *const *inputs)
{
    const Table *table = encoder->table;
    g_auto(TableOptions) options = {0};
    if (!table_options_parse(json_object_get(table->json, "options"), &options, &(Fault){0}))
        options.keep_case = true;

    g_autofree const char **parts = g_new0(const char *, table->count + 1);
    const char *any_unknown = NULL;
    for (size_t f = 0, number = 0, flags = encoder->numbers; f < table->count; f++) {
        size_t categories = table->features[f].category_count;
        if (table->features[f].kind == FEATURE_DATE) {
            size_t date = table->features[f].ordinal;
            parts[table->count - table_dates(table) + date] =
                onnx_date_columns(graph, &encoder->dates[date], inputs[f]);
            continue;
        }
        if (!categories) {
            parts[number] = encode_number(graph, inputs[f], encoder->fill[number], &options);
            number++;
            continue;
        }
        const char *category = find_category(graph, inputs[f], table, f, options.keep_case);
        const char *unknown = ONNX_OP(graph, "Equal", category, onnx_integer(graph, UNKNOWN));
        any_unknown = any_unknown ? ONNX_OP(graph, "Or", any_unknown, unknown) : unknown;
        parts[flags++] = one_hot(graph, category, categories + 1);
    }
    return (OnnxFeatures){onnx_op_with(graph, "Concat", "axis", 1, parts), any_unknown};
}

static void fill_scaled_columns(const Model *model, const double *numbers, double *values)
{
    const Scaler *scaler = &model->scaler;
    for (size_t c = 0; c < scaler->count; c++)
        if (scaler->column[c] >= model->base)
            values[scaler->column[c] - model->base] = numbers[c];
}

static void fill_shifts(const OnnxMatrix *matrix, G_GNUC_UNUSED size_t row, double *values)
{
    const Model *model = matrix->source;
    fill_scaled_columns(model, model->scaler.shift, values);
}

/* The factor 0 drops a column that the encoder does not use. */
static void fill_factors(const OnnxMatrix *matrix, G_GNUC_UNUSED size_t row, double *values)
{
    const Model *model = matrix->source;
    for (size_t c = 0; c < matrix->columns; c++)
        values[c] = !model->table || model->encoder.known[c];
    fill_scaled_columns(model, model->scaler.factor, values);
}

OnnxFeatures onnx_features(OnnxGraph *graph, const Model *model, const char *const *inputs)
{
    OnnxFeatures features = model->table ? encode_table(graph, &model->encoder, inputs)
                                         : (OnnxFeatures){.x = inputs[0]};
    if (!model->table && !model->scaler.count)
        return features;
    const char *shifts = onnx_matrix(graph, (OnnxMatrix){1, onnx_width(model), fill_shifts, model});
    const char *factors =
        onnx_matrix(graph, (OnnxMatrix){1, onnx_width(model), fill_factors, model});
    features.x = ONNX_OP(graph, "Mul", ONNX_OP(graph, "Sub", features.x, shifts), factors);
    return features;
}

static uint64_t vocabulary_memory(const Table *table, size_t feature)
{
    g_autoptr(GArray) spellings = table_spellings(table, feature);
    uint64_t bytes = 0;
    for (size_t s = 0; s < spellings->len; s++) {
        const char *text = g_array_index(spellings, TableSpelling, s).text;
        size_t lower_cases = g_str_is_ascii(text) ? 1 : 2;
        bytes += lower_cases * G_N_ELEMENTS(PADDINGS) * (KEY_BYTES + strlen(text));
    }
    return bytes;
}

uint64_t onnx_features_memory(const Model *model)
{
    const Table *table = model->table;
    if (!table)
        return 0;
    g_auto(TableOptions) options = {0};
    bool parsed =
        table_options_parse(json_object_get(table->json, "options"), &options, &(Fault){0});
    size_t markers = parsed && options.missing.also ? g_strv_length(options.missing.also) : 0;
    uint64_t bytes = 0, nodes = DATE_NODES * table_dates(table), largest = 0;
    for (size_t f = 0; f < table->count; f++) {
        bool is_number = !table->features[f].category_count;
        uint64_t vocabulary = is_number ? 0 : vocabulary_memory(table, f);
        nodes += is_number ? NUMBER_NODES + markers * MISSING_NUMBER_NODES : CATEGORY_NODES;
        bytes += 2 * strlen(table->features[f].name) + vocabulary;
        largest = MAX(largest, vocabulary);
    }
    return nodes * NODE_BYTES + bytes + largest; /* one vocabulary at a time exists twice */
}
