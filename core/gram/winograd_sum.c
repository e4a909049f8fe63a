/* exact_sum() by Winograd's products, for AVX-512 alone. */
#include "accel/matrix.h"
#include "core/gram/weigh.h"

enum {
    GROUP = 4, /* vectors whose levels stay in registers together */
};

/* A double's broadcast takes a turn at an arithmetic unit, and an integer's does not. */
static inline Vec load_all(const double *value)
{
    int64_t bits;
    memcpy(&bits, value, sizeof bits);
    return (Vec)_mm512_set1_epi64(bits);
}

/* Keeps a value in a register, and the steps in the order written. GCC would load a line again for
 * each vector, and spill the levels. */
static inline Vec held(Vec x)
{
    __asm__ volatile("" : "+v"(x));
    return x;
}

/* These two take the group's first vector and the panel's lines, both from the same column. */

SPECIALISED void add_column(Line levels[GROUP], const double *x, size_t width, const Line *z)
{
    UNROLLED
    for (size_t v = 0; v < GROUP; v++) {
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            levels[v][k] += load_all(x + v * width) * z[0][k];
    }
}

SPECIALISED void add_triple(Line levels[GROUP], const double *x, size_t width, const Line *z)
{
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++) {
        Vec z2 = held(z[2][k]);
        UNROLLED
        for (size_t v = 0; v < GROUP; v++)
            levels[v][k] = held(levels[v][k] + load_all(x + v * width + 2) * z2);
        Vec z0 = held(z[0][k]), z1 = held(z[1][k]);
        UNROLLED
        for (size_t v = 0; v < GROUP; v++) {
            Vec x0 = load_all(x + v * width), x1 = load_all(x + v * width + 1);
            levels[v][k] = held(levels[v][k] + (x0 + z1) * (x1 + z0));
        }
    }
}

/* `x` has a whole block of vectors, and `terms` those of the first `count`. */
APART static void measure_block(Line *levels, const ExactPanel *panel, const double *x,
                                const double *terms, size_t count)
{
    size_t first = panel->winograd->first_column, width = panel->columns - first;
    const Line *z = (const Line *)panel->scaled_lines + 1 + first;
    const Vec *row_terms = (const Vec *)panel->winograd_levels;
    for (size_t done = 0; done < count; done += GROUP, x += GROUP * width) {
        Line group[GROUP];
        UNROLLED
        for (size_t v = 0; v < GROUP; v++) {
            UNROLLED
            for (size_t k = 0; k < LINE_VECS; k++)
                group[v][k] = load_all(terms + smaller(done + v, count - 1)) + row_terms[k];
        }
        size_t c = 0;
        for (; c < width % TRIPLE; c++)
            add_column(group, x + c, width, z + c);
        for (; c < width; c += TRIPLE)
            add_triple(group, x + c, width, z + c);
        UNROLLED
        for (size_t v = 0; v < GROUP; v++) {
            UNROLLED
            for (size_t k = 0; k < LINE_VECS; k++)
                levels[done + v][k] = group[v][k];
        }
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
