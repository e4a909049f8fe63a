/* Runs the iterations of dual ascent. Q and the multipliers stay on the card, cut into parts that
 * go to the units in turn, so an iteration moves only a few rows' worth over the bus. */
#include <string.h>

#include "accel/xrt/device.h"

enum {
    PART_BYTES = 128 << 20, /* at most, which lasts a hundred times as long as starting a launch */
    PACK_ROWS = 16 * GROUP_ROWS, /* whose words stay in the cache while Q's columns go by */
};

typedef struct {
    Buffer q, multipliers;
    size_t groups;
} Part;

struct AccelAscent {
    Card *card;
    Unit *units;
    size_t unit_count; /* of those that have a part */
    size_t columns;
    size_t words; /* in a packed row */
    Buffer directions[MAX_UNITS], sums[MAX_UNITS];
    size_t part_count;
    Part parts[];
};

/* Q on the host, by columns, and its e. */
typedef struct {
    const double *q, *e;
    size_t rows, stride;
} Source;

static size_t group_bytes(const AccelAscent *ascent)
{
    return GROUP_ROWS * ascent->words * WORD_BYTES;
}

/* Where a row's value lies among packed groups. Slot 0 is its e, and slot 1 + j its column j. */
static size_t place_of(const AccelAscent *ascent, size_t row, size_t slot)
{
    size_t word = row / GROUP_ROWS * ascent->words + slot / DOUBLE_LANES;
    return (word * GROUP_ROWS + row % GROUP_ROWS) * DOUBLE_LANES + slot % DOUBLE_LANES;
}

static void pack(const AccelAscent *ascent, const Source *source, double *packed)
{
    for (size_t first = 0; first < source->rows; first += PACK_ROWS)
        for (size_t slot = 0; slot <= ascent->columns; slot++) {
            const double *from = slot ? source->q + (slot - 1) * source->stride : source->e;
            for (size_t row = first; row < smaller(first + PACK_ROWS, source->rows); row++)
                packed[place_of(ascent, row, slot)] = from[row];
        }
}

static bool send_part(AccelAscent *ascent, size_t p, const Source *source, AccelError *error)
{
    Card *card = ascent->card;
    Part *part = &ascent->parts[p];
    const Unit *unit = &ascent->units[p % ascent->unit_count];
    part->groups = divide_up(source->rows, GROUP_ROWS);
    size_t q_bytes = part->groups * group_bytes(ascent);
    size_t beta_bytes = part->groups * GROUP_ROWS * sizeof(double);
    if (!buffer_reserve(card, &part->q, unit, q_bytes, error) ||
        !buffer_reserve(card, &part->multipliers, unit, beta_bytes, error))
        return false;
    pack(ascent, source, memset(part->q.host, 0, q_bytes));
    memset(part->multipliers.host, 0, beta_bytes);
    return buffer_send(card, &part->q, q_bytes, error) &&
           buffer_send(card, &part->multipliers, beta_bytes, error);
}

static bool send_parts(AccelAscent *ascent, const Source *all, size_t part_rows, AccelError *error)
{
    for (size_t u = 0; u < ascent->unit_count; u++) {
        const Unit *unit = &ascent->units[u];
        if (!buffer_reserve(ascent->card, &ascent->directions[u], unit, ascent->words * WORD_BYTES,
                            error) ||
            !buffer_reserve(ascent->card, &ascent->sums[u], unit, group_bytes(ascent), error))
            return false;
    }
    for (size_t p = 0, first = 0; p < ascent->part_count; p++, first += part_rows) {
        Source some = {all->q + first, all->e + first, smaller(part_rows, all->rows - first),
                       all->stride};
        if (!send_part(ascent, p, &some, error))
            return false;
    }
    return true;
}

void ascent_unload(AccelAscent *ascent)
{
    for (size_t u = 0; u < ascent->unit_count; u++) {
        buffer_free(ascent->card, &ascent->directions[u]);
        buffer_free(ascent->card, &ascent->sums[u]);
    }
    for (Part *part = ascent->parts; part < ascent->parts + ascent->part_count; part++) {
        buffer_free(ascent->card, &part->q);
        buffer_free(ascent->card, &part->multipliers);
    }
    free(ascent);
}

AccelAscent *ascent_load(AccelDevice *device, const double *q, size_t rows, size_t columns,
                         size_t stride, const double *e, AccelError *error)
{
    Card *card = &device->card;
    size_t units = card->unit_count[KERNEL_ASCENT];
    if (units == 0 || columns > ASCENT_MAX_COLUMNS) {
        accel_fail(error, ACCEL_UNSUPPORTED, "the xclbin has no dual ascent for %zu columns",
                   columns);
        return NULL;
    }
    size_t words = divide_up(1 + columns, DOUBLE_LANES);
    size_t waves = divide_up(rows * words * WORD_BYTES, units * PART_BYTES);
    size_t part_rows = divide_up(rows, waves * units * GROUP_ROWS) * GROUP_ROWS;
    size_t parts = divide_up(rows, part_rows);
    AccelAscent *ascent = host_new(1, sizeof *ascent + parts * sizeof(Part), error);
    if (!ascent)
        return NULL;
    *ascent = (AccelAscent){.card = card,
                            .units = card->units[KERNEL_ASCENT],
                            .unit_count = smaller(units, parts),
                            .columns = columns,
                            .words = words,
                            .part_count = parts};
    device_empty(device);
    if (send_parts(ascent, &(Source){q, e, rows, stride}, part_rows, error))
        return ascent;
    ascent_unload(ascent);
    return NULL;
}

static bool send_direction(const AccelAscent *ascent, double step, const double *rw,
                           AccelError *error)
{
    size_t size = ascent->words * WORD_BYTES;
    for (size_t u = 0; u < ascent->unit_count; u++) {
        double *direction = memset(ascent->directions[u].host, 0, size);
        direction[0] = step;
        memcpy(direction + 1, rw, ascent->columns * sizeof *rw);
        if (!buffer_send(ascent->card, &ascent->directions[u], size, error))
            return false;
    }
    return true;
}

static bool start_part(const AccelAscent *ascent, const Part *part, size_t u, AccelError *error)
{
    const Buffer *buffers[ASCENT_BUFFERS] = {[ASCENT_Q] = &part->q,
                                             [ASCENT_MULTIPLIERS] = &part->multipliers,
                                             [ASCENT_DIRECTION] = &ascent->directions[u],
                                             [ASCENT_SUMS] = &ascent->sums[u]};
    const uint32_t scalars[ASCENT_SCALARS] = {
        [ASCENT_GROUPS] = part->groups, [ASCENT_WORDS] = ascent->words};
    return unit_start(ascent->card, &ascent->units[u], buffers, scalars,
                      part->groups * GROUP_ROWS * ascent->words, error);
}

static bool collect_part(const AccelAscent *ascent, size_t u, double *head, AccelError *error)
{
    if (!unit_wait(ascent->card, &ascent->units[u], error) ||
        !buffer_fetch(ascent->card, &ascent->sums[u], group_bytes(ascent), error))
        return false;
    const double *sums = ascent->sums[u].host;
    for (size_t row = 0; row < GROUP_ROWS; row++)
        for (size_t j = 0; j < ascent->columns; j++)
            head[j] += sums[place_of(ascent, row, 1 + j)];
    return true;
}

bool ascent_sweep(AccelAscent *ascent, double step, const double *rw, double *head,
                  AccelError *error)
{
    if (!send_direction(ascent, step, rw, error))
        return false;
    memset(head, 0, ascent->columns * sizeof *head);
    for (size_t first = 0; first < ascent->part_count; first += ascent->unit_count) {
        size_t units = smaller(ascent->unit_count, ascent->part_count - first);
        for (size_t u = 0; u < units; u++)
            if (!start_part(ascent, &ascent->parts[first + u], u, error))
                return false;
        for (size_t u = 0; u < units; u++)
            if (!collect_part(ascent, u, head, error))
                return false;
    }
    return true;
}
