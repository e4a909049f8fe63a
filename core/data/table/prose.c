#include "core/data/table/prose.h"

#include "core/data/table/identifier.h"
#include "core/text/tokenizer.h"

#define BYTES_READ 120         /* of a cell, which are enough to tell */
#define UNSPACED_WORD 2        /* letters, roughly, in a script without spaces */
#define WORDS_OF_A_PHRASE 1.5  /* on average */
#define WORDS_OF_A_NAME 3      /* at most, unless the column's own name says that it holds names */
#define WORDS_OF_A_LONG_NAME 6 /* on average */
#define NAMES_SHARE 0.9

/* A word is what stands between two spaces, if a letter comes in it before any digit. */
typedef enum {
    PIECE_UNSEEN,
    PIECE_WORD,
    PIECE_NUMBER,
} Piece;

void count_prose(CellCounts *counts, const char *cell)
{
    size_t words = 0, small_words = 0, unspaced = 0, spaces = 0;
    uint32_t wording = 0;
    Piece piece = PIECE_UNSEEN;
    const char *at = cell;
    for (; *at && at - cell < BYTES_READ; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_unspaced = character >= 0x80 && is_unspaced_letter(character);
        unspaced += is_unspaced;
        if (g_unichar_isspace(character)) {
            spaces++;
            piece = PIECE_UNSEEN;
        } else if (!piece && !is_unspaced && g_unichar_isalnum(character)) {
            piece = g_unichar_isalpha(character) ? PIECE_WORD : PIECE_NUMBER;
            words += piece == PIECE_WORD;
            small_words += piece == PIECE_WORD && !g_unichar_isupper(character);
        }
        if (piece == PIECE_WORD || is_unspaced)
            wording = 31 * wording + character;
    }
    words += unspaced / UNSPACED_WORD;
    counts->phrases += spaces || words > 2;
    counts->plain_words += words;
    counts->titles += !unspaced && !small_words && words <= WORDS_OF_A_NAME;
    counts->wording_varies |= *at || (counts->words && wording != counts->wording);
    counts->wording = wording;
}

bool column_has_phrases(const Column *column)
{
    return 2 * column->counts.phrases > column->counts.numbers + column->counts.words;
}

bool column_has_words(const Column *column, double least_mean)
{
    const CellCounts *counts = &column->counts;
    return (double)counts->plain_words >= least_mean * (double)(counts->numbers + counts->words);
}

bool column_only_names_rows(const Column *column)
{
    const CellCounts *counts = &column->counts;
    return !counts->wording_varies || !column_has_words(column, WORDS_OF_A_PHRASE) ||
           (double)counts->titles >= NAMES_SHARE * (double)counts->words ||
           (column_is_named_as_names(column) && !column_has_words(column, WORDS_OF_A_LONG_NAME));
}
