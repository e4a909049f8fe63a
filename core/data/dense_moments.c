#include "core/data/dense_moments.h"

#include "accel/matrix.h"

/* So many rows of so many columns are visited together, and stay in the cache. */
enum {
    BAND = 64,
    STRIP = 128,
};

/* The moments of some columns, field by field. */
typedef struct {
    size_t width;
    double entries[STRIP], entry_share[STRIP], least[STRIP], greatest[STRIP];
    double mean[STRIP], range[STRIP], spread[STRIP];
} Strip;

typedef void RowPass(Strip *restrict strip, const double *restrict value, double share);

/* A zero may stretch the range here, since moments_add_zeros() would do that anyway. */
static void add_values(Strip *restrict strip, const double *restrict value, double share)
{
    double filled[STRIP];
    for (size_t c = 0; c < strip->width; c++)
        filled[c] = value[c] != 0 ? 1 : 0;
    for (size_t c = 0; c < strip->width; c++) {
        strip->entries[c] += filled[c];
        strip->entry_share[c] += filled[c] * share;
        strip->least[c] = MIN(strip->least[c], value[c]);
        strip->greatest[c] = MAX(strip->greatest[c], value[c]);
        strip->mean[c] += share * value[c];
    }
}

static void add_spreads(Strip *restrict strip, const double *restrict value, double share)
{
    for (size_t c = 0; c < strip->width; c++) {
        double distance = (value[c] - strip->mean[c]) / strip->range[c];
        strip->spread[c] += (value[c] != 0 ? share : 0) * distance * distance;
    }
}

/* A column without a range gets an infinite one, from which every distance is 0. */
static void load_strip(Strip *strip, const Moments *moments)
{
    for (size_t c = 0; c < strip->width; c++) {
        const Moments *own = &moments[c];
        strip->entries[c] = (double)own->entries;
        strip->entry_share[c] = own->entry_share;
        strip->least[c] = own->entries ? own->least : INFINITY;
        strip->greatest[c] = own->entries ? own->greatest : -INFINITY;
        strip->mean[c] = own->mean;
        strip->range[c] = moments_range(own) > 0 ? moments_range(own) : INFINITY;
        strip->spread[c] = own->spread;
    }
}

static void store_strip(const Strip *strip, Moments *moments)
{
    for (size_t c = 0; c < strip->width; c++)
        if (strip->entries[c] > 0)
            moments[c] = (Moments){.entries = (size_t)strip->entries[c],
                                   .entry_share = strip->entry_share[c],
                                   .least = strip->least[c],
                                   .greatest = strip->greatest[c],
                                   .mean = strip->mean[c],
                                   .spread = strip->spread[c]};
}

static void visit(Moments *moments, const WeightedRows *rows, RowPass *pass)
{
    const AccelMatrix *x = &rows->x;
    for (size_t first = 0; first < rows->count; first += BAND) {
        for (size_t column = x->first_column; column < x->columns; column += STRIP) {
            Strip strip;
            strip.width = MIN(STRIP, x->columns - column);
            load_strip(&strip, moments + column);
            for (size_t i = first; i < MIN(first + BAND, rows->count); i++) {
                size_t row = rows->rows ? rows->rows[i] : i;
                double weight = rows->weight ? rows->weight[row] : 1, value[STRIP];
                row_to_doubles(x, row, column, strip.width, value);
                if (weight > 0)
                    pass(&strip, value, weight / rows->total_weight);
            }
            store_strip(&strip, moments + column);
        }
    }
}

void dense_moments_add(Moments *moments, const WeightedRows *rows)
{
    visit(moments, rows, add_values);
}

void dense_moments_add_spread(Moments *moments, const WeightedRows *rows)
{
    visit(moments, rows, add_spreads);
}
