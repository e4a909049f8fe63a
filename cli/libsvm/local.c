#include "cli/libsvm/local.h"

#include "core/data/formats/reader.h"

Accel *local_device(Fault *fault)
{
    AccelError error;
    Accel *accel = accel_open("cpu", NULL, &error);
    if (!accel)
        fault_from_accel(fault, &error);
    return accel;
}

Dataset *local_dataset(const char *path, Fault *fault)
{
    Dataset *dataset = dataset_read_path(path, &(DatasetOptions){0}, fault);
    if (!dataset && (fault->kind == FAULT_MALFORMED || fault->kind == FAULT_LIMIT))
        fault_prefix(fault, "%s", path);
    return dataset;
}
