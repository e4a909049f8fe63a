/* A quick guess at how much texts say about their rows' labels, before any model is trained. */
#pragma once

#include "core/text/corpus.h"

/* The share of the targets' variance that the texts of some rows explain, from 0 to 1, less what
 * chance might. `targets` has `count` lists, each with a number for each of those rows. */
MUST_CHECK bool corpus_relevance(const Corpus *corpus, CorpusRows rows, const double *targets,
                                 size_t count, double *relevance, Fault *fault);
