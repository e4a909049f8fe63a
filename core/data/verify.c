#include "core/data/verify.h"

#include <isa-l/crc64.h>

#include "accel/sizes.h"
#include "core/data/checksum.h"
#include "core/data/header.h"

/* A share's part in the difference between the section's checksum and the stored one. Each piece
 * is placed by its distance from the file's end, so that two sections' damage does not cancel. */
static uint64_t section_difference(const Dataset *dataset, Section section, size_t share,
                                   size_t shares)
{
    const Extent *extent = dataset_extent(dataset, section);
    size_t size;
    const uint8_t *file = g_bytes_get_data(dataset->mapping, &size);
    size_t first = extent->offset + extent->size * share / shares;
    size_t end = extent->offset + extent->size * (share + 1) / shares;
    uint64_t stored = share + 1 == shares ? extent->crc : 0;
    return crc64_followed_by(crc64_ecma_refl(0, file + first, end - first) ^ stored, size - end);
}

bool dataset_check_difference(uint64_t difference, Fault *fault)
{
    return !difference || fault_corrupt_dataset(fault, "its contents fail their checksum");
}

bool verify_sections(const Dataset *dataset, Section first, Section end, Fault *fault)
{
    for (Section s = first; s < end; s++)
        if (!dataset_check_difference(section_difference(dataset, s, 0, 1), fault))
            return false;
    return true;
}

bool dataset_verify(const Dataset *dataset, Fault *fault)
{
    return !dataset->mapping || verify_sections(dataset, SECTION_VALUE, SECTION_COUNT, fault);
}

size_t dataset_shares(const Dataset *dataset, unsigned threads)
{
    const size_t least_share = 1 << 20;
    return dataset->mapping ? clamp(g_bytes_get_size(dataset->mapping) / least_share, 1, threads)
                            : 0;
}

uint64_t dataset_difference(const Dataset *dataset, size_t share, size_t shares)
{
    uint64_t difference = 0;
    for (Section s = 0; s < SECTION_COUNT; s++)
        difference ^= section_difference(dataset, s, share, shares);
    return difference;
}

bool dataset_verify_on_threads(const Dataset *dataset, unsigned threads, Fault *fault)
{
    size_t shares = dataset_shares(dataset, threads);
    uint64_t difference = 0;
#pragma omp parallel for num_threads(shares > 1 ? threads : 1) reduction(^ : difference)
    for (size_t share = 0; share < shares; share++)
        difference ^= dataset_difference(dataset, share, shares);
    return dataset_check_difference(difference, fault);
}
