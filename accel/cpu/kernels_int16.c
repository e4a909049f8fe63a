/* The kernels of ACCEL_INT16, for RBF in the dense layout. A word is two features. */
#include "accel/cpu/shorts.h"

SPECIALISED void measure_strip(size_t words, const Vec *strip, const Word *panel, const char *ahead,
                               Vec *measures)
{
    measure_dense_strip(MEASURE_INTEGER, pairs_dot, words, strip, panel, ahead, measures);
}

static void measure_tile(const TileShape *shape, const void *tile, const void *panels, size_t count,
                         void *measures)
{
    measure_dense(measure_strip, shape, tile, panels, count, measures);
}

static double encode(const double *values, const double *centre, size_t count, double per_step,
                     void *words)
{
    int16_t *steps = words;
    int32_t norm = 0;
#pragma omp simd reduction(+ : norm)
    for (size_t i = 0; i < count; i++) {
        int32_t step = (int32_t)nearbyint((values[i] - centre[i]) * per_step);
        steps[i] = (int16_t)step;
        norm += step * step;
    }
    if (count % 2)
        steps[count] = 0;
    return norm;
}

const CpuKernels VARIANT = {
    .word_bytes = sizeof(real),
    .value_bytes = sizeof(uint16_t),
    .strip_bytes = STRIP_VECS * sizeof(Vec),
    .integers_per_word = 2,
    .measure = measure_tile,
    .store = store,
    .add_measures = add_measures,
    .add_stored = add_stored,
    .widen = widen,
    .encode = encode,
    .distance = distance,
};
