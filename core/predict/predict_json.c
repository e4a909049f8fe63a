#include "core/predict/predict_json.h"

#include <string.h>

#include "core/base/json_text.h"

enum {
    PREDICTIONS,
    DECISION_VALUES,
    PROBABILITIES,
};

#define WORD_BYTES 16
#define ESCAPED_BYTES (sizeof "\\u0000" - 1)

size_t predict_json_row_bytes(const Model *model, const PredictOptions *options)
{
    const Labels *labels = &model->labels;
    size_t longest = sizeof(NumberText), keys = 0;
    for (size_t c = 0; c < labels->count; c++) {
        size_t length = labels->name ? sizeof "\"\":" : sizeof(NumberText);
        for (const char *at = labels->name ? labels->name[c] : ""; *at; at++)
            length += g_ascii_iscntrl(*at) || strchr("\"\\", *at) ? ESCAPED_BYTES : 1;
        longest = MAX(longest, length);
        keys += length;
    }
    return longest + (options->probabilities ? keys : 0) +
           predict_numbers(model, options) * sizeof(NumberText);
}

void predict_json_begin(const Predictor *predictor, const char *model, GString *const parts[])
{
    json_append_string(g_string_append(parts[PREDICTIONS], "{\"model\":"), model);
    g_string_append(parts[PREDICTIONS], ",\"predictions\":[");
    if (predictor->options.decision_values)
        g_string_append(parts[DECISION_VALUES], ",\"decision_values\":[");
    if (predictor_gives_probabilities(predictor))
        g_string_append(parts[PROBABILITIES], ",\"probabilities\":[");
}

static GString *next_item(GString *list, size_t index)
{
    return index ? g_string_append_c(list, ',') : list;
}

static void add_label(GString *text, const Labels *labels, size_t class)
{
    if (labels->name)
        json_append_string(text, labels->name[class]);
    else
        json_append_number(text, labels->value[class]);
}

static void add_decision_values(GString *text, const double *values, size_t pairs)
{
    g_string_append_c(text, '[');
    for (size_t pair = 0; pair < pairs; pair++)
        json_append_number(next_item(text, pair), values[pair]);
    g_string_append_c(text, ']');
}

static void add_probabilities(GString *text, const Labels *labels, const double *probability)
{
    g_string_append_c(text, '{');
    for (size_t place = 0; place < labels->count; place++) {
        size_t class = labels_listed(labels, place);
        NumberText key;
        json_append_string(next_item(text, place), label_text(labels, class, &key));
        json_append_number(g_string_append_c(text, ':'), probability[class]);
    }
    g_string_append_c(text, '}');
}

/* Each class's text is made once, with the comma that comes before it. Labels come in no order, so
 * one is copied in whole words, without a branch on its exact length. */
static void add_labels(GString *text, const Labels *labels, const Batch *batch)
{
    g_autoptr(GString) made = g_string_new(NULL);
    typedef struct {
        size_t start, length;
    } Item;
    g_autofree Item *items = g_new0(Item, labels->count);
    size_t at = text->len, end = at;
    for (size_t i = 0; i < batch->rows; i++) {
        Item *item = &items[(uint32_t)batch->y[i]];
        if (!item->length) {
            item->start = made->len;
            add_label(g_string_append_c(made, ','), labels, item - items);
            item->length = made->len - item->start;
        }
        end += item->length;
    }
    const char *from = g_string_set_size(made, made->len + WORD_BYTES)->str;
    char *to = g_string_set_size(text, end + WORD_BYTES)->str + at;
    for (size_t i = 0; i < batch->rows; i++) {
        Item item = items[(uint32_t)batch->y[i]];
        for (size_t byte = 0; byte < item.length; byte += WORD_BYTES)
            memcpy(to + byte, from + item.start + byte, WORD_BYTES);
        to += item.length;
    }
    g_string_truncate(text, end);
    if (batch->first == 0)
        g_string_erase(text, (gssize)at, 1); /* the first label has no comma */
}

void predict_json_rows(const Predictor *predictor, const Batch *batch, GString *const parts[])
{
    const Labels *labels = &predictor->model->labels;
    const DecisionBlock *block = &batch->block;
    if (labels->count)
        add_labels(parts[PREDICTIONS], labels, batch);
    for (size_t i = 0, row = batch->first; i < batch->rows; i++, row++) {
        if (!labels->count)
            json_append_number(next_item(parts[PREDICTIONS], row), batch->y[i]);
        if (predictor->options.decision_values)
            add_decision_values(next_item(parts[DECISION_VALUES], row),
                                block->values + i * block->pairs, block->pairs);
        if (batch->probability)
            add_probabilities(next_item(parts[PROBABILITIES], row), labels,
                              batch->probability + i * labels->count);
    }
}

static bool add_pairs(GString *text, const Model *model, const Pace *flush, Fault *fault)
{
    const Labels *labels = &model->labels;
    g_string_append(text, ",\"pairs\":[");
    FOR_EACH_FUNCTION (pair, &model->functions) {
        add_label(g_string_append(text, pair.index ? ",[" : "["), labels, pair.first);
        if (pair.second == PAIR_REST)
            g_string_append(text, ",null");
        else
            add_label(g_string_append_c(text, ','), labels, pair.second);
        g_string_append_c(text, ']');
        if (!pace_proceed(flush, fault))
            return false;
    }
    g_string_append_c(text, ']');
    return true;
}

bool predict_json_end(const Predictor *predictor, GString *const parts[], const Pace *flush,
                      Fault *fault)
{
    const Model *model = predictor->model;
    GString *text = g_string_append_c(parts[PREDICTIONS], ']');
    json_auto_t *threshold = predictor_threshold_json(predictor);
    if (threshold)
        json_append(g_string_append(text, ",\"threshold\":"), threshold);
    if (predictor->report) {
        json_append(g_string_append(text, ",\"metrics\":"), predictor->metrics);
        json_append(g_string_append(text, ",\"report\":"), predictor->report);
    }
    json_append(g_string_append(text, ",\"warnings\":"), predictor->warnings);

    if (predictor->options.decision_values) {
        g_string_append_c(parts[DECISION_VALUES], ']');
        if (model->labels.count && !add_pairs(parts[DECISION_VALUES], model, flush, fault))
            return false;
    }

    text = parts[PROBABILITIES];
    if (predictor_gives_probabilities(predictor))
        g_string_append_c(text, ']');
    else if (predictor->options.probabilities)
        json_append_number(g_string_append(text, ",\"laplace_scale\":"), *model->prob_a);
    g_string_append(text, "}\n");
    return true;
}
