/* Turns an upload into a Dataset as its bytes arrive: LIBSVM text, JSON, CSV or NumPy's arrays,
 * plain or compressed with gzip, xz or bzip2. docs/datasets.md describes the formats.
 *
 * Faults are FAULT_MALFORMED, with a line and column or a JSON pointer, or FAULT_LIMIT, or the
 * disk's. After one, the reader can only be freed. */
#pragma once

#include "core/data/options.h"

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
