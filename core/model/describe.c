/* What a model tells of itself. */
#include "core/model/threshold.h"

json_t *pair_json(const Labels *labels, Pair pair)
{
    json_t *second = pair.second == PAIR_REST ? json_null() : label_json(labels, pair.second);
    return json_pack("[oo]", label_json(labels, pair.first), second);
}

static json_int_t support_vectors(const DecisionFunctions *functions, size_t from, size_t to)
{
    const uint64_t *start = functions->class_start;
    return functions->weights ? 0 : (json_int_t)(start[to] - start[from]);
}

static json_t *classes_json(const Model *model)
{
    json_t *classes = json_array();
    for (size_t place = 0; place < model->labels.count; place++) {
        size_t c = labels_listed(&model->labels, place);
        json_array_append_new(classes, json_pack("{so sI}", "label", label_json(&model->labels, c),
                                                 "support_vectors",
                                                 support_vectors(&model->functions, c, c + 1)));
    }
    return classes;
}

static json_t *feature_json(const Encoder *encoder, const TableFeature *feature)
{
    json_t *categories = feature->category_count ? json_array() : NULL;
    for (size_t c = 0; c < MIN(feature->category_count, TABLE_MAX_CATEGORIES); c++)
        json_array_append_new(categories, json_string(feature->categories[c]));
    json_t *json = json_pack("{ss ss so*}", "name", feature->name, "type",
                             FEATURE_KIND_NAMES[feature->kind], "categories", categories);
    if (feature->pooled)
        json_object_set_new(json, "category_count",
                            json_integer((json_int_t)feature->category_count));
    if (feature->kind == FEATURE_TEXT)
        json_object_set_new(json, "terms",
                            json_integer((json_int_t)encoder_feature_width(encoder, feature)));
    return json;
}

static json_t *table_json(const Encoder *encoder)
{
    const Table *table = encoder->table;
    json_t *columns = json_array();
    for (size_t f = 0; f < table->count; f++)
        json_array_append_new(columns, feature_json(encoder, &table->features[f]));
    return json_pack("{ss? so}", "label", table->label, "columns", columns);
}

json_t *model_describe(const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    const AccelKernel *kernel = &functions->kernel;
    json_t *json =
        json_pack("{ss ss sI si ss sb sI sb}",                                          //
                  "type", SVM_TYPE_NAMES[model->type],                                  //
                  "kernel", KERNEL_FUNCTIONS[kernel->type].name,                        //
                  "features", (json_int_t)model->features,                              //
                  "base", (int)model->base,                                             //
                  "scale", SCALE_NAMES[model->scaler.method],                           //
                  "probability", model_has_probabilities(model),                        //
                  "support_vectors", support_vectors(functions, 0, functions->classes), //
                  "imported", model_is_imported(model));
    if (model->type == SVM_KMEANS) {
        json_object_set(json, "clusters", json_object_get(json, "support_vectors"));
        json_object_del(json, "kernel");
    }
    if (functions->weights)
        json_object_set_new(json, "weights", json_true());
    if (model->table)
        json_object_set_new(json, "table", table_json(&model->encoder));
    if (kernel_takes(kernel->type, TAKES_GAMMA))
        json_object_set_new(json, "gamma", number_json(kernel->gamma));
    if (kernel_takes(kernel->type, TAKES_DEGREE))
        json_object_set_new(json, "degree", json_integer(kernel->degree));
    if (kernel_takes(kernel->type, TAKES_COEF0))
        json_object_set_new(json, "coef0", number_json(kernel->coef0));
    if (svm_is_classifier(model->type) && model->labels.count == 2)
        json_object_set_new(json, "positive",
                            label_json(&model->labels, labels_positive(&model->labels)));
    if (model_has_threshold(model))
        json_object_set_new(json, "threshold", number_json(model_threshold(model)));
    if (svm_is_regression(model->type))
        json_object_set_new(json, "target", json_string(TARGET_NAMES[model->target]));
    if (svm_is_classifier(model->type))
        json_object_set_new(json, "classes", classes_json(model));
    else if (model->prob_a)
        json_object_set_new(json, "laplace_scale", number_json(*model->prob_a));
    return json;
}
