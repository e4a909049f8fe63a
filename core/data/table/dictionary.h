/* Numbers distinct texts from 0. Texts that differ only in case, spacing, Unicode form, a final
 * full stop or how a number is written are one entry, unless the dictionary is exact. It borrows
 * the texts. Once it is sorted, nothing in it depends on the order in which they came. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define DICTIONARY_ABSENT SIZE_MAX
#define DICTIONARY_SPELLINGS 32    /* of an entry, only so many of the shortest are kept */
#define DICTIONARY_TEXT_MEMORY 200 /* about, for each spelling */

typedef struct Dictionary Dictionary;

/* What all spellings of one entry have in common, unless the dictionary is exact. For g_free(). */
char *text_fold(const char *text);

Dictionary *dictionary_new(bool exact);
void dictionary_free(Dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)

size_t dictionary_count(const Dictionary *dictionary);
/* How many spellings it remembers, of all entries. */
size_t dictionary_size(const Dictionary *dictionary);
size_t dictionary_find(const Dictionary *dictionary, const char *text);
/* Finds the text, adding it if there are fewer than `most` entries, and counts its spelling. */
size_t dictionary_add(Dictionary *dictionary, const char *text, size_t most);
/* Remembers one of an entry's spellings with spaces round it, which is never the entry's text. */
void dictionary_add_padded(Dictionary *dictionary, size_t entry, const char *padded);
/* Drops the entries that were added fewer times, and returns how many. Sort it afterwards. */
size_t dictionary_drop_rare(Dictionary *dictionary, uint64_t least_uses);
/* Numbers the entries anew: numbers first, by value, and then texts, whatever their case. */
void dictionary_sort(Dictionary *dictionary);

/* The commonest spelling of an entry, or of several such the shortest and then the lowest. */
const char *dictionary_text(const Dictionary *dictionary, size_t entry);
/* An entry's spellings from 0, and then NULL. */
const char *dictionary_spelling(const Dictionary *dictionary, size_t entry, size_t place);
/* Two spellings of one entry that differ in more than padding, if there are such. */
bool dictionary_merged(const Dictionary *dictionary, const char **one, const char **other);
