/* A table while it is being read. The steps below run in order, each in a file of its own. */
#pragma once

#include "core/data/builder.h"
#include "core/data/table.h"
#include "core/data/table/cell_grid.h"
#include "core/data/table/dictionary.h"
#include "core/data/table/options.h"
#include "core/data/table/unit.h"

#define TABLE_MAX_ENTRIES (1 << 19) /* in the dictionaries of all columns together */
#define TABLE_MAX_POOLED (1 << 18)  /* different texts, in the pooled columns together */
#define TABLE_MAX_LABELS (1 << 16)  /* no model has more classes */
#define NAMES_SHOWN 8               /* in one warning */
#define NEARLY_EMPTY 5              /* such a column has a cell in at most one row of so many */
#define STRAY_WORDS 2               /* up to so many words among numbers are mistakes */
#define FEW_CLASSES 10 /* a label with so few values, such as "2 stars", keeps its unit */

typedef enum {
    TYPE_UNKNOWN,
    TYPE_NUMBER,
    TYPE_CATEGORY,
    TYPE_IDENTIFIER,
    TYPE_TEXT,
    TYPE_DATE,
    TYPE_EMPTY,
} ColumnType;

typedef enum {
    ROLE_FEATURE,
    ROLE_LABEL,
    ROLE_ID,
    ROLE_WEIGHT,
    ROLE_GROUP,
    ROLE_IGNORED,
} ColumnRole;

/* A cell to show in a message. */
typedef struct {
    const char *text; /* or NULL */
    uint64_t line;
} Example;

/* A Tally sums the numbers of all rows so far, or of those since the last subtotal. */
enum {
    TALLY_ALL,
    TALLY_GROUP,
    TALLIES
};
typedef struct {
    double sums[DECIMAL_COMMA + 1]; /* by the decimal mark that is assumed */
    uint64_t count;
    uint64_t nonzeros;
} Tally;

typedef struct {
    uint64_t count;
    uint64_t misfits[ORDER_COUNT]; /* dates, but not in this order */
    bool may_start_with_year;
    bool has_days;     /* and not only times of day */
    Example ambiguous; /* "01/02/2024" */
} DateCounts;

/* Counts of a column's cells. */
typedef struct {
    uint64_t missing;
    uint64_t missing_if_numbers;
    uint64_t numbers;
    uint64_t only_point; /* numbers that need a decimal point */
    uint64_t only_comma;
    uint64_t codes;
    uint64_t fractions;
    uint64_t words;   /* whatever else is there */
    DateCounts dates; /* among the numbers and the words */
    uint64_t phrases;
    uint64_t plain_words; /* in all cells, without the numbers among them */
    uint64_t titles;      /* cells of a few words that each start with a capital */
    uint32_t wording;     /* a hash of the last cell's plain words */
    bool wording_varies;
    uint64_t initials; /* two capitals, as in "EU" */
    uint64_t word_bytes;
    double least, greatest; /* of the numbers */
    Tally tallies[TALLIES];
    const char *currency; /* of the first amount of money, or NULL */
    Example other_currency;
    const char *first_words[STRAY_WORDS + 1];   /* the first words that differ */
    const char *unit;                           /* that every word has, or NULL */
    const char *first_amounts[FEW_CLASSES + 1]; /* the first such words that differ */
    Example first_word;
    Example ambiguous; /* "1.234" or "1,234" */
    Example na;
} CellCounts;

typedef struct {
    char *name;
    ColumnType type;
    ColumnRole role;
    bool is_unnamed;  /* blank in the header; without one, past the end of a usual row */
    bool had_no_gaps; /* in the training table */
    bool forced;      /* the options gave the type */
    bool left_out;    /* for its type, not by request */
    Decimal decimal;
    DateOrder order;
    const char *unit; /* that its numbers are written with, or NULL */
    CellCounts counts;

    Dictionary *dictionary; /* its texts, or NULL */
    Dictionary *gaps;       /* how it spells a missing cell; NULL without `dictionary` */
    bool overflowed;        /* too many texts for a category, or too long a one */
    bool distinct;          /* its whole numbers hardly ever repeat, and may be identifiers */
    bool pooled;            /* it has many categories, of which `dictionary` lacks the rare ones */
    uint64_t rare_texts;
    uint64_t estimated_texts; /* different ones, in a feature that overflowed at first; else 0 */

    double least, greatest; /* of a number */
    uint64_t unseen;        /* cells of a category that the schema lacks */
    Example first_unseen;
} Column;

typedef struct {
    TableOptions options;
    const Table *schema; /* or NULL */
    const json_t *names; /* the keys of JSON records, or NULL */
    char delimiter;
    const Pace *pace;
    const Allowance *memory;
    json_t *warnings;

    const char *cells; /* where the whole grid starts */
    CellGrid body;     /* the rows, without title or header */
    GArray *summaries; /* the lines of totals and the like, in order */
    Record header;     /* without cells, if there is none */
    size_t width;
    size_t least_cells; /* a row of unusual length must have so many, and fill no more */
    size_t usual_cells;
    Column *columns;
    Dictionary *by_name;

    Decimal decimal; /* if the numbers show it */
    uint64_t rows;
    uint64_t ragged; /* these two count dropped rows */
    uint64_t unlabelled;
    uint64_t empty_line; /* the first between two rows, or 0 */

    GPtrArray *features; /* Columns, in the order of x */
    Column *label, *id, *weight;
    Column *group, *time; /* these two may have any role */
} Sheet;

/* layout.c: finds the header and the rows, and has names.c name the columns. */
MUST_CHECK bool sheet_lay_out(Sheet *sheet, CellGrid grid, Fault *fault);
void sheet_name_columns(Sheet *sheet);
/* roles.c: gives columns the roles and types that the options, or else the schema, ask for. */
MUST_CHECK bool sheet_assign(Sheet *sheet, Fault *fault);
MUST_CHECK bool sheet_match(Sheet *sheet, Fault *fault);
/* count.c: counts what each column holds, finds totals and units, and refuses ragged rows. */
MUST_CHECK bool sheet_count(Sheet *sheet, Fault *fault);
/* catalogue.c: collects the texts of the columns that may be categories, and sorts them. */
MUST_CHECK bool sheet_catalogue(Sheet *sheet, Fault *fault);
/* What one more text costs, in a dictionary and in the table's description. */
size_t catalogued_memory(const char *text);
/* pool.c: collects the texts that repeat, in the columns that had too many. */
MUST_CHECK bool sheet_pool(Sheet *sheet, Fault *fault);
/* infer.c: settles the remaining types, the decimal marks and the features. */
MUST_CHECK bool sheet_infer(Sheet *sheet, Fault *fault);
/* Whether it will be read as numbers whatever else is learnt of it. */
bool column_is_quantity(const Column *column);
/* find_group.c: for sheet_infer(), once the label can be read. */
MUST_CHECK bool sheet_find_group(Sheet *sheet, Fault *fault);
/* write_rows.c: gives the builder the rows, and all that goes with each. */
MUST_CHECK bool sheet_write_rows(Sheet *sheet, Builder *builder, Fault *fault);
/* summary.c: what table_from_json() reads, with the warnings. */
json_t *sheet_json(Sheet *sheet);
void sheet_warn_of_ragged(Sheet *sheet);
/* left_out.c: `columns` are those of that description. */
void warn_of_left_out(json_t *warnings, const json_t *columns);

/* schema.c: how a stored table was written. */
char table_delimiter(const Table *table);
bool table_had_header(const Table *table);

/* sheet.c */

Sheet sheet_start(const DatasetOptions *options, char delimiter, const json_t *keys);
void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

typedef struct {
    Record record;
    const char **cells; /* as many as the sheet has columns */
    bool fits;          /* it has the right length */
    size_t span;        /* its cells up to the last that is not empty */
    const char *start;  /* in the grid */
    CellGrid rest;
} SheetRow;

typedef bool SheetVisitor(void *context, const SheetRow *row, Fault *fault);

/* Visits each row that is not a summary or the header again, until the visitor or pace fails. */
MUST_CHECK bool sheet_visit_rows(const Sheet *sheet, SheetVisitor *visit, void *context,
                                 Fault *fault);
/* NULL if there is none. */
Column *sheet_column(const Sheet *sheet, const char *name);
bool column_is_missing(const Sheet *sheet, const Column *column, const char *cell);
/* As cell_number(), with or without the column's unit. */
bool column_number(const Column *column, const char *cell, Decimal decimal, double *value);
uint64_t column_missing(const Column *column);

typedef struct {
    char text[40];
} Where;

/* "line 7", or "record 6" for JSON. */
Where sheet_where(const Sheet *sheet, uint64_t line);
/* Whether an option names a column. */
static inline bool is_named(const char *option)
{
    return option && *option;
}
/* Places the fault at a row and, unless NULL, a column. Returns false. */
bool sheet_locate(const Sheet *sheet, uint64_t line, const Column *column, Fault *fault);
