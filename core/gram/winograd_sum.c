/* exact_sum() by Winograd's products, for AVX-512 alone. A long vector's levels may lie past
 * DECAY_END, which only that version of decay() allows. */
#include "accel/matrix.h"
#include "accel/simd/triples.h"
#include "core/gram/weigh.h"

enum {
    SUMS = GROUP * LINE_VECS
};

/* `x` has a whole block of vectors, and `terms` those of the first `count`. */
APART static void measure_block(Line *levels, const ExactPanel *panel, const double *x,
                                const double *terms, size_t count)
{
    size_t width = panel->columns - panel->winograd->first_column;
    const Bits *z = (const Bits *)panel->winograd_lines;
    const Vec *row_terms = (const Vec *)panel->winograd_terms;
    for (size_t done = 0; done < count; done += GROUP, x += GROUP * width) {
        Bits sums[SUMS];
        UNROLLED
        for (size_t s = 0; s < SUMS; s++) {
            size_t v = smaller(done + s / LINE_VECS, count - 1);
            sums[s] = (Bits)((Vec)broadcast_word(terms + v) + row_terms[s % LINE_VECS]);
        }
        const Factors factors = {.x = x,
                                 .vectors = GROUP,
                                 .vector_stride = width,
                                 .word_stride = 1,
                                 .z = z,
                                 .vecs = LINE_VECS};
        multiply_triples(REAL_PRODUCTS, factors, width, NULL, 0, sums);
        if (!panel->winograd->scales_rows) {
            UNROLLED
            for (size_t s = 0; s < SUMS; s++)
                sums[s] = (Bits)((Vec)sums[s] * panel->curve.scale - DECAY_BASE);
        }
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            levels[done + s / LINE_VECS][s % LINE_VECS] = (Vec)sums[s];
    }
}

/* A block of vectors as doubles without gaps: in place if they are stored so, and else unpacked. */
static const double *block_of(const ExactPanel *panel, const AccelMatrix *x, size_t first,
                              size_t count)
{
    if (matrix_is_dense(x) && !x->value32 && count == EXACT_BLOCK)
        return dense_row(x, first);
    size_t column = panel->winograd->first_column, width = x->columns - column;
    for (size_t v = 0; v < count; v++)
        row_to_doubles(x, first + v, column, width, panel->unpacked + v * width);
    return panel->unpacked;
}

void winograd_sum(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
                  double (*sums)[EXACT_ROWS])
{
    Line levels[EXACT_BLOCK];
    for (size_t v = first; v < end; v += EXACT_BLOCK) {
        size_t count = smaller(end - v, EXACT_BLOCK), outputs = expansion->outputs;
        measure_block(levels, panel, block_of(panel, expansion->x, v, count),
                      panel->winograd->terms + v, count);
        weigh_levels(levels, count, expansion->coef + v * outputs, outputs, sums);
    }
}
