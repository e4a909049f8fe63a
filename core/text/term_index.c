#include "core/text/term_index.h"

#include <string.h>

#include "accel/host.h"

#define FEW_NUMBERS 48

/* At most half are in use. */
static size_t slots_for(size_t terms)
{
    return (size_t)1 << g_bit_storage(2 * MAX(terms, 1) - 1);
}

size_t term_index_memory(size_t terms)
{
    return slots_for(terms) * sizeof(TermSlot);
}

bool term_index_reserve(TermIndex *index, size_t terms, Fault *fault)
{
    size_t count = slots_for(terms);
    if (count <= index->mask + 1)
        return true;
    TermIndex larger = {host_allocate(count, sizeof(TermSlot)), count - 1};
    if (!larger.slots)
        return fault_no_memory(fault);
    memset(larger.slots, 0, count * sizeof(TermSlot));
    for (size_t at = 0; index->slots && at <= index->mask; at++)
        if (index->slots[at].hash)
            *term_index_slot(&larger, index->slots[at].hash) = index->slots[at];
    g_free(index->slots);
    *index = larger;
    return true;
}

void term_index_clear(TermIndex *index)
{
    g_free(index->slots);
    *index = (TermIndex){0};
}

static void sort_by_insertion(uint32_t *numbers, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        uint32_t number = numbers[next];
        size_t at = next;
        for (; at && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

static void sort_by_byte(const uint32_t *from, size_t count, unsigned shift, uint32_t *to)
{
    uint32_t place[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < count; i++)
        place[from[i] >> shift & UINT8_MAX]++;
    for (uint32_t byte = 0, before = 0; byte <= UINT8_MAX; byte++) {
        uint32_t these = place[byte];
        place[byte] = before;
        before += these;
    }
    for (size_t i = 0; i < count; i++)
        to[place[from[i] >> shift & UINT8_MAX]++] = from[i];
}

/* qsort() would take longer than all the rest of reading a text. The numbers have 24 bits. */
void sort_term_numbers(uint32_t *numbers, size_t count, uint32_t *spare)
{
    if (count <= FEW_NUMBERS) {
        sort_by_insertion(numbers, count);
        return;
    }
    sort_by_byte(numbers, count, 0, spare);
    sort_by_byte(spare, count, 8, numbers);
    sort_by_byte(numbers, count, 16, spare);
    memcpy(numbers, spare, count * sizeof *numbers);
}
