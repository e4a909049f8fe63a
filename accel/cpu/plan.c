/* Looks the data over once, and picks the fastest way to compute its kernel values. */
#include <math.h>
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/matrix.h"

enum {
    SAMPLE_ROWS = 256,
    LARGEST_INTEGER = 255,
    MOST_INTEGER_FEATURES = 32768, /* their products' sum must fit in 31 bits */
    /* Tiles hold the zeros too. Past so many columns for each entry of a row, panels are better. */
    SPARSEST_REALS = 32,
    SPARSEST_INTEGERS = 64,
    FIRST_CACHE_BYTES = 32 << 10,
};

/* Text files often hold k/255 to six digits. Rounding such values to their lattice moves kernel
 * values about as far as float32 sums would. */
static const double LATTICE_SLACK = 5.1e-6;

/* The rounding of x.z - |x|^2/2 - |z|^2/2 grows with gamma |x|^2. */
static const double MOST_CANCELLATION[] = {[sizeof(float)] = 16, [sizeof(double)] = 1e4};

typedef struct {
    double smallest, largest; /* of the values but zero */
    double largest_norm;
} Survey;

static unsigned threads_for_pass(const AccelData *data)
{
    return threads_for(data, mean_entries(&data->x) * (double)data->x.rows);
}

/* Also marks the columns that are in use. */
static Survey survey_data(const AccelData *data)
{
    const AccelMatrix *x = &data->x;
    _Atomic uint32_t *used = data->feature.bytes;
    double smallest = INFINITY, largest = -INFINITY, largest_norm = 0;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(min : smallest)             \
    reduction(max : largest, largest_norm)
    for (size_t r = 0; r < x->rows; r++) {
        for (uint64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            double value = x->value[e];
            smallest = value != 0 && value < smallest ? value : smallest;
            largest = value > largest ? value : largest;
            if (!atomic_load_explicit(&used[x->column[e]], memory_order_relaxed))
                used[x->column[e]] = 1;
        }
        double norm = row_norm(x, r);
        largest_norm = norm > largest_norm ? norm : largest_norm;
    }
    return (Survey){smallest, largest, largest_norm};
}

static size_t number_features(const AccelData *data)
{
    uint32_t *feature = data->feature.bytes, count = 0;
    for (size_t c = 0; c < data->x.columns; c++) {
        uint32_t used = feature[c];
        feature[c] = count;
        count += used;
    }
    return count;
}

static bool row_on_lattice(const AccelMatrix *x, size_t row, double per_step)
{
    double excess = 0;
#pragma omp simd reduction(max : excess)
    for (uint64_t e = x->start[row]; e < x->start[row + 1]; e++) {
        double steps = x->value[e] * per_step;
        double off = fabs(steps - (int32_t)(steps + 0.5)) - LATTICE_SLACK * steps;
        excess = off > excess ? off : excess;
    }
    return excess == 0;
}

static bool on_lattice(const AccelData *data, double per_step)
{
    bool all = true;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(&& : all)
    for (size_t r = 0; r < data->x.rows; r++)
        all = all && row_on_lattice(&data->x, r, per_step);
    return all;
}

/* The factor that makes every value a whole number up to 255, or 0 if there is none. */
static double find_lattice(const AccelData *data, const Survey *survey)
{
    if (survey->smallest < 0 || survey->largest <= 0)
        return 0;
    double tops[] = {survey->largest, round(survey->largest / survey->smallest), LARGEST_INTEGER};
    for (size_t t = 0; t < sizeof tops / sizeof *tops; t++) {
        double per_step = tops[t] / survey->largest;
        if (tops[t] <= LARGEST_INTEGER && isnormal(per_step * per_step) &&
            on_lattice(data, per_step))
            return per_step;
    }
    return 0;
}

/* How many different words so many rows, from `first` on, have entries in. */
static size_t words_touched(const AccelData *data, size_t first, size_t rows, size_t per_word,
                            uint8_t *seen)
{
    const uint32_t *feature = data->feature.bytes;
    size_t touched = 0;
    memset(seen, 0, data->words);
    for (uint64_t e = data->x.start[first]; e < data->x.start[first + rows]; e++) {
        size_t word = feature[data->x.column[e]] / per_word;
        touched += !seen[word];
        seen[word] = 1;
    }
    return touched;
}

/* A group multiplies wherever any of its vectors has a word, but loads each line only once. Loads
 * are the dearer part when a tile outgrows the first cache. */
static bool choose_sheaves(AccelData *data, size_t per_word, AccelError *error)
{
    Buffer seen = {0};
    if (!buffer_reserve(&seen, &data->device->budget, data->words, 1, error))
        return false;
    size_t rows = data->x.rows, alone = 0, together = 0, sampled = 0;
    for (size_t r = 0; r + GROUP <= rows; r += GROUP * divide_up(rows, SAMPLE_ROWS), sampled++) {
        alone += words_touched(data, r, 1, per_word, seen.bytes);
        together += words_touched(data, r, GROUP, per_word, seen.bytes);
    }
    buffer_release(&seen);

    double load_cost = data->words * LINE_BYTES > FIRST_CACHE_BYTES ? 3 : 1.6;
    bool grouped = data->shape.measure == MEASURE_DIFFERENCE || together <= load_cost * alone;
    data->shape.sheaf_vectors = grouped ? GROUP : 1;
    data->shape.sheaf_bytes =
        (1 + data->words) * (1 + data->shape.sheaf_vectors) * data->kernels->word_bytes;
    data->row_cost = 0.5 + (double)(grouped ? together : alone) / (sampled + 1) / 24;
    return true;
}

static bool plan_tiles(AccelData *data, const AccelKernel *kernel, const Survey *survey,
                       size_t features, AccelError *error)
{
    size_t per_word = 1;
    if (data->per_step) {
        per_word = data->kernels->integers_per_word;
        data->shape.measure = MEASURE_INTEGER;
        data->shape.curve = curve_of(kernel, 1 / data->per_step);
    } else if (kernel->type == ACCEL_RBF && kernel->gamma * survey->largest_norm >
                                                MOST_CANCELLATION[data->kernels->word_bytes]) {
        data->shape.measure = MEASURE_DIFFERENCE;
    }
    data->words = divide_up(features, per_word);
    data->rows = tiles_rows;
    data->apply = tiles_apply;
    return choose_sheaves(data, per_word, error);
}

bool plan_data(AccelData *data, const AccelKernel *kernel, AccelError *error)
{
    data->shape.curve = curve_of(kernel, 1);
    if (kernel->type == ACCEL_PRECOMPUTED) {
        data->rows = precomputed_rows;
        data->apply = precomputed_apply;
        data->row_cost = 10;
        return true;
    }

    if (!buffer_zeros(&data->feature, &data->device->budget, data->x.columns, sizeof(uint32_t),
                      error))
        return false;
    Survey survey = survey_data(data);
    size_t features = number_features(data);
    double spread = (double)features / fmax(1, mean_entries(&data->x));
    if (data->kernels->integers_per_word && features <= MOST_INTEGER_FEATURES &&
        spread <= SPARSEST_INTEGERS)
        data->per_step = find_lattice(data, &survey);

    if (data->per_step || spread <= SPARSEST_REALS) {
        if (!plan_tiles(data, kernel, &survey, features, error))
            return false;
    } else {
        data->rows = panel_rows;
        data->apply = panel_apply;
        data->row_cost = 1 + mean_entries(&data->x) / 16;
    }
    if (kernel->type == ACCEL_LINEAR)
        data->apply = linear_apply;
    return true;
}
