/* A table's cells as text, before anything is made of them. Each record is its line, its number
 * of cells and their size, and then the cells, trimmed, each ending in a NUL. If any had padding,
 * a second record follows, which has those cells as they were written and the others empty. */
#pragma once

#include "core/data/spool.h"

#define CELL_MAX_BYTES (1 << 20)
#define RECORD_MAX_BYTES (16 << 20)
#define RECORD_COPIES 5 /* that are in memory while it is written, with room to grow */

typedef struct {
    Spool *spool;
    GString *cells;  /* of the record in progress */
    GString *padded; /* its second record */
    uint32_t count;
    bool filled;
    bool has_padding;
} CellGridWriter;

/* Moves the ends of UTF-8 text past any spaces. */
void trim_padding(const char **begin, const char **end);

CellGridWriter cell_grid_writer(Spool *spool);
/* Trims the cell, which must be UTF-8. */
MUST_CHECK bool cell_grid_add_cell(CellGridWriter *writer, const char *begin, const char *end,
                                   Fault *fault);
MUST_CHECK bool cell_grid_end_record(CellGridWriter *writer, uint64_t line, Fault *fault);
/* Forgets the record in progress. */
void cell_grid_drop_record(CellGridWriter *writer);
void cell_grid_writer_clear(CellGridWriter *writer);

/* What is left to read. */
typedef struct {
    const char *at;
    const char *end;
    const char *resident; /* in a mapped file, the start of the pages not yet released; else NULL */
} CellGrid;

typedef struct {
    uint64_t line; /* for JSON, the record's place from 0 */
    size_t count;
    const char *cells;
    size_t size;
    const char *padded; /* the second record's cells, or NULL */
} Record;

CellGrid cell_grid_over(GBytes *bytes, bool mapped);
/* False at the end. Earlier records stay readable. */
bool cell_grid_next(CellGrid *grid, Record *record);
/* Fills `cells` with so many of the record's, adding empty ones if need be. Returns how many
 * there are up to the last that is not empty, even beyond `width`. */
size_t record_split(const Record *record, const char **cells, size_t width);
/* Likewise, with the cells that had padding as they were written, and the others empty. */
void record_split_padded(const Record *record, const char **cells, size_t width);
bool records_equal(const Record *a, const Record *b);
