/* A training set's texts, cut into terms once for all of its folds and jobs. */
#pragma once

#include "core/data/table.h"
#include "core/text/corpus.h"

/* Starts as {0}. */
typedef struct {
    const Dataset *dataset;
    size_t count;
    Corpus *corpora; /* for each text feature */
} TrainingTexts;

/* Does nothing if they are already those of this dataset, which may be any. */
MUST_CHECK bool training_texts_read(TrainingTexts *texts, const Dataset *dataset, Fault *fault);
void training_texts_clear(TrainingTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainingTexts, training_texts_clear)
