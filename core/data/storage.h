/* How a dataset is held: a summary and some arrays, in memory or in one file. docs/datasets.md
 * gives the file's layout. */
#pragma once

#include "core/data/options.h"
#include "core/data/spool.h"

/* In the file's order. The largest is first, and is written in place as it arrives. */
typedef enum {
    SECTION_VALUE,
    SECTION_COLUMN,
    SECTION_START,
    SECTION_LABEL,
    SECTION_WEIGHT,
    SECTION_ID,
    SECTION_CELL, /* a table's grid */
    SECTION_GROUP,
    SECTION_TIME,
    SECTION_PIECE, /* in an outline, the file of the rows that were appended */
    SECTION_CLASS,
    SECTION_NAME,  /* each text label, ending in a NUL */
    SECTION_TABLE, /* JSON */
    SECTION_OUTLINE,
    SECTION_COUNT,
} Section;

/* The Dataset's fields of the same names, in fixed widths and without padding. */
typedef struct {
    uint64_t rows;
    uint64_t features;
    uint64_t upload_bytes;
    double variance;
    ColumnSpread widest, narrowest;
    char sha256[64];
    uint32_t format;
    uint8_t labels;
    uint8_t base;
    uint8_t positional;
    uint8_t dense;
} Summary;

/* What an appended dataset's file has in place of the sections of its rows. */
typedef struct {
    char earlier[256]; /* the name of the file that it was appended to */
    uint64_t nonzeros;
    uint64_t sizes[SECTION_PIECE]; /* of those sections, once the pieces are joined */
} Outline;

/* The options outlive the sections. */
void sections_init(Spool sections[SECTION_COUNT], const DatasetOptions *options);

Dataset *dataset_ref(const Dataset *dataset);
GBytes *dataset_cells(const Dataset *dataset);
/* For a dataset that was read from another's cells, and has no copy of them. */
void dataset_share_cells(Dataset *dataset, const Dataset *source);

/* Takes what the sections hold. They still need clearing. `schema` is what a table was read for. */
Dataset *dataset_from_sections(const Summary *summary, Spool sections[SECTION_COUNT],
                               const Table *schema, Fault *fault);
/* The outline of `whole`, which is the dataset in the file `earlier` and then `piece`. */
Dataset *dataset_outline(const Dataset *whole, const char *earlier, const Dataset *piece,
                         const DatasetOptions *options, Fault *fault);
/* Marks `whole` as the rows of that outline, and spares it gathering their statistics again. */
void dataset_fill_outline(Dataset *whole, const Dataset *outline);

/* The two steps of dataset_open_within(). */
GBytes *dataset_file_map(const char *path, Fault *fault);
Dataset *dataset_from_file(GBytes *file, const Allowance *memory, Fault *fault);
