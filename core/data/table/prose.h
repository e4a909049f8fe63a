/* Tells columns of free text from those of codes and names. */
#pragma once

#include "core/data/table/sheet.h"

/* Adds a cell that is no number to the counts of phrases, words and titles. */
void count_prose(CellCounts *counts, const char *cell);

/* Whether most cells have a space, or several words in a script without any. */
bool column_has_phrases(const Column *column);
/* Whether its cells have so many words on average, not counting numbers. */
bool column_has_words(const Column *column, double least_mean);
/* Whether a column of phrases that seldom repeat holds only such as "Order 17" or "Ann Smith". */
bool column_only_names_rows(const Column *column);
