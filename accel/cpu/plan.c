/* Picks the fastest way to compute a matrix's kernel values, from its properties alone. */
#include <math.h>
#include <string.h>

#include "accel/cpu/dense.h"
#include "accel/cpu/pack.h"
#include "accel/cpu/pack_flags.h"
#include "accel/cpu/reuse.h"
#include "accel/cpu/scan.h"
#include "accel/cpu/small_changes.h"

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

/* With no more columns, products are too small a part of a fit to repay what rounding costs. */
static const size_t LEAST_COLUMNS[ACCEL_PRECISIONS] = {[ACCEL_INT16] = 48, [ACCEL_INT8] = 192};

/* The dense layout multiplies zeros too, but so much faster that this share of non-zeros pays. It
 * goes by the coarsest precision that the rows are wide enough for. */
static const double LEAST_DENSITY[ACCEL_PRECISIONS] = {
    [ACCEL_FLOAT32] = 0.75, [ACCEL_INT16] = 0.45, [ACCEL_INT8] = 0.3};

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

static double cost_of_steps(const AccelData *data, double steps)
{
    return (CURVE_STEPS + steps) * (double)data->kernels->word_bytes / BYTES_PER_CYCLE;
}

/* Encoding all rows ahead saves time, and is worth the room if they are short, or no longer
 * than as sparse rows. */
static bool worth_encoding(const AccelData *data)
{
    size_t bytes = data->shape.words * data->kernels->word_bytes;
    return !data->rare &&
           (bytes <= SHORT_ROW_BYTES || (double)bytes < data->row_nonzeros * MATRIX_ENTRY_BYTES);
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

/* Leaves per_step at 0 unless the values are small integers, and those are of use. */
static void choose_integer_measure(AccelData *data, const MatrixScan *scan)
{
    if (data->kernels->word_bytes != sizeof(float))
        return;
    if (scan->smallest == scan->largest && scan->longest_row <= LARGEST_INTEGER) {
        data->per_step = 1 / scan->largest;
        data->shape.measure = MEASURE_FLAGS;
    } else if (data->kernels->integers_per_word) {
        data->per_step = find_lattice(data, scan, 1);
        data->shape.measure = data->per_step ? MEASURE_INTEGER : MEASURE_PRODUCT;
    }
}

/* How many different words so many rows, from `first` on, have entries in. */
static size_t words_touched(const AccelData *data, size_t first, size_t rows, uint8_t *seen)
{
    const uint32_t *feature = data->feature.bytes;
    size_t touched = 0;
    memset(seen, 0, data->shape.words);
    for (size_t r = first; r < first + rows; r++) {
        for (RowEntry entry = row_entries(&data->x, r); next_entry(&entry);) {
            size_t word = feature[entry.column] / features_per_word(data);
            if (word < data->shape.words) {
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
    if (!buffer_reserve(&seen, budget_of(data), data->shape.words, 1, error))
        return false;
    double words_alone = 0, steps_grouped = 0, sampled = 0;
    for (size_t r = 0; r + GROUP <= data->x.rows;
         r += ROWS_PER_GROUP_TRIED * sample_stride(&data->x), sampled++) {
        words_alone += (double)words_touched(data, r, 1, seen.bytes);
        steps_grouped += (double)words_touched(data, r, GROUP, seen.bytes);
    }
    buffer_release(&seen);

    TileShape *shape = &data->shape;
    bool outgrows_cache = data->shape.words * LINE_BYTES > FIRST_CACHE_BYTES;
    double steps_alone =
        words_alone * (outgrows_cache ? data->kernels->far_load_cost : NEAR_LOAD_COST);
    bool every_word = shape->measure == MEASURE_DIFFERENCE;
    bool grouped = shape->measure != MEASURE_FLAGS && (every_word || steps_grouped <= steps_alone);
    shape->panel_vectors = grouped ? GROUP : 1;
    shape->panel_bytes = (FLAGS_AT_ONCE + data->shape.words) * (1 + shape->panel_vectors) *
                         data->kernels->word_bytes;

    double steps = every_word ? (double)data->shape.words
                              : fmin(steps_alone, steps_grouped) / fmax(sampled, 1);
    data->value_cost = cost_of_steps(data, steps);
    if (data->rare)
        data->value_cost += POSTINGS_CYCLES + data->row_nonzeros / POSTINGS_ENTRIES_PER_CYCLE;
    return true;
}

static bool plan_tiles(AccelData *data, const AccelKernel *kernel, AccelError *error)
{
    const AccelMatrix *x = &data->x;
    if (!buffer_zeros(&data->feature, budget_of(data), x->columns, sizeof(uint32_t), error))
        return false;
    MatrixScan scan = scan_rows(data, 1);
    data->row_nonzeros = (double)scan.nonzeros / fmax(1, (double)x->rows);
    const uint32_t *used = data->feature.bytes;
    size_t features = 0;
    for (size_t c = 0; c < x->columns; c++)
        features += used[c];

    double spread = (double)features / fmax(1, data->row_nonzeros);
    if (features <= MOST_INTEGER_FEATURES && spread <= SPARSEST_INTEGERS && scan.largest > 0)
        choose_integer_measure(data, &scan);
    number_features(data, data->per_step || spread <= SPARSEST_REALS);
    if (!data->per_step && kernel->type == ACCEL_RBF && !data->rare)
        data->shape.measure = choose_rbf_measure(data, kernel->gamma, scan.largest_norm);
    data->shape.curve = curve_of(kernel, data->per_step ? 1 / data->per_step : 1);
    data->shape.words = divide_up(data->common, features_per_word(data));
    if (!choose_panels(data, error))
        return false;
    if (data->shape.measure == MEASURE_FLAGS) {
        small_changes_plan(data, scan.longest_row);
        return pack_flags_plan(data, scan.longest_row, error);
    }
    data->shape.tile_bytes = (data->shape.words + 2) * LINE_BYTES;
    data->pack_tile = pack_tile;
    data->pack_panel = pack_panel;
    return !worth_encoding(data) || pack_encode_all(data, error);
}

static AccelPrecision coarsest_for(size_t columns)
{
    if (columns > LEAST_COLUMNS[ACCEL_INT8])
        return ACCEL_INT8;
    return columns > LEAST_COLUMNS[ACCEL_INT16] ? ACCEL_INT16 : ACCEL_FLOAT32;
}

/* By a sample of the rows. Small whole numbers have an exact layout of their own. */
static bool suits_dense_layout(const AccelData *data, const AccelKernel *kernel)
{
    const AccelMatrix *x = &data->x;
    if (kernel->type != ACCEL_RBF || x->columns < 2 || x->columns > MOST_COMMON)
        return false;
    size_t stride = 4 * sample_stride(x);
    MatrixScan sample = scan_rows(data, stride);
    double places = (double)divide_up(x->rows, stride) * (double)(x->columns - 1);
    bool integers = data->kernels->word_bytes == sizeof(float) && data->kernels->integers_per_word;
    AccelPrecision coarsest = integers ? coarsest_for(x->columns) : ACCEL_FLOAT32;
    return x->rows > 0 && (double)sample.nonzeros >= LEAST_DENSITY[coarsest] * places &&
           !(integers && find_lattice(data, &sample, stride));
}

bool plan_data(AccelData *data, const AccelKernel *kernel, AccelPrecision precision,
               AccelError *error)
{
    bool dense = suits_dense_layout(data, kernel);
    if (accel_rounds_rows(precision) && (!dense || data->x.columns <= LEAST_COLUMNS[precision]))
        return accel_fail(error, ACCEL_UNSUPPORTED, "rounding is only for RBF on wide, real rows");

    data->rows = tiles_rows;
    data->apply = kernel->type == ACCEL_LINEAR ? linear_apply : reusing_apply;
    if (kernel->type == ACCEL_PRECOMPUTED) {
        data->rows = precomputed_rows;
        data->value_cost = PRECOMPUTED_CYCLES;
        return true;
    }
    if (!(dense ? dense_plan(data, kernel, precision, error) : plan_tiles(data, kernel, error)))
        return false;
    if (dense)
        data->value_cost = cost_of_steps(data, (double)data->shape.words);
    if (data->rare)
        data->rows = postings_rows;
    return true;
}
