#include "core/data/table/dictionary.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/base/number.h"

typedef struct Entry Entry;
typedef struct Spelling Spelling;

struct Spelling {
    const char *text;
    Entry *entry;
    uint64_t uses; /* 0 if it is padded */
    Spelling *next;
};

struct Entry {
    char *key; /* the folded text */
    size_t number;
    Spelling *spellings; /* a list, in the order of comes_before() */
};

struct Dictionary {
    bool exact;
    GHashTable *spellings; /* from a text to its Spelling */
    GHashTable *keys;      /* from a folded text to its Entry */
    GPtrArray *entries;
};

Dictionary *dictionary_new(bool exact)
{
    Dictionary *dictionary = g_new0(Dictionary, 1);
    dictionary->exact = exact;
    dictionary->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    dictionary->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dictionary->entries = g_ptr_array_new_with_free_func(g_free);
    return dictionary;
}

void dictionary_free(Dictionary *dictionary)
{
    g_ptr_array_unref(dictionary->entries);
    g_hash_table_unref(dictionary->keys);
    g_hash_table_unref(dictionary->spellings);
    g_free(dictionary);
}

size_t dictionary_count(const Dictionary *dictionary)
{
    return dictionary->entries->len;
}

size_t dictionary_size(const Dictionary *dictionary)
{
    return g_hash_table_size(dictionary->spellings);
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

char *text_fold(const char *text)
{
    size_t length = strlen(text);
    double number;
    if (length <= EXACT_DIGITS && number_parse(text, text + length, &number))
        return g_strdup_printf("%.15g", number + 0.0);
    char *folded = g_str_is_ascii(text) ? g_ascii_strdown(text, length) : fold_unicode(text);
    return tidy(folded);
}

static char *fold(const Dictionary *dictionary, const char *text)
{
    return dictionary->exact ? g_strdup(text) : text_fold(text);
}

size_t dictionary_find(const Dictionary *dictionary, const char *text)
{
    const Spelling *known = g_hash_table_lookup(dictionary->spellings, text);
    if (known)
        return known->entry->number;
    g_autofree char *key = fold(dictionary, text);
    const Entry *entry = g_hash_table_lookup(dictionary->keys, key);
    return entry ? entry->number : DICTIONARY_ABSENT;
}

static bool comes_before(const char *a, const char *b)
{
    return strlen(a) != strlen(b) ? strlen(a) < strlen(b) : strcmp(a, b) < 0;
}

/* A full list drops its longest spelling. One that is kept has therefore been there since its
 * first use, and its count is exact. */
static void add_spelling(Dictionary *dictionary, Entry *entry, const char *text, uint64_t uses)
{
    Spelling **link = &entry->spellings, *added = g_new(Spelling, 1);
    while (*link && comes_before((*link)->text, text))
        link = &(*link)->next;
    *added = (Spelling){text, entry, uses, *link};
    *link = added;
    g_hash_table_insert(dictionary->spellings, (void *)text, added);

    link = &entry->spellings;
    for (size_t kept = 0; *link && kept < DICTIONARY_SPELLINGS; kept++)
        link = &(*link)->next;
    const Spelling *surplus = g_steal_pointer(link);
    if (surplus)
        g_hash_table_remove(dictionary->spellings, surplus->text);
}

size_t dictionary_add(Dictionary *dictionary, const char *text, size_t most)
{
    Spelling *known = g_hash_table_lookup(dictionary->spellings, text);
    if (known) {
        known->uses++;
        return known->entry->number;
    }

    g_autofree char *key = fold(dictionary, text);
    Entry *entry = g_hash_table_lookup(dictionary->keys, key);
    if (!entry && dictionary_count(dictionary) >= most)
        return DICTIONARY_ABSENT;
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){.key = g_steal_pointer(&key), .number = dictionary_count(dictionary)};
        g_hash_table_insert(dictionary->keys, entry->key, entry);
        g_ptr_array_add(dictionary->entries, entry);
    }
    add_spelling(dictionary, entry, text, 1);
    return entry->number;
}

static Entry *entry_at(const Dictionary *dictionary, size_t number)
{
    return dictionary->entries->pdata[number];
}

void dictionary_add_padded(Dictionary *dictionary, size_t entry, const char *padded)
{
    if (!g_hash_table_contains(dictionary->spellings, padded))
        add_spelling(dictionary, entry_at(dictionary, entry), padded, 0);
}

static uint64_t uses_of(const Entry *entry)
{
    uint64_t uses = 0;
    for (const Spelling *spelling = entry->spellings; spelling; spelling = spelling->next)
        uses += spelling->uses;
    return uses;
}

size_t dictionary_drop_rare(Dictionary *dictionary, uint64_t least_uses)
{
    size_t before = dictionary_count(dictionary);
    for (size_t e = before; e--;) {
        const Entry *entry = entry_at(dictionary, e);
        if (uses_of(entry) >= least_uses)
            continue;
        for (const Spelling *spelling = entry->spellings, *next; spelling; spelling = next) {
            next = spelling->next;
            g_hash_table_remove(dictionary->spellings, spelling->text);
        }
        g_hash_table_remove(dictionary->keys, entry->key);
        g_ptr_array_remove_index_fast(dictionary->entries, e);
    }
    return before - dictionary_count(dictionary);
}

/* Infinite for a word, so that words sort after numbers. */
static double value_of(const char *key)
{
    double value;
    return *key && number_parse(key, key + strlen(key), &value) ? value : INFINITY;
}

static int compare_entries(const void *one, const void *other)
{
    const char *a = (*(Entry *const *)one)->key, *b = (*(Entry *const *)other)->key;
    double first = value_of(a), second = value_of(b);
    return first != second ? COMPARE(first, second) : strcmp(a, b);
}

void dictionary_sort(Dictionary *dictionary)
{
    g_ptr_array_sort(dictionary->entries, compare_entries);
    for (size_t e = 0; e < dictionary_count(dictionary); e++)
        entry_at(dictionary, e)->number = e;
}

const char *dictionary_text(const Dictionary *dictionary, size_t entry)
{
    const Spelling *commonest = entry_at(dictionary, entry)->spellings;
    for (const Spelling *rival = commonest->next; rival; rival = rival->next)
        if (rival->uses > commonest->uses)
            commonest = rival;
    return commonest->text;
}

const char *dictionary_spelling(const Dictionary *dictionary, size_t entry, size_t place)
{
    const Spelling *spelling = entry_at(dictionary, entry)->spellings;
    for (; spelling && place; place--)
        spelling = spelling->next;
    return spelling ? spelling->text : NULL;
}

bool dictionary_merged(const Dictionary *dictionary, const char **one, const char **other)
{
    for (size_t e = 0; e < dictionary_count(dictionary); e++) {
        const Spelling *first = entry_at(dictionary, e)->spellings;
        for (const Spelling *another = first->next; another; another = another->next) {
            if (another->uses) {
                *one = first->text;
                *other = another->text;
                return true;
            }
        }
    }
    return false;
}
