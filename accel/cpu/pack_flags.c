#include "accel/cpu/pack_flags.h"

#include <string.h>

#include "accel/cpu/scan.h"

typedef struct {
    uint32_t count;
    float term;
    uint32_t offset[];
} FlagPanel;

static uint32_t line_offset(size_t word)
{
    return LINE_BYTES + word * FLAG_LINE_BYTES;
}

static void encode(const AccelData *data, uint32_t row, FlagPanel *panel)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    uint32_t count = 0;
    for (RowEntry entry = row_entries(&x, row); next_entry(&entry);)
        panel->offset[count++] = line_offset(feature[entry.column]);
    panel->count = count;
    panel->term = (float)curve_term(&data->shape.curve, count);
    while (count % FLAGS_AT_ONCE)
        panel->offset[count++] = line_offset(data->shape.words);
}

static FlagPanel *encoded_row(const AccelData *data, size_t row)
{
    return (FlagPanel *)((char *)data->encoded.bytes + row * data->shape.panel_bytes);
}

static void pack_flag_panel(const AccelData *data, const uint32_t *vectors, size_t count,
                            void *panel)
{
    (void)count;
    if (data->encoded.bytes)
        memcpy(panel, encoded_row(data, *vectors), data->shape.panel_bytes);
    else
        encode(data, *vectors, panel);
}

static void pack_flag_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    memset(tile, 0, data->shape.tile_bytes);
    for (size_t r = 0; r < count; r++) {
        union {
            FlagPanel panel;
            uint32_t room[2 + LARGEST_INTEGER + FLAGS_AT_ONCE];
        } row;
        pack_flag_panel(data, rows + r, 1, &row);
        ((float *)tile)[r] = row.panel.term;
        uint8_t *flags = (uint8_t *)tile + flag_byte(r);
        for (size_t i = 0; i < row.panel.count; i++)
            flags[row.panel.offset[i]] = 1;
    }
}

size_t flag_panel_bytes(size_t longest_row)
{
    size_t bytes = offsetof(FlagPanel, offset) +
                   divide_up(longest_row, FLAGS_AT_ONCE) * FLAGS_AT_ONCE * sizeof(uint32_t);
    /* Where rows may be long, most are far shorter, and then lie in one cache line. */
    return bytes > SHORT_ROW_BYTES ? (divide_up(bytes, 64) | 1) * 64 : bytes;
}

bool pack_flags_plan(AccelData *data, size_t longest_row, AccelError *error)
{
    TileShape *shape = &data->shape;
    shape->tile_bytes = line_offset(shape->words + 1);
    shape->panel_bytes = flag_panel_bytes(longest_row);
    data->pack_tile = pack_flag_tile;
    data->pack_panel = pack_flag_panel;
    if (shape->panel_bytes > SHORT_ROW_BYTES)
        return true;
    if (!buffer_reserve(&data->encoded, &data->device->budget, data->x.rows, shape->panel_bytes,
                        error))
        return false;
#pragma omp parallel for num_threads(threads_for(data, (double)matrix_length(&data->x)))
    for (size_t r = 0; r < data->x.rows; r++)
        encode(data, r, encoded_row(data, r));
    return true;
}
