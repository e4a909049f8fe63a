#include "core/text/tokenizer.h"

#include <stdatomic.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"

#define LONGEST_RUN 3
#define UTF8_MAX_BYTES 4
#define CACHED_CHARACTERS 0x20000
#define KIND_SHIFT 24
#define STEP_BYTES 256 /* more than one step of the cutter writes, and the hash reads beyond it */
#define STEP_TERMS 32  /* more than one step makes, with the text's last word */

typedef enum {
    SEPARATOR = 1,
    LETTER,    /* or a digit */
    UNSPACED,  /* a word by itself, which joins its like in runs */
    SYMBOL,    /* a word by itself, such as "£" or an emoji */
    MARK,      /* part of the character before it */
    INVISIBLE, /* such as a soft hyphen */
} CharacterKind;

/* Korean has spaces, but they do not part a word from its endings. */
bool is_unspaced_letter(gunichar character)
{
    switch (g_unichar_break_type(character)) {
    case G_UNICODE_BREAK_IDEOGRAPHIC:
    case G_UNICODE_BREAK_COMPLEX_CONTEXT:
    case G_UNICODE_BREAK_CONDITIONAL_JAPANESE_STARTER:
    case G_UNICODE_BREAK_NON_STARTER:
    case G_UNICODE_BREAK_HANGUL_L_JAMO:
    case G_UNICODE_BREAK_HANGUL_LV_SYLLABLE:
    case G_UNICODE_BREAK_HANGUL_LVT_SYLLABLE:
        return g_unichar_isalpha(character);
    default:
        return false;
    }
}

static CharacterKind kind_of(gunichar character)
{
    GUnicodeBreakType breaks = g_unichar_break_type(character);
    GUnicodeType type = g_unichar_type(character);
    if (g_unichar_ismark(character) || breaks == G_UNICODE_BREAK_HANGUL_V_JAMO ||
        breaks == G_UNICODE_BREAK_HANGUL_T_JAMO)
        return MARK;
    if (g_unichar_isalnum(character))
        return is_unspaced_letter(character) ? UNSPACED : LETTER;
    if (type == G_UNICODE_CURRENCY_SYMBOL || type == G_UNICODE_OTHER_SYMBOL || character == '!' ||
        character == '?')
        return SYMBOL;
    return type == G_UNICODE_FORMAT ? INVISIBLE : SEPARATOR;
}

/* It reads up to seven bytes past the end. */
static inline uint64_t hash_padded(const char *bytes, size_t size)
{
    uint64_t hash = 0, chunk;
    for (; size > sizeof chunk; size -= sizeof chunk, bytes += sizeof chunk) {
        memcpy(&chunk, bytes, sizeof chunk);
        hash = random_mix(hash ^ chunk);
    }
    memcpy(&chunk, bytes, sizeof chunk);
    return random_mix(hash ^ (chunk & UINT64_MAX >> 8 * (sizeof chunk - size))) | 1;
}

uint64_t term_hash(const char *term, size_t size)
{
    char padded[TERM_MAX_BYTES + sizeof(uint64_t)] = {0};
    return hash_padded(memcpy(padded, term, size), size);
}

/* A text while it is being cut. */
typedef struct {
    char *folded;
    Term *next;
    uint32_t size;
    uint32_t start[LONGEST_RUN]; /* of the latest words, the last first */
    CharacterKind open;          /* the kind of the word in progress, or SEPARATOR */
    size_t run;                  /* unspaced characters in a row, up to this word */
} Cutter;

static inline void add_term(Cutter *cutter, size_t words)
{
    uint32_t start = cutter->start[words - 1], size = cutter->size - start;
    *cutter->next++ = (Term){hash_padded(cutter->folded + start, size), start, size, words > 1};
}

/* Adds the terms that end with the word in progress. Every word has a space or a word before it, so
 * only one that is not there starts at 0. */
static inline void end_word(Cutter *cutter)
{
    if (cutter->open == SEPARATOR)
        return;
    add_term(cutter, 1);
    if (cutter->start[1])
        add_term(cutter, 2);
    if (cutter->run >= LONGEST_RUN)
        add_term(cutter, LONGEST_RUN);
    cutter->open = SEPARATOR;
}

static inline void begin_word(Cutter *cutter, CharacterKind kind)
{
    bool joins = kind == UNSPACED && cutter->open == UNSPACED;
    end_word(cutter);
    if (!joins)
        cutter->folded[cutter->size++] = ' ';
    cutter->run = joins ? cutter->run + 1 : 1;
    cutter->start[2] = cutter->start[1];
    cutter->start[1] = cutter->start[0];
    cutter->start[0] = cutter->size;
    cutter->open = kind;
}

static inline bool word_has_room(const Cutter *cutter)
{
    return cutter->size - cutter->start[0] + UTF8_MAX_BYTES <= WORD_MAX_BYTES;
}

static void put_character(Cutter *cutter, gunichar character)
{
    if (word_has_room(cutter))
        cutter->size += g_unichar_to_utf8(character, cutter->folded + cutter->size);
}

static void put_mark(Cutter *cutter, gunichar mark)
{
    const char *last = g_utf8_prev_char(cutter->folded + cutter->size);
    gunichar composed;
    bool composes =
        word_has_room(cutter) && g_unichar_compose(g_utf8_get_char(last), mark, &composed);
    if (composes)
        cutter->size = last - cutter->folded;
    put_character(cutter, composes ? composed : mark);
}

static inline void add_folded(Cutter *cutter, gunichar character, CharacterKind kind)
{
    if (kind == SEPARATOR) {
        end_word(cutter);
    } else if (kind == MARK) {
        if (cutter->open != SEPARATOR)
            put_mark(cutter, character);
    } else if (kind != INVISIBLE) {
        if (kind != LETTER || cutter->open != LETTER)
            begin_word(cutter, kind);
        put_character(cutter, character);
    }
}

/* GLib normalises slowly, and a long text in quadratic time. So it gets one character at a time,
 * and the answer is kept with its kind, unless it is several characters. */
static _Atomic uint32_t folded_characters[CACHED_CHARACTERS];

static void add_by_folding(Cutter *cutter, gunichar character)
{
    char utf8[2 * UTF8_MAX_BYTES];
    g_autofree char *plain =
        g_utf8_normalize(utf8, g_unichar_to_utf8(character, utf8), G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar part = g_utf8_get_char(at);
        CharacterKind kind = kind_of(part);
        add_folded(cutter, part, kind);
        if (at == folded && !*g_utf8_next_char(at) && character < CACHED_CHARACTERS)
            atomic_store_explicit(&folded_characters[character], kind << KIND_SHIFT | part,
                                  memory_order_relaxed);
    }
}

static inline const char *add_character(Cutter *cutter, const char *at)
{
    gunichar character = *at & 0x80 ? g_utf8_get_char(at) : (gunichar)*at;
    uint32_t known = character < CACHED_CHARACTERS
                         ? atomic_load_explicit(&folded_characters[character], memory_order_relaxed)
                         : 0;
    if (known)
        add_folded(cutter, known % (1 << KIND_SHIFT), known >> KIND_SHIFT);
    else
        add_by_folding(cutter, character);
    return g_utf8_next_char(at);
}

/* What add_character() would do with a run of ASCII letters and digits. */
static inline const char *add_ascii(Cutter *cutter, const char *at, const char *end)
{
    if (cutter->open != LETTER)
        begin_word(cutter, LETTER);
    char *out = cutter->folded + cutter->size;
    const char *last = cutter->folded + cutter->start[0] + WORD_MAX_BYTES - UTF8_MAX_BYTES;
    for (; at < end && g_ascii_isalnum(*at); at++) {
        *out = (char)(*at | ('a' - 'A'));
        out += out <= last;
    }
    cutter->size = out - cutter->folded;
    return at;
}

static size_t most_folded(size_t text_bytes)
{
    return 4 * text_bytes + 2 * (size_t)STEP_BYTES;
}

size_t tokenizer_memory(size_t text_bytes)
{
    return most_folded(text_bytes) + most_terms(text_bytes) * sizeof(Term);
}

bool tokenize(Tokenizer *tokenizer, const char *text, size_t size, Fault *fault)
{
    if (size >= tokenizer->longest) {
        if (!TRY_RESIZE(tokenizer->folded, most_folded(size + 1), fault) ||
            !TRY_RESIZE(tokenizer->terms, most_terms(size + 1), fault))
            return false;
        tokenizer->longest = size + 1;
    }
    Cutter cutter = {tokenizer->folded, tokenizer->terms, .open = SEPARATOR};
    const Term *last_term = tokenizer->terms + most_terms(size) - STEP_TERMS;
    size_t last_byte = most_folded(size) - STEP_BYTES;
    for (const char *end = text + size;
         text < end && cutter.next <= last_term && cutter.size <= last_byte;)
        text =
            g_ascii_isalnum(*text) ? add_ascii(&cutter, text, end) : add_character(&cutter, text);
    end_word(&cutter);
    tokenizer->count = cutter.next - tokenizer->terms;
    return true;
}

void tokenizer_clear(Tokenizer *tokenizer)
{
    g_free(tokenizer->folded);
    g_free(tokenizer->terms);
    *tokenizer = (Tokenizer){0};
}
