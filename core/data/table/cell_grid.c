#include "core/data/table/cell_grid.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/data/class_counter.h"
#include "core/data/diagnostic.h"
#include "core/data/table.h"

#define RESIDENT_BYTES (8 << 20)

typedef struct {
    uint64_t line;
    uint16_t count;
    uint16_t has_padding;
    uint32_t size;
} Prefix;

static bool is_padding(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return character < 0x80 ? g_ascii_isspace(character)
                            : g_unichar_isspace(character) || character == 0xfeff;
}

void trim_padding(const char **begin, const char **end)
{
    if (*begin < *end && g_ascii_isgraph(**begin) && g_ascii_isgraph((*end)[-1]))
        return; /* most cells, which then need no decoding */
    while (*begin < *end && is_padding(*begin))
        *begin = g_utf8_next_char(*begin);
    while (*begin < *end && is_padding(g_utf8_prev_char(*end)))
        *end = g_utf8_prev_char(*end);
}

CellGridWriter cell_grid_writer(Spool *spool)
{
    return (CellGridWriter){spool, .cells = g_string_new(NULL), .padded = g_string_new(NULL)};
}

bool cell_grid_add_cell(CellGridWriter *writer, const char *begin, const char *end, Fault *fault)
{
    if (!g_utf8_validate_len(begin, end - begin, NULL)) {
        fault_set(fault, ERR_NOT_TEXT, "%s is not UTF-8 text", quote(begin, end).text);
        return fault_advise(fault, "Save the file as UTF-8, or name its encoding, as in "
                                   "charset=windows-1252.");
    }
    const char *written = begin;
    ptrdiff_t written_size = end - begin;
    trim_padding(&begin, &end);

    if (++writer->count > TABLE_MAX_COLUMNS)
        return fault_set(fault, ERR_TOO_MANY_COLUMNS, "the row is past the limit of %d columns",
                         TABLE_MAX_COLUMNS);
    if (writer->cells->len + (end - begin) > RECORD_MAX_BYTES)
        return fault_set(fault, ERR_ROW_TOO_LONG, "the row is past the limit of %d MiB",
                         RECORD_MAX_BYTES >> 20);
    g_string_append_len(writer->cells, begin, end - begin);
    g_string_append_c(writer->cells, '\0');
    writer->filled |= begin < end;

    if (written_size > end - begin && written_size <= LABEL_MAX_BYTES) { /* it may be a category */
        g_string_append_len(writer->padded, written, written_size);
        writer->has_padding = true;
    }
    g_string_append_c(writer->padded, '\0');
    return true;
}

void cell_grid_drop_record(CellGridWriter *writer)
{
    g_string_truncate(writer->cells, 0);
    g_string_truncate(writer->padded, 0);
    writer->count = 0;
    writer->filled = writer->has_padding = false;
}

static bool append_record(Spool *spool, Prefix prefix, const GString *cells, Fault *fault)
{
    prefix.size = cells->len;
    return spool_append(spool, &prefix, sizeof prefix, fault) &&
           (!prefix.size || spool_append(spool, cells->str, prefix.size, fault));
}

bool cell_grid_end_record(CellGridWriter *writer, uint64_t line, Fault *fault)
{
    Prefix prefix = {line, writer->count, .has_padding = writer->has_padding};
    bool kept =
        append_record(writer->spool, prefix, writer->cells, fault) &&
        (!prefix.has_padding || append_record(writer->spool, prefix, writer->padded, fault));
    cell_grid_drop_record(writer);
    return kept;
}

void cell_grid_writer_clear(CellGridWriter *writer)
{
    g_string_free(writer->cells, true);
    g_string_free(writer->padded, true);
}

CellGrid cell_grid_over(GBytes *bytes, bool mapped)
{
    size_t size;
    const char *begin = g_bytes_get_data(bytes, &size);
    return size ? (CellGrid){begin, begin + size, mapped ? begin : NULL} : (CellGrid){0};
}

/* Keeps the process's resident memory from growing with the file. */
static void release_pages(CellGrid *grid)
{
    const char *page = grid->resident - (uintptr_t)grid->resident % getpagesize();
    madvise((void *)page, grid->at - page, MADV_DONTNEED);
    grid->resident = grid->at;
}

/* Steps past one record, and returns its cells. */
static const char *take_record(CellGrid *grid, Prefix *prefix)
{
    memcpy(prefix, grid->at, sizeof *prefix);
    const char *cells = grid->at + sizeof *prefix;
    grid->at = cells + prefix->size;
    return cells;
}

bool cell_grid_next(CellGrid *grid, Record *record)
{
    if (grid->resident && (grid->at == grid->end || grid->at - grid->resident > RESIDENT_BYTES))
        release_pages(grid);
    if (grid->at == grid->end)
        return false;
    Prefix prefix;
    const char *cells = take_record(grid, &prefix);
    *record = (Record){prefix.line, prefix.count, cells, prefix.size, NULL};
    if (prefix.has_padding)
        record->padded = take_record(grid, &prefix);
    return true;
}

size_t record_split(const Record *record, const char **cells, size_t width)
{
    size_t span = 0;
    const char *cell = record->cells;
    for (size_t c = 0; c < record->count; c++, cell += strlen(cell) + 1) {
        if (c < width)
            cells[c] = cell;
        if (*cell)
            span = c + 1;
    }
    for (size_t c = record->count; c < width; c++)
        cells[c] = "";
    return span;
}

void record_split_padded(const Record *record, const char **cells, size_t width)
{
    record_split(&(Record){.count = record->padded ? record->count : 0, .cells = record->padded},
                 cells, width);
}

bool records_equal(const Record *a, const Record *b)
{
    return a->size == b->size && memcmp(a->cells, b->cells, a->size) == 0;
}
