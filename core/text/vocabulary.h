/* The terms of one text column that are features, and their tf-idf. docs/text.md has the formula.
 */
#pragma once

#include "core/base/matrix.h"
#include "core/text/corpus.h"
#include "core/text/term_index.h"

/* In all of a table's text columns. */
#define VOCABULARY_MAX_TERMS (1 << 18)

/* No text has this term. It stands for all the words that a vocabulary lacks. */
#define UNKNOWN_WORDS "(unknown)"

/* Starts as {0}. A term's place in it counts from 0. */
typedef struct {
    size_t count;
    size_t bytes;      /* of `terms` */
    const char *terms; /* each in turn, ending in a NUL */
    const float *idf;
    double length; /* of a text's vector, unless it has none of the terms */

    TermIndex index;     /* its numbers are places plus 1 */
    bool counts_unknown; /* its last term is UNKNOWN_WORDS */
    uint32_t *place; /* likewise, or 0, by the term of the corpus; NULL unless it was learnt here */
} Vocabulary;

/* Takes the words of these rows and the phrases that two of them share, or the commonest of those
 * if there are more than `most`. Clear the vocabulary even after a failure. */
MUST_CHECK bool vocabulary_learn(Vocabulary *vocabulary, const Corpus *corpus, CorpusRows rows,
                                 size_t most, double length, Fault *fault);
/* For one that was stored, whose first five fields the caller has filled in and keeps. */
bool vocabulary_is_sound(const Vocabulary *vocabulary);
MUST_CHECK bool vocabulary_index(Vocabulary *vocabulary, Fault *fault);
void vocabulary_clear(Vocabulary *vocabulary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vocabulary, vocabulary_clear)

bool vocabulary_equal(const Vocabulary *a, const Vocabulary *b);

/* Starts as {0}: working space for vocabulary_append_text(). */
typedef struct {
    Tokenizer tokenizer;
    uint32_t *places;
    size_t room;
} TextScratch;

void text_scratch_clear(TextScratch *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextScratch, text_scratch_clear)
/* The most that it takes for texts of up to this size. */
size_t text_scratch_memory(size_t text_bytes);

/* Both add a text's vector to the matrix's row in progress, with place 0 in column `first`, and
 * they agree to the last bit. The row must be of the corpus that the vocabulary was learnt from. */
MUST_CHECK bool vocabulary_append_text(const Vocabulary *vocabulary, const char *text,
                                       TextScratch *scratch, uint32_t first, Matrix *matrix,
                                       Fault *fault);
MUST_CHECK bool vocabulary_append_row(const Vocabulary *vocabulary, const Corpus *corpus,
                                      size_t row, TextScratch *scratch, uint32_t first,
                                      Matrix *matrix, Fault *fault);
