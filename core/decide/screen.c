#include "core/decide/screen.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/gram/exact.h"
#include "core/gram/gram_device.h"

/* `doubt` is so many times the error expected if every kernel value were as wrong as can be.
 * The errors that are then seen must stay below that expectation. */
static const double SAFETY = 16;
enum {
    LEAST_SAMPLE = 20
};

/* A device sees one matrix: here the vectors, and then the rows. */
typedef struct {
    uint64_t *start;
    uint32_t *column;
    double *value;
    uint32_t *numbers; /* 0, 1, 2 ... */
    AccelMatrix x;
} Joined;

static uint64_t append_row(Joined *joined, uint64_t at, const AccelMatrix *x, size_t row)
{
    uint64_t first = row_start(x, row), length = row_length(x, row);
    if (length && !matrix_is_dense(x) && !x->value32) {
        memcpy(joined->column + at, x->column + first, length * sizeof *x->column);
        memcpy(joined->value + at, x->value + first, length * sizeof *x->value);
        return at + length;
    }
    for (RowEntry entry = row_entries(x, row); next_entry(&entry); at++) {
        joined->column[at] = entry.column;
        joined->value[at] = entry.value;
    }
    return at;
}

static void append_rows(Joined *joined, const AccelMatrix *x)
{
    for (size_t r = 0; r < x->rows; r++, joined->x.rows++)
        joined->start[joined->x.rows + 1] = append_row(joined, joined->start[joined->x.rows], x, r);
    joined->x.columns = larger(joined->x.columns, x->columns);
}

static bool join(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z)
{
    size_t rows = vectors->rows + z->rows;
    uint64_t entries = matrix_length(vectors) + matrix_length(z);
    *joined =
        (Joined){NEW_ARRAY(uint64_t, rows), TRY_ARRAY(uint32_t, entries, &(Fault){0}),
                 TRY_ARRAY(double, entries, &(Fault){0}), .numbers = NEW_ARRAY(uint32_t, rows)};
    if (!joined->start || !joined->column || !joined->value || !joined->numbers)
        return false;
    joined->x = (AccelMatrix){0, 0, joined->start, joined->column, .value = joined->value};
    append_rows(joined, vectors);
    append_rows(joined, z);
    for (size_t r = 0; r < rows; r++)
        joined->numbers[r] = r;
    return true;
}

static void joined_clear(Joined *joined)
{
    free(joined->start);
    free(joined->column);
    free(joined->value);
    free(joined->numbers);
}

static bool sum_on_device(Gram *gram, const Joined *joined, const DecisionFunctions *functions,
                          double *values)
{
    const AccelPlugin *plugin = gram->accel->plugin;
    size_t vectors = functions->vectors.rows, rows = joined->x.rows - vectors;
    AccelError error;
    AccelData *data = gram_data(gram, ACCEL_FLOAT32, &(Fault){0});
    AccelProblem *problem =
        data ? plugin->problem(data, joined->numbers + vectors, rows, &error) : NULL;
    if (!problem)
        return false;
    bool summed = plugin->activate(problem, joined->numbers, rows, &error) &&
                  plugin->apply(problem, joined->numbers, functions->coef, vectors, &error) &&
                  plugin->read(problem, values, &error);
    plugin->release(problem);
    return summed;
}

static bool is_doubtful(const Screening *screening, double value)
{
    return !isfinite(value) || fabs(value) <= screening->doubt;
}

static bool list_doubtful(Screening *screening, size_t rows, double rho, double *values)
{
    screening->doubtful = NEW_ARRAY(uint32_t, rows);
    screening->claimed = NEW_ARRAY(double, rows);
    if (!screening->doubtful || !screening->claimed)
        return false;
    size_t doubtful = 0;
    for (size_t r = 0; r < rows; r++) {
        values[r] -= rho;
        doubtful += is_doubtful(screening, values[r]);
    }
    /* The host takes rows a panel at a time, so the sample fills the last one. */
    size_t sample = divide_up(doubtful + LEAST_SAMPLE, EXACT_ROWS) * EXACT_ROWS - doubtful;
    for (size_t r = 0, stride = rows / sample + 1; r < rows; r++) {
        if (r % stride == 0 || is_doubtful(screening, values[r])) {
            screening->doubtful[screening->count] = r;
            screening->claimed[screening->count++] = values[r];
        }
    }
    return true;
}

bool screen_rows(Screening *screening, Accel *accel, const DecisionFunctions *functions,
                 const AccelMatrix *z, double *values)
{
    Joined joined;
    Gram *gram = join(&joined, &functions->vectors, z)
                     ? gram_new(accel, &joined.x, &functions->kernel, PRECISION_AUTO, &(Fault){0})
                     : NULL;
    bool screened = false;
    if (gram) {
        double squares = functions->rho[0] * functions->rho[0];
        for (size_t v = 0; v < functions->vectors.rows; v++)
            squares += functions->coef[v] * functions->coef[v];
        screening->doubt = SAFETY * gram_term_rounding(gram) * sqrt(squares);
        /* The margins lie at -1 and 1: any more doubt would send most rows back to the host. */
        screened = screening->doubt < 1 && sum_on_device(gram, &joined, functions, values) &&
                   list_doubtful(screening, z->rows, functions->rho[0], values);
    }
    gram_free(gram);
    joined_clear(&joined);
    return screened;
}

bool screening_held(const Screening *screening, const double *values)
{
    for (size_t i = 0; i < screening->count; i++)
        if (!(fabs(values[screening->doubtful[i]] - screening->claimed[i]) * SAFETY <=
              screening->doubt))
            return false;
    return true;
}

void screening_clear(Screening *screening)
{
    free(screening->doubtful);
    free(screening->claimed);
}

/* The entries are held joined, then perhaps shifted or renumbered, and then packed. */
size_t screening_memory(size_t rows, size_t entries)
{
    return rows * 8 * sizeof(double) + entries * 3 * MATRIX_ENTRY_BYTES;
}
