#include "core/gram/exact.h"

#include <string.h>

#include "accel/aligned.h"
#include "accel/simd/isa.h"
#include "core/base/memory.h"
#include "core/gram/decay_table.h"

/* Few rows make too few tasks for many threads, so the vectors are summed in parts as well. */
enum {
    ENOUGH_TASKS = 128,
    LEAST_PART = 128,
};

#ifdef __x86_64__
#define WINOGRAD_SUM winograd_sum
#else
#define WINOGRAD_SUM NULL
#endif

ExactPanel exact_panel(const AccelKernel *kernel, const ColumnMap *map, size_t columns)
{
    if (kernel->type == ACCEL_RBF)
        decay_tabulate();
    return (ExactPanel){.curve = curve_of(kernel, 1), .map = map, .columns = columns};
}

static void free_lines(ExactPanel *panel)
{
    free(panel->column_of);
    aligned_free(panel->lines);
    free(panel->spread);
}

void exact_panel_clear(ExactPanel *panel)
{
    free(panel->line_of);
    free(panel->unpacked);
    aligned_free(panel->pattern_lines);
    free_lines(panel);
}

static bool reserve_lines(ExactPanel *panel, size_t lines)
{
    if (!panel->line_of)
        panel->line_of = NEW_ARRAY(uint32_t, panel->columns);
    if (lines > panel->line_capacity) {
        free_lines(panel);
        panel->column_of = NEW_ARRAY(uint32_t, lines);
        panel->lines = aligned_new(2 * lines * sizeof *panel->lines);
        panel->spread = NEW_ARRAY(double, lines);
        panel->line_capacity = panel->column_of && panel->lines && panel->spread ? lines : 0;
    }
    return panel->line_of && panel->line_capacity;
}

static size_t add_line(ExactPanel *panel)
{
    memset(panel->lines[panel->line_count], 0, sizeof *panel->lines);
    return panel->line_count++;
}

static size_t line_for(ExactPanel *panel, size_t column)
{
    if (!panel->line_of[column]) {
        panel->line_of[column] = add_line(panel);
        panel->column_of[panel->line_of[column]] = column;
    }
    return panel->line_of[column];
}

static void add_row(ExactPanel *panel, const AccelMatrix *z, uint32_t row, size_t lane)
{
    double unmatched = 0;
    for (RowEntry entry = row_entries(z, row); next_entry(&entry);) {
        size_t column = columns_lookup(panel->map, entry.column);
        if (column < panel->columns)
            panel->lines[line_for(panel, column)][lane] = entry.value;
        else
            unmatched += entry.value * entry.value;
    }
    panel->unmatched[lane] = unmatched;
    double norm = row_norm(z, row);
    panel->terms[lane] = curve_term(&panel->curve, norm);
    panel->largest_norm = fmax(panel->largest_norm, norm);
}

static void scale_lines(ExactPanel *panel)
{
    double scale = panel->curve.scale;
    for (size_t r = 0; r < EXACT_ROWS; r++)
        panel->levels[r] = scale * panel->terms[r] - DECAY_BASE;
    panel->scaled_lines = panel->lines + panel->line_count;
    for (size_t line = 0; line < panel->line_count; line++)
        for (size_t r = 0; r < EXACT_ROWS; r++)
            panel->scaled_lines[line][r] = scale * panel->lines[line][r];
}

bool exact_fill(ExactPanel *panel, const AccelMatrix *z, const uint32_t *rows, size_t count)
{
    for (size_t line = 1; line < panel->line_count; line++)
        panel->line_of[panel->column_of[line]] = 0;
    panel->line_count = 0;
    panel->table = NULL;
    panel->winograd = NULL;

    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += row_nonzeros(z, rows[r]);
    panel->dense = exact_is_dense(entries, count, panel->columns);
    if (!reserve_lines(panel,
                       1 + (panel->dense ? panel->columns : smaller(entries, panel->columns))))
        return false;
    if (panel->dense && !panel->unpacked)
        panel->unpacked = NEW_ARRAY(double, EXACT_BLOCK * panel->columns);
    if (panel->dense && !panel->unpacked)
        return false;

    memset(panel->terms, 0, sizeof panel->terms);
    memset(panel->unmatched, 0, sizeof panel->unmatched);
    panel->largest_norm = 0;
    panel->count = count;
    add_line(panel);
    for (size_t column = 0; panel->dense && column < panel->columns; column++)
        line_for(panel, column);
    for (size_t r = 0; r < count; r++)
        add_row(panel, z, rows[r], r);
    if (panel->curve.type == ACCEL_RBF)
        scale_lines(panel);
    return true;
}

void exact_meet_patterns(ExactPanel *panel, const PatternTable *table)
{
    if (!panel->pattern_lines)
        panel->pattern_lines = aligned_new(table->count * sizeof *panel->pattern_lines);
    double(*lines)[EXACT_ROWS] = panel->pattern_lines;
    if (!lines)
        return;
    memset(lines[0], 0, sizeof *lines);
    for (size_t p = 1; p < table->count; p++) {
        Pattern pattern = table->patterns[p];
        const double *column = panel->scaled_lines[panel->line_of[pattern.column]];
#pragma omp simd
        for (size_t r = 0; r < EXACT_ROWS; r++)
            lines[p][r] = lines[pattern.earlier][r] + pattern.value * column[r];
    }
    panel->table = table;
}

/* Only the rows' norms matter. A vector that is much longer has kernel values of about 0, in which
 * its rounding does not show. */
void exact_meet_winograd(ExactPanel *panel, const WinogradTerms *winograd)
{
    if (!panel->dense || exact_would_cancel(panel, panel->largest_norm) ||
        !winograd_holds(panel->largest_norm))
        return;
    size_t first = winograd->first_column;
    const double *terms = winograd->scales_rows ? panel->levels : panel->terms;
    panel->winograd_lines =
        (winograd->scales_rows ? panel->scaled_lines : panel->lines)[panel->line_of[first]];
    for (size_t r = 0; r < EXACT_ROWS; r++)
        panel->winograd_terms[r] = terms[r] - cross_of_doubles(panel->winograd_lines + r,
                                                               EXACT_ROWS, panel->columns - first);
    panel->winograd = winograd;
}

void exact_sum(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
               double (*sums)[EXACT_ROWS])
{
    static ExactSum *const BY_ISA[ISA_COUNT] = {
        [ISA_PORTABLE] = exact_sum_portable_f64,
#ifdef __x86_64__
        [ISA_AVX2] = exact_sum_avx2_f64,
        [ISA_AVX512] = exact_sum_avx512_f64,
#endif
    };
    ExactSum *sum = panel->winograd ? WINOGRAD_SUM : BY_ISA[isa_chosen()];
    sum(panel, expansion, first, end, sums);
}

bool exact_sums(const AccelKernel *kernel, const Expansion *expansion, size_t vectors,
                const uint32_t *rows, size_t count, unsigned threads, double *sums)
{
    size_t panels = divide_up(count, EXACT_ROWS);
    size_t parts = clamp(vectors / LEAST_PART, 1, divide_up(ENOUGH_TASKS, larger(panels, 1)));
    AUTO_FREE double(*partial)[EXACT_ROWS] = calloc(panels * parts + 1, sizeof *partial);
    bool ok = partial != NULL;
    if (!ok)
        return false;
#pragma omp parallel num_threads(threads) reduction(&& : ok)
    {
        const ColumnMap same_columns = {0};
        ExactPanel panel = exact_panel(kernel, &same_columns, expansion->x->columns);
        size_t filled = SIZE_MAX;
#pragma omp for schedule(guided)
        for (size_t task = 0; task < panels * parts; task++) {
            size_t first = task / parts * EXACT_ROWS, part = task % parts;
            if (filled != first)
                ok = ok && exact_fill(&panel, expansion->x, rows + first,
                                      smaller(count - first, EXACT_ROWS));
            filled = first;
            if (ok)
                exact_sum(&panel, expansion, vectors * part / parts, vectors * (part + 1) / parts,
                          &partial[task]);
        }
        exact_panel_clear(&panel);
    }
    for (size_t i = 0; i < count; i++) {
        sums[i] = 0;
        for (size_t part = 0; part < parts; part++)
            sums[i] += partial[i / EXACT_ROWS * parts + part][i % EXACT_ROWS];
    }
    return ok;
}
