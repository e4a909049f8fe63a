/* How an upload is to be read. */
#pragma once

#include "core/base/pace.h"
#include "core/data/dataset.h"

#define DATASET_MAX_BYTES (UINT64_C(16) << 30)
#define DATASET_MAX_CLASSES 1000

/* Zeros ask for the defaults. */
typedef struct {
    /* Where to write the dataset, for dataset_publish(): memory then does not grow with the
     * upload. With NULL it is kept in memory, and no file is touched. */
    const char *directory;
    bool will_publish;   /* so send it on to the disk while it is read */
    Allowance allowance; /* asked before each write there, if it has a `grant` */
    DatasetFormat format;
    bool zero_based;    /* number positional rows from column 0, not 1 */
    uint64_t max_bytes; /* both before and after decompression */
    size_t max_classes; /* more text labels are refused; more numbers are regression targets */
    Pace pace;
    Allowance memory; /* asked, roughly, as the longest row grows and as a table's texts add up */

    /* These must outlive the reader. Only delimiter and charset are needed before the first
     * bytes arrive. */
    json_t *table;          /* strings by the names in core/wire/table_options.h */
    const Table *schema;    /* read a table as dataset_conform() would */
    const Dataset *earlier; /* read the rows as a piece for dataset_append() */
} DatasetOptions;

MUST_CHECK static inline bool memory_ask(const Allowance *memory, uint64_t growth, Fault *fault)
{
    return !growth || allowance_ask(memory, growth, fault);
}

/* Refuses more bytes than the options allow. `when` ends the message. */
MUST_CHECK static inline bool dataset_check_size(const DatasetOptions *options, uint64_t bytes,
                                                 const char *when, Fault *fault)
{
    if (bytes <= options->max_bytes)
        return true;
    g_autofree char *limit = g_format_size_full(options->max_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return fault_set(fault, ERR_DATASET_TOO_LARGE, "the dataset is past the size limit of %s%s",
                     limit, when);
}

/* The key of some option that only a table can use, or NULL. */
static inline const char *table_options_first(const json_t *table)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)table, key, value)
        if (!g_str_equal(key, "charset"))
            return key;
    return NULL;
}
