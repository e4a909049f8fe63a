/* Columns of dates. The whole column settles whether the day or the month comes first. */
#pragma once

#include "core/data/table/sheet.h"

/* Counts the cell if it is a date. */
void count_date(DateCounts *counts, const char *cell, uint64_t line);
/* Whether a counted column is one of dates, so that anything else in it is a mistake. */
bool column_holds_dates(const Column *column);
MUST_CHECK bool settle_date_order(const Sheet *sheet, Column *column, Fault *fault);
/* The caller adds the place to a fault. */
MUST_CHECK bool column_date(const Sheet *sheet, const Column *column, const char *cell,
                            double *seconds, Fault *fault);
