/* A second pass, for the columns whose counts do not settle what they are. What it learns does not
 * depend on the order of the rows. */
#include "core/data/table/identifier.h"

#include <string.h>

#include "core/data/table/sweep.h"

#define SAMPLED_CELLS 1024
#define DISTINCT_SHARE 0.98 /* a few rows may have been entered twice */
#define TEXT_COPIES 4       /* its key, and the description as JSON, as text and as JSON again */
#define GOLDEN_RATIO_32 0x9e3779b9U

/* A sample of cells, chosen by their hash, so that it holds all repeats of a value or none. */
typedef struct {
    GHashTable *values; /* NULL if the column is not sampled */
    uint32_t greatest_hash;
    uint64_t cells;
    Sweep *sweep; /* or NULL */
} ValueSample;

static void start_sample(ValueSample *sample, uint64_t cells)
{
    sample->values = g_hash_table_new(g_str_hash, g_str_equal);
    sample->greatest_hash = UINT32_MAX / (cells / SAMPLED_CELLS + 1);
}

static void sample_cell(ValueSample *sample, const char *cell)
{
    if (g_str_hash(cell) * GOLDEN_RATIO_32 > sample->greatest_hash)
        return;
    sample->cells++;
    if (g_hash_table_size(sample->values) < 4 * SAMPLED_CELLS)
        g_hash_table_add(sample->values, (void *)cell);
}

static bool is_distinct(const ValueSample *sample)
{
    return sample->cells && g_hash_table_size(sample->values) >= DISTINCT_SHARE * sample->cells;
}

static bool may_be_category(const Column *column)
{
    const CellCounts *counts = &column->counts;
    if (column->type != TYPE_UNKNOWN)
        return column->type == TYPE_CATEGORY;
    return counts->words || counts->codes || !counts->numbers || column_is_named_as_id(column) ||
           column_is_named_as_postcode(column);
}

size_t catalogued_memory(const char *text)
{
    return DICTIONARY_TEXT_MEMORY + TEXT_COPIES * strlen(text);
}

/* Returns how many texts the column's dictionaries grew by. */
static size_t collect_text(const Sheet *sheet, Column *column, const char *cell, const char *padded)
{
    bool missing = cell_is_missing(cell, &sheet->options.missing);
    Dictionary *dictionary = missing ? column->gaps : column->dictionary;
    size_t most = column->role == ROLE_LABEL ? TABLE_MAX_LABELS : TABLE_MAX_CATEGORIES;
    size_t before = dictionary_size(dictionary);
    size_t entry =
        strlen(cell) > LABEL_MAX_BYTES ? DICTIONARY_ABSENT : dictionary_add(dictionary, cell, most);
    if (entry == DICTIONARY_ABSENT)
        column->overflowed |= !missing;
    else if (*padded)
        dictionary_add_padded(dictionary, entry, padded);
    return dictionary_size(dictionary) - before;
}

typedef struct {
    Sheet *sheet;
    ValueSample *samples; /* for each column */
    const char **padded;  /* likewise, of the row at hand */
    size_t texts;
    const Column *target; /* the label, if it is a number */
} Cataloguer;

static bool collect_row(void *context, const SheetRow *row, Fault *fault)
{
    Cataloguer *cataloguer = context;
    Sheet *sheet = cataloguer->sheet;
    const Column *target = cataloguer->target;
    record_split_padded(&row->record, cataloguer->padded, sheet->width);
    for (size_t c = 0; row->fits && c < sheet->width; c++) {
        Column *column = &sheet->columns[c];
        const char *cell = row->cells[c];
        size_t added = column->dictionary && !column->overflowed
                           ? collect_text(sheet, column, cell, cataloguer->padded[c])
                           : 0;
        cataloguer->texts += added;
        if (added && !memory_ask(sheet->memory, added * catalogued_memory(cell), fault))
            return false;
        ValueSample *sample = &cataloguer->samples[c];
        if (!sample->values || cell_is_missing(cell, &sheet->options.missing))
            continue;
        sample_cell(sample, cell);
        if (sample->sweep)
            sweep_add(sample->sweep, cell, target, row->cells[target - sheet->columns]);
    }
    return cataloguer->texts < TABLE_MAX_ENTRIES ||
           fault_set(fault, ERR_TOO_MANY_CATEGORIES,
                     "the table is past the limit of %d distinct texts", TABLE_MAX_ENTRIES);
}

static const Column *numeric_label(const Sheet *sheet)
{
    for (const Column *column = sheet->columns; column < sheet->columns + sheet->width; column++)
        if (column->role == ROLE_LABEL && !may_be_category(column))
            return column;
    return NULL;
}

bool sheet_catalogue(Sheet *sheet, Fault *fault)
{
    g_autofree ValueSample *samples = g_new0(ValueSample, sheet->width);
    const Column *target = numeric_label(sheet);
    bool needed = false;
    for (size_t c = 0; c < sheet->width; c++) {
        Column *column = &sheet->columns[c];
        if (may_be_category(column)) {
            column->dictionary = dictionary_new(sheet->options.keep_case);
            column->gaps = dictionary_new(false);
        }
        if (column->type == TYPE_UNKNOWN && column_may_number_rows(sheet, column))
            start_sample(&samples[c], column->counts.numbers);
        if (samples[c].values && target && column_may_be_swept(column))
            samples[c].sweep = sweep_new(&column->counts);
        needed |= column->dictionary || samples[c].values;
    }

    g_autofree const char **padded = g_new(const char *, sheet->width);
    Cataloguer cataloguer = {sheet, samples, .padded = padded, .target = target};
    bool read = !needed || sheet_visit_rows(sheet, collect_row, &cataloguer, fault);
    for (size_t c = 0; c < sheet->width; c++) {
        Column *column = &sheet->columns[c];
        if (column->dictionary) {
            dictionary_sort(column->dictionary);
            dictionary_sort(column->gaps);
        }
        column->distinct =
            is_distinct(&samples[c]) && !(samples[c].sweep && sweep_moves_label(samples[c].sweep));
        g_free(samples[c].sweep);
        g_clear_pointer(&samples[c].values, g_hash_table_unref);
    }
    return read;
}
