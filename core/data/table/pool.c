/* Two more passes, for columns with too many texts to list them all, such as postcodes. The first
 * estimates how many there are. If they repeat, the second collects them, and the rare ones are
 * then dropped. */
#include "core/data/table/prose.h"

#include <math.h>
#include <string.h>

#include "core/data/hash.h"
#include "core/data/table/dates.h"

#define MOST_BITS (1 << 21)
#define WORDS_OF_A_TEXT 2 /* on average; "New York" is a category among "Boston" and "Leeds" */

/* Linear counting (Whang, Vander-Zanden and Taylor, 1990): each text sets a bit by its hash. */
typedef struct {
    Column *column;
    uint8_t *bitmap;
    size_t bits_set;
    bool has_long_cell;
} Candidate;

typedef struct {
    const Sheet *sheet;
    Candidate *candidates;
    size_t count;
    size_t bits;
} Pooler;

/* NULL if it is missing. */
static const char *cell_of(const Sheet *sheet, const SheetRow *row, const Column *column)
{
    const char *cell = row->cells[column - sheet->columns];
    return row->fits && !cell_is_missing(cell, &sheet->options.missing) ? cell : NULL;
}

static bool count_row(void *context, const SheetRow *row, Fault *fault G_GNUC_UNUSED)
{
    Pooler *pooler = context;
    for (Candidate *next = pooler->candidates; next < pooler->candidates + pooler->count; next++) {
        const char *cell = cell_of(pooler->sheet, row, next->column);
        if (!cell)
            continue;
        size_t bit = hash_text(cell) % pooler->bits;
        next->bits_set += !(next->bitmap[bit / CHAR_BIT] >> bit % CHAR_BIT & 1);
        next->bitmap[bit / CHAR_BIT] |= 1 << bit % CHAR_BIT;
        next->has_long_cell |= strnlen(cell, LABEL_MAX_BYTES + 1) > LABEL_MAX_BYTES;
    }
    return true;
}

static bool wants_categories(const Column *column)
{
    const CellCounts *counts = &column->counts;
    uint64_t filled = counts->numbers + counts->words;
    return column->forced ||
           (2 * column->estimated_texts <= filled && !column_holds_dates(column) &&
            !column_has_words(column, WORDS_OF_A_TEXT));
}

/* Keeps the candidates that are to be collected, as long as there is room for their texts. */
static void choose_columns(Pooler *pooler)
{
    size_t chosen = 0, room = TABLE_MAX_POOLED;
    for (size_t c = 0; c < pooler->count; c++) {
        Candidate *candidate = &pooler->candidates[c];
        Column *column = candidate->column;
        double bits = (double)pooler->bits, clear = bits - (double)candidate->bits_set;
        column->estimated_texts = (uint64_t)(bits * log(bits / fmax(clear, 1)));
        if (candidate->has_long_cell || column->estimated_texts > room || !wants_categories(column))
            continue;
        room -= column->estimated_texts;
        dictionary_free(column->dictionary);
        column->dictionary = dictionary_new(pooler->sheet->options.keep_case);
        pooler->candidates[chosen++].column = column;
    }
    pooler->count = chosen;
}

static bool collect_row(void *context, const SheetRow *row, Fault *fault)
{
    const Pooler *pooler = context;
    for (size_t c = 0; c < pooler->count; c++) {
        const Column *column = pooler->candidates[c].column;
        const char *cell = cell_of(pooler->sheet, row, column);
        size_t before = dictionary_size(column->dictionary);
        if (cell)
            dictionary_add(column->dictionary, cell, 2 * column->estimated_texts);
        if (dictionary_size(column->dictionary) > before &&
            !memory_ask(pooler->sheet->memory, catalogued_memory(cell), fault))
            return false;
    }
    return true;
}

static void drop_rare_texts(Column *column)
{
    column->rare_texts = dictionary_drop_rare(column->dictionary, TABLE_LEAST_REPEATS);
    column->pooled = dictionary_count(column->dictionary) > 0;
    column->overflowed = !column->pooled;
    dictionary_sort(column->dictionary);
}

bool sheet_pool(Sheet *sheet, Fault *fault)
{
    g_autofree Candidate *candidates = g_new0(Candidate, sheet->width);
    size_t bytes = MIN(sheet->rows, MOST_BITS / CHAR_BIT);
    Pooler pooler = {sheet, candidates, .bits = bytes * CHAR_BIT};
    for (Column *column = sheet->columns; column < sheet->columns + sheet->width; column++)
        if (column->overflowed && column->role == ROLE_FEATURE && !column->distinct &&
            (column->forced || !column_is_quantity(column)))
            candidates[pooler.count++].column = column;
    if (!pooler.count)
        return true;
    if (!memory_ask(sheet->memory, pooler.count * bytes, fault))
        return false;
    g_autofree uint8_t *bitmaps = g_malloc0_n(pooler.count, bytes);
    for (size_t c = 0; c < pooler.count; c++)
        candidates[c].bitmap = bitmaps + c * bytes;
    if (!sheet_visit_rows(sheet, count_row, &pooler, fault))
        return false;

    choose_columns(&pooler);
    if (pooler.count && !sheet_visit_rows(sheet, collect_row, &pooler, fault))
        return false;
    for (size_t c = 0; c < pooler.count; c++)
        drop_rare_texts(candidates[c].column);
    return true;
}
