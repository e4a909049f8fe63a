#include "core/solver/linear/slices.h"

#include "core/base/memory.h"

enum {
    MOST_SLICES = 64,
    WORK_A_SUM = 4, /* a slice's least work for each sum that it must clear and hand in */
    LINE = 8,       /* doubles in a cache line, which no two slices may share */
};

bool slices_init(Slices *slices, const LinearRows *rows, unsigned threads, Fault *fault)
{
    size_t capacity = larger((size_t)rows->entries / 2, 2 * MOST_SLICES * LINE);
    *slices = (Slices){threads, capacity, TRY_ARRAY(double, capacity, fault)};
    return slices->partial;
}

/* A power of two, which the usual numbers of threads divide. */
static size_t slice_count(const Slices *slices, double work, size_t stride)
{
    size_t most = smaller(MOST_SLICES, slices->capacity / stride + 1), count = 1;
    most = smaller(most, (size_t)work / larger(SLICE_WORK, WORK_A_SUM * stride));
    while (2 * count <= most)
        count *= 2;
    return count;
}

void slices_add(const Slices *slices, SlicedSum sum, double *sums, size_t size)
{
    size_t stride = size + LINE;
    size_t count = slice_count(slices, sum.item_cost * (double)sum.items, stride);
    if (count == 1) {
        sum.work(sum.context, 0, sum.items, sums);
        return;
    }
#pragma omp parallel num_threads(slices->threads)
    {
#pragma omp for schedule(static)
        for (size_t s = 0; s < count; s++) {
            double *own = s ? slices->partial + (s - 1) * stride : sums;
            if (s)
                memset(own, 0, size * sizeof *own);
            sum.work(sum.context, sum.items * s / count, sum.items * (s + 1) / count, own);
        }
#pragma omp for schedule(static) nowait
        for (size_t first = 0; first < size; first += SLICE_WORK / MOST_SLICES)
            for (size_t s = 1; s < count; s++)
                for (size_t k = first; k < smaller(first + SLICE_WORK / MOST_SLICES, size); k++)
                    sums[k] += slices->partial[(s - 1) * stride + k];
    }
}
