#include "accel/cpu/cpu.h"

bool row_list_fill(RowList *list, const uint32_t *rows, const uint32_t *picks, size_t count,
                   AccelError *error)
{
    Budget *budget = &list->data->device->budget;
    size_t line = line_words(list->data);
    list->count = list->packed = 0;
    list->postings.current = false;
    if (!buffer_reserve(&list->rows, budget, count, sizeof *rows, error) ||
        !buffer_zeros(&list->sums, budget, divide_up(count, line), line * sizeof(double), error))
        return false;
#pragma omp parallel for num_threads(threads_for_picks(list->data, count))
    for (size_t r = 0; r < count; r++) {
        size_t pick = picks ? picks[r] : r;
        ((uint32_t *)list->rows.bytes)[r] = rows ? rows[pick] : pick;
    }
    list->count = count;
    return true;
}

void row_list_clear(RowList *list)
{
    Buffer *buffers[] = {&list->rows,   &list->sums,           &list->tiles,
                         &list->panels, &list->postings.first, &list->postings.entries};
    for (size_t b = 0; b < sizeof buffers / sizeof *buffers; b++)
        buffer_release(buffers[b]);
    list->count = 0;
}
