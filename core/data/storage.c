#include "core/data/storage.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <unistd.h>

#include "core/data/files.h"
#include "core/data/header.h"
#include "core/data/statistics.h"
#include "core/data/table.h"
#include "core/data/verify.h"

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

static Dataset *dataset_new(void)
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

/* The section's elements, or NULL if it has none. */
static const void *elements(const DatasetStorage *storage, Section section)
{
    size_t size;
    const void *data = g_bytes_get_data(storage->section[section], &size);
    return size ? data : NULL;
}

/* A table's description names their columns. */
static void expose_group_and_time(Dataset *dataset)
{
    dataset->group = elements(dataset->storage, SECTION_GROUP);
    dataset->time = elements(dataset->storage, SECTION_TIME);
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

/* Dense rows have only the last of the starts, which is the number of non-zeros. */
static bool has_dense_rows(const DatasetStorage *storage)
{
    return g_bytes_get_size(storage->section[SECTION_START]) == sizeof(uint64_t);
}

static void expose_rows(Dataset *dataset, const Summary *summary)
{
    static const double NO_VALUES[1];
    static const uint32_t NO_COLUMNS[1];
    const DatasetStorage *storage = dataset->storage;
    const void *values = elements(storage, SECTION_VALUE);
    const uint64_t *start = elements(storage, SECTION_START);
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
        x->column = values ? elements(storage, SECTION_COLUMN) : NO_COLUMNS;
        x->value = values ? values : NO_VALUES;
        dataset->nonzeros = bytes / sizeof(double);
    }
}

/* Points the dataset's fields into its sections. */
static bool expose(Dataset *dataset, const Summary *summary, Fault *fault)
{
    DatasetStorage *storage = dataset->storage;
    storage->summary = *summary;
    *dataset = (Dataset){
        .y = elements(storage, SECTION_LABEL),
        .weight = elements(storage, SECTION_WEIGHT),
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
        .classes = elements(storage, SECTION_CLASS),
        .cells = elements(storage, SECTION_CELL),
        .cell_bytes = g_bytes_get_size(storage->section[SECTION_CELL]),
        .ids = elements(storage, SECTION_ID),
        .upload_bytes = summary->upload_bytes,
        .mapping = dataset->mapping,
        .storage = storage,
    };
    expose_rows(dataset, summary);
    memcpy(dataset->sha256, summary->sha256, sizeof summary->sha256);

    const char *name = elements(storage, SECTION_NAME);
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

static bool map_statistics(const Dataset *dataset, const FileHeader *header, Fault *fault)
{
    const Extent *extent = &header->statistics;
    if (!extent->size)
        return true;
    g_autoptr(GBytes) stored =
        g_bytes_new_from_bytes(dataset->mapping, extent->offset, extent->size);
    if (crc64_ecma_refl(0, g_bytes_get_data(stored, NULL), extent->size) != extent->crc)
        return fault_corrupt_dataset(fault, "its statistics fail their checksum");
    dataset->storage->statistics =
        header->version < 4 ? statistics_upgrade(stored) : g_steal_pointer(&stored);
    return true;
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

typedef struct {
    void *start;
    size_t size;
} Zeros;

static void unmap_zeros(void *zeros)
{
    munmap(((Zeros *)zeros)->start, ((Zeros *)zeros)->size);
    g_free(zeros);
}

/* Gives an outline's rows the sizes that they will have, without taking any memory. */
static bool stand_in_for_rows(DatasetStorage *storage, const Outline *outline, Fault *fault)
{
    Zeros *zeros = g_new0(Zeros, 1);
    for (Section s = 0; s < SECTION_PIECE; s++)
        zeros->size = MAX(zeros->size, outline->sizes[s]);
    zeros->start = mmap(NULL, zeros->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (zeros->start == MAP_FAILED) {
        g_free(zeros);
        return fault_no_memory(fault);
    }
    g_autoptr(GBytes) all =
        g_bytes_new_with_free_func(zeros->start, zeros->size, unmap_zeros, zeros);
    for (Section s = 0; s < SECTION_PIECE; s++) {
        g_bytes_unref(storage->section[s]);
        storage->section[s] = g_bytes_new_from_bytes(all, 0, outline->sizes[s]);
    }
    return true;
}

Dataset *dataset_from_file(GBytes *file, const Allowance *memory, Fault *fault)
{
    g_autoptr(Dataset) dataset = dataset_new();
    DatasetStorage *storage = dataset->storage;
    dataset->mapping = g_bytes_ref(file);
    FileHeader header;
    size_t size;
    if (!header_read(file, &header, &size, fault))
        return NULL;
    if (size != g_bytes_get_size(file) && !header.extent[SECTION_OUTLINE].size) {
        fault_corrupt_dataset(fault, "it has the wrong size");
        return NULL;
    }
    memcpy(storage->extent, header.extent, sizeof storage->extent);
    for (Section s = 0; s < SECTION_COUNT; s++)
        storage->section[s] =
            g_bytes_new_from_bytes(file, header.extent[s].offset, header.extent[s].size);
    uint64_t parsed = table_parse_memory(g_bytes_get_data(storage->section[SECTION_TABLE], NULL),
                                         header.extent[SECTION_TABLE].size);
    const Outline *outline = elements(storage, SECTION_OUTLINE);
    if (!allowance_ask(memory, parsed, fault) ||
        !verify_sections(dataset, SECTION_CLASS, SECTION_COUNT, fault) ||
        (has_dense_rows(storage) &&
         !verify_sections(dataset, SECTION_START, SECTION_START + 1, fault)) ||
        (outline && !stand_in_for_rows(storage, outline, fault)) ||
        !map_statistics(dataset, &header, fault) || !expose(dataset, &header.summary, fault))
        return NULL;
    dataset->is_appended = dataset->is_outline = outline;
    dataset->nonzeros = outline ? outline->nonzeros : dataset->nonzeros;
    return g_steal_pointer(&dataset);
}

GBytes *dataset_file_map(const char *path, Fault *fault)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        if (errno == ENOENT)
            fault_set(fault, ERR_DATASET_MISSING, "the dataset's file is gone");
        else
            fault_errno(fault, "cannot open %s", path);
        return NULL;
    }
    GBytes *file = map_file(fd, fault);
    close(fd);
    return file;
}

Dataset *dataset_open(const char *path, Fault *fault)
{
    return dataset_open_within(path, NULL, fault);
}

Dataset *dataset_open_within(const char *path, const Allowance *memory, Fault *fault)
{
    g_autoptr(GBytes) file = dataset_file_map(path, fault);
    return file ? dataset_from_file(file, memory, fault) : NULL;
}

void sections_init(Spool sections[SECTION_COUNT], const DatasetOptions *options)
{
    for (Section s = 0; s < SECTION_COUNT; s++) {
        spool_init(&sections[s], options->directory);
        sections[s].allowance = &options->allowance;
    }
    sections[SECTION_VALUE].origin = section_aligned(sizeof(FileHeader));
    sections[SECTION_VALUE].will_sync = options->will_publish;
}

/* Completes the file of the first section with the other sections and the header. */
static bool write_file(const Summary *summary, Spool sections[SECTION_COUNT], Fault *fault)
{
    Spool *file = &sections[SECTION_VALUE];
    if (!spool_flush(file, fault))
        return false;

    FileHeader header = {.summary = *summary};
    header.extent[SECTION_VALUE] = (Extent){file->origin, file->flushed, file->crc};
    uint64_t end = file->origin + file->flushed;
    for (Section s = SECTION_VALUE + 1; s < SECTION_COUNT; s++) {
        Extent *extent = &header.extent[s];
        extent->offset = section_aligned(end);
        if (!spool_copy(&sections[s], file, extent->offset, &extent->size, &extent->crc, fault))
            return false;
        spool_clear(&sections[s]);
        end = extent->offset + extent->size;
    }
    header_seal(&header);
    return (ftruncate(file->fd, end) == 0 && write_at(file->fd, &header, sizeof header, 0)) ||
           fault_errno(fault, "cannot write the dataset");
}

static Dataset *keep_in_memory(const Summary *summary, Spool sections[SECTION_COUNT], Fault *fault)
{
    g_autoptr(Dataset) dataset = dataset_new();
    for (Section s = 0; s < SECTION_COUNT; s++)
        dataset->storage->section[s] = spool_steal(&sections[s]);
    return expose(dataset, summary, fault) ? g_steal_pointer(&dataset) : NULL;
}

static Dataset *keep_in_file(const Summary *summary, Spool sections[SECTION_COUNT], Fault *fault)
{
    Spool *file = &sections[SECTION_VALUE];
    g_autoptr(GBytes) bytes =
        write_file(summary, sections, fault) ? map_file(file->fd, fault) : NULL;
    Dataset *dataset = bytes ? dataset_from_file(bytes, NULL, fault) : NULL;
    if (dataset)
        dataset->storage->unnamed_fd = g_steal_fd(&file->fd);
    return dataset;
}

Dataset *dataset_from_sections(const Summary *summary, Spool sections[SECTION_COUNT],
                               const Table *schema, Fault *fault)
{
    Dataset *dataset = sections->directory ? keep_in_file(summary, sections, fault)
                                           : keep_in_memory(summary, sections, fault);
    if (dataset && dataset->table)
        dataset->storage->table->schema = schema;
    return dataset;
}

/* A little at a time, since a spool holds in memory whatever it is given at once. */
static bool spool_bytes(Spool *spool, GBytes *bytes, const Pace *pace, Fault *fault)
{
    const size_t step = 1 << 20;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0; done < size; done += step)
        if (!spool_append(spool, data + done, MIN(step, size - done), fault) ||
            !pace_proceed(pace, fault))
            return false;
    return true;
}

Dataset *dataset_outline(const Dataset *whole, const char *earlier, const Dataset *piece,
                         const DatasetOptions *options, Fault *fault)
{
    const DatasetStorage *storage = whole->storage;
    Outline outline = {.nonzeros = whole->nonzeros};
    g_strlcpy(outline.earlier, earlier, sizeof outline.earlier);
    for (Section s = 0; s < SECTION_PIECE; s++)
        outline.sizes[s] = g_bytes_get_size(storage->section[s]);

    Spool sections[SECTION_COUNT];
    sections_init(sections, options);
    sections[SECTION_VALUE].will_sync = true;
    bool written = dataset_statistics(whole, fault) &&
                   spool_bytes(&sections[SECTION_PIECE], piece->mapping, &options->pace, fault) &&
                   spool_append(&sections[SECTION_OUTLINE], &outline, sizeof outline, fault);
    for (Section s = SECTION_CLASS; written && s <= SECTION_TABLE; s++)
        written = spool_bytes(&sections[s], storage->section[s], &options->pace, fault);
    Dataset *dataset = written ? keep_in_file(&storage->summary, sections, fault) : NULL;
    for (Section s = 0; s < SECTION_COUNT; s++)
        spool_clear(&sections[s]);
    if (dataset)
        dataset->storage->statistics = g_bytes_ref(storage->statistics);
    return dataset;
}

void dataset_fill_outline(Dataset *whole, const Dataset *outline)
{
    whole->is_appended = true;
    /* A later release may read a table's cells otherwise. */
    GBytes *const *sections = whole->storage->section;
    for (Section s = SECTION_CLASS; s <= SECTION_TABLE; s++)
        if (!g_bytes_equal(sections[s], outline->storage->section[s]))
            return;
    whole->storage->statistics = g_bytes_ref(outline->storage->statistics);
}

static bool append_statistics(const Dataset *dataset)
{
    const DatasetStorage *storage = dataset->storage;
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(storage->statistics, &size);
    Extent extent = {section_aligned(g_bytes_get_size(dataset->mapping)), size,
                     crc64_ecma_refl(0, bytes, size)};
    return write_at(storage->unnamed_fd, bytes, size, extent.offset) &&
           write_at(storage->unnamed_fd, &extent, sizeof extent, offsetof(FileHeader, statistics));
}

bool dataset_publish(const Dataset *dataset, const char *path, Fault *fault)
{
    int fd = dataset->storage->unnamed_fd;
    assert(fd >= 0);
    g_autofree char *directory = g_path_get_dirname(path);
    if (!dataset_statistics(dataset, fault))
        return false;
    return (append_statistics(dataset) && fsync(fd) == 0 && give_name(fd, path) &&
            sync_path(directory)) ||
           fault_errno(fault, "cannot store the dataset");
}
