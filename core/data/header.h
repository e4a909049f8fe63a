/* The start of a dataset's file. docs/datasets.md gives the file's layout. */
#pragma once

#include "accel/sizes.h"
#include "core/data/storage.h"

#define DATASET_FILE_VERSION 4

typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t crc;
} Extent;

typedef struct {
    char magic[8];
    uint64_t version;
    Summary summary;
    Extent extent[SECTION_COUNT];
    uint64_t crc;      /* of all that precedes it */
    Extent statistics; /* zeros in version 1, and until the file is published */
} FileHeader;

static inline uint64_t section_aligned(uint64_t offset)
{
    const uint64_t alignment = 64;
    return divide_up(offset, alignment) * alignment;
}

/* Sets the magic, the version and the checksum. */
void header_seal(FileHeader *header);
/* Reads and checks a header of any version. `size` becomes that of its file, after which the bytes
 * may go on. */
MUST_CHECK bool header_read(GBytes *bytes, FileHeader *header, size_t *size, Fault *fault);

/* Returns false. */
bool fault_corrupt_dataset(Fault *fault, const char *symptom);

/* Where a section lay in a mapped dataset's file when that was opened, and its checksum. */
const Extent *dataset_extent(const Dataset *dataset, Section section);
