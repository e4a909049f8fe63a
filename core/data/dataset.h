/* Rows, with their labels and weights if they have any. A dataset never changes, so any number of
 * threads may read it. core/data/formats/reader.h makes one from an upload. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <sys/mman.h>

#include "accel/matrix.h"
#include "core/base/allowance.h"
#include "core/base/fault.h"

typedef enum {
    DATASET_AUTO, /* only as a reading option: the first line decides */
    DATASET_LIBSVM,
    DATASET_JSON,
    DATASET_EDGES, /* a row for each edge, whose vertices are features 1 and 2 */
    DATASET_CSV,
    DATASET_NPY,
    DATASET_NPZ,
} DatasetFormat;

typedef enum {
    LABELS_NONE,
    LABELS_NUMBER,
    LABELS_TEXT,
} LabelKind;

typedef struct {
    double label; /* as it stands in y */
    uint64_t rows;
} DatasetClass;

/* The distance from a column's least value to its greatest. */
typedef struct {
    uint64_t column;
    double range;
} ColumnSpread;

/* A column with a hundredth of another's range adds 10,000 times less to a squared distance. */
#define UNEQUAL_RANGES 100
/* So many features or fewer are more likely measurements than words, pixels or an embedding. */
#define FEW_FEATURES 256

typedef struct DatasetStorage DatasetStorage;
typedef struct Table Table;

typedef struct {
    /* Never without rows. Column numbers are LIBSVM indices as written. x.columns is base +
     * features, which may be 2^31 however few entries there are. Rows that are mostly filled are
     * dense, and sparse ones hold no zeros. */
    AccelMatrix x;
    size_t nonzeros;
    const double *y;      /* NULL without labels; for text labels, an index into label_names */
    const double *weight; /* NULL for ones; none is negative, and at least one is positive */

    DatasetFormat format;
    unsigned base;   /* the first feature's column: 0 if a row names column 0, else 1 */
    bool positional; /* the rows gave positions, not indices: `base` came from the options */
    bool dense;      /* `features` is an exact width: the upload stated it, or every row had all */
    size_t features; /* up to the highest column named, even if only with a zero */
    double variance; /* of all rows * features cells, zeros included; weights play no part */
    ColumnSpread widest, narrowest; /* zeros if none varies; see spread.c */

    LabelKind labels;
    size_t class_count;             /* 0 without labels, or with more than max_classes of them */
    const DatasetClass *classes;    /* in order of first appearance; weights play no part */
    const char *const *label_names; /* class_count UTF-8 strings, if the labels are text */

    const Table *table; /* NULL for a plain matrix; core/data/table.h says what x then holds */
    const char *cells;  /* a table's, in which its texts lie */
    size_t cell_bytes;
    const char *ids; /* NULL, or each row's id in turn, ending in a NUL */

    const uint64_t *group; /* NULL, or a hash of each row's group, the same in every dataset */
    const double *time;    /* NULL, or each row's number or date (core/data/date.h) */
    const char *group_name, *time_name; /* of their columns */
    bool group_is_inferred;             /* nobody named it: see find_group.c */
    bool time_is_inferred; /* nobody named it: it is a column of dates, whose gaps are -INFINITY */
    bool time_is_date;

    uint64_t upload_bytes;
    char sha256[65]; /* of the upload, in hexadecimal; "" for a dataset read into memory */

    /* See append.h. The rows of an outline all read as zeros, so a submission must leave the checks
     * of an appended dataset's rows to the job. */
    bool is_appended, is_outline;

    GBytes *mapping; /* of its file; NULL for a dataset in memory */
    DatasetStorage *storage;
} Dataset;

static inline double row_weight(const Dataset *dataset, size_t row)
{
    return dataset->weight ? dataset->weight[row] : 1;
}

/* Keeps the pages of its file from piling up in the process. */
static inline void dataset_release_pages(const Dataset *dataset)
{
    GBytes *file = dataset->mapping;
    if (file)
        madvise((void *)g_bytes_get_data(file, NULL), g_bytes_get_size(file), MADV_DONTNEED);
}

/* Call it for each row of a pass over all rows. Now and then it releases the pages. */
static inline void dataset_pass_row(const Dataset *dataset, size_t row)
{
    const size_t resident = 1 << 18; /* rows and entries */
    uint64_t first = row_start(&dataset->x, row), end = row_start(&dataset->x, row + 1);
    if ((row + first) / resident != (row + 1 + end) / resident)
        dataset_release_pages(dataset);
}

/* Whether some columns of a matrix would hardly affect a kernel unless it is scaled. */
bool dataset_has_unequal_scales(const Dataset *dataset);

void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/* Adds the statistics to a dataset that was read into a directory, and links its file durably at
 * `path`, replacing any other. Until then the file has no name, and vanishes with the Dataset. */
MUST_CHECK bool dataset_publish(const Dataset *dataset, const char *path, Fault *fault);

/* What its rows, labels and cells take up. */
size_t dataset_bytes(const Dataset *dataset);

/* A file name that is the same only for equal datasets. It starts with `sha256`. For g_free(). */
char *dataset_key(const Dataset *dataset);

/* Maps a published file, checking its version, size and summary but reading no rows. */
Dataset *dataset_open(const char *path, Fault *fault);
/* The same, after asking for the memory that a table's description will take. */
Dataset *dataset_open_within(const char *path, const Allowance *memory, Fault *fault);
/* Reads a whole file against its checksums: "dataset_corrupt". Do so before trusting its rows. */
MUST_CHECK bool dataset_verify(const Dataset *dataset, Fault *fault);
MUST_CHECK bool dataset_verify_on_threads(const Dataset *dataset, unsigned threads, Fault *fault);
/* The same on the caller's threads: take each share's difference, and check the XOR of them all. */
size_t dataset_shares(const Dataset *dataset, unsigned threads);
uint64_t dataset_difference(const Dataset *dataset, size_t share, size_t shares);
MUST_CHECK bool dataset_check_difference(uint64_t difference, Fault *fault);

const char *dataset_format_name(DatasetFormat format);
/* The fault for an unknown name says what is read. */
MUST_CHECK bool dataset_format_parse(const char *name, DatasetFormat *format, Fault *fault);

/* A value of y as it went in: a string, an integer or a real. */
json_t *dataset_label_json(const Dataset *dataset, double label);

/* {format, rows, features, nonzeros, base, positional, weighted, variance, bytes, sha256,
 *  labels: "none" | "number" | "text", classes: [{label, rows}] or null, table, warnings} */
json_t *dataset_describe(const Dataset *dataset);
/* [{code, message}]: what may spoil a model trained on it. */
json_t *dataset_warnings(const Dataset *dataset);
