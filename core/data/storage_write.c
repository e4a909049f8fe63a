/* Makes a dataset of the sections that were written, and gives its file a name. */
#include <assert.h>
#include <isa-l/crc64.h>
#include <unistd.h>

#include "core/data/files.h"
#include "core/data/statistics.h"
#include "core/data/storage_private.h"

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
    return dataset_expose(dataset, summary, fault) ? g_steal_pointer(&dataset) : NULL;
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
