/* The options for reading a table: a name in the query, its value as --help shows it (NULL for a
 * flag), and its help. UPLOAD marks those that only an upload takes, and ANY those that rows to
 * predict take too. */
#pragma once

#define TABLE_OPTION_LIST(UPLOAD, ANY)                                                             \
    UPLOAD("label", "COLUMN", "The column to predict: a name, or a number from 1")                 \
    ANY("id", "COLUMN", "The column that names the rows")                                          \
    UPLOAD("weight", "COLUMN", "The column of row weights")                                        \
    UPLOAD("group", "COLUMN", "Rows that share a value here are never split apart")                \
    UPLOAD("time", "COLUMN", "The column of dates or numbers that orders the rows")                \
    UPLOAD("ignore", "COLUMN,...", "Leave these out")                                              \
    UPLOAD("numbers", "COLUMN,...", "Read these as numbers")                                       \
    UPLOAD("categories", "COLUMN,...", "Read these as categories")                                 \
    UPLOAD("dates", "COLUMN,...", "Read these as dates, such as serial numbers")                   \
    UPLOAD("text", "COLUMN,...", "Learn from the words of these")                                  \
    ANY("missing", "TEXT,...", "More spellings of a missing value")                                \
    UPLOAD("not_missing", "TEXT,...", "Usual spellings of one, such as NA, that are values here")  \
    UPLOAD("keep_case", NULL, "Keep apart texts that differ only in case")                         \
    ANY("bad_rows", "refuse|drop", "What to do with a row of the wrong length")                    \
    ANY("header", "true|false", "Whether the first row names the columns")                         \
    ANY("skip_lines", "N", "How many lines stand above the table")                                 \
    ANY("total", "true|false", "Whether the last row is a total")                                  \
    ANY("decimal", "point|comma", "The decimal mark")                                              \
    ANY("date_order", "dmy|mdy|ymd", "The order of day, month and year")                           \
    ANY("delimiter", "NAME", "comma, semicolon, tab or pipe")                                      \
    ANY("charset", "NAME", "If not UTF-8")

/* Their names, each after a space. */
#define OPTION_NAME(name, value, help) " " name
#define OPTION_SKIPPED(name, value, help)
#define UPLOAD_TABLE_OPTIONS TABLE_OPTION_LIST(OPTION_NAME, OPTION_NAME)
#define PREDICT_TABLE_OPTIONS TABLE_OPTION_LIST(OPTION_SKIPPED, OPTION_NAME)
