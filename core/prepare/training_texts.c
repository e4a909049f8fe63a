#include "core/prepare/training_texts.h"

#include <string.h>

typedef struct {
    const Dataset *dataset;
    size_t feature;
} TextColumn;

static const char *text_of_row(const void *context, size_t row, size_t *size)
{
    const TextColumn *column = context;
    const char *text = dataset_text(column->dataset, row, column->feature);
    *size = strlen(text);
    return text;
}

static bool read_corpora(TrainingTexts *texts, const Dataset *dataset, Fault *fault)
{
    const Table *table = dataset->table;
    texts->count = table->of_kind[FEATURE_TEXT];
    texts->corpora = g_new0(Corpus, texts->count);
    for (size_t f = 0; f < table->count; f++)
        if (table->features[f].kind == FEATURE_TEXT &&
            !corpus_read(&texts->corpora[table->features[f].ordinal], dataset->x.rows, text_of_row,
                         &(TextColumn){dataset, f}, CORPUS_MAX_TERMS / texts->count, fault))
            return false;
    return true;
}

bool training_texts_read(TrainingTexts *texts, const Dataset *dataset, Fault *fault)
{
    if (texts->dataset == dataset)
        return true;
    training_texts_clear(texts);
    if (table_texts(dataset->table) && !read_corpora(texts, dataset, fault))
        return false;
    texts->dataset = dataset;
    return true;
}

void training_texts_clear(TrainingTexts *texts)
{
    for (size_t t = 0; t < texts->count; t++)
        corpus_clear(&texts->corpora[t]);
    g_free(texts->corpora);
    *texts = (TrainingTexts){0};
}
