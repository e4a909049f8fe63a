/* Picks the fastest way to compute a matrix's kernel values, from its properties alone. */
#include <math.h>
#include <string.h>

#include "accel/cpu/pack.h"
#include "accel/cpu/scan.h"

enum {
    MOST_INTEGER_FEATURES = 32768, /* their products' sum must fit in 31 bits */
    /* Tiles hold the zeros too. They take all features only up to so many for each entry of a row,
     * and otherwise those that one row in COMMON_SHARE has. */
    SPARSEST_REALS = 32,
    SPARSEST_INTEGERS = 64,
    COMMON_SHARE = 12,
    MOST_COMMON = 1 << 18, /* a tile of so many is 64 MB, however few rows it has */
    FIRST_CACHE_BYTES = 32 << 10,
    ROWS_PER_GROUP_TRIED = 16, /* of the sampled rows */
};

/* The rounding of x.z - |x|^2/2 - |z|^2/2 grows with gamma |x|^2. These are its limits, by the
 * size of a word. */
static const double MOST_CANCELLATION[] = {[sizeof(float)] = 48, [sizeof(double)] = 1e4};

/* The cost model. It counts in steps: a step multiplies one line of a tile by one word. */
static const double NEAR_LOAD_COST = 1.6;  /* in steps, with the line's load from the first cache */
static const double CURVE_STEPS = 10;      /* to turn a line of measures into kernel values */
static const double BYTES_PER_CYCLE = 128; /* two multiply-adds, of 64 bytes each */
/* In cycles for one kernel value: rare features cost a fixed part, and more with longer rows. */
static const double POSTINGS_CYCLES = 4, POSTINGS_ENTRIES_PER_CYCLE = 32;
static const double PRECOMPUTED_CYCLES = 10;

static Budget *budget_of(const AccelData *data)
{
    return &data->device->budget;
}

/* Whether rows of so many words would be at least four fifths full. */
static bool is_dense(const AccelData *data, size_t words)
{
    return data->row_nonzeros > 0.8 * (double)words;
}

/* Adds to each column's mark the number of sampled rows that have it. Returns the sample's size. */
static size_t count_sample(const AccelMatrix *x, uint32_t *marks)
{
    size_t sampled = 0;
    for (size_t r = 0; r < x->rows; r += sample_stride(x), sampled++)
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            marks[entry.column]++;
    return sampled;
}

/* Until now data->feature has held the scan's marks. They become the features' numbers. */
static void number_features(AccelData *data, bool all_common)
{
    uint32_t *marks = data->feature.bytes;
    size_t least = all_common ? 1 : 2 + count_sample(&data->x, marks) / COMMON_SHARE;
    for (size_t c = 0; c < data->x.columns; c++)
        data->common += marks[c] >= least && data->common < MOST_COMMON;
    for (size_t c = 0, common = 0; c < data->x.columns; c++)
        if (marks[c])
            marks[c] =
                marks[c] >= least && common < MOST_COMMON ? common++ : data->common + data->rare++;
}

/* Moving the origin into the data makes norms, and so their rounding, small. It fills in zeros, so
 * it is only for data that has few. `reach` becomes the largest squared distance from it. */
static bool find_centre(AccelData *data, double *reach, AccelError *error)
{
    if (!buffer_zeros(&data->centre, budget_of(data), data->common, sizeof(double), error))
        return false;
    const AccelMatrix *x = &data->x;
    const uint32_t *feature = data->feature.bytes;
    double *centre = data->centre.bytes;
    size_t stride = sample_stride(x), sampled = divide_up(x->rows, stride);
    for (size_t r = 0; r < x->rows; r += stride)
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            centre[feature[entry.column]] += entry.value / (double)sampled;

    double centre_norm = dense_norm(centre, data->common), farthest = 0;
#pragma omp parallel for num_threads(threads_for(data, (double)matrix_length(x)))          \
    reduction(max                                                                                  \
              : farthest)
    for (size_t r = 0; r < x->rows; r++) {
        double distance = centre_norm;
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            distance += entry.value * (entry.value - 2 * centre[feature[entry.column]]);
        farthest = distance > farthest ? distance : farthest;
    }
    *reach = farthest;
    return true;
}

static bool choose_real_measure(AccelData *data, const AccelKernel *kernel, const MatrixScan *scan,
                                AccelError *error)
{
    if (kernel->type != ACCEL_RBF || data->rare)
        return true;
    double reach = scan->largest_norm;
    if (is_dense(data, data->common) && !find_centre(data, &reach, error))
        return false;
    if (kernel->gamma * reach > MOST_CANCELLATION[data->kernels->word_bytes])
        data->shape.measure = MEASURE_DIFFERENCE;
    return true;
}

/* Leaves per_step at 0 unless the values are small integers, and those are of use. */
static void choose_integer_measure(AccelData *data, const MatrixScan *scan)
{
    if (data->kernels->word_bytes != sizeof(float))
        return;
    if (scan->smallest == scan->largest && scan->longest_row <= LARGEST_INTEGER) {
        data->per_step = 1 / scan->largest;
        data->shape.measure = MEASURE_FLAGS;
    } else if (data->kernels->integers_per_word) {
        data->per_step = find_lattice(data, scan);
        data->shape.measure = data->per_step ? MEASURE_INTEGER : MEASURE_PRODUCT;
    }
}

/* How many different words so many rows, from `first` on, have entries in. */
static size_t words_touched(const AccelData *data, size_t first, size_t rows, uint8_t *seen)
{
    const uint32_t *feature = data->feature.bytes;
    size_t touched = 0;
    memset(seen, 0, data->words);
    for (size_t r = first; r < first + rows; r++) {
        for (RowEntry entry = row_entries(&data->x, r); next_entry(&entry);) {
            size_t word = feature[entry.column] / features_per_word(data);
            if (word < data->words) {
                touched += !seen[word];
                seen[word] = 1;
            }
        }
    }
    return touched;
}

/* A group multiplies wherever any of its vectors has a word, but loads each line only once. Loads
 * are the dearer part when a tile outgrows the first cache. */
static bool choose_panels(AccelData *data, AccelError *error)
{
    Buffer seen = {0};
    if (!buffer_reserve(&seen, budget_of(data), data->words, 1, error))
        return false;
    double words_alone = 0, steps_grouped = 0, sampled = 0;
    for (size_t r = 0; r + GROUP <= data->x.rows;
         r += ROWS_PER_GROUP_TRIED * sample_stride(&data->x), sampled++) {
        words_alone += (double)words_touched(data, r, 1, seen.bytes);
        steps_grouped += (double)words_touched(data, r, GROUP, seen.bytes);
    }
    buffer_release(&seen);

    TileShape *shape = &data->shape;
    bool outgrows_cache = data->words * LINE_BYTES > FIRST_CACHE_BYTES;
    double steps_alone =
        words_alone * (outgrows_cache ? data->kernels->far_load_cost : NEAR_LOAD_COST);
    bool every_word = shape->measure == MEASURE_DIFFERENCE || data->centre.bytes;
    bool grouped = shape->measure != MEASURE_FLAGS && (every_word || steps_grouped <= steps_alone);
    shape->panel_vectors = grouped ? GROUP : 1;
    shape->panel_bytes =
        (FLAGS_AT_ONCE + data->words) * (1 + shape->panel_vectors) * data->kernels->word_bytes;

    double steps =
        every_word ? (double)data->words : fmin(steps_alone, steps_grouped) / fmax(sampled, 1);
    data->value_cost = (CURVE_STEPS + steps) * (double)data->kernels->word_bytes / BYTES_PER_CYCLE;
    if (data->rare)
        data->value_cost += POSTINGS_CYCLES + data->row_nonzeros / POSTINGS_ENTRIES_PER_CYCLE;
    return true;
}

static bool plan_tiles(AccelData *data, const AccelKernel *kernel, AccelError *error)
{
    const AccelMatrix *x = &data->x;
    if (!buffer_zeros(&data->feature, budget_of(data), x->columns, sizeof(uint32_t), error))
        return false;
    MatrixScan scan = scan_matrix(data);
    data->row_nonzeros = (double)scan.nonzeros / fmax(1, (double)x->rows);
    const uint32_t *used = data->feature.bytes;
    size_t features = 0;
    for (size_t c = 0; c < x->columns; c++)
        features += used[c];

    double spread = (double)features / fmax(1, data->row_nonzeros);
    if (features <= MOST_INTEGER_FEATURES && spread <= SPARSEST_INTEGERS && scan.largest > 0)
        choose_integer_measure(data, &scan);
    number_features(data, data->per_step || spread <= SPARSEST_REALS);
    if (!data->per_step && !choose_real_measure(data, kernel, &scan, error))
        return false;
    data->shape.curve = curve_of(kernel, data->per_step ? 1 / data->per_step : 1);
    data->words = divide_up(data->common, features_per_word(data));
    bool worth_encoding =
        is_dense(data, data->words) && !data->rare && data->shape.measure != MEASURE_FLAGS;
    return choose_panels(data, error) && (!worth_encoding || pack_encode_all(data, error));
}

bool plan_data(AccelData *data, const AccelKernel *kernel, AccelError *error)
{
    if (kernel->type == ACCEL_PRECOMPUTED) {
        data->rows = precomputed_rows;
        data->apply = cached_apply;
        data->value_cost = PRECOMPUTED_CYCLES;
        return true;
    }
    if (!plan_tiles(data, kernel, error))
        return false;
    data->rows = data->rare ? postings_rows : tiles_rows;
    data->apply = kernel->type == ACCEL_LINEAR ? linear_apply : cached_apply;
    return true;
}
