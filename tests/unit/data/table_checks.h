/* What the tests of tables share. A query is written as "label=y&id=1". */
#pragma once

#include "core/data/table.h"
#include "tests/unit/data/checks.h"

json_t *options_of(const char *query);

Dataset *table(const char *text, const char *query);
/* Reads the text as rows for a model of `trained`. */
Dataset *table_for(const Dataset *trained, const char *text, const char *query);
Fault table_refused(const char *text, const char *query, const char *code, const char *words);

/* Every cell, with "|" after each row. */
void assert_cells(const Dataset *dataset, const char *expected);
bool warns(const Dataset *dataset, const char *code, const char *words);
