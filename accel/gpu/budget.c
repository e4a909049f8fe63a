#include "accel/gpu/budget.h"
#include "accel/sizes.h"

#include <string.h>

static const double MIB = 1 << 20;

static Buffer take_spare(Budget *budget, size_t s)
{
    Buffer spare = budget->spares[s];
    budget->spare_count--;
    memmove(&budget->spares[s], &budget->spares[s + 1], (budget->spare_count - s) * sizeof spare);
    return spare;
}

static void give_back(Budget *budget, Buffer buffer)
{
    if (buffer.memory)
        driver_free(budget->driver, buffer.memory);
    budget->unspent += buffer.bytes;
}

static void drop_values(Budget *budget)
{
    give_back(budget, budget->values);
    budget->values = (Buffer){0};
}

/* Returns false if nothing is left that could make way. */
static bool make_way(Budget *budget)
{
    if (budget->spare_count)
        give_back(budget, take_spare(budget, 0));
    else if (budget->values.memory && !budget->pinned)
        drop_values(budget);
    else
        return false;
    return true;
}

void budget_clear(Budget *budget)
{
    while (make_way(budget))
        continue;
}

static uint64_t room_with(const Budget *budget, bool values)
{
    uint64_t room = budget->unspent + (values ? budget->values.bytes : 0);
    for (size_t s = 0; s < budget->spare_count; s++)
        room += budget->spares[s].bytes;
    return room;
}

uint64_t budget_share(const Budget *budget, uint64_t wanted, unsigned parts)
{
    return smaller(wanted, smaller(room_with(budget, !budget->pinned) / parts, budget->largest));
}

/* The rest is for what rounds need while the values are pinned. */
uint64_t budget_for_values(const Budget *budget)
{
    return smaller(room_with(budget, true) / 8 * 7, budget->largest);
}

static bool is_affordable(const Budget *budget, uint64_t bytes, AccelError *error)
{
    uint64_t room = room_with(budget, !budget->pinned);
    if (bytes > room)
        return accel_fail(error, ACCEL_TOO_LARGE,
                          "the job needs %.1f MiB more of device memory, and %.1f of %.1f are left",
                          (double)bytes / MIB, (double)room / MIB, (double)budget->total / MIB);
    return bytes <= budget->largest ||
           accel_fail(error, ACCEL_TOO_LARGE,
                      "the job needs %.1f MiB of device memory in one piece, and the driver "
                      "allows %.1f",
                      (double)bytes / MIB, (double)budget->largest / MIB);
}

/* The driver may refuse what the budget allows, since other programs take memory too. */
static bool allocate(Budget *budget, Buffer *buffer, uint64_t bytes, AccelError *error)
{
    if (!is_affordable(budget, bytes, error))
        return false;
    while (bytes > budget->unspent)
        make_way(budget);
    Memory memory;
    while (!driver_allocate(budget->driver, bytes, &memory, error))
        if (error->status != ACCEL_TOO_LARGE || !make_way(budget))
            return false;
    *buffer = (Buffer){memory, bytes};
    budget->unspent -= bytes;
    budget->allocations++;
    return true;
}

bool budget_renew_values(Budget *budget, uint64_t least, uint64_t wanted, AccelError *error)
{
    uint64_t most = larger(budget_for_values(budget), least);
    uint64_t slack = most / 16, held = budget->values.bytes;
    if (held >= larger(least, smaller(wanted, most - slack)) && held <= most + slack)
        return true;
    drop_values(budget);
    /* The next fit may have a few more rows. */
    for (uint64_t bytes = smaller(wanted + wanted / 4, most);; bytes = larger(bytes / 2, least)) {
        if (allocate(budget, &budget->values, larger(bytes, 1), error))
            return true;
        if (bytes == least || error->status != ACCEL_TOO_LARGE)
            return false;
    }
}

bool buffer_new(Budget *budget, Buffer *buffer, uint64_t bytes, AccelError *error)
{
    bytes = larger(bytes, 1);
    uint64_t least_waste = smaller(bytes, room_with(budget, false) / 64) + 1;
    size_t best = MOST_SPARES;
    for (size_t s = 0; s < budget->spare_count; s++) {
        if (budget->spares[s].bytes >= bytes && budget->spares[s].bytes - bytes < least_waste) {
            least_waste = budget->spares[s].bytes - bytes;
            best = s;
        }
    }
    if (best == MOST_SPARES)
        return allocate(budget, buffer, bytes, error);
    *buffer = take_spare(budget, best);
    return true;
}

bool buffer_new_copy(Budget *budget, Buffer *buffer, const void *source, size_t bytes,
                     AccelError *error)
{
    return buffer_new(budget, buffer, bytes, error) &&
           buffer_write(budget, *buffer, 0, source, bytes, error);
}

bool buffer_zero(Budget *budget, Buffer buffer, AccelError *error)
{
    return driver_zero(budget->driver, buffer.memory, buffer.bytes, error);
}

bool buffer_write(Budget *budget, Buffer buffer, size_t offset, const void *source, size_t bytes,
                  AccelError *error)
{
    return !bytes || driver_write(budget->driver, buffer.memory, offset, source, bytes, error);
}

bool buffer_read(Budget *budget, Buffer buffer, size_t offset, void *destination, size_t bytes,
                 AccelError *error)
{
    return !bytes || driver_read(budget->driver, buffer.memory, offset, destination, bytes, error);
}

/* Commands run in order, so a spare may be handed out while a queued kernel still uses it. */
void buffer_free(Budget *budget, Buffer *buffer)
{
    if (!buffer->memory)
        return;
    if (budget->spare_count == MOST_SPARES)
        give_back(budget, take_spare(budget, 0));
    budget->spares[budget->spare_count++] = *buffer;
    *buffer = (Buffer){0};
}
