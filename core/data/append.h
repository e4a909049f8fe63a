/* Datasets that are an earlier one's rows and then some more.
 *
 * The file of such a dataset holds only its own rows, called its piece, the name of the earlier
 * dataset's file, and an outline of the whole: its summary, classes, table and statistics. That is
 * what dataset_open() gives. To read its rows, the pieces are joined into a file without a name. */
#pragma once

#include "core/data/options.h"

/* Returns the outline, for dataset_publish(). `piece` was read into a directory, with the dataset
 * of the file at `earlier` as the option `earlier`. */
Dataset *dataset_append(const char *earlier, const Dataset *piece, const DatasetOptions *options,
                        Fault *fault);

/* The whole of the appended dataset at `path`. The earlier files lie beside that one, or else
 * follow it in the same file, the latest first, each at a multiple of CHAIN_ALIGNMENT. */
Dataset *dataset_join(const char *path, const DatasetOptions *options, Fault *fault);
#define CHAIN_ALIGNMENT 4096
