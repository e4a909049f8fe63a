/* Numbers distinct texts from 0. Texts that differ only in case, spacing, Unicode form, a final
 * full stop or how a number is written are one entry, unless the dictionary is exact. It borrows
 * the texts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DICTIONARY_ABSENT SIZE_MAX

typedef struct Dictionary Dictionary;

Dictionary *dictionary_new(bool exact);
void dictionary_free(Dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)

size_t dictionary_count(const Dictionary *dictionary);
size_t dictionary_find(const Dictionary *dictionary, const char *text);
/* Finds the text, adding it if there are fewer than `most` entries, and counts its spelling. */
size_t dictionary_add(Dictionary *dictionary, const char *text, size_t most);

/* The commonest spelling of an entry. */
const char *dictionary_text(const Dictionary *dictionary, size_t entry);
/* Two spellings of one entry, if there are such. */
bool dictionary_merged(const Dictionary *dictionary, const char **one, const char **other);
