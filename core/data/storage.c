#include <string.h>
#include <unistd.h>

#include "core/data/statistics.h"
#include "core/data/storage_private.h"
#include "core/data/verify.h"

Dataset *dataset_new(void)
{
    Dataset *dataset = g_atomic_rc_box_new0(Dataset);
    dataset->storage = g_new0(DatasetStorage, 1);
    dataset->storage->unnamed_fd = -1;
    g_mutex_init(&dataset->storage->lock);
    return dataset;
}

static void release(void *dataset)
{
    DatasetStorage *storage = ((Dataset *)dataset)->storage;
    table_free(storage->table);
    for (Section s = 0; s < SECTION_COUNT; s++)
        g_bytes_unref(storage->section[s]);
    g_bytes_unref(storage->shared_cells);
    g_bytes_unref(storage->statistics);
    g_mutex_clear(&storage->lock);
    g_bytes_unref(((Dataset *)dataset)->mapping);
    if (storage->unnamed_fd >= 0)
        close(storage->unnamed_fd);
    g_free(storage->names);
    g_free(storage);
}

void dataset_free(Dataset *dataset)
{
    if (dataset)
        g_atomic_rc_box_release_full(dataset, release);
}

Dataset *dataset_ref(const Dataset *dataset)
{
    return g_atomic_rc_box_acquire((Dataset *)dataset);
}

size_t dataset_bytes(const Dataset *dataset)
{
    size_t bytes = 0;
    for (Section s = 0; s < SECTION_COUNT; s++)
        bytes += g_bytes_get_size(dataset->storage->section[s]);
    return bytes;
}

GBytes *dataset_cells(const Dataset *dataset)
{
    return dataset->storage->section[SECTION_CELL];
}

void dataset_share_cells(Dataset *dataset, const Dataset *source)
{
    dataset->storage->shared_cells = g_bytes_ref(dataset_cells(source));
    dataset->cells = source->cells;
    dataset->cell_bytes = source->cell_bytes;
}

/* Whatever the options can change shows in the table's description or in the labels' names. A file
 * must not replace one of an older version, which a worker may be fetching. */
char *dataset_key(const Dataset *dataset)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (Section s = SECTION_NAME; s <= SECTION_OUTLINE; s++) {
        size_t size;
        const guchar *bytes = g_bytes_get_data(dataset->storage->section[s], &size);
        g_checksum_update(checksum, bytes, size);
    }
    g_checksum_update(checksum, (const guchar *)G_STRINGIFY(DATASET_FILE_VERSION), -1);
    return g_strdup_printf("%s-%s-%.32s", dataset->sha256, dataset_format_name(dataset->format),
                           g_checksum_get_string(checksum));
}

/* A table's description names their columns. */
static void expose_group_and_time(Dataset *dataset)
{
    dataset->group = section_elements(dataset->storage, SECTION_GROUP);
    dataset->time = section_elements(dataset->storage, SECTION_TIME);
    dataset->group_name = dataset->group ? "group" : NULL;
    if (!dataset->table)
        return;
    const json_t *json = dataset->table->json, *options = json_object_get(json, "options");
    dataset->group_name = json_string_value(json_object_get(json, "group"));
    dataset->time_name = json_string_value(json_object_get(json, "time"));
    dataset->group_is_inferred = dataset->group && !json_object_get(options, "group");
    dataset->time_is_inferred = dataset->time && !json_object_get(options, "time");
    dataset->time_is_date = json_is_true(json_object_get(json, "time_is_date"));
}

static bool expose_table(Dataset *dataset, Fault *fault)
{
    DatasetStorage *storage = dataset->storage;
    size_t size;
    const char *text = g_bytes_get_data(storage->section[SECTION_TABLE], &size);
    if (size == 0)
        return true;
    dataset->table = storage->table = table_parse(text, size, fault);
    return dataset->table;
}

static void expose_rows(Dataset *dataset, const Summary *summary)
{
    static const double NO_VALUES[1];
    static const uint32_t NO_COLUMNS[1];
    const DatasetStorage *storage = dataset->storage;
    const void *values = section_elements(storage, SECTION_VALUE);
    const uint64_t *start = section_elements(storage, SECTION_START);
    size_t bytes = g_bytes_get_size(storage->section[SECTION_VALUE]);
    AccelMatrix *x = &dataset->x;
    *x = (AccelMatrix){.rows = summary->rows, .columns = summary->base + summary->features};
    if (has_dense_rows(storage)) {
        x->first_column = summary->base;
        if (bytes == matrix_length(x) * sizeof(float))
            x->value32 = values;
        else
            x->value = values;
        dataset->nonzeros = *start;
    } else {
        x->start = start;
        x->column = values ? section_elements(storage, SECTION_COLUMN) : NO_COLUMNS;
        x->value = values ? values : NO_VALUES;
        dataset->nonzeros = bytes / sizeof(double);
    }
}

bool dataset_expose(Dataset *dataset, const Summary *summary, Fault *fault)
{
    DatasetStorage *storage = dataset->storage;
    storage->summary = *summary;
    *dataset = (Dataset){
        .y = section_elements(storage, SECTION_LABEL),
        .weight = section_elements(storage, SECTION_WEIGHT),
        .format = summary->format,
        .base = summary->base,
        .positional = summary->positional,
        .dense = summary->dense,
        .features = summary->features,
        .variance = summary->variance,
        .widest = summary->widest,
        .narrowest = summary->narrowest,
        .labels = summary->labels,
        .class_count = g_bytes_get_size(storage->section[SECTION_CLASS]) / sizeof(DatasetClass),
        .classes = section_elements(storage, SECTION_CLASS),
        .cells = section_elements(storage, SECTION_CELL),
        .cell_bytes = g_bytes_get_size(storage->section[SECTION_CELL]),
        .ids = section_elements(storage, SECTION_ID),
        .upload_bytes = summary->upload_bytes,
        .mapping = dataset->mapping,
        .storage = storage,
    };
    expose_rows(dataset, summary);
    memcpy(dataset->sha256, summary->sha256, sizeof summary->sha256);

    const char *name = section_elements(storage, SECTION_NAME);
    if (name) {
        dataset->label_names = storage->names = g_new(const char *, dataset->class_count);
        for (size_t c = 0; c < dataset->class_count; c++, name += strlen(name) + 1)
            storage->names[c] = name;
    }
    if (!expose_table(dataset, fault))
        return false;
    expose_group_and_time(dataset);
    return true;
}

const Extent *dataset_extent(const Dataset *dataset, Section section)
{
    return &dataset->storage->extent[section];
}

const Statistics *dataset_statistics(const Dataset *dataset, Fault *fault)
{
    DatasetStorage *storage = dataset->storage;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&storage->lock);
    bool just_written = storage->unnamed_fd >= 0;
    if (!storage->statistics && (just_written || dataset_verify(dataset, fault)))
        storage->statistics = statistics_gather(dataset, fault);
    return storage->statistics ? g_bytes_get_data(storage->statistics, NULL) : NULL;
}
