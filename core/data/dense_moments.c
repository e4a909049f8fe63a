#include "core/data/dense_moments.h"

#include "accel/matrix.h"
#include "accel/wide.h"
#include "core/data/unless_zero.h"

enum {
    BAND = 256,  /* rows whose strips are visited in turn, while they stay in the cache */
    STRIP = 136, /* columns; with a power of two, a tile's rows would evict each other */
    TILE = 8,    /* rows that are added to a column while its moments stay in registers */
};

/* The moments of some columns, field by field. */
typedef struct {
    _Alignas(CACHE_LINE) double entries[STRIP];
    double entry_share[STRIP], least[STRIP], greatest[STRIP];
    double mean[STRIP], range[STRIP], spread[STRIP];
    size_t first, width;
} Strip;

/* A short tile is filled up with copies of a row, which count for nothing. */
typedef struct {
    _Alignas(CACHE_LINE) double value[TILE][STRIP];
    double share[TILE], count[TILE];
} Tile;

typedef void TilePass(Strip *restrict strip, const Tile *restrict tile);

/* A zero may stretch the range here, since moments_add_zeros() would do that anyway. */
SPECIALISED void add_values(Strip *restrict strip, const Tile *restrict tile)
{
    for (size_t c = 0; c < strip->width; c++) {
        UNROLLED
        for (size_t r = 0; r < TILE; r++) {
            double value = tile->value[r][c];
            strip->entries[c] += unless_zero(value, tile->count[r]);
            strip->entry_share[c] += unless_zero(value, tile->share[r]);
            strip->least[c] = MIN(strip->least[c], value);
            strip->greatest[c] = MAX(strip->greatest[c], value);
            strip->mean[c] += tile->share[r] * value;
        }
    }
}

SPECIALISED void add_spreads(Strip *restrict strip, const Tile *restrict tile)
{
    for (size_t c = 0; c < strip->width; c++) {
        UNROLLED
        for (size_t r = 0; r < TILE; r++) {
            double value = tile->value[r][c], distance = (value - strip->mean[c]) / strip->range[c];
            strip->spread[c] += unless_zero(value, tile->share[r]) * distance * distance;
        }
    }
}

/* A column without a range gets an infinite one, from which every distance is 0. */
static void load_strip(Strip *strip, const Moments *moments)
{
    for (size_t c = 0; c < strip->width; c++) {
        const Moments *own = &moments[strip->first + c];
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
            moments[strip->first + c] = (Moments){.entries = (size_t)strip->entries[c],
                                                  .entry_share = strip->entry_share[c],
                                                  .least = strip->least[c],
                                                  .greatest = strip->greatest[c],
                                                  .mean = strip->mean[c],
                                                  .spread = strip->spread[c]};
}

static size_t row_at(const WeightedRows *rows, size_t i)
{
    return rows->rows ? rows->rows[i] : i;
}

/* A strip's rows lie too far apart for the processor to foresee them. */
SPECIALISED void prefetch(const AccelMatrix *x, size_t row, const Strip *strip)
{
    const char *first = dense_row(x, row);
    first += (strip->first - x->first_column) * value_bytes(x);
    for (size_t at = 0; at < strip->width * value_bytes(x); at += CACHE_LINE)
        __builtin_prefetch(first + at);
}

/* Takes rows from `*next` on, but not `end`. Returns false if none of those has a weight. */
SPECIALISED bool fill_tile(Tile *tile, const Strip *strip, const WeightedRows *rows, size_t *next,
                           size_t end)
{
    size_t taken = 0;
    for (; taken < TILE && *next < end; ++*next) {
        size_t row = row_at(rows, *next);
        double weight = rows->weight ? rows->weight[row] : 1;
        prefetch(&rows->x, row_at(rows, MIN(*next + TILE, rows->count - 1)), strip);
        row_to_doubles(&rows->x, row, strip->first, strip->width, tile->value[taken]);
        tile->share[taken] = weight / rows->total_weight;
        tile->count[taken] = 1;
        taken += weight > 0;
    }
    for (size_t r = taken; taken && r < TILE; r++) {
        memcpy(tile->value[r], tile->value[0], strip->width * sizeof(double));
        tile->share[r] = tile->count[r] = 0;
    }
    return taken;
}

SPECIALISED void visit(Moments *moments, const WeightedRows *rows, TilePass *pass)
{
    const AccelMatrix *x = &rows->x;
    size_t columns = x->columns - rows->skipped_last;
    Strip strip;
    Tile tile;
    for (size_t first = 0; first < rows->count; first += BAND) {
        for (strip.first = x->first_column + rows->skipped_first; strip.first < columns;
             strip.first += STRIP) {
            strip.width = MIN(STRIP, columns - strip.first);
            load_strip(&strip, moments);
            size_t next = first, end = MIN(first + BAND, rows->count);
            while (fill_tile(&tile, &strip, rows, &next, end))
                pass(&strip, &tile);
            store_strip(&strip, moments);
        }
    }
}

ALSO_WIDE static void visit_values(Moments *moments, const WeightedRows *rows)
{
    visit(moments, rows, add_values);
}

ALSO_WIDE static void visit_spreads(Moments *moments, const WeightedRows *rows)
{
    visit(moments, rows, add_spreads);
}

void dense_moments_add(Moments *moments, const WeightedRows *rows)
{
    visit_values(moments, rows);
}

void dense_moments_add_spread(Moments *moments, const WeightedRows *rows)
{
    visit_spreads(moments, rows);
}
