#include "core/data/header.h"

#include <assert.h>
#include <isa-l/crc64.h>
#include <string.h>

#define FILE_MAGIC "SVMPDATA"

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "dataset files are little-endian");
static_assert(sizeof(FileHeader) == 520, "a change to the header needs a new version");

static const Section OLD_SECTIONS[] = {SECTION_VALUE,  SECTION_COLUMN, SECTION_START, SECTION_LABEL,
                                       SECTION_WEIGHT, SECTION_ID,     SECTION_CELL,  SECTION_CLASS,
                                       SECTION_NAME,   SECTION_TABLE};

/* Of versions 1 to 3. */
typedef struct {
    char magic[8];
    uint64_t version;
    Summary summary;
    Extent extent[G_N_ELEMENTS(OLD_SECTIONS)];
    uint64_t crc;
    Extent statistics;
} OldHeader;

bool fault_corrupt_dataset(Fault *fault, const char *symptom)
{
    return fault_set(fault, ERR_DATASET_CORRUPT, "the dataset file is damaged: %s", symptom);
}

static uint64_t header_crc(const FileHeader *header)
{
    return crc64_ecma_refl(0, (const uint8_t *)header, offsetof(FileHeader, crc));
}

void header_seal(FileHeader *header)
{
    memcpy(header->magic, FILE_MAGIC, sizeof header->magic);
    header->version = DATASET_FILE_VERSION;
    header->crc = header_crc(header);
}

/* Moves `end` from the header's end to the file's. */
static bool check_extents(const Extent *extents, size_t count, const Extent *statistics,
                          size_t available, size_t *end, Fault *fault)
{
    for (size_t s = 0; s < count + (statistics->size > 0); s++) {
        const Extent *extent = s < count ? &extents[s] : statistics;
        if (extent->offset != section_aligned(*end) || extent->size > available)
            return fault_corrupt_dataset(fault, "it has the wrong size");
        *end = extent->offset + extent->size;
    }
    return *end <= available || fault_corrupt_dataset(fault, "it has the wrong size");
}

bool header_read(GBytes *bytes, FileHeader *header, size_t *size, Fault *fault)
{
    size_t available;
    const OldHeader *old = g_bytes_get_data(bytes, &available);
    if (available < sizeof *old || memcmp(old->magic, FILE_MAGIC, sizeof old->magic) != 0)
        return fault_corrupt_dataset(fault, "it has no header");

    *header = (FileHeader){
        .version = old->version, .summary = old->summary, .statistics = old->statistics};
    if (old->version < 4 &&
        old->crc == crc64_ecma_refl(0, (const uint8_t *)old, offsetof(OldHeader, crc))) {
        for (size_t s = 0; s < G_N_ELEMENTS(OLD_SECTIONS); s++)
            header->extent[OLD_SECTIONS[s]] = old->extent[s];
        *size = sizeof *old;
        return check_extents(old->extent, G_N_ELEMENTS(OLD_SECTIONS), &old->statistics, available,
                             size, fault);
    }

    memcpy(header, old, MIN(available, sizeof *header));
    if (header->crc != header_crc(header))
        return fault_corrupt_dataset(fault, "its header fails its checksum");
    if (header->version > DATASET_FILE_VERSION)
        return fault_set(fault, ERR_DATASET_VERSION,
                         "the dataset file has version %" G_GUINT64_FORMAT
                         ", and this program reads up to version %d",
                         header->version, DATASET_FILE_VERSION);
    *size = sizeof *header;
    return check_extents(header->extent, SECTION_COUNT, &header->statistics, available, size,
                         fault);
}
