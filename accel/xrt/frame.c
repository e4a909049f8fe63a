#include "accel/xrt/frame.h"

#include "accel/host_memory.h"
#include "accel/matrix.h"

enum {
    COUNTED_ROWS = 2048, /* to tell rare columns apart */
    SAMPLE_ROWS = 101,
    MOST_LEVELS = 1023, /* from the centre, of values that are worth a common step */
    MULTIPLES_TRIED = 128,
};

/* In levels. Text files often hold k/255 to six digits. */
static const double LEVEL_SLACK = 2e-3;

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

Step step_of(double size, double (*to_whole)(double))
{
    double units = ldexp(size, ROWS16_PRODUCT_BITS / 2);
    if (!(units <= ROWS16_MAX_STEP))
        return (Step){0};
    unsigned shift = smaller(ilogb(ROWS16_MAX_STEP / units), ROWS16_MAX_SHIFT);
    return (Step){clamp((size_t)to_whole(ldexp(units, (int)shift)), 1, ROWS16_MAX_STEP), shift};
}

/* Columns that most rows use keep their order. */
static void place_columns(Frame *frame, const AccelMatrix *x)
{
    size_t count = smaller(x->rows, COUNTED_ROWS);
    uint32_t uses[FRAME_PLACES] = {0};
    for (size_t s = 0; s < count; s++)
        for (RowEntry entry = row_entries(x, s * x->rows / count); next_entry(&entry);)
            uses[entry.column]++;

    double keys[FRAME_PLACES];
    for (size_t c = 0; c < x->columns; c++)
        keys[c] = (double)((count - smaller(uses[c], divide_up(count, 2))) * FRAME_PLACES + c);
    qsort(keys, x->columns, sizeof *keys, compare_doubles);
    frame->in_order = matrix_is_dense(x);
    for (size_t p = 0; p < x->columns; p++) {
        size_t column = (size_t)keys[p] % FRAME_PLACES;
        frame->column[p] = column;
        frame->place[column] = p;
        frame->in_order &= column < x->first_column || column == x->first_column + p;
    }
}

/* RBF does not depend on the centre, and rows near it round finely. A median ignores outliers, and
 * leaves a rare column's zeros as they are. */
static void centre_sample(Frame *frame, double *sample, size_t rows, size_t columns,
                          unsigned threads)
{
#pragma omp parallel for num_threads(threads)
    for (size_t c = 0; c < columns; c++) {
        double values[SAMPLE_ROWS];
        for (size_t s = 0; s < rows; s++)
            values[s] = sample[s * columns + c];
        qsort(values, rows, sizeof *values, compare_doubles);
        frame->centre[frame->place[c]] = values[rows / 2];
        for (size_t s = 0; s < rows; s++)
            sample[s * columns + c] -= values[rows / 2];
    }
    for (frame->centred = columns; frame->centred && frame->centre[frame->centred - 1] == 0;)
        frame->centred--;
}

/* The longest row's product with itself becomes 4: half of what 32 bits hold. */
static double linear_scale(const AccelMatrix *x, unsigned threads)
{
    double longest = 0;
#pragma omp parallel for num_threads(threads) reduction(max : longest)
    for (size_t row = 0; row < x->rows; row++)
        longest = fmax(longest, row_norm(x, row));
    return longest > 0 ? 2 / sqrt(longest) : 1;
}

/* Of the steps that reach so many levels, the one that most nearly divides a level. */
static Step dividing_step(double level, size_t levels)
{
    Step best = {0};
    double least_error = INFINITY;
    size_t most = (INT16_MAX - 1) / levels;
    for (size_t parts = most; parts > most / 2 && parts + MULTIPLES_TRIED > most; parts--) {
        Step step = step_of(level / (double)parts, rint);
        double error = fabs(step_size(step) * (double)parts - level);
        if (step.step && error < least_error) {
            least_error = error;
            best = step;
        }
    }
    return best;
}

/* Values on a few even levels, such as pixels, then round with next to no error. */
static Step common_step(const double *sample, size_t count, double scale)
{
    double smallest = INFINITY, largest = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(sample[i]);
        smallest = size > 0 && size < smallest ? size : smallest;
        largest = size > largest ? size : largest;
    }
    double levels = round(largest / smallest), level = largest / levels;
    if (!(levels >= 1 && levels <= MOST_LEVELS))
        return (Step){0};
    for (size_t i = 0; i < count; i++)
        if (fabs(sample[i] / level - rint(sample[i] / level)) > LEVEL_SLACK)
            return (Step){0};
    return dividing_step(level * scale, (size_t)levels);
}

Frame *frame_new(const AccelMatrix *x, const AccelKernel *kernel, unsigned threads,
                 AccelError *error)
{
    size_t rows = smaller(x->rows, SAMPLE_ROWS);
    double *sample = host_new(rows * x->columns, sizeof *sample, error);
    Frame *frame = sample ? host_new(1, sizeof *frame, error) : NULL;
    if (frame) {
        for (size_t s = 0; s < rows; s++)
            row_to_doubles(x, s * x->rows / rows, 0, x->columns, sample + s * x->columns);
        place_columns(frame, x);
        bool rbf = kernel->type == ACCEL_RBF;
        if (rbf && rows > 0)
            centre_sample(frame, sample, rows, x->columns, threads);
        frame->scale = rbf ? sqrt(2 * kernel->gamma * M_LOG2E) : linear_scale(x, threads);
        frame->common = common_step(sample, rows * x->columns, frame->scale);
    }
    free(sample);
    return frame;
}
