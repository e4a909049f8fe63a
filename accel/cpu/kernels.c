#include "accel/cpu/kernels.h"

#include <string.h>

#include "accel/matrix.h"
#include "accel/simd/functions.h"

enum {
    LINE_VECS = LINE_BYTES / SIMD_BYTES,
    LINE_WORDS = LINE_BYTES / sizeof(real),
    SUM_REGISTERS = SIMD_BYTES == 64 ? 16 : 8, /* half of the register file */
};

typedef union __attribute__((may_alias)) {
    real value;
    real_bits bits;
} Word;

SPECIALISED Vec combine(Measure measure, Vec sum, Word from_vector, Vec from_rows)
{
    if (measure == MEASURE_INTEGER)
        return (Vec)words_dot((Bits)sum, from_vector.bits + (Bits){0}, (Bits)from_rows);
    if (measure == MEASURE_PRODUCT)
        return sum + from_vector.value * from_rows;
    Vec difference = from_rows - from_vector.value;
    return sum + difference * difference;
}

SPECIALISED Vec complete(Measure measure, Vec sum, real vector_term, Vec row_terms)
{
    if (measure == MEASURE_DIFFERENCE)
        return sum * (real)-0.5;
    if (measure == MEASURE_INTEGER)
        sum = __builtin_convertvector((Bits)sum, Vec);
    return sum + vector_term + row_terms;
}

/* One sheaf against `width` Vecs of each line, with every sum in a register. */
SPECIALISED void measure_strip(Measure measure, size_t vectors, size_t width, const Vec *strip,
                               const Word *sheaf, Vec *measures)
{
    Vec sums[SUM_REGISTERS];
    UNROLLED
    for (size_t s = 0; s < vectors * width; s++)
        sums[s] = vec_all(0);

    const Word *record = sheaf;
    for (real_bits left = sheaf[0].bits; left > 0; left--) {
        record += 1 + vectors;
        const Vec *line = (const Vec *)((const char *)strip + record[0].bits);
        UNROLLED
        for (size_t s = 0; s < vectors * width; s++)
            sums[s] = combine(measure, sums[s], record[1 + s / width], line[s % width]);
    }

    UNROLLED
    for (size_t s = 0; s < vectors * width; s++)
        measures[s / width * LINE_VECS + s % width] =
            complete(measure, sums[s], sheaf[1 + s / width].value, strip[s % width]);
}

SPECIALISED void measure_sheaves(Measure measure, size_t vectors, const TileShape *shape,
                                 const Vec *tile, const char *sheaves, size_t count, Vec *measures)
{
    size_t width = SUM_REGISTERS / vectors < LINE_VECS ? SUM_REGISTERS / vectors : LINE_VECS;
    size_t stride = shape->sheaf_bytes;
    for (size_t s = 0; s < count; s++)
        for (size_t first = 0; first < LINE_VECS; first += width)
            measure_strip(measure, vectors, width, tile + first,
                          (const Word *)(sheaves + s * stride),
                          measures + s * vectors * LINE_VECS + first);
}

static void measure_tile(const TileShape *shape, const void *tile, const void *sheaves,
                         size_t count, void *measures)
{
    bool integer = shape->measure == MEASURE_INTEGER, alone = shape->sheaf_vectors == 1;
    if (shape->measure == MEASURE_DIFFERENCE)
        measure_sheaves(MEASURE_DIFFERENCE, GROUP, shape, tile, sheaves, count, measures);
    else if (integer && alone)
        measure_sheaves(MEASURE_INTEGER, 1, shape, tile, sheaves, count, measures);
    else if (integer)
        measure_sheaves(MEASURE_INTEGER, GROUP, shape, tile, sheaves, count, measures);
    else if (alone)
        measure_sheaves(MEASURE_PRODUCT, 1, shape, tile, sheaves, count, measures);
    else
        measure_sheaves(MEASURE_PRODUCT, GROUP, shape, tile, sheaves, count, measures);
}

static void measure_panel(const Panel *panel, const AccelMatrix *x, size_t row, void *measures)
{
    Vec *sums = measures;
    real *lanes = measures;
    const Vec *terms = panel->terms;
    const real *words = panel->posting_word;
    size_t vecs = panel->lanes / LANES;

    real row_term = (real)curve_term(&panel->curve, row_norm(x, row));
    for (size_t k = 0; k < vecs; k++)
        sums[k] = terms[k] + row_term;

    for (uint64_t e = x->start[row]; e < x->start[row + 1]; e++) {
        PanelColumn column = panel->columns[x->column[e]];
        real value = (real)x->value[e];
        if (column.count == COMMON_COLUMN) {
            const Vec *run = (const Vec *)((const real *)panel->common + column.first);
            for (size_t k = 0; k < vecs; k++)
                sums[k] += value * run[k];
        } else {
            for (size_t p = column.first; p < column.first + column.count; p++)
                lanes[panel->posting_lane[p]] += value * words[p];
        }
    }
}

static void evaluate(const Curve *shared, void *measures, size_t lines)
{
    Curve curve = *shared;
    Vec *values = measures;
    for (size_t k = 0; k < lines * LINE_VECS; k++)
        values[k] = vec_curve(curve.type, curve, values[k]);
}

SPECIALISED void weigh_lines(AccelKernelType type, Curve curve, const Vec *measures,
                             const double *coef, size_t lines, Vec *sums)
{
    for (size_t v = 0; v < lines; v++) {
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            sums[k] += (real)coef[v] * vec_curve(type, curve, measures[v * LINE_VECS + k]);
    }
}

static void add_lines(const Curve *curve, const void *measures, const double *coef, size_t lines,
                      double *f)
{
    Vec sums[LINE_VECS] = {0};
    if (curve->type == ACCEL_RBF)
        weigh_lines(ACCEL_RBF, *curve, measures, coef, lines, sums);
    else
        weigh_lines(curve->type, *curve, measures, coef, lines, sums);

    real words[LINE_WORDS];
    memcpy(words, sums, sizeof words);
    for (size_t r = 0; r < LINE_WORDS; r++)
        f[r] += words[r];
}

static double sum_lanes(const Curve *shared, const void *measures, const void *coef, size_t lines)
{
    Curve curve = *shared;
    const Vec *values = measures, *weights = coef;
    Vec sum = vec_all(0);
    for (size_t k = 0; k < lines * LINE_VECS; k++)
        sum += weights[k] * vec_curve(curve.type, curve, values[k]);
    return vec_sum(sum);
}

const CpuKernels VARIANT = {
    .word_bytes = sizeof(real),
    .integers_per_word = BY_PRECISION(INTEGERS_PER_WORD, 0),
    .measure_tile = measure_tile,
    .measure_panel = measure_panel,
    .evaluate = evaluate,
    .add_lines = add_lines,
    .sum_lanes = sum_lanes,
};
