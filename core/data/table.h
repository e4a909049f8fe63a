/* Datasets with named columns: CSV, TSV and JSON records. docs/tables.md says how they are read.
 *
 * A table's x has a column for each feature, from 1, and is not yet fit for a kernel. A number is
 * itself, a category is its place in `categories` from 1 or 0 if it is rare, a date is its
 * seconds (core/data/date.h) but never quite 0, a text is its place in the dataset's `cells` from
 * 1, and a missing cell is NaN.
 * The dataset's `variance`, `widest` and `narrowest` are zeros. */
#pragma once

#include <math.h>

#include "core/data/options.h"

#define TABLE_MAX_COLUMNS 16384
#define TABLE_MAX_CATEGORIES                                                                       \
    1000 /* a column with more is pooled: it lists only those that repeat */
#define TABLE_LEAST_REPEATS 2

/* In the order of their columns in an encoded row. */
typedef enum {
    FEATURE_NUMBER,
    FEATURE_CATEGORY,
    FEATURE_DATE,
    FEATURE_TEXT, /* last, since its width is learnt */
    FEATURE_KINDS,
} FeatureKind;

extern const char *const FEATURE_KIND_NAMES[FEATURE_KINDS];

typedef struct {
    const char *name;
    FeatureKind kind;
    size_t ordinal; /* among the features of its kind, from 0 */
    size_t category_count;
    const char *const *categories;
    bool pooled;
} TableFeature;

struct Table {
    size_t count;                  /* the dataset's `features` */
    const TableFeature *features;  /* features[f] is column f + 1 of x */
    size_t of_kind[FEATURE_KINDS]; /* how many of them */
    const char *label;             /* the name of that column, or NULL */
    const char *id;                /* likewise */
    const Table *schema; /* what it was conformed to, or NULL; if so, it lists no features itself */
    json_t *json;        /* all that is known of the table, for table_from_json() */
};

/* How many text features it has. `table` may be NULL. */
static inline size_t table_texts(const Table *table)
{
    return table ? table->of_kind[FEATURE_TEXT] : 0;
}

static inline size_t table_dates(const Table *table)
{
    return table ? table->of_kind[FEATURE_DATE] : 0;
}

/* The name of a category by its value in x. */
static inline const char *category_name(const TableFeature *feature, size_t value)
{
    return value ? feature->categories[value - 1] : "(rare)";
}

/* The text that a value in x stands for; "" if it is missing. */
static inline const char *text_of_cell(const char *cells, double value)
{
    return isnan(value) ? "" : cells + (size_t)value - 1;
}

static inline const char *dataset_text(const Dataset *dataset, size_t row, size_t feature)
{
    return text_of_cell(dataset->cells, row_value(&dataset->x, row, feature + 1));
}

/* For a model, which keeps its training table's `json`. Takes a reference to it, and checks it. */
Table *table_from_json(json_t *json, Fault *fault);
/* The same from its stored text. It tells a lack of memory from a damaged description. */
Table *table_parse(const char *text, size_t size, Fault *fault);
/* The most memory that table_parse() takes for this text. */
uint64_t table_parse_memory(const char *text, size_t size);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Refuses a table without features. It names the columns left out, and says how to use them. */
MUST_CHECK bool table_check_features(const Table *table, Fault *fault);

typedef struct {
    char *text;
    size_t category; /* from 0; the feature's category_count stands for a missing cell */
} TableSpelling;

/* For a reader that matches texts exactly: each category of a feature, each way in which training
 * spelt or padded it, and the spellings of a missing cell. They are sorted, and all differ. */
GArray *table_spellings(const Table *table, size_t feature);

/* Reads a table's cells again, as rows for a model of `schema`. Columns are matched by name, and
 * x gets the schema's features and categories; a category that it lacks is 0. No row is dropped for
 * lack of a label: it gets the weight 0. dataset_warnings() of the result says what did not match.
 *
 * It costs nothing if `rows` was read with this very schema, or is the result of this call. */
Dataset *dataset_conform(const Dataset *rows, const Table *schema, Fault *fault);

/* Reads a table's cells again, with `options->table` laid over the options it was read with. */
Dataset *dataset_reread(const Dataset *source, const DatasetOptions *options, Fault *fault);
