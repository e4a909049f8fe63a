#include "core/text/vocabulary.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"

#define LEAST_PHRASE_ROWS 2

/* The rows that have a term. */
typedef struct {
    double weight;
    size_t rows;
} Frequency;

/* Returns the weight of all the rows. */
static double count_rows(const Corpus *corpus, CorpusRows rows, Frequency *frequency)
{
    double total = 0;
    for (const uint32_t *row = rows.rows; row < rows.rows + rows.count; row++) {
        double weight = rows.weight ? rows.weight[*row] : 1;
        total += weight;
        for (uint64_t first = corpus->start[*row], e = first; e < corpus->start[*row + 1]; e++) {
            bool counts = corpus_is_first(corpus, first, e);
            frequency[corpus->number[e]].weight += counts * weight;
            frequency[corpus->number[e]].rows += counts;
        }
    }
    for (size_t t = 0; t < corpus->terms; t++)
        if (corpus->is_phrase[t] && frequency[t].rows < LEAST_PHRASE_ROWS)
            frequency[t].rows = 0;
    return total;
}

static size_t terms_with_rows(const Corpus *corpus, const Frequency *frequency, size_t least)
{
    size_t count = 0;
    for (size_t t = 0; t < corpus->terms; t++)
        count += frequency[t].rows >= least;
    return count;
}

/* The fewest rows that a term needs if at most so many are to have them. Terms that tie are all
 * kept or all dropped, so the order of the rows plays no part. */
static size_t least_rows(const Corpus *corpus, const Frequency *frequency, size_t most)
{
    size_t too_few = 0, enough = 1;
    for (; terms_with_rows(corpus, frequency, enough) > most; enough *= 2)
        too_few = enough;
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        *(terms_with_rows(corpus, frequency, middle) > most ? &too_few : &enough) = middle;
    }
    return enough;
}

static bool copy_terms(Vocabulary *vocabulary, const Corpus *corpus, Fault *fault)
{
    vocabulary->bytes = vocabulary->counts_unknown ? sizeof UNKNOWN_WORDS : 0;
    const char *term = corpus->spellings;
    for (size_t t = 0; t < corpus->terms; t++, term += strlen(term) + 1)
        vocabulary->bytes += vocabulary->place[t] ? strlen(term) + 1 : 0;
    char *out = TRY_ARRAY(char, vocabulary->bytes, fault);
    vocabulary->terms = out;
    term = corpus->spellings;
    for (size_t t = 0; out && t < corpus->terms; t++, term += strlen(term) + 1)
        if (vocabulary->place[t])
            out = stpcpy(out, term) + 1;
    if (out && vocabulary->counts_unknown)
        memcpy(out, UNKNOWN_WORDS, sizeof UNKNOWN_WORDS);
    return out;
}

bool vocabulary_learn(Vocabulary *vocabulary, const Corpus *corpus, CorpusRows rows, size_t most,
                      double length, Fault *fault)
{
    *vocabulary = (Vocabulary){.length = length,
                               .counts_unknown = rows.seeks_novelty,
                               .place = TRY_ZEROS(uint32_t, corpus->terms, fault)};
    g_autofree Frequency *frequency = TRY_ZEROS(Frequency, corpus->terms, fault);
    if (!vocabulary->place || !frequency)
        return false;
    double total = count_rows(corpus, rows, frequency);
    size_t least = least_rows(corpus, frequency, most - rows.seeks_novelty);
    float *idf = TRY_ARRAY(float, MIN(corpus->terms + 1, most), fault);
    vocabulary->idf = idf;
    for (size_t t = 0; idf && t < corpus->terms; t++) {
        if (frequency[t].rows < least)
            continue;
        idf[vocabulary->count] = (float)(1 + log(total) - log(frequency[t].weight));
        vocabulary->place[t] = ++vocabulary->count;
    }
    if (idf && rows.seeks_novelty)
        idf[vocabulary->count++] = (float)(1 + log((double)rows.count));
    return idf && copy_terms(vocabulary, corpus, fault) && vocabulary_index(vocabulary, fault);
}

bool vocabulary_is_sound(const Vocabulary *vocabulary)
{
    const char *term = vocabulary->terms, *end = term + vocabulary->bytes;
    for (size_t place = 0; place < vocabulary->count; place++) {
        const char *nul = memchr(term, '\0', end - term);
        if (!nul || nul == term || nul - term > TERM_MAX_BYTES ||
            !g_utf8_validate(term, -1, NULL) || !isnormal(vocabulary->idf[place]))
            return false;
        term = nul + 1;
    }
    return term == end && isnormal(vocabulary->length);
}

bool vocabulary_index(Vocabulary *vocabulary, Fault *fault)
{
    if (!term_index_reserve(&vocabulary->index, vocabulary->count, fault))
        return false;
    const char *term = vocabulary->terms;
    for (size_t place = 0; place < vocabulary->count; place++) {
        size_t size = strlen(term);
        uint64_t hash = term_hash(term, size);
        *term_index_slot(&vocabulary->index, hash) = (TermSlot){.hash = hash, .number = place + 1};
        vocabulary->counts_unknown = g_str_equal(term, UNKNOWN_WORDS);
        term += size + 1;
    }
    return true;
}

void vocabulary_clear(Vocabulary *vocabulary)
{
    if (vocabulary->place) {
        g_free((void *)vocabulary->terms);
        g_free((void *)vocabulary->idf);
    }
    g_free(vocabulary->place);
    term_index_clear(&vocabulary->index);
    *vocabulary = (Vocabulary){0};
}

bool vocabulary_equal(const Vocabulary *a, const Vocabulary *b)
{
    return a->count == b->count && a->bytes == b->bytes && a->length == b->length &&
           memcmp(a->terms, b->terms, a->bytes) == 0 &&
           memcmp((const char *)a->idf, (const char *)b->idf, a->count * sizeof *a->idf) == 0;
}

void text_scratch_clear(TextScratch *scratch)
{
    tokenizer_clear(&scratch->tokenizer);
    g_free(scratch->places);
}

size_t text_scratch_memory(size_t text_bytes)
{
    return tokenizer_memory(text_bytes) + 2 * most_terms(text_bytes) * sizeof(uint32_t);
}

static bool reserve_places(TextScratch *scratch, size_t count, Fault *fault)
{
    if (count < scratch->room)
        return true;
    scratch->room = TRY_RESIZE(scratch->places, count + 1, fault) ? count + 1 : 0;
    return scratch->room;
}

/* `places` are those plus 1 of the text's terms, ascending, with repeats. Each unknown word weighs
 * as if one row had it. */
static bool append_vector(const Vocabulary *vocabulary, const uint32_t *places, size_t count,
                          size_t unknown, uint32_t first, Matrix *matrix, Fault *fault)
{
    size_t start = matrix->entries;
    if (!matrix_reserve(matrix, 0, start + count + 1, fault))
        return false;
    double squares = 0;
    for (size_t i = 0, repeats; i < count; i += repeats) {
        for (repeats = 1; i + repeats < count && places[i + repeats] == places[i];)
            repeats++;
        double value = vocabulary->idf[places[i] - 1];
        if (repeats > 1)
            value *= 1 + log((double)repeats);
        squares += value * value;
        matrix_append(matrix, first + places[i] - 1, value);
    }
    if (unknown && vocabulary->counts_unknown) {
        double value = vocabulary->idf[vocabulary->count - 1] * sqrt((double)unknown);
        squares += value * value;
        matrix_append(matrix, first + vocabulary->count - 1, value);
    }
    /* A model stores floats in half the room. */
    double factor = vocabulary->length / sqrt(squares);
    for (size_t e = start; e < matrix->entries; e++)
        matrix->value[e] = (float)(matrix->value[e] * factor);
    return true;
}

bool vocabulary_append_text(const Vocabulary *vocabulary, const char *text, TextScratch *scratch,
                            uint32_t first, Matrix *matrix, Fault *fault)
{
    const Tokenizer *tokenizer = &scratch->tokenizer;
    if (!tokenize(&scratch->tokenizer, text, strlen(text), fault) ||
        !reserve_places(scratch, 2 * tokenizer->count, fault))
        return false;
    uint32_t *places = scratch->places;
    size_t count = 0, unknown = 0;
    for (size_t t = 0; t < tokenizer->count; t++) {
        places[count] = term_index_seek(&vocabulary->index, tokenizer, t)->number;
        unknown += !places[count] && !tokenizer->terms[t].is_phrase;
        count += places[count] != 0;
    }
    sort_term_numbers(places, count, places + count);
    return append_vector(vocabulary, places, count, unknown, first, matrix, fault);
}

bool vocabulary_append_row(const Vocabulary *vocabulary, const Corpus *corpus, size_t row,
                           TextScratch *scratch, uint32_t first, Matrix *matrix, Fault *fault)
{
    if (!reserve_places(scratch, corpus->start[row + 1] - corpus->start[row], fault))
        return false;
    uint32_t *places = scratch->places;
    size_t count = 0, unknown = 0;
    for (uint64_t e = corpus->start[row]; e < corpus->start[row + 1]; e++) {
        places[count] = vocabulary->place[corpus->number[e]];
        unknown += !places[count] && !corpus->is_phrase[corpus->number[e]];
        count += places[count] != 0;
    }
    return append_vector(vocabulary, places, count, unknown, first, matrix, fault);
}
