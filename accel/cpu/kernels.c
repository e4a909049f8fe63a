#include <string.h>

#include "accel/cpu/flags.h"

/* One panel against `width` Vecs of each line, with every sum in a register. Meanwhile it fetches
 * some of the next tile: a chunk's panels fetch it all if they have records for half its lines. */
SPECIALISED void measure_strip(Measure measure, size_t vectors, size_t width, const Vec *strip,
                               const Word *panel, const char **ahead, Vec *measures)
{
    Sum sums[SUM_REGISTERS];
    clear_sums(sums, vectors * width);

    const Word *record = panel;
    for (real_bits left = panel[0].bits; left > 0; left--) {
        record += 1 + vectors;
        *ahead += 2 * vectors * width * SIMD_BYTES / CHUNK;
        __builtin_prefetch(*ahead, 0, 2);
        const Vec *line = (const Vec *)((const char *)strip + record[0].bits);
        UNROLLED
        for (size_t s = 0; s < vectors * width; s++)
            combine(measure, words_dot, &sums[s], record[1 + s / width], line[s % width]);
    }

    UNROLLED
    for (size_t s = 0; s < vectors * width; s++)
        measures[s / width * LINE_VECS + s % width] =
            complete(measure, &sums[s], panel[1 + s / width].value, strip[s % width]);
}

SPECIALISED void measure_panels(Measure measure, size_t vectors, const TileShape *shape,
                                const Vec *tile, const char *panels, size_t count, Vec *measures)
{
    size_t width = SUM_REGISTERS / vectors < LINE_VECS ? SUM_REGISTERS / vectors : LINE_VECS;
    size_t stride = shape->panel_bytes;
    const char *ahead = (const char *)tile + shape->tile_bytes;
    for (size_t s = 0; s < count; s++)
        for (size_t first = 0; first < LINE_VECS; first += width)
            measure_strip(measure, vectors, width, tile + first,
                          (const Word *)(panels + s * stride), &ahead,
                          measures + s * vectors * LINE_VECS + first);
}

SPECIALISED void dense_products(size_t words, const Vec *strip, const Word *panel,
                                const char *ahead, Vec *measures)
{
    measure_dense_strip(MEASURE_PRODUCT, NULL, words, strip, panel, ahead, measures);
}

SPECIALISED void dense_differences(size_t words, const Vec *strip, const Word *panel,
                                   const char *ahead, Vec *measures)
{
    measure_dense_strip(MEASURE_DIFFERENCE, NULL, words, strip, panel, ahead, measures);
}

static void measure_tile(const TileShape *shape, const void *tile, const void *panels, size_t count,
                         void *measures)
{
    bool integer = shape->measure == MEASURE_INTEGER, alone = shape->panel_vectors == 1;
    if (shape->dense && shape->measure == MEASURE_PRODUCT)
        measure_dense(dense_products, shape, tile, panels, count, measures);
    else if (shape->dense)
        measure_dense(dense_differences, shape, tile, panels, count, measures);
    else if (shape->measure == MEASURE_FLAGS)
        for (size_t s = 0, stride = shape->panel_bytes; s < count; s++)
            measure_flags(tile, (const Word *)((const char *)panels + s * stride),
                          (Vec *)measures + s * LINE_VECS);
    else if (shape->measure == MEASURE_DIFFERENCE)
        measure_panels(MEASURE_DIFFERENCE, GROUP, shape, tile, panels, count, measures);
    else if (integer && alone)
        measure_panels(MEASURE_INTEGER, 1, shape, tile, panels, count, measures);
    else if (integer)
        measure_panels(MEASURE_INTEGER, GROUP, shape, tile, panels, count, measures);
    else if (alone)
        measure_panels(MEASURE_PRODUCT, 1, shape, tile, panels, count, measures);
    else
        measure_panels(MEASURE_PRODUCT, GROUP, shape, tile, panels, count, measures);
}

SPECIALISED void store_values(AccelKernelType type, Curve curve, const Vec *line, size_t lines,
                              char *const *out, size_t offset, bool seeded)
{
    for (size_t v = 0; v < lines; v++, line += LINE_VECS) {
        prefetch_line(out, v, lines, offset, LINE_BYTES);
        UnalignedVec *values = (UnalignedVec *)(out[v] + offset);
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++) {
            Vec measure = line[k];
            if (seeded)
                measure += values[k];
            values[k] = vec_curve(type, curve, measure);
        }
    }
}

static void store(const Curve *curve, const void *measures, size_t lines, char *const *out,
                  size_t offset, bool seeded)
{
    if (curve->type == ACCEL_RBF && !seeded)
        store_values(ACCEL_RBF, *curve, measures, lines, out, offset, false);
    else
        store_values(curve->type, *curve, measures, lines, out, offset, seeded);
}

SPECIALISED void weigh_measures(AccelKernelType type, Curve curve, const Vec *measures,
                                const double *coef, size_t lines, double *f)
{
    Vec sums[LINE_VECS] = {0};
    for (size_t v = 0; v < lines; v++) {
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            sums[k] += (real)coef[v] * vec_curve(type, curve, measures[v * LINE_VECS + k]);
    }
    add_to_f(sums, LINE_VECS, 1, f);
}

static void add_measures(const Curve *curve, const void *measures, const double *coef, size_t lines,
                         double *f)
{
    if (curve->type == ACCEL_RBF)
        weigh_measures(ACCEL_RBF, *curve, measures, coef, lines, f);
    else
        weigh_measures(curve->type, *curve, measures, coef, lines, f);
}

SPECIALISED void weigh_across(AccelKernelType type, Curve curve, const Vec *measures,
                              const Vec *weights, size_t lines, LaneSums *sums)
{
    for (size_t v = 0; v < lines; v++) {
        Vec sum = {0};
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            sum += weights[k] * vec_curve(type, curve, measures[v * LINE_VECS + k]);
        add_to_f(&sum, 1, 1, sums[v].of);
    }
}

static void weigh_lines(const Curve *curve, const void *measures, const void *weights, size_t lines,
                        LaneSums *sums)
{
    if (curve->type == ACCEL_RBF)
        weigh_across(ACCEL_RBF, *curve, measures, weights, lines, sums);
    else
        weigh_across(curve->type, *curve, measures, weights, lines, sums);
}

/* Adds `width` of the `count` rows, and meanwhile fetches as many of those that follow. */
SPECIALISED void add_rows(size_t width, char *const *rows, size_t offset, const double *coef,
                          size_t count, size_t vecs, Vec *sums)
{
    const Vec *values[GROUP], *next[GROUP];
    real weight[GROUP];
    UNROLLED
    for (size_t v = 0; v < width; v++) {
        values[v] = (const Vec *)(rows[v] + offset);
        next[v] = (const Vec *)(rows[v + width < count ? v + width : v] + offset);
        weight[v] = (real)coef[v];
    }
    for (size_t k = 0; k < vecs; k++) {
        Vec sum = sums[k];
        UNROLLED
        for (size_t v = 0; v < width; v++) {
            __builtin_prefetch(next[v] + k, 0, 2);
            sum += weight[v] * values[v][k];
        }
        sums[k] = sum;
    }
}

static void add_stored(char *const *rows, size_t offset, const double *coef, size_t count,
                       size_t lines, double *f)
{
    Vec sums[SPAN_LINES * LINE_VECS];
    memset(sums, 0, lines * LINE_BYTES);
    size_t v = 0;
    for (; v + GROUP <= count; v += GROUP)
        add_rows(GROUP, rows + v, offset, coef + v, count - v, lines * LINE_VECS, sums);
    for (; v < count; v++)
        add_rows(1, rows + v, offset, coef + v, count - v, lines * LINE_VECS, sums);
    add_to_f(sums, lines * LINE_VECS, 1, f);
}

/* The norm is that of the rounded values, so that a row's distance from itself is nil. */
static double encode(const double *values, const double *centre, size_t count, double per_step,
                     void *words)
{
    (void)per_step;
    double norm = 0;
#pragma omp simd reduction(+ : norm)
    for (size_t i = 0; i < count; i++) {
        real word = ((real *)words)[i] = (real)(values[i] - centre[i]);
        norm += (double)word * word;
    }
    return norm;
}

const CpuKernels VARIANT = {
    .word_bytes = sizeof(real),
    .value_bytes = sizeof(real),
    .strip_bytes = STRIP_VECS * sizeof(Vec),
    .integers_per_word = BY_PRECISION(INTEGERS_PER_WORD, 0),
    .far_load_cost = SIMD_BYTES == 64 ? 3 : 1.7,
    .measure = measure_tile,
    .store = store,
    .add_measures = add_measures,
    .add_stored = add_stored,
    .weigh_lines = weigh_lines,
    .add_looked_up = ADD_LOOKED_UP,
    .encode = encode,
    .distance = distance,
};
