/* What holding, reading and writing a dataset share. */
#pragma once

#include "core/data/header.h"
#include "core/data/storage.h"
#include "core/data/table.h"

struct DatasetStorage {
    Summary summary;
    GBytes *section[SECTION_COUNT];
    GBytes *shared_cells; /* another dataset's, or NULL */
    const char **names;
    Table *table;
    GMutex lock; /* guards the making of `statistics` */
    GBytes *statistics;
    Extent extent[SECTION_COUNT]; /* a copy: the mapped header may be damaged later */
    int unnamed_fd;               /* for dataset_publish(), or -1 */
};

/* Without any sections. */
Dataset *dataset_new(void);
/* Points the dataset's fields into its sections. */
MUST_CHECK bool dataset_expose(Dataset *dataset, const Summary *summary, Fault *fault);

/* The section's elements, or NULL if it has none. */
static inline const void *section_elements(const DatasetStorage *storage, Section section)
{
    size_t size;
    const void *data = g_bytes_get_data(storage->section[section], &size);
    return size ? data : NULL;
}

/* Dense rows have only the last of the starts, which is the number of non-zeros. */
static inline bool has_dense_rows(const DatasetStorage *storage)
{
    return g_bytes_get_size(storage->section[SECTION_START]) == sizeof(uint64_t);
}
