/* exact_sum(), compiled for each instruction set. */
#include "core/gram/exact.h"

#include "accel/simd/functions.h"
#include "core/gram/weigh.h"

enum {
    STRIP_VECS = SIMD_BYTES == 64 ? 4 : 2,
    VECTORS_AT_ONCE = 256, /* with a single row */
};

/* Some consecutive vectors on their way through the panel. */
typedef struct {
    /* Unless a norm is large, an RBF's measures are scaled into the levels of decay(). No digits
     * then cancel, and no level lies past the table's end. */
    bool levels;
    Line values[EXACT_BLOCK];  /* measures or levels; later kernel values */
    double terms[EXACT_BLOCK]; /* what their norms add to those */
    size_t rows[EXACT_BLOCK];  /* the last vector fills a short block */
    size_t count;
    const Vec *row_terms; /* what the rows' norms add */
    const Line *lines;
} Block;

static const double NEGLIGIBLE_EXPONENT = -64;

/* Rounding does not show in a kernel value that is all but zero anyway. */
static bool cancels_visibly(const ExactPanel *panel, double norm, double measure)
{
    double rounding = 1e-12 * (norm + panel->largest_norm);
    return !((measure + rounding) * panel->curve.scale < NEGLIGIBLE_EXPONENT);
}

SPECIALISED double largest_of(const Vec values[LINE_VECS])
{
    Vec largest = values[0];
    UNROLLED
    for (size_t k = 1; k < LINE_VECS; k++)
        largest = vec_max(largest, values[k]);
    return vec_largest(largest);
}

SPECIALISED void measure_entries(Block *block, const ExactPanel *panel, AccelMatrix x, size_t used)
{
    const Line *lines = block->lines;
    const uint32_t *line_of = panel->line_of;
    for (size_t v = 0; v < block->count; v++) {
        Line sums;
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            sums[k] = block->terms[v] + block->row_terms[k];
        uint64_t start = row_start(&x, block->rows[v]), end = row_start(&x, block->rows[v] + 1);
        for (uint64_t at = start; at < end; at++) {
            size_t column = matrix_is_dense(&x) ? x.first_column + at - start : x.column[at];
            const Vec *line = lines[line_of[column]];
            UNROLLED
            for (size_t k = 0; k < used; k++)
                sums[k] += stored_value(&x, at) * line[k];
        }
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            block->values[v][k] = sums[k];
    }
}

/* The usual form of sparse rows gets loops of its own, for a full panel and for a few rows. */
APART static void measure_sparse(Block *block, const ExactPanel *panel, const AccelMatrix *x)
{
    const AccelMatrix usual = {.start = x->start, .column = x->column, .value = x->value};
    if (matrix_is_dense(x) || x->value32)
        measure_entries(block, panel, *x, LINE_VECS);
    else if (panel->count > LINE_VECS / 4 * LANES)
        measure_entries(block, panel, usual, LINE_VECS);
    else
        measure_entries(block, panel, usual, LINE_VECS / 4);
}

static const double *unpack(const AccelMatrix *x, size_t row, size_t column, double *room)
{
    row_to_doubles(x, row, column, x->columns - column, room);
    return room;
}

/* Points at each vector's values from one column on, which it returns. They are read in place if
 * they are stored as doubles without gaps, and else are unpacked into `room`. */
static size_t find_values(const Block *block, AccelMatrix x, double *room,
                          const double *values[EXACT_BLOCK])
{
    if (matrix_is_dense(&x) && !x.value32) {
        for (size_t v = 0; v < EXACT_BLOCK; v++)
            values[v] = dense_row(&x, block->rows[v]);
        return x.first_column;
    }
    size_t column = x.columns;
    for (size_t v = 0; v < EXACT_BLOCK; v++)
        column = smaller(column, row_first_column(&x, block->rows[v]));
    size_t width = x.columns - column;
    for (size_t v = 0; v < EXACT_BLOCK; v++)
        values[v] = !x.value32 && row_length(&x, block->rows[v]) == width
                        ? x.value + row_start(&x, block->rows[v])
                        : unpack(&x, block->rows[v], column, room + v * width);
    return column;
}

/* What every strip needs of a group of vectors. It stays in registers from one to the next. */
typedef struct {
    size_t first;
    const double *values[GROUP];
    const Vec *patterns[GROUP]; /* with a table: the line of each one's first */
} Group;

SPECIALISED void add_patterns(const Block *block, const Group *group, size_t strip,
                              const Line *lines, const PatternTable *table, Vec *sums)
{
    UNROLLED
    for (size_t s = 0; s < GROUP * STRIP_VECS; s++)
        sums[s] += group->patterns[s / STRIP_VECS][strip + s % STRIP_VECS];
    for (size_t g = 1; g < table->groups; g++) {
        const uint32_t *found = table->found + g * table->vectors;
        const size_t *rows = block->rows + group->first;
        UNROLLED
        for (size_t s = 0; s < GROUP * STRIP_VECS; s++)
            sums[s] += lines[found[rows[s / STRIP_VECS]]][strip + s % STRIP_VECS];
    }
}

/* A group by a strip of the rows, with every sum in a register. Only `used` of the strip's Vecs
 * hold rows. With a table, `lines` are by pattern. */
SPECIALISED void measure_strip(Block *block, const Group *group, size_t strip, size_t used,
                               const Line *lines, size_t width, const PatternTable *table)
{
    Vec sums[GROUP * STRIP_VECS];
    UNROLLED
    for (size_t s = 0; s < GROUP * STRIP_VECS; s++)
        sums[s] =
            block->terms[group->first + s / STRIP_VECS] + block->row_terms[strip + s % STRIP_VECS];
    for (size_t c = 0; c < width; c++) {
        /* A few rows would wait for memory. The next group usually follows this one there. */
        if (strip == 0 && !table)
            __builtin_prefetch(group->values[0] + GROUP * (width + c));
        UNROLLED
        for (size_t s = 0; s < GROUP * STRIP_VECS; s++)
            if (s % STRIP_VECS < used)
                sums[s] += group->values[s / STRIP_VECS][c] * lines[1 + c][strip + s % STRIP_VECS];
    }
    if (table)
        add_patterns(block, group, strip, lines, table, sums);
    UNROLLED
    for (size_t s = 0; s < GROUP * STRIP_VECS; s++)
        block->values[group->first + s / STRIP_VECS][strip + s % STRIP_VECS] = sums[s];
}

SPECIALISED void measure_groups(Block *block, size_t rows, size_t used,
                                const double *const values[], const Line *lines, size_t width,
                                const PatternTable *table)
{
    for (Group group = {0}; group.first < block->count; group.first += GROUP) {
        UNROLLED
        for (size_t v = 0; v < GROUP; v++) {
            group.values[v] = values[group.first + v];
            group.patterns[v] = table ? lines[table->found[block->rows[group.first + v]]] : NULL;
        }
        UNROLLED
        for (size_t strip = 0; strip < LINE_VECS; strip += STRIP_VECS)
            measure_strip(block, &group, strip, used, lines, strip * LANES < rows ? width : 0,
                          table);
    }
}

APART static void measure_dense(Block *block, const ExactPanel *panel, const AccelMatrix *x)
{
    const double *values[EXACT_BLOCK];
    size_t column = find_values(block, *x, panel->unpacked, values);
    const Line *lines = block->lines + column;
    if (panel->count <= LANES)
        measure_groups(block, panel->count, 1, values, lines, x->columns - column, NULL);
    else
        measure_groups(block, panel->count, STRIP_VECS, values, lines, x->columns - column, NULL);
}

APART static void measure_patterns(Block *block, const ExactPanel *panel)
{
    const PatternTable table = *panel->table;
    const double *values[EXACT_BLOCK];
    for (size_t v = 0; v < EXACT_BLOCK; v++)
        values[v] = table.numbers + block->rows[v] * table.width;
    measure_groups(block, EXACT_ROWS, STRIP_VECS, values, (const Line *)panel->pattern_lines,
                   table.width, &table);
}

SPECIALISED void measure_differences(const ExactPanel *panel, const AccelMatrix *x, size_t row,
                                     Vec measures[LINE_VECS])
{
    double unmatched = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        size_t line = panel->line_of[entry.column];
        panel->spread[line] = entry.value;
        unmatched += line ? 0 : entry.value * entry.value;
    }
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] = ((const Vec *)panel->unmatched)[k] + unmatched;
    for (size_t line = 1; line < panel->line_count; line++) {
        double value = panel->spread[line];
        panel->spread[line] = 0;
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++) {
            Vec difference = ((const Vec *)panel->lines[line])[k] - value;
            measures[k] += difference * difference;
        }
    }
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] /= -2;
}

static void measures_to_values(Block *block, const ExactPanel *panel, const Expansion *expansion)
{
    for (size_t v = 0; v < block->count; v++) {
        Vec *values = block->values[v];
        double norm = expansion->norm[block->rows[v]];
        if (exact_would_cancel(panel, norm) && cancels_visibly(panel, norm, largest_of(values)))
            measure_differences(panel, expansion->x, block->rows[v], values);
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            values[k] = vec_curve(panel->curve.type, panel->curve, values[k]);
    }
}

static void list_vectors(Block *block, const Expansion *expansion, size_t first, size_t count)
{
    block->count = count;
    if (!expansion->rows && count == EXACT_BLOCK) {
        for (size_t v = 0; v < EXACT_BLOCK; v++)
            block->rows[v] = first + v;
        memcpy(block->terms, expansion->norm + first, sizeof block->terms);
        return;
    }
    for (size_t v = 0; v < EXACT_BLOCK; v++) {
        size_t vector = first + smaller(v, count - 1);
        block->rows[v] = expansion->rows ? expansion->rows[vector] : vector;
        block->terms[v] = expansion->norm[block->rows[v]];
    }
}

static void begin_block(Block *block, const ExactPanel *panel, const Expansion *expansion,
                        size_t first, size_t count)
{
    list_vectors(block, expansion, first, count);
    double longest = 0;
#pragma omp simd reduction(max : longest)
    for (size_t v = 0; v < EXACT_BLOCK; v++)
        longest = block->terms[v] > longest ? block->terms[v] : longest;
    block->levels = panel->curve.type == ACCEL_RBF && !exact_would_cancel(panel, longest);
    double scale = block->levels ? panel->curve.scale : 1;
    block->row_terms = (const Vec *)(block->levels ? panel->levels : panel->terms);
    block->lines = (const Line *)(block->levels ? panel->scaled_lines : panel->lines);
    for (size_t v = 0; v < EXACT_BLOCK; v++)
        block->terms[v] = scale * curve_term(&panel->curve, block->terms[v]);
}

static void add_block(const ExactPanel *panel, const Expansion *expansion, size_t first,
                      size_t count, double (*sums)[EXACT_ROWS])
{
    const AccelMatrix *x = expansion->x;
    Block block;
    begin_block(&block, panel, expansion, first, count);
    if (panel->table && block.levels)
        measure_patterns(&block, panel);
    else if (panel->dense && exact_is_dense(matrix_length(x), x->rows, x->columns))
        measure_dense(&block, panel, x);
    else
        measure_sparse(&block, panel, x);

    size_t outputs = expansion->outputs;
    const double *coef = expansion->coef + first * outputs;
    if (block.levels) {
        weigh_levels(block.values, count, coef, outputs, sums);
    } else {
        measures_to_values(&block, panel, expansion);
        weigh_values(block.values, count, coef, outputs, sums);
    }
}

static void measure_only_row(const ExactPanel *panel, const Expansion *expansion, size_t first,
                             size_t count, double *measures)
{
    const double *norm = expansion->norm + first, *products = expansion->products + first;
    double share = curve_term(&panel->curve, 1), longest = 0;
#pragma omp simd reduction(max : longest)
    for (size_t v = 0; v < count; v++) {
        measures[v] = products[v] + share * norm[v] + panel->terms[0];
        longest = norm[v] > longest ? norm[v] : longest;
    }
    if (!exact_would_cancel(panel, longest))
        return;
    for (size_t v = 0; v < count; v++) {
        if (cancels_visibly(panel, norm[v], measures[v])) {
            Vec line[LINE_VECS];
            measure_differences(panel, expansion->x, first + v, line);
            measures[v] = line[0][0];
        }
    }
}

/* With only one row, the vectors take the lanes instead. */
static void add_to_only_row(const ExactPanel *panel, const Expansion *expansion, size_t first,
                            size_t count, double (*sums)[EXACT_ROWS])
{
    _Alignas(Vec) double values[VECTORS_AT_ONCE] = {0};
    measure_only_row(panel, expansion, first, count, values);
    for (Vec *some = (Vec *)values; (double *)some < values + count; some++)
        *some = vec_curve(panel->curve.type, panel->curve, *some);
    for (size_t o = 0; o < expansion->outputs; o++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t v = 0; v < count; v++)
            sum += expansion->coef[(first + v) * expansion->outputs + o] * values[v];
        sums[o][0] += sum;
    }
}

void VARIANT(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
             double (*sums)[EXACT_ROWS])
{
    if (expansion->products)
        for (size_t v = first; v < end; v += VECTORS_AT_ONCE)
            add_to_only_row(panel, expansion, v,
                            end - v < VECTORS_AT_ONCE ? end - v : VECTORS_AT_ONCE, sums);
    else
        for (size_t v = first; v < end; v += EXACT_BLOCK)
            add_block(panel, expansion, v, smaller(end - v, EXACT_BLOCK), sums);
}
