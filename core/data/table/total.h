/* Recognises the row of totals below a table. */
#pragma once

#include "core/data/table/sheet.h"

/* Whether the row starts with a word such as "Total". */
bool row_says_total(const SheetRow *row);
/* The rows above it must be surveyed. If one of them says "Total" too, the word proves nothing. */
bool row_is_total(const Sheet *sheet, const SheetRow *row, bool said_above);
