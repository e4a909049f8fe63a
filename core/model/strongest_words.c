#include "core/model/strongest_words.h"

#include "core/solver/top.h"

typedef struct {
    const char *column;
    const char *term;
} Word;

/* By encoded column, from the first of the texts'. For g_free(). */
static Word *list_words(const Encoder *encoder)
{
    const Table *table = encoder->table;
    Word *words = g_new0(Word, encoder->width - encoder->fixed_width + 1), *next = words;
    for (size_t f = 0; f < table->count; f++) {
        if (table->features[f].kind != FEATURE_TEXT)
            continue;
        const Vocabulary *vocabulary = &encoder->vocabularies[table->features[f].ordinal];
        const char *term = vocabulary->terms;
        for (size_t t = 0; t < vocabulary->count; t++, term += strlen(term) + 1)
            *next++ = (Word){table->features[f].name, term};
    }
    return words;
}

static json_t *words_json(const Weights *weights, const Word *words)
{
    size_t first = weights->model->encoder.fixed_width + 1;
    Top top = TOP(STRONGEST_WORDS);
    for (size_t i = 0; i < weights->count; i++)
        if (weights->column[i] >= first && weights->weight[i] > 0)
            top_offer(&top, weights->weight[i], weights->column[i] - first);
    json_t *list = json_array();
    for (const Scored *pick = top.at; pick < top.at + top.count; pick++)
        json_array_append_new(list, json_pack("{ss ss so}", "column", words[pick->item].column,
                                              "word", words[pick->item].term, "weight",
                                              number_json(pick->score)));
    return list;
}

json_t *strongest_words(Weights *weights)
{
    const Model *model = weights->model;
    g_autofree Word *words = list_words(&model->encoder);
    json_t *classes = json_array();
    for (size_t place = 0; place < model->functions.classes; place++) {
        size_t class = labels_listed(&model->labels, place);
        weights_of_class(weights, class);
        json_t *item = model->labels.count
                           ? json_pack("{so}", "label", label_json(&model->labels, class))
                           : json_pack("{ss}", "direction", class ? "down" : "up");
        json_object_set_new(item, "words", words_json(weights, words));
        json_array_append_new(classes, item);
    }
    return classes;
}
