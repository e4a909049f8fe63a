#include "core/gram/exact.h"

#include <string.h>

#include "accel/simd/isa.h"
#include "core/base/memory.h"

ExactPanel exact_panel(const AccelKernel *kernel, const ColumnMap *map, size_t columns)
{
    return (ExactPanel){.curve = curve_of(kernel, 1), .map = map, .columns = columns};
}

static void free_lines(ExactPanel *panel)
{
    free(panel->column_of);
    free(panel->lines);
    free(panel->spread);
}

void exact_panel_clear(ExactPanel *panel)
{
    free(panel->line_of);
    free_lines(panel);
}

static bool reserve_lines(ExactPanel *panel, size_t lines)
{
    if (!panel->line_of)
        panel->line_of = NEW_ARRAY(uint32_t, panel->columns);
    if (lines > panel->line_capacity) {
        free_lines(panel);
        panel->column_of = NEW_ARRAY(uint32_t, lines);
        panel->lines = aligned_alloc(64, lines * sizeof *panel->lines);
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

static void add_row(ExactPanel *panel, const AccelMatrix *z, uint32_t row, size_t lane)
{
    for (RowEntry entry = row_entries(z, row); next_entry(&entry);) {
        size_t column = columns_lookup(panel->map, entry.column);
        double value = entry.value;
        panel->norm[lane] += value * value;
        if (column >= panel->columns) {
            panel->unmatched[lane] += value * value;
            continue;
        }
        if (!panel->line_of[column]) {
            panel->line_of[column] = add_line(panel);
            panel->column_of[panel->line_of[column]] = column;
        }
        panel->lines[panel->line_of[column]][lane] = value;
    }
    panel->largest_norm = fmax(panel->largest_norm, panel->norm[lane]);
}

bool exact_fill(ExactPanel *panel, const AccelMatrix *z, const uint32_t *rows, size_t count)
{
    for (size_t line = 1; line < panel->line_count; line++)
        panel->line_of[panel->column_of[line]] = 0;
    panel->line_count = 0;

    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += row_length(z, rows[r]);
    if (!reserve_lines(panel, 1 + (entries < panel->columns ? entries : panel->columns)))
        return false;

    memset(panel->norm, 0, sizeof panel->norm);
    memset(panel->unmatched, 0, sizeof panel->unmatched);
    panel->largest_norm = 0;
    panel->count = count;
    add_line(panel);
    for (size_t r = 0; r < count; r++)
        add_row(panel, z, rows[r], r);
    return true;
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
    BY_ISA[isa_chosen()](panel, expansion, first, end, sums);
}
