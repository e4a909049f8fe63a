/* What is known of a table's text features before a job reads them. */
#pragma once

#include "core/data/table.h"
#include "core/text/corpus.h"

/* One for each text feature is stored with a dataset's Statistics, for a job's defaults. */
typedef struct {
    double terms;     /* in all rows, with repeats; estimated */
    double relevance; /* see corpus_relevance(); 0 without a label or another feature */
    double length;    /* of each text's vector, which weighs it against the other features */
} TextStatistics;

/* Fills in one for each text feature, from a sample of the rows. */
MUST_CHECK bool text_statistics_gather(const Dataset *dataset, TextStatistics *texts, Fault *fault);

/* Fills in each `relevance` and `length` from a fit's own rows, since those of the whole dataset
 * have seen the labels that it is scored on. There is a corpus for each text feature. */
MUST_CHECK bool texts_weigh(const Dataset *dataset, const Corpus *corpora, CorpusRows rows,
                            TextStatistics *texts, Fault *fault);

/* Whether the texts that bear on the label have as many terms as the rows have other features. */
bool texts_dominate(const Dataset *dataset, const TextStatistics *texts);
