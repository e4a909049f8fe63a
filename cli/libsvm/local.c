#include "cli/libsvm/local.h"

#include "core/data/formats/reader.h"

Dataset *local_dataset(const char *path, Fault *fault)
{
    Dataset *dataset = dataset_read_path(path, &(DatasetOptions){0}, fault);
    if (!dataset && (fault->kind == FAULT_MALFORMED || fault->kind == FAULT_LIMIT))
        fault_prefix(fault, "%s", path);
    return dataset;
}
