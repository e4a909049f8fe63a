#include "core/data/row_spools.h"

#include "accel/wide.h"
#include "core/base/matrix.h"

static size_t dense_row_bytes(const RowSpools *spools)
{
    return spools->width * (spools->form == ROWS_FLOAT32 ? sizeof(float) : sizeof(double));
}

static bool write_start(RowSpools *spools, Fault *fault)
{
    return spool_append(&spools->sections[SECTION_START], &spools->nonzeros,
                        sizeof spools->nonzeros, fault);
}

static bool write_sparse(RowSpools *spools, const AccelMatrix *x, size_t row, Fault *fault)
{
    Spool *columns = &spools->sections[SECTION_COLUMN], *values = &spools->sections[SECTION_VALUE];
    uint32_t *column = spool_reserve(columns, row_length(x, row) * sizeof *column, fault);
    double *value =
        column ? spool_reserve(values, row_length(x, row) * sizeof *value, fault) : NULL;
    if (!value || !write_start(spools, fault))
        return false;
    size_t kept = row_to_sparse(x, row, column, value);
    columns->used += kept * sizeof *column;
    values->used += kept * sizeof *value;
    spools->nonzeros += kept;
    return true;
}

static bool write_dense(RowSpools *spools, const AccelMatrix *x, size_t row, Fault *fault)
{
    Spool *values = &spools->sections[SECTION_VALUE];
    void *room = spool_reserve(values, dense_row_bytes(spools), fault);
    if (!room)
        return false;
    if (spools->form == ROWS_FLOAT32)
        row_to_floats(x, row, spools->first_column, spools->width, room);
    else
        row_to_doubles(x, row, spools->first_column, spools->width, room);
    values->used += dense_row_bytes(spools);
    spools->nonzeros += row_nonzeros(x, row);
    return true;
}

static bool write_rows(RowSpools *spools, const AccelMatrix *x, Fault *fault)
{
    for (size_t row = 0; row < x->rows; row++)
        if (!(spools->form == ROWS_SPARSE ? write_sparse : write_dense)(spools, x, row, fault))
            return false;
    spools->rows += x->rows;
    return true;
}

static void take_dense_form(RowSpools *spools, const AccelMatrix *x)
{
    spools->form = x->value32 ? ROWS_FLOAT32 : ROWS_FLOAT64;
    spools->first_column = x->first_column;
    spools->width = dense_width(x);
}

ALSO_WIDE static bool write_unchanged(RowSpools *spools, const AccelMatrix *x, Fault *fault)
{
    take_dense_form(spools, x);
    spools->rows += x->rows;
    spools->nonzeros += matrix_nonzeros(x);
    return spool_append(&spools->sections[SECTION_VALUE], dense_row(x, 0),
                        x->rows * dense_row_bytes(spools), fault);
}

void row_spools_expect(RowSpools *spools, const AccelMatrix *x)
{
    spools->form_is_final = true;
    if (matrix_is_dense(x))
        take_dense_form(spools, x);
}

bool row_spools_add(RowSpools *spools, const AccelMatrix *x, Fault *fault)
{
    if (spools->form_is_final)
        return write_rows(spools, x, fault);
    spools->needs_doubles = spools->needs_doubles || !matrix_fits_floats(x);
    return (matrix_is_dense(x) ? write_unchanged : write_rows)(spools, x, fault);
}

/* Reads rows back, one at a time. */
typedef struct {
    RowSpools written;
    Spool sections[SECTION_START + 1];
    SpoolReader readers[SECTION_START + 1];
    uint64_t start[2];
} Rereading;

static void rereading_clear(Rereading *source)
{
    for (Section s = SECTION_VALUE; s <= SECTION_START; s++) {
        spool_reader_clear(&source->readers[s]);
        spool_clear(&source->sections[s]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rereading, rereading_clear)

static bool read_sparse(Rereading *source, AccelMatrix *row, Fault *fault)
{
    SpoolReader *values = &source->readers[SECTION_VALUE];
    const uint64_t *end = spool_reader_next(&source->readers[SECTION_START], sizeof *end, fault);
    if (!end)
        return false;
    size_t count = source->start[1] = *end - values->position / sizeof *row->value;
    row->start = source->start;
    row->column =
        spool_reader_next(&source->readers[SECTION_COLUMN], count * sizeof *row->column, fault);
    row->value = spool_reader_next(values, count * sizeof *row->value, fault);
    return row->column && row->value;
}

static bool read_dense(Rereading *source, AccelMatrix *row, Fault *fault)
{
    const void *values = spool_reader_next(&source->readers[SECTION_VALUE],
                                           dense_row_bytes(&source->written), fault);
    row->first_column = source->written.first_column;
    if (source->written.form == ROWS_FLOAT32)
        row->value32 = values;
    else
        row->value = values;
    return values;
}

static bool rewrite(RowSpools *spools, RowForm form, const DatasetOptions *options, Fault *fault)
{
    g_auto(Rereading) source = {.written = *spools};
    for (Section s = SECTION_VALUE; s <= SECTION_START; s++) {
        spool_move(&spools->sections[s], &source.sections[s]);
        source.readers[s].spool = &source.sections[s];
    }
    source.readers[SECTION_START].position = sizeof(uint64_t); /* at the first row's end */
    spools->form = form;
    spools->rows = spools->nonzeros = 0;
    for (size_t work = 0; spools->rows < source.written.rows;) {
        AccelMatrix row = {.rows = 1, .columns = spools->first_column + spools->width};
        if (!(source.written.form == ROWS_SPARSE ? read_sparse : read_dense)(&source, &row,
                                                                             fault) ||
            !write_rows(spools, &row, fault) ||
            !pace_after(&options->pace, &work, spools->width * sizeof(double), fault))
            return false;
    }
    return true;
}

/* Rows that came dense stay so, unless sparse ones would be smaller. */
static RowForm best_form(const RowSpools *spools)
{
    RowSpools dense = {.form = spools->needs_doubles ? ROWS_FLOAT64 : ROWS_FLOAT32,
                       .width = spools->width};
    uint64_t sparse_bytes =
        spools->nonzeros * (sizeof(uint32_t) + sizeof(double)) + spools->rows * sizeof(uint64_t);
    bool stays =
        spools->form != ROWS_SPARSE && spools->rows * dense_row_bytes(&dense) <= sparse_bytes;
    return stays || is_mostly_filled(spools->nonzeros, spools->rows, spools->width) ? dense.form
                                                                                    : ROWS_SPARSE;
}

bool row_spools_finish(RowSpools *spools, const Summary *summary, const DatasetOptions *options,
                       Fault *fault)
{
    spools->first_column = summary->base;
    spools->width = summary->features;
    RowForm form = spools->form_is_final ? spools->form : best_form(spools);
    if (!write_start(spools, fault))
        return false;
    if (form == spools->form)
        return true;
    /* The values of sparse rows that have no zeros are dense rows already. */
    if (form == ROWS_FLOAT64 && spools->nonzeros == spools->rows * spools->width) {
        spool_clear(&spools->sections[SECTION_COLUMN]);
        spool_clear(&spools->sections[SECTION_START]);
    } else if (!rewrite(spools, form, options, fault)) {
        return false;
    }
    return write_start(spools, fault);
}
