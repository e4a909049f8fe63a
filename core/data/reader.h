/* Turns an upload into a Dataset as its bytes arrive: LIBSVM text, JSON or CSV, plain or compressed
 * with gzip, xz or bzip2. docs/datasets.md describes the formats.
 *
 * Faults are FAULT_MALFORMED, with a line and column or a JSON pointer, or FAULT_LIMIT, or the
 * disk's. After one, the reader can only be freed. */
#pragma once

#include "core/data/dataset.h"
#include "core/data/spool.h"
#include "core/pace.h"

#define DATASET_MAX_BYTES (UINT64_C(16) << 30)
#define DATASET_MAX_CLASSES 1000

/* Zeros ask for the defaults. */
typedef struct {
    /* Where to write the dataset, for dataset_publish(): memory then does not grow with the
     * upload. With NULL it is kept in memory, and no file is touched. */
    const char *directory;
    Allowance allowance; /* asked before each write there, if it has a `grant` */
    DatasetFormat format;
    bool zero_based;    /* number positional JSON rows from column 0, not 1 */
    uint64_t max_bytes; /* both before and after decompression */
    size_t max_classes; /* more text labels are refused; more numbers are regression targets */
    Pace pace;
    Allowance memory; /* asked, roughly, as the longest row grows and as a table's texts add up */

    /* Both outlive the reader. Only delimiter and charset must be in place before the first bytes.
     */
    json_t *table;       /* strings by the names in TABLE_OPTIONS */
    const Table *schema; /* read a table as dataset_conform() would */
} DatasetOptions;

MUST_CHECK static inline bool memory_ask(const Allowance *memory, uint64_t growth, Fault *fault)
{
    return !growth || !memory->grant || memory->grant(memory->context, growth, fault);
}

typedef struct DatasetReader DatasetReader;

DatasetReader *dataset_reader_new(const DatasetOptions *options, Fault *fault);
/* The result does not depend on how the upload is cut into pieces. */
MUST_CHECK bool dataset_reader_feed(DatasetReader *reader, const void *bytes, size_t size,
                                    Fault *fault);
/* Call it once, at the upload's end. The dataset outlives the reader. */
Dataset *dataset_reader_finish(DatasetReader *reader, Fault *fault);
void dataset_reader_free(DatasetReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DatasetReader, dataset_reader_free)

/* All of the above in one call, for bytes at hand or for a file or pipe. */
Dataset *dataset_read(const void *bytes, size_t size, const DatasetOptions *options, Fault *fault);
Dataset *dataset_read_path(const char *path, const DatasetOptions *options, Fault *fault);
