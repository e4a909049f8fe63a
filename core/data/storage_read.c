/* Opens a dataset's file. */
#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <unistd.h>

#include "core/data/files.h"
#include "core/data/statistics.h"
#include "core/data/storage_private.h"
#include "core/data/verify.h"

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
    const Outline *outline = section_elements(storage, SECTION_OUTLINE);
    if (!allowance_ask(memory, parsed, fault) ||
        !verify_sections(dataset, SECTION_CLASS, SECTION_COUNT, fault) ||
        (has_dense_rows(storage) &&
         !verify_sections(dataset, SECTION_START, SECTION_START + 1, fault)) ||
        (outline && !stand_in_for_rows(storage, outline, fault)) ||
        !map_statistics(dataset, &header, fault) ||
        !dataset_expose(dataset, &header.summary, fault))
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
