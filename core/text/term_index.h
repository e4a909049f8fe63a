/* Gives terms numbers, by their hashes. GHashTable would chase two pointers for each. */
#pragma once

#include "core/text/tokenizer.h"

typedef struct {
    uint64_t hash; /* 0 in a free slot */
    uint32_t number;
    bool has_spelling; /* for a corpus */
} TermSlot;

/* Starts as {0}. */
typedef struct {
    TermSlot *slots;
    size_t mask; /* one less than their number, a power of 2 */
} TermIndex;

/* Makes room for so many terms in all, keeping those that it has. */
MUST_CHECK bool term_index_reserve(TermIndex *index, size_t terms, Fault *fault);
size_t term_index_memory(size_t terms);
void term_index_clear(TermIndex *index);

static inline size_t term_index_home(const TermIndex *index, uint64_t hash)
{
    return hash >> 32 & index->mask;
}

/* The term's slot, or the free one where it belongs. */
static inline TermSlot *term_index_slot(const TermIndex *index, uint64_t hash)
{
    size_t at = term_index_home(index, hash);
    while (index->slots[at].hash && index->slots[at].hash != hash)
        at = (at + 1) & index->mask;
    return &index->slots[at];
}

/* The slot of a tokenizer's term. A large index lies outside the cache, so it also starts to fetch
 * that of a later term. */
static inline TermSlot *term_index_seek(const TermIndex *index, const Tokenizer *tokenizer,
                                        size_t term)
{
    const size_t ahead = 16;
    for (size_t t = term ? term + ahead : 0; t <= term + ahead && t < tokenizer->count; t++)
        __builtin_prefetch(&index->slots[term_index_home(index, tokenizer->terms[t].hash)]);
    return term_index_slot(index, tokenizer->terms[term].hash);
}

/* Sorts the numbers of a text's terms. `spare` has room for as many. */
void sort_term_numbers(uint32_t *numbers, size_t count, uint32_t *spare);
