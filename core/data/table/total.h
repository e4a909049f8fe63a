/* Recognises the rows that sum up others: totals, subtotals and averages. */
#pragma once

#include "core/data/table/sheet.h"

/* What the rows so far have shown. Starts as zeros. */
typedef struct {
    bool total_is_a_value; /* a row of data starts with "Total", so the word proves nothing */
    bool word_is_a_value;  /* likewise, with that or a word such as "Average" */
    bool follows_summary;
} TotalsSeen;

typedef enum {
    ROW_DATA,
    ROW_SUMMARY,
    ROW_FOOT, /* a summary that ends the table */
} RowKind;

/* For each row in turn, when the rows of data above it have been counted. */
RowKind row_kind(Sheet *sheet, const SheetRow *row, TotalsSeen *seen);
/* A quick test of whether the first row, which was counted with the rest, may be their total. */
bool row_may_head_totals(const Sheet *sheet, const SheetRow *row);
/* Whether the first row is the total of the rest, which were counted without it. */
bool row_heads_totals(const Sheet *sheet, const SheetRow *row);
