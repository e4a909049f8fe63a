/* What is inside a model: its support vectors' rows, and a linear one's weights. */
#include "server/api/api.h"

#include <math.h>

#include "core/base/json_text.h"
#include "core/model/centres.h"
#include "core/model/strongest_words.h"

#define NAME_MEMORY 128 /* for each of a table's encoded columns, roughly */

typedef bool PartWriter(const Model *model, Request *request, Answer *answer, Fault *fault);

static bool write_support(const Model *model, Request *request, Answer *answer, Fault *fault)
{
    (void)request;
    if (!model_is_svm(model, "support vectors", fault))
        return false;
    if (model->functions.weights)
        return fault_set(fault, ERR_NO_SUPPORT_ROWS,
                         "a model of the linear solver keeps its weights, and no support vectors");
    if (!model->source_row)
        return fault_set(fault, ERR_NO_SUPPORT_ROWS,
                         "an imported model does not know which rows its support vectors were");

    GString *text = g_string_append(answer_text(answer, 0), "{\"rows\":[");
    const uint64_t *start = model->functions.class_start;
    const char *separator = "";
    for (size_t place = 0; place < model->functions.classes; place++) {
        size_t class = labels_listed(&model->labels, place);
        for (size_t v = start[class]; v < start[class + 1]; v++, separator = ",") {
            uint32_t row = model->source_row[v];
            json_append_number(g_string_append(text, separator),
                               row == MODEL_NO_ROW ? NAN : (double)row);
            if (!answer_flush(answer, fault))
                return false;
        }
    }
    g_string_append(text, "]}\n");
    return true;
}

/* `names` are those of a table's columns, or NULL. */
static bool write_pair(const Weights *weights, Pair pair, char **names, Answer *answer,
                       Fault *fault)
{
    const Labels *labels = &weights->model->labels;
    GString *text = g_string_append(answer_text(answer, 0), pair.index ? ",{" : "{");
    if (labels->count) {
        json_auto_t *both = pair_json(labels, pair);
        json_append(g_string_append(text, "\"labels\":"), both);
        g_string_append_c(text, ',');
    }
    json_append_number(g_string_append(text, "\"bias\":"), weights->bias);
    g_string_append(text, ",\"weights\":{");
    const char *separator = "";
    for (size_t i = 0; i < weights->count; i++) {
        if (weights->weight[i] == 0)
            continue;
        uint32_t column = weights->column[i];
        NumberText index = number_text(column);
        json_append_string(g_string_append(text, separator),
                           names && column ? names[column - 1] : index.text);
        json_append_number(g_string_append_c(text, ':'), weights->weight[i]);
        separator = ",";
        if (!answer_flush(answer, fault))
            return false;
    }
    g_string_append(text, "}}");
    return answer_flush(answer, fault);
}

static bool write_machines(Weights *weights, Answer *answer, Fault *fault)
{
    const Model *model = weights->model;
    if (!answer_fits(function_count(&model->functions), weights->count + 1, "weights", fault))
        return false;
    g_auto(GStrv) names = model->table ? encoder_names(&model->encoder) : NULL;
    g_string_append(answer_text(answer, 0), "\"machines\":[");
    FOR_EACH_FUNCTION (pair, &model->functions) {
        weights_sum(weights, pair);
        if (!write_pair(weights, pair, names, answer, fault))
            return false;
    }
    g_string_append_c(answer_text(answer, 0), ']');
    return true;
}

static bool write_weights(const Model *model, Request *request, Answer *answer, Fault *fault)
{
    size_t memory = matrix_length(&model->functions.vectors) * MATRIX_ENTRY_BYTES +
                    model->encoder.width * NAME_MEMORY;
    bool linear = model->functions.kernel.type == ACCEL_LINEAR, machines = true;
    g_auto(Weights) weights = {0};
    if (!query_flag(request, "machines", &machines, fault) ||
        (linear && !work_hold(request->work, memory, fault)) ||
        !work_take_turn(request->work, fault) || !weights_init(&weights, model, fault))
        return false;

    GString *text = g_string_append_c(answer_text(answer, 0), '{');
    if (table_texts(model->table)) {
        json_auto_t *words = strongest_words(&weights);
        json_append(g_string_append(text, "\"strongest_words\":"), words);
        g_string_append(text, machines ? "," : "");
    }
    if (machines && !write_machines(&weights, answer, fault))
        return false;
    g_string_append(answer_text(answer, 0), "}\n");
    return true;
}

static bool reply_part(Api *api, Request *request, PartWriter *write, Fault *fault)
{
    g_autoptr(OpenModel) open = open_requested_model(api, request, fault);
    g_autoptr(Answer) answer = answer_new(api->spool, request);
    return open && write(open->model, request, answer, fault) &&
           answer_send(g_steal_pointer(&answer), "application/json", fault);
}

bool models_support(Api *api, Request *request, Fault *fault)
{
    return reply_part(api, request, write_support, fault);
}

bool models_weights(Api *api, Request *request, Fault *fault)
{
    return reply_part(api, request, write_weights, fault);
}
