#include "accel/cpu/dense.h"

#include <stdalign.h>

#include "accel/cpu/gather.h"
#include "accel/cpu/interleave.h"
#include "accel/cpu/scan.h"
#include "accel/simd/winograd.h"

enum {
    PIECE = TRIPLE * BLOCK_FEATURES, /* features that are converted at once */
};

/* Of the rows' distances from the centre. */
typedef struct {
    double largest_square;
    double largest_feature;
} Extent;

static size_t feature_count(const AccelData *data)
{
    return data->x.columns - data->first_column;
}

static size_t words_for(const AccelData *data, size_t features)
{
    return divide_up(features, features_per_word(data)) +
           divide_up(features, BLOCK_FEATURES) * data->kernels->lead_words;
}

/* Some columns of a row: where they lie in the matrix, or else in `copy`. */
static const double *read_piece(const AccelMatrix *x, size_t row, size_t first, size_t count,
                                double copy[PIECE])
{
    if (matrix_is_dense(x) && !x->value32 && first >= x->first_column)
        return x->value + row_seek(x, row, first);
    row_to_doubles(x, row, first, count, copy);
    return copy;
}

/* Writes the row's words `stride` bytes apart, after a word for its term. */
static void encode_row(const AccelData *data, uint32_t row, char *words, size_t stride)
{
    const CpuKernels *kernels = data->kernels;
    const double *centre = data->centre.bytes;
    size_t size = kernels->word_bytes;
    double norm = 0, cross = 0;
    for (size_t first = 0; first < feature_count(data); first += PIECE) {
        size_t count = smaller(PIECE, feature_count(data) - first);
        size_t column = data->first_column + first;
        char *to = words + (1 + words_for(data, first)) * stride;
        alignas(64) double copy[PIECE], piece[PIECE];
        char *encoded = stride == size ? to : (char *)piece;
        norm += kernels->encode(read_piece(&data->x, row, column, count, copy), centre + column,
                                count, data->per_step, encoded);
        if (data->winograd.cross)
            cross += data->winograd.cross(encoded, words_for(data, count));
        if (stride != size)
            spread_values(size, to, stride, encoded, words_for(data, count));
    }
    store_word(words, 0, size, curve_term(&data->shape.curve, norm) - cross);
}

static size_t row_bytes(const AccelData *data)
{
    return (1 + data->shape.words) * data->kernels->word_bytes;
}

bool dense_encode_all(AccelData *data, AccelError *error)
{
    if (!buffer_reserve(&data->encoded, &data->device->budget, data->x.rows, row_bytes(data),
                        error))
        return false;
#pragma omp parallel for num_threads(threads_for(data, 100.0 * (double)data->x.rows))
    for (size_t r = 0; r < data->x.rows; r++)
        encode_row(data, r, (char *)data->encoded.bytes + r * row_bytes(data),
                   data->kernels->word_bytes);
    return true;
}

static void pack_strip(const AccelData *data, const uint32_t *rows, size_t count, char *strip)
{
    size_t size = data->kernels->word_bytes, stride = data->kernels->strip_bytes;
    if (data->encoded.bytes)
        interleave((WordRows){data->encoded.bytes, row_bytes(data), 1 + data->shape.words, size},
                   rows, count, strip, stride);
    else
        for (size_t r = 0; r < count; r++)
            encode_row(data, rows[r], strip + r * size, stride);
}

static void pack_dense_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    size_t strip_rows = data->kernels->strip_bytes / data->kernels->word_bytes;
    if (count < line_words(data))
        memset(tile, 0, data->shape.tile_bytes);
    for (size_t r = 0; r < count; r += strip_rows)
        pack_strip(data, rows + r, smaller(strip_rows, count - r),
                   (char *)tile + r * row_bytes(data));
}

static void pack_dense_panel(const AccelData *data, const uint32_t *vectors, size_t count,
                             void *panel)
{
    size_t size = row_bytes(data);
    for (size_t v = 0; v < count; v++) {
        char *words = (char *)panel + v * size;
        if (data->encoded.bytes)
            memcpy(words, (char *)data->encoded.bytes + vectors[v] * size, size);
        else
            encode_row(data, vectors[v], words, data->kernels->word_bytes);
    }
    if (count < GROUP)
        memset((char *)panel + count * size, 0, (GROUP - count) * size);
}

/* LIBSVM's features begin at 1. */
static bool uses_column_0(const AccelMatrix *x)
{
    for (size_t r = 0; r < x->rows; r++)
        if (row_value(x, r, 0) != 0)
            return true;
    return false;
}

static bool find_centre(AccelData *data, AccelError *error)
{
    const AccelMatrix *x = &data->x;
    if (!buffer_zeros(&data->centre, &data->device->budget, x->columns, sizeof(double), error))
        return false;
    size_t stride = 4 * sample_stride(x), sampled = divide_up(x->rows, stride);
    for (size_t r = 0; r < x->rows; r += stride)
        row_add(x, r, 1 / (double)sampled, data->centre.bytes);
    return true;
}

static Extent measure_extent(const AccelData *data)
{
    const AccelMatrix *x = &data->x;
    double largest_square = 0, largest_feature = 0;
    // clang-format off
#pragma omp parallel for num_threads(threads_for(data, (double)matrix_length(x))) \
    reduction(max : largest_square, largest_feature)
    // clang-format on
    for (size_t r = 0; r < x->rows; r++) {
        double square = 0;
        for (size_t first = data->first_column; first < x->columns; first += PIECE) {
            alignas(64) double copy[PIECE];
            size_t count = smaller(PIECE, x->columns - first);
            square += data->kernels->distance(read_piece(x, r, first, count, copy),
                                              (double *)data->centre.bytes + first, count,
                                              &largest_feature);
        }
        largest_square = fmax(largest_square, square);
    }
    return (Extent){largest_square, largest_feature};
}

/* The finest step at which each feature fits 16 bits, and each squared norm 31 bits. So then does
 * every inner product. Rounding lengthens a row by at most half the root of its width. Winograd's
 * factors add two features, and its sums hold the crosses too, so both need twice the room. */
static double steps_in_unit(const AccelData *data, const Extent *extent)
{
    double longest = floor(sqrt(INT32_MAX)) - sqrt((double)feature_count(data));
    int room = data->winograd.measure ? 2 : 1;
    return fmin(longest / sqrt(room * extent->largest_square),
                (INT16_MAX - room) / (room * extent->largest_feature));
}

bool dense_plan(AccelData *data, const AccelKernel *kernel, AccelPrecision precision,
                AccelError *error)
{
    if (!find_centre(data, error))
        return false;
    data->first_column = uses_column_0(&data->x) ? 0 : 1;
    /* Each block of bytes brings a step of its own, so an outlier spoils only its own values. */
    bool in_bytes = precision == ACCEL_INT8;
    Extent extent = in_bytes
                        ? (Extent){.largest_square = typical_square(&data->x, data->centre.bytes)}
                        : measure_extent(data);
    TileShape *shape = &data->shape;
    shape->measure = choose_rbf_measure(data, kernel->gamma, extent.largest_square);
    if (winograd_chosen() && shape->measure == MEASURE_PRODUCT)
        data->winograd = WINOGRAD_KERNELS[precision];
    if (accel_rounds_rows(precision)) {
        data->per_step = in_bytes ? 1 : steps_in_unit(data, &extent);
        if (shape->measure != MEASURE_PRODUCT || !isnormal(data->per_step))
            return accel_fail(error, ACCEL_UNSUPPORTED, "the rows are too widely spread to round");
        shape->measure = MEASURE_INTEGER;
    }
    shape->dense = true;
    shape->words = words_for(data, feature_count(data));
    shape->panel_vectors = GROUP;
    shape->tile_bytes = (1 + shape->words) * LINE_BYTES;
    shape->panel_bytes = GROUP * row_bytes(data);
    shape->curve = curve_of(kernel, data->per_step ? 1 / data->per_step : 1);
    data->pack_tile = pack_dense_tile;
    data->pack_panel = pack_dense_panel;
    return (row_bytes(data) > SHORT_ROW_BYTES && !in_bytes) || dense_encode_all(data, error);
}
