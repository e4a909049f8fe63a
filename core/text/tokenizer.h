/* Cuts a text into terms: its words, its pairs of words, and in a script without spaces its runs of
 * up to three characters. Case and Unicode form play no part. Stored models rely on these rules. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

#define WORD_MAX_BYTES 64        /* a longer word is cut short */
#define TEXT_MAX_TERMS (1 << 18) /* with repeats; the rest of a longer text is not read */
#define TERM_MAX_BYTES (3 * WORD_MAX_BYTES)

/* Terms are told apart by their hash alone, which is never 0. */
typedef struct {
    uint64_t hash;
    uint32_t start; /* in the folded text */
    uint16_t size;
    bool is_phrase; /* it has several words or characters */
} Term;

/* Starts as {0}, and keeps its memory from one text to the next. */
typedef struct {
    char *folded; /* the words, with one space between those that need it */
    Term *terms;  /* in the text's order, with repeats */
    size_t count;
    size_t longest; /* the size of text that there is room for */
} Tokenizer;

/* Replaces the terms with those of a UTF-8 text. */
MUST_CHECK bool tokenize(Tokenizer *tokenizer, const char *text, size_t size, Fault *fault);
void tokenizer_clear(Tokenizer *tokenizer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tokenizer, tokenizer_clear)

/* The most terms that are read of a text. Only ligatures give more than two for a byte. */
static inline size_t most_terms(size_t text_bytes)
{
    return MIN(2 * text_bytes + 64, TEXT_MAX_TERMS);
}

/* The most memory that a tokenizer takes for texts of up to this size. */
size_t tokenizer_memory(size_t text_bytes);

/* Of a term of up to TERM_MAX_BYTES, as a tokenizer spelt it. */
uint64_t term_hash(const char *term, size_t size);

/* Whether it is a letter of a script whose words spaces do not show, such as Chinese or Thai. */
bool is_unspaced_letter(gunichar character);
