/* Packs active rows and keeps them on the card. When shrinking changes them, the next pass finds
 * no panel with its rows, and replaces the older one. */
#include <stdlib.h>
#include <string.h>

#include "accel/matrix.h"
#include "accel/xrt/device.h"

/* From so many rows a unit, a second launch costs less than the transfer that it hides. */
enum {
    OVERLAP_ROWS = 8192
};

static void put(const AccelData *data, char *packed, size_t word_stride, size_t slot, double value)
{
    size_t byte = slot * data->value_bytes;
    void *place = packed + byte / WORD_BYTES * word_stride + byte % WORD_BYTES;
    if (data->value_bytes == sizeof(float))
        *(float *)place = (float)value;
    else
        *(double *)place = value;
}

void pack_row(const AccelData *data, uint32_t row, char *packed, size_t word_stride)
{
    const AccelMatrix *x = &data->x;
    if (data->kernel.type == ACCEL_RBF)
        put(data, packed, word_stride, 0, row_norm(x, row));
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
        put(data, packed, word_stride, data->slot[entry.column], entry.value);
}

size_t panel_chunk_rows(size_t count, size_t unit_count)
{
    size_t share = divide_up(count, unit_count);
    size_t waves = share < OVERLAP_ROWS ? 1 : divide_up(share, CHUNK_ROWS) + (share <= CHUNK_ROWS);
    return divide_up(share, waves * GROUP_ROWS) * GROUP_ROWS;
}

size_t panel_rows_in_chunk(const Panel *panel, size_t chunk)
{
    return smaller(panel->chunk_rows, panel->count - chunk * panel->chunk_rows);
}

static bool send_chunk(const AccelData *data, Panel *panel, size_t chunk, AccelError *error)
{
    Card *card = &data->device->card;
    Buffer *buffer = &panel->chunks[chunk];
    const uint32_t *rows = panel->rows + chunk * panel->chunk_rows;
    size_t count = panel_rows_in_chunk(panel, chunk), groups = divide_up(count, GROUP_ROWS);
    size_t group_bytes = GROUP_ROWS * data->words * WORD_BYTES, size = groups * group_bytes;
    if (!buffer_reserve(card, buffer, &data->units[chunk % data->unit_count], size, error))
        return false;
    for (size_t r = 0; r < count; r++) {
        char *group = (char *)buffer->host + r / GROUP_ROWS * group_bytes;
        if (r % GROUP_ROWS == 0)
            memset(group, 0, group_bytes);
        pack_row(data, rows[r], group + r % GROUP_ROWS * WORD_BYTES, GROUP_ROWS * WORD_BYTES);
    }
    return buffer_send(card, buffer, size, error);
}

/* Keeps the panel's buffers, which are mostly large enough already. */
static bool add_chunk_slots(Panel *panel)
{
    if (panel->chunk_count <= panel->chunk_slots)
        return true;
    Buffer *chunks = reallocarray(panel->chunks, panel->chunk_count, sizeof *chunks);
    if (!chunks)
        return false;
    panel->chunks = chunks;
    while (panel->chunk_slots < panel->chunk_count)
        chunks[panel->chunk_slots++] = (Buffer){0};
    return true;
}

static bool fill(Panel *panel, const AccelProblem *problem, AccelError *error)
{
    const AccelData *data = problem->data;
    panel->data = NULL;
    panel->count = problem->active_count;
    panel->chunk_rows = panel_chunk_rows(panel->count, data->unit_count);
    panel->chunk_count = divide_up(panel->count, panel->chunk_rows);
    free(panel->rows);
    panel->rows = malloc(panel->count * sizeof *panel->rows);
    if (!panel->rows || !add_chunk_slots(panel))
        return accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    memcpy(panel->rows, problem->active_rows, panel->count * sizeof *panel->rows);
    for (size_t chunk = 0; chunk < panel->chunk_count; chunk++)
        if (!send_chunk(data, panel, chunk, error))
            return false;
    panel->data = data;
    return true;
}

static bool holds(const Panel *panel, const AccelProblem *problem)
{
    return panel->data == problem->data && panel->count == problem->active_count &&
           memcmp(panel->rows, problem->active_rows, panel->count * sizeof *panel->rows) == 0;
}

const Panel *panel_stage(const AccelProblem *problem, AccelError *error)
{
    Panel *panels = problem->data->device->panels;
    size_t chosen = 0;
    while (chosen < PANELS - 1 && !holds(&panels[chosen], problem))
        chosen++;
    Panel panel = panels[chosen];
    memmove(panels + 1, panels, chosen * sizeof *panels);
    panels[0] = panel;
    return holds(panels, problem) || fill(panels, problem, error) ? panels : NULL;
}

void panel_free(Card *card, Panel *panel)
{
    for (size_t chunk = 0; chunk < panel->chunk_slots; chunk++)
        buffer_free(card, &panel->chunks[chunk]);
    free(panel->chunks);
    free(panel->rows);
    *panel = (Panel){0};
}
