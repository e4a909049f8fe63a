/* accel/gilbert.h to the letter, in wide integers. It shares no code with hls/gilbert.c, so that
 * each checks the other. */
#include "core/solver/gilbert/emulator.h"

#define ONE (INT64_C(1) << LAMBDA_BITS)

static int64_t times(uint32_t fraction, int64_t value)
{
    return ((__int128)fraction * value + ONE / 2) >> LAMBDA_BITS;
}

static int64_t dot(const int16_t *x, const int16_t *z, size_t width)
{
    int64_t sum = 0;
    for (size_t f = 0; f < width; f++)
        sum += (int32_t)(x[f] * z[f]);
    return sum;
}

/* A lambda of 0 means stop. */
static AccelStep take_step(const AccelHulls *hulls)
{
    int64_t *c = hulls->state, *ww = &hulls->state[hulls->rows];
    size_t p = 0, q = hulls->positives, width = hulls->cells * CELL_FEATURES;
    for (size_t r = 0; r < hulls->positives; r++)
        p = c[r] < c[p] ? r : p;
    for (size_t r = hulls->positives; r < hulls->rows; r++)
        q = c[r] > c[q] ? r : q;
    int64_t wg = c[p] - c[q], top = *ww - wg;
    if (top <= times(hulls->tolerance, *ww))
        return (AccelStep){0};

    int16_t direction[ARRAY_MAX_FEATURES];
    for (size_t f = 0; f < width; f++)
        direction[f] = hulls->points[p * width + f] - hulls->points[q * width + f];
    int64_t gg = dot(direction, direction, width) + hulls->diagonal[p] + hulls->diagonal[q];
    int64_t bottom = *ww - 2 * wg + gg * ONE;
    uint32_t lambda = top < bottom ? (__int128)top * ONE / bottom : ONE;

    for (size_t r = 0; r < hulls->rows; r++) {
        int64_t k = dot(hulls->points + r * width, direction, width) +
                    (r == p ? hulls->diagonal[p] : 0) - (r == q ? hulls->diagonal[q] : 0);
        c[r] += times(lambda, k * ONE - c[r]);
    }
    *ww -= times(lambda, 2 * top - times(lambda, bottom));
    return (AccelStep){p, q, lambda};
}

static bool advance(AccelDevice *device, const AccelHulls *hulls, AccelStep *steps, size_t limit,
                    size_t *taken, AccelError *error)
{
    (void)device, (void)error;
    for (*taken = 0; *taken < limit; ++*taken) {
        steps[*taken] = take_step(hulls);
        if (steps[*taken].lambda == 0)
            break;
    }
    return true;
}

const AccelGilbert GILBERT_EMULATOR = {advance};
