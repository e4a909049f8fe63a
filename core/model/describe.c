/* What a model tells of itself. */
#include "core/model/centres.h"
#include "core/model/memory.h"
#include "core/model/model.h"

json_t *pair_json(const Labels *labels, Pair pair)
{
    return json_pack("[oo]", label_json(labels, pair.first), label_json(labels, pair.second));
}

static json_t *classes_json(const Model *model)
{
    const uint64_t *start = model->functions.class_start;
    json_t *classes = json_array();
    for (size_t place = 0; place < model->labels.count; place++) {
        size_t c = labels_listed(&model->labels, place);
        json_array_append_new(classes,
                              json_pack("{so sI}", "label", label_json(&model->labels, c),
                                        "support_vectors", (json_int_t)(start[c + 1] - start[c])));
    }
    return classes;
}

static json_t *table_json(const Table *table)
{
    json_t *columns = json_array();
    for (const TableFeature *feature = table->features; feature < table->features + table->count;
         feature++) {
        json_t *categories = feature->category_count ? json_array() : NULL;
        for (size_t c = 0; c < feature->category_count; c++)
            json_array_append_new(categories, json_string(feature->categories[c]));
        json_array_append_new(columns, json_pack("{ss ss so*}", "name", feature->name, "type",
                                                 categories ? "category" : "number", "categories",
                                                 categories));
    }
    return json_pack("{ss? so}", "label", table->label, "columns", columns);
}

json_t *model_describe(const Model *model)
{
    const AccelKernel *kernel = &model->functions.kernel;
    json_t *json = json_pack("{ss ss sI si ss sb sI sb}",                                  //
                             "type", SVM_TYPE_NAMES[model->type],                          //
                             "kernel", KERNEL_NAMES[kernel->type],                         //
                             "features", (json_int_t)model->features,                      //
                             "base", (int)model->base,                                     //
                             "scale", SCALE_NAMES[model->scaler.method],                   //
                             "probability", model_has_probabilities(model),                //
                             "support_vectors", (json_int_t)model->functions.vectors.rows, //
                             "imported", model_is_imported(model));
    if (model->type == SVM_KMEANS) {
        json_object_set(json, "clusters", json_object_get(json, "support_vectors"));
        json_object_del(json, "kernel");
    }
    if (model->table)
        json_object_set_new(json, "table", table_json(model->table));
    if (kernel_has_gamma(kernel->type))
        json_object_set_new(json, "gamma", number_json(kernel->gamma));
    if (kernel->type == ACCEL_POLY)
        json_object_set_new(json, "degree", json_integer(kernel->degree));
    if (kernel_has_coef0(kernel->type))
        json_object_set_new(json, "coef0", number_json(kernel->coef0));
    if (svm_is_classifier(model->type) && model->labels.count == 2)
        json_object_set_new(json, "positive",
                            label_json(&model->labels, labels_positive(&model->labels)));
    if (svm_is_classifier(model->type))
        json_object_set_new(json, "classes", classes_json(model));
    else if (model->prob_a)
        json_object_set_new(json, "laplace_scale", number_json(*model->prob_a));
    return json;
}

json_t *model_support_json(const Model *model, Fault *fault)
{
    if (!model_is_svm(model, "support vectors", fault))
        return NULL;
    if (!model->source_row) {
        fault_set(fault, FAULT_INVALID, "no_support_rows",
                  "an imported model does not know which rows its support vectors were");
        return NULL;
    }
    json_t *rows = json_array();
    for (size_t v = 0; v < model->functions.vectors.rows; v++)
        json_array_append_new(rows, model->source_row[v] == MODEL_NO_ROW
                                        ? json_null()
                                        : json_integer(model->source_row[v]));
    return json_pack("{so}", "rows", rows);
}

/* One machine's weights, over the columns that the model's vectors use. */
typedef struct {
    size_t count;
    const uint32_t *column;
    double *weight; /* zeros, between machines */
    char **names;   /* of a table's columns, or NULL */
} Weights;

static void add_vectors(const Weights *weights, const DecisionFunctions *functions, size_t own,
                        size_t other)
{
    const AccelMatrix *x = &functions->vectors;
    for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
        double coef = functions->coef[v * (functions->classes - 1) + pair_slot(own, other)];
        for (size_t e = x->start[v]; coef != 0 && e < x->start[v + 1]; e++)
            weights->weight[columns_find(weights->column, weights->count, x->column[e])] +=
                coef * x->value[e];
    }
}

static json_t *machine_json(const Model *model, Pair pair, const Weights *weights)
{
    const Scaler *scaler = &model->scaler;
    add_vectors(weights, &model->functions, pair.first, pair.second);
    add_vectors(weights, &model->functions, pair.second, pair.first);

    json_t *by_index = json_object();
    double bias = -model->functions.rho[pair.index];
    for (size_t i = 0; i < weights->count; i++) {
        double weight = weights->weight[i];
        weights->weight[i] = 0;
        size_t c = columns_find(scaler->column, scaler->count, weights->column[i]);
        if (c < scaler->count) {
            weight *= scaler->factor[c];
            bias -= weight * scaler->shift[c];
        }
        NumberText index = number_text(weights->column[i]);
        bool named = weights->names && weights->column[i];
        if (weight != 0)
            json_object_set_new(by_index,
                                named ? weights->names[weights->column[i] - 1] : index.text,
                                number_json(weight));
    }
    return json_pack("{so* so so}", "labels",
                     model->labels.count ? pair_json(&model->labels, pair) : NULL, "bias",
                     number_json(bias), "weights", by_index);
}

json_t *model_weights_json(const Model *model, Fault *fault)
{
    const DecisionFunctions *functions = &model->functions;
    if (!model_is_svm(model, "weights", fault))
        return NULL;
    if (functions->kernel.type != ACCEL_LINEAR) {
        fault_set(fault, FAULT_INVALID, "not_linear",
                  "only a linear model has weights, and this one's kernel is %s",
                  KERNEL_NAMES[functions->kernel.type]);
        return NULL;
    }
    size_t count;
    g_autofree uint32_t *column = matrix_used_columns(&functions->vectors, &count, fault);
    g_autofree double *weight = column ? TRY_ZEROS(double, count, fault) : NULL;
    if (!weight || !model_answer_fits(class_pairs(functions->classes), count + 1, "weights", fault))
        return NULL;

    g_auto(GStrv) names = model->table ? encoder_names(&model->encoder) : NULL;
    json_t *machines = json_array();
    size_t classes = functions->classes;
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes))
        json_array_append_new(machines,
                              machine_json(model, pair, &(Weights){count, column, weight, names}));
    return json_pack("{so}", "machines", machines);
}

bool model_answer_fits(size_t lists, size_t length, const char *what, Fault *fault)
{
    if (!length || lists <= MODEL_MAX_JSON_VALUES / length)
        return true;
    return fault_set(fault, FAULT_LIMIT, "answer_too_large",
                     "%zu times %zu %s are more than the %d that one answer may hold", lists,
                     length, what, MODEL_MAX_JSON_VALUES);
}
