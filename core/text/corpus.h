/* A column's texts, cut into terms once, so that each fold can learn a vocabulary from numbers. */
#pragma once

#include "core/text/tokenizer.h"

/* Of different terms, in all of a table's text columns. */
#define CORPUS_MAX_TERMS (1 << 23)

/* Starts as {0}. Terms are numbered from 0. A phrase that occurs only once is left out. */
typedef struct {
    size_t rows;
    uint64_t *start;  /* of each row in `number`, and then the end */
    uint32_t *number; /* each row's terms, ascending, with repeats */
    size_t terms;
    char *spellings; /* each term in turn, ending in a NUL */
    bool *is_phrase; /* by term */
} Corpus;

/* Some of a corpus's rows. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    const double *weight; /* by row of the corpus, or NULL for ones */
    bool seeks_novelty;   /* words that they lack must count */
} CorpusRows;

/* Gives a row's text and its size. */
typedef const char *TextOfRow(const void *context, size_t row, size_t *size);

/* Once it has met `most` different terms it takes no new ones, and no new phrases from three
 * quarters of that. Clear the corpus even after a failure. */
MUST_CHECK bool corpus_read(Corpus *corpus, size_t rows, TextOfRow *text_of, const void *context,
                            size_t most, Fault *fault);
void corpus_clear(Corpus *corpus);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Corpus, corpus_clear)

/* The most that reading takes for so many terms, with repeats, beside its tokenizer. */
double corpus_memory(double rows, double terms);

/* Whether the entry is the first of its term in a row that starts at `first`. */
static inline bool corpus_is_first(const Corpus *corpus, uint64_t first, uint64_t entry)
{
    return entry == first || corpus->number[entry] != corpus->number[entry - 1];
}
