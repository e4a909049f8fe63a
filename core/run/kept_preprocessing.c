#include "core/run/kept_preprocessing.h"

#include "core/base/memory.h"

/* A column whose spread has changed by more would drown the others under its earlier factor, or be
 * drowned by them. That happens when a constant column begins to vary, or a unit changes. */
static const double MOST_SPREAD_CHANGE = 3;

uint32_t *earlier_columns(const Model *earlier, const Encoder *encoder)
{
    if (!earlier->table)
        return NULL;
    g_auto(GStrv) own = encoder_names(encoder), theirs = encoder_names(&earlier->encoder);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t c = encoder->width; c-- > 0;) /* of two with one name, a number wins */
        g_hash_table_insert(places, own[c], &own[c]);
    uint32_t *columns = g_new(uint32_t, earlier->encoder.width + 1);
    columns[0] = NO_COLUMN;
    for (size_t c = 0; c < earlier->encoder.width; c++) {
        char **place = g_hash_table_lookup(places, theirs[c]);
        columns[c + 1] = place ? place - own + 1 : NO_COLUMN;
    }
    return columns;
}

uint32_t earlier_column(const Model *earlier, const Dataset *train, const uint32_t *columns,
                        uint32_t column)
{
    if (columns)
        return columns[column];
    size_t own = train->positional ? (size_t)column - earlier->base + train->base : column;
    return own < train->x.columns ? own : NO_COLUMN;
}

void keep_encoder(Encoder *encoder, const Model *earlier)
{
    const Encoder *theirs = &earlier->encoder;
    g_autofree uint32_t *columns = theirs->numbers ? earlier_columns(earlier, encoder) : NULL;
    for (size_t n = 0; n < theirs->numbers; n++)
        if (theirs->known[n] && columns[n + 1] <= encoder->numbers)
            ((double *)encoder->fill)[columns[n + 1] - 1] = theirs->fill[n];
}

typedef struct {
    uint32_t column;
    bool fresh;
    double shift;
    double factor;
} ScaledColumn;

static int earlier_first(const void *left, const void *right)
{
    const ScaledColumn *a = left, *b = right;
    return a->column == b->column ? a->fresh - b->fresh : a->column < b->column ? -1 : 1;
}

static bool still_fits(double earlier_factor, double factor)
{
    return MAX(earlier_factor / factor, factor / earlier_factor) <= MOST_SPREAD_CHANGE;
}

bool keep_scaler(Scaler *scaler, const Model *earlier, const Dataset *train, const Encoder *encoder,
                 Fault *fault)
{
    const Scaler *theirs = &earlier->scaler;
    if (!theirs->count)
        return true;
    size_t most = scaler->count + theirs->count, count = 0;
    g_autofree uint32_t *columns = earlier_columns(earlier, encoder);
    g_autofree ScaledColumn *all = TRY_ARRAY(ScaledColumn, most, fault);
    g_autofree uint32_t *column = TRY_ARRAY(uint32_t, most, fault);
    g_autofree double *shift = TRY_ARRAY(double, most, fault);
    g_autofree double *factor = TRY_ARRAY(double, most, fault);
    if (!all || !column || !shift || !factor)
        return false;
    for (size_t c = 0; c < theirs->count; c++)
        all[c] = (ScaledColumn){earlier_column(earlier, train, columns, theirs->column[c]), false,
                                theirs->shift[c], theirs->factor[c]};
    for (size_t c = 0; c < scaler->count; c++)
        all[theirs->count + c] =
            (ScaledColumn){scaler->column[c], true, scaler->shift[c], scaler->factor[c]};
    qsort(all, most, sizeof *all, earlier_first);
    for (const ScaledColumn *each = all; each < all + most && each->column != NO_COLUMN; each++) {
        bool was_scaled = count && column[count - 1] == each->column;
        if (was_scaled && still_fits(factor[count - 1], each->factor))
            continue;
        count -= was_scaled;
        column[count] = each->column;
        shift[count] = each->shift;
        factor[count++] = each->factor;
    }
    scaler_clear(scaler);
    *scaler = (Scaler){theirs->method, count, g_steal_pointer(&column), g_steal_pointer(&shift),
                       g_steal_pointer(&factor)};
    return true;
}
