#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/trap.h"

#include <string.h>
#include <sys/mman.h>

enum {
    WORD = 4,
    MOST_REGIONS = 1024,
    OFFSET_BITS = 40, /* of an address; the rest number its region, from 1 */

    /* A stamp is an epoch times WHO, plus a thread or one of these. */
    SEVERAL = THREADS,
    ATOMICS,
    WHO = 2 * THREADS,
};

typedef struct {
    uint64_t written; /* 0: never */
    uint64_t read;
} Stamps;

typedef struct {
    char *bytes;
    size_t size;
    Stamps *stamps; /* by word */
} Region;

static Region regions[MOST_REGIONS];
static size_t in_use;

static _Alignas(16) char shared_bytes[SHARED_BYTES];
static Stamps shared_stamps[SHARED_BYTES / WORD];
static Region shared = {shared_bytes, 0, shared_stamps};

/* The first stamps of the present epoch, block and launch. */
static uint64_t epoch = WHO, block, launch;
static const uint64_t BY_THE_HOST = 1;

static size_t words_in(size_t bytes)
{
    return (bytes + WORD - 1) / WORD;
}

/* The stamps come first. Pages that are never touched cost nothing. */
static size_t mapped_size(size_t bytes)
{
    return words_in(bytes) * sizeof(Stamps) + bytes;
}

uint64_t memory_allocate(size_t bytes)
{
    size_t r = 1;
    while (r < MOST_REGIONS && regions[r].bytes)
        r++;
    if (r == MOST_REGIONS || bytes > ((size_t)MEMORY_MIB << 20) - in_use)
        return 0;
    Stamps *stamps = mmap(NULL, mapped_size(bytes), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stamps == MAP_FAILED)
        return 0;
    regions[r] = (Region){(char *)(stamps + words_in(bytes)), bytes, stamps};
    in_use += bytes;
    return (uint64_t)r << OFFSET_BITS;
}

static size_t offset_of(uint64_t address)
{
    return address & (((uint64_t)1 << OFFSET_BITS) - 1);
}

static void check_bounds(const Region *region, size_t offset, size_t bytes)
{
    if (offset > region->size || bytes > region->size - offset)
        trap("stray access to %zu bytes at %zu, of %zu", bytes, offset, region->size);
}

static Region *region_of(uint64_t address, size_t bytes)
{
    size_t r = address >> OFFSET_BITS;
    if (r >= MOST_REGIONS || !regions[r].bytes)
        trap("stray access to %#llx, which is not allocated", (unsigned long long)address);
    check_bounds(&regions[r], offset_of(address), bytes);
    return &regions[r];
}

void memory_free(uint64_t address)
{
    Region *region = region_of(address, 0);
    if (offset_of(address))
        trap("a buffer is freed by its middle");
    munmap(region->stamps, mapped_size(region->size));
    in_use -= region->size;
    *region = (Region){0};
}

size_t memory_in_use(void)
{
    return in_use;
}

const void *memory_to_read(uint64_t address, size_t bytes)
{
    const Region *region = region_of(address, bytes);
    size_t offset = offset_of(address);
    for (size_t w = offset / WORD; w < words_in(offset + bytes); w++)
        if (!region->stamps[w].written)
            trap("uninitialised read at %zu", w * WORD);
    return region->bytes + offset;
}

void *memory_to_write(uint64_t address, size_t bytes)
{
    Region *region = region_of(address, bytes);
    size_t offset = offset_of(address);
    for (size_t w = offset / WORD; w < words_in(offset + bytes); w++)
        region->stamps[w].written = BY_THE_HOST;
    return region->bytes + offset;
}

void memory_copy(uint64_t to, uint64_t from, size_t bytes)
{
    Region *target = region_of(to, bytes), *source = region_of(from, bytes);
    memmove(target->bytes + offset_of(to), source->bytes + offset_of(from), bytes);
    memmove(target->stamps + offset_of(to) / WORD, source->stamps + offset_of(from) / WORD,
            words_in(bytes) * sizeof(Stamps));
}

void memory_begin_launch(size_t bytes)
{
    shared.size = bytes;
    launch = epoch += WHO;
}

void memory_begin_block(void)
{
    block = epoch += WHO;
}

void memory_pass_barrier(void)
{
    epoch += WHO;
}

/* Shared memory is each block's own, so for it `since` is the block, and otherwise the launch. */
static inline bool is_unordered(uint64_t earlier, uint64_t mine, uint64_t since)
{
    return earlier >= epoch ? earlier != mine : earlier >= since && earlier < block;
}

static inline void note_access(Stamps *word, Space space, size_t offset, Kind kind, uint64_t mine)
{
    uint64_t since = space == SPACE_SHARED ? block : launch;
    if (kind != STORE && word->written < (space == SPACE_SHARED ? block : BY_THE_HOST))
        trap("uninitialised read at %zu", offset);
    if (space == SPACE_READ_ONLY && word->written >= launch)
        trap("stale read at %zu, which this launch has written", offset);
    bool read_by_others = is_unordered(word->read, mine, since);
    if (is_unordered(word->written, mine, since) || (kind != LOAD && read_by_others))
        trap("race at %zu in %s memory", offset, space == SPACE_SHARED ? "shared" : "global");

    if (kind != LOAD)
        word->written = mine;
    else if (!read_by_others)
        word->read = mine;
    else if (word->read >= epoch)
        word->read = epoch + SEVERAL;
}

void *memory_access(Space space, uint64_t address, size_t bytes, Kind kind, unsigned thread)
{
    Region *region = space == SPACE_SHARED ? &shared : region_of(address, bytes);
    size_t offset = space == SPACE_SHARED ? (uint32_t)address : offset_of(address);
    check_bounds(region, offset, bytes);
    if (offset & (bytes - 1))
        trap("misaligned access to %zu bytes at %zu", bytes, offset);
    uint64_t mine = epoch + (kind == ATOMIC_MAX ? ATOMICS : thread);
    for (size_t w = offset / WORD; w < words_in(offset + bytes); w++)
        note_access(&region->stamps[w], space, offset, kind, mine);
    return region->bytes + offset;
}
