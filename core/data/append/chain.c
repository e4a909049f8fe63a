#include "core/data/append/chain.h"

#include <isa-l/crc64.h>

#include "core/data/append.h"
#include "core/data/header.h"

static void link_clear(void *link)
{
    g_free(((Link *)link)->path);
}

static GBytes *link_map(const Link *link, Fault *fault)
{
    g_autoptr(GBytes) file = dataset_file_map(link->path, fault);
    size_t size = file ? g_bytes_get_size(file) : 0;
    if (file && link->offset >= size)
        fault_corrupt_dataset(fault, "it has the wrong size");
    return link->offset < size ? g_bytes_new_from_bytes(file, link->offset, size - link->offset)
                               : NULL;
}

/* Leaves the path of `earlier` NULL at the chain's start. */
static bool find_earlier(const Link *link, Link *earlier, Fault *fault)
{
    g_autoptr(GBytes) bytes = link_map(link, fault);
    FileHeader header;
    size_t size;
    if (!bytes || !header_read(bytes, &header, &size, fault))
        return false;
    const Extent *extent = &header.extent[SECTION_OUTLINE];
    const uint8_t *stored = (const uint8_t *)g_bytes_get_data(bytes, NULL) + extent->offset;
    if (!extent->size)
        return true;
    if (crc64_ecma_refl(0, stored, extent->size) != extent->crc)
        return fault_corrupt_dataset(fault, "its outline fails its checksum");

    g_autofree char *folder = g_path_get_dirname(link->path);
    if (size < g_bytes_get_size(bytes))
        *earlier = (Link){g_strdup(link->path),
                          link->offset + divide_up(size, CHAIN_ALIGNMENT) * CHAIN_ALIGNMENT};
    else
        earlier->path = g_build_filename(folder, ((const Outline *)stored)->earlier, NULL);
    return true;
}

GArray *chain_find(const char *path, const Pace *pace, Fault *fault)
{
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(Link));
    g_array_set_clear_func(chain, link_clear);
    for (Link link = {.path = g_strdup(path)}; link.path;) {
        g_array_append_val(chain, link);
        Link later = link;
        link = (Link){0};
        if (!pace_proceed(pace, fault) || !find_earlier(&later, &link, fault))
            return NULL;
    }
    return g_steal_pointer(&chain);
}

Dataset *link_open_piece(const Link *link, const Allowance *memory, Fault *fault)
{
    g_autoptr(GBytes) bytes = link_map(link, fault);
    FileHeader header;
    size_t size;
    if (!bytes || !header_read(bytes, &header, &size, fault))
        return NULL;
    const Extent *own = &header.extent[SECTION_PIECE];
    g_autoptr(GBytes) file = own->size ? g_bytes_new_from_bytes(bytes, own->offset, own->size)
                                       : g_bytes_new_from_bytes(bytes, 0, size);
    g_autoptr(Dataset) piece = dataset_from_file(file, own->size ? NULL : memory, fault);
    return piece && dataset_verify(piece, fault) ? g_steal_pointer(&piece) : NULL;
}
