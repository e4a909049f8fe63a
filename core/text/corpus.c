#include "core/text/corpus.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/text/term_index.h"

#define LEFT_OUT UINT32_MAX
#define USUAL_TERM_BYTES 16

/* Until all rows are read, their terms have serial numbers, which count the left out ones too. */
typedef struct {
    Corpus *corpus;
    size_t most;
    Tokenizer tokenizer;
    TermIndex index;
    uint32_t *number_of; /* by serial number */
    size_t serials;
    size_t entries;
    size_t spelt; /* bytes */
    size_t entry_room, serial_room, spelling_room;
} CorpusReader;

static void corpus_reader_clear(CorpusReader *reader)
{
    tokenizer_clear(&reader->tokenizer);
    term_index_clear(&reader->index);
    g_free(reader->number_of);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusReader, corpus_reader_clear)

/* Whether the room had to grow, to twice what is needed. */
static bool outgrows(size_t needed, size_t *room)
{
    bool grows = needed >= *room;
    *room = grows ? 2 * needed + 1 : *room;
    return grows;
}

/* Enough even if all of the tokenizer's terms are new. */
static bool make_room(CorpusReader *reader, Fault *fault)
{
    Corpus *corpus = reader->corpus;
    size_t count = reader->tokenizer.count, serials = MIN(reader->serials + count, reader->most);
    if (outgrows(reader->entries + count, &reader->entry_room) &&
        !TRY_RESIZE(corpus->number, reader->entry_room, fault))
        return false;
    if (outgrows(serials, &reader->serial_room) &&
        !(TRY_RESIZE(reader->number_of, reader->serial_room, fault) &&
          TRY_RESIZE(corpus->is_phrase, reader->serial_room, fault)))
        return false;
    return term_index_reserve(&reader->index, serials, fault);
}

static bool keep_term(CorpusReader *reader, const Term *term, TermSlot *slot, Fault *fault)
{
    Corpus *corpus = reader->corpus;
    if (outgrows(reader->spelt + term->size, &reader->spelling_room) &&
        !TRY_RESIZE(corpus->spellings, reader->spelling_room, fault))
        return false;
    memcpy(corpus->spellings + reader->spelt, reader->tokenizer.folded + term->start, term->size);
    reader->spelt += term->size;
    corpus->spellings[reader->spelt++] = '\0';
    corpus->is_phrase[corpus->terms] = term->is_phrase;
    reader->number_of[slot->number] = corpus->terms++;
    slot->has_spelling = true;
    return true;
}

static bool add_terms(CorpusReader *reader, Fault *fault)
{
    const Tokenizer *tokenizer = &reader->tokenizer;
    for (size_t t = 0; t < tokenizer->count; t++) {
        const Term *term = &tokenizer->terms[t];
        TermSlot *slot = term_index_seek(&reader->index, tokenizer, t);
        bool is_new = !slot->hash;
        if (is_new) {
            if (reader->serials >= (term->is_phrase ? reader->most / 4 * 3 : reader->most))
                continue;
            *slot = (TermSlot){.hash = term->hash, .number = reader->serials};
            reader->number_of[reader->serials++] = LEFT_OUT;
        }
        if (!slot->has_spelling && !(is_new && term->is_phrase) &&
            !keep_term(reader, term, slot, fault))
            return false;
        reader->corpus->number[reader->entries++] = slot->number;
    }
    return true;
}

static bool renumber_rows(const CorpusReader *reader, Fault *fault)
{
    Corpus *corpus = reader->corpus;
    g_autofree uint32_t *spare = TRY_ARRAY(uint32_t, most_terms(reader->tokenizer.longest), fault);
    if (!spare)
        return false;
    uint64_t kept = 0;
    for (uint64_t row = 0, entry = 0; row < corpus->rows; corpus->start[++row] = kept) {
        for (; entry < corpus->start[row + 1]; entry++) {
            uint32_t number = reader->number_of[corpus->number[entry]];
            corpus->number[kept] = number;
            kept += number != LEFT_OUT;
        }
        sort_term_numbers(corpus->number + corpus->start[row], kept - corpus->start[row], spare);
    }
    return TRY_RESIZE(corpus->number, kept + 1, fault);
}

bool corpus_read(Corpus *corpus, size_t rows, TextOfRow *text_of, const void *context, size_t most,
                 Fault *fault)
{
    *corpus = (Corpus){.rows = rows, .start = TRY_ZEROS(uint64_t, rows + 1, fault)};
    if (!corpus->start)
        return false;
    g_auto(CorpusReader) reader = {.corpus = corpus, .most = most};
    for (size_t row = 0; row < rows; corpus->start[++row] = reader.entries) {
        size_t size;
        const char *text = text_of(context, row, &size);
        if (!tokenize(&reader.tokenizer, text, size, fault) || !make_room(&reader, fault) ||
            !add_terms(&reader, fault))
            return false;
    }
    return renumber_rows(&reader, fault);
}

void corpus_clear(Corpus *corpus)
{
    g_free(corpus->start);
    g_free(corpus->number);
    g_free(corpus->spellings);
    g_free(corpus->is_phrase);
    *corpus = (Corpus){0};
}

/* While the index grows, its last table stands beside it. */
double corpus_memory(double rows, double terms)
{
    size_t different = (size_t)MIN(terms, CORPUS_MAX_TERMS);
    return rows * sizeof(uint64_t) + terms * sizeof(uint32_t) +
           1.5 * (double)term_index_memory(different) +
           (double)different * (sizeof(uint32_t) + USUAL_TERM_BYTES);
}
