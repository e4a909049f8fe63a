#include "core/data/table/dictionary.h"

#include <stdint.h>
#include <string.h>

#include "core/data/number.h"

#define SPELLINGS_PER_ENTRY 4 /* on average: the rest are matched, but not remembered */
#define EXACT_DIGITS 15

typedef struct {
    const char *text;
    size_t entry;
    uint64_t uses;
} Spelling;

struct Dictionary {
    bool exact;
    GHashTable *spellings; /* from a text to its Spelling */
    GHashTable *keys;      /* from a folded text to its entry's first Spelling */
    GPtrArray *commonest;  /* a Spelling for each entry */
    const char *merged[2];
};

Dictionary *dictionary_new(bool exact)
{
    Dictionary *dictionary = g_new0(Dictionary, 1);
    dictionary->exact = exact;
    dictionary->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    dictionary->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dictionary->commonest = g_ptr_array_new();
    return dictionary;
}

void dictionary_free(Dictionary *dictionary)
{
    g_ptr_array_unref(dictionary->commonest);
    g_hash_table_unref(dictionary->keys);
    g_hash_table_unref(dictionary->spellings);
    g_free(dictionary);
}

size_t dictionary_count(const Dictionary *dictionary)
{
    return dictionary->commonest->len;
}

static char *fold_unicode(const char *text)
{
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(plain, -1);
}

/* Makes each run of spaces one space, and drops a full stop after a word. */
static char *tidy(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++)
        if (!g_ascii_isspace(*in) || !g_ascii_isspace(in[1]))
            *out++ = g_ascii_isspace(*in) ? ' ' : *in;
    if (out - text > 1 && out[-1] == '.' && g_ascii_isalpha(out[-2]))
        out--;
    *out = '\0';
    return text;
}

static char *fold(const Dictionary *dictionary, const char *text)
{
    size_t length = strlen(text);
    double number;
    if (dictionary->exact)
        return g_strdup(text);
    if (length <= EXACT_DIGITS && number_parse(text, text + length, &number))
        return g_strdup_printf("%.15g", number + 0.0);
    char *folded = g_str_is_ascii(text) ? g_ascii_strdown(text, length) : fold_unicode(text);
    return tidy(folded);
}

size_t dictionary_find(const Dictionary *dictionary, const char *text)
{
    const Spelling *known = g_hash_table_lookup(dictionary->spellings, text);
    if (!known) {
        g_autofree char *key = fold(dictionary, text);
        known = g_hash_table_lookup(dictionary->keys, key);
    }
    return known ? known->entry : DICTIONARY_ABSENT;
}

static Spelling *add_spelling(Dictionary *dictionary, const char *text, size_t entry)
{
    Spelling *spelling = g_new(Spelling, 1);
    *spelling = (Spelling){text, entry, 1};
    g_hash_table_insert(dictionary->spellings, (void *)text, spelling);
    return spelling;
}

size_t dictionary_add(Dictionary *dictionary, const char *text, size_t most)
{
    Spelling *spelling = g_hash_table_lookup(dictionary->spellings, text);
    if (spelling) {
        void **commonest = &dictionary->commonest->pdata[spelling->entry];
        if (++spelling->uses > ((Spelling *)*commonest)->uses)
            *commonest = spelling;
        return spelling->entry;
    }

    size_t count = dictionary_count(dictionary);
    g_autofree char *key = fold(dictionary, text);
    const Spelling *twin = g_hash_table_lookup(dictionary->keys, key);
    if (twin) {
        dictionary->merged[0] = twin->text;
        dictionary->merged[1] = text;
        if (g_hash_table_size(dictionary->spellings) < SPELLINGS_PER_ENTRY * (count + 1))
            add_spelling(dictionary, text, twin->entry);
        return twin->entry;
    }
    if (count >= most)
        return DICTIONARY_ABSENT;
    spelling = add_spelling(dictionary, text, count);
    g_hash_table_insert(dictionary->keys, g_steal_pointer(&key), spelling);
    g_ptr_array_add(dictionary->commonest, spelling);
    return count;
}

const char *dictionary_text(const Dictionary *dictionary, size_t entry)
{
    return ((const Spelling *)dictionary->commonest->pdata[entry])->text;
}

bool dictionary_merged(const Dictionary *dictionary, const char **one, const char **other)
{
    *one = dictionary->merged[0];
    *other = dictionary->merged[1];
    return *one != NULL;
}
