#include "accel/xrt/rounding.h"

#include <sys/mman.h>

#include "accel/host_memory.h"
#include "accel/matrix.h"
#include "accel/wide.h"
#include "accel/xrt/card.h"

enum {
    VALUES_FOR_A_THREAD = 1 << 18,
    SLOPE = 16, /* see round_to_pairs() */
};

/* XRT's limit for one buffer. */
static const uint64_t MOST_MATRIX_BYTES = UINT32_MAX;

static bool too_far(AccelError *error)
{
    return accel_fail(error, ACCEL_UNSUPPORTED,
                      "a row is too far from the others for the card's 16-bit kernel");
}

/* The places after which the row, less the centre, is zero. */
ALSO_WIDE static size_t places_used(const AccelMatrix *x, const Frame *frame, size_t row)
{
    if (matrix_is_dense(x)) {
        size_t used = x->columns;
        while (used > frame->centred && row_value(x, row, frame->column[used - 1]) == 0)
            used--;
        return used;
    }
    uint32_t used = frame->centred;
    for (uint64_t at = x->start[row]; at < x->start[row + 1]; at++)
        used = frame->place[x->column[at]] < used ? used : frame->place[x->column[at]] + 1;
    return used;
}

static size_t word_places(const RoundedRows *rounded)
{
    return rounded->chosen ? ROWS16_LANES / 2 : ROWS16_LANES;
}

static bool is_chosen(const RoundedRows *rounded, size_t row)
{
    return !rounded->chosen || rounded->chosen[row];
}

static bool lay_out(RoundedRows *rounded, AccelError *error)
{
    const AccelMatrix *x = rounded->x;
    Rows16Entry *entries = rounded->entries = host_new(x->rows, sizeof *entries, error);
    if (!entries)
        return false;
#pragma omp parallel for num_threads(rounded->threads)
    for (size_t row = 0; row < x->rows; row++)
        if (is_chosen(rounded, row))
            entries[row].last_index =
                (larger(places_used(x, rounded->frame, row), 1) - 1) / word_places(rounded);
    size_t words = 0;
    for (size_t row = 0; row < x->rows; row++) {
        entries[row].first_word = words;
        words += is_chosen(rounded, row) ? entries[row].last_index + 1 : 0;
        rounded->words = larger(rounded->words, entries[row].last_index + 1);
    }

    rounded->bytes = whole_pages(larger(words, 1) * WORD_BYTES);
    if (rounded->bytes > MOST_MATRIX_BYTES)
        return accel_fail(error, ACCEL_UNSUPPORTED, "the rounded rows would take over 4 GB");
    void *matrix =
        mmap(NULL, rounded->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (matrix == MAP_FAILED)
        return accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    madvise(matrix, rounded->bytes, MADV_HUGEPAGE);
    rounded->matrix = matrix;
    return true;
}

static bool check_width(const RoundedRows *rounded, AccelError *error)
{
    size_t places = ROWS16_MAX_WORDS * word_places(rounded);
    return rounded->x->columns <= places ||
           accel_fail(error, ACCEL_UNSUPPORTED, "the card's 16-bit kernel takes %zu columns",
                      places);
}

bool rounded_init(RoundedRows *rounded, const AccelMatrix *x, const AccelKernel *kernel,
                  unsigned threads, AccelError *error)
{
    *rounded =
        (RoundedRows){x, .threads = clamp(matrix_length(x) / VALUES_FOR_A_THREAD, 1, threads)};
    if (!check_width(rounded, error))
        return false;
    rounded->frame = frame_new(x, kernel, rounded->threads, error);
    if (!rounded->frame)
        return false;
    double scale = rounded->frame->scale;
    rounded->value_unit = kernel->type == ACCEL_RBF
                              ? ldexp(1, -ROWS16_RBF_BITS)
                              : ldexp(1 / (scale * scale), -ROWS16_PRODUCT_BITS);
    return isnormal(rounded->value_unit) ? lay_out(rounded, error) : too_far(error);
}

bool rounded_init_finer(RoundedRows *rounded, const RoundedRows *coarse, const bool *chosen,
                        AccelError *error)
{
    *rounded =
        (RoundedRows){coarse->x, coarse->threads, chosen,
                      .frame = host_new(1, sizeof(Frame), error), .value_unit = coarse->value_unit};
    if (!rounded->frame || !check_width(rounded, error))
        return false;
    *rounded->frame = *coarse->frame;
    return lay_out(rounded, error);
}

/* The row less the centre, at the first `count` places. */
SPECIALISED void centre_row(const AccelMatrix *x, const Frame *frame, size_t row, size_t count,
                            double *values)
{
    uint64_t first = row_start(x, row), end = row_start(x, row + 1);
    size_t copied = frame->in_order ? smaller(count, end - first) : 0;
    for (size_t p = 0; p < copied; p++)
        values[p] = stored_value(x, first + p) - frame->centre[p];
    for (size_t p = copied; p < count; p++)
        values[p] = -frame->centre[p];
    for (uint64_t at = first; !frame->in_order && at < end; at++) {
        size_t column = matrix_is_dense(x) ? x->first_column + at - first : x->column[at];
        values[frame->place[column]] = stored_value(x, at) - frame->centre[frame->place[column]];
    }
}

/* Each lane has a peak of its own, so that no comparison waits for the last. */
SPECIALISED double peak_of(const double *values, size_t count)
{
    enum {
        LANES = ROWS16_LANES / 2
    };
    double peaks[LANES] = {0}, peak = 0;
    for (const double *word = values; word < values + count; word += LANES)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `count` is whole words
            double size = fabs(word[lane]);
            peaks[lane] = peaks[lane] > size ? peaks[lane] : size;
        }
    for (size_t lane = 0; lane < LANES; lane++)
        peak = peak > peaks[lane] ? peak : peaks[lane];
    return peak;
}

/* Unless the rows share a step, each gets its own, so that a long one costs the others nothing. */
static Step choose_step(const Frame *frame, double peak)
{
    double least = peak * frame->scale / INT16_MAX;
    return frame->common.step && least <= step_size(frame->common) ? frame->common
                                                                   : step_of(least, ceil);
}

/* As rint(), with any processor's vectors. */
static inline double nearest(double value)
{
    return value + 0x1.8p52 - 0x1.8p52;
}

/* This and the next return the row's squared length, in steps. */
SPECIALISED uint64_t round_to_integers(const double *values, size_t count, double factor,
                                       int16_t *integers)
{
    uint64_t norm = 0;
    for (size_t p = 0; p < count; p++) {
        integers[p] = (int16_t)nearest(values[p] * factor);
        norm += (uint32_t)(integers[p] * integers[p]);
    }
    return norm;
}

/* A value x becomes the pair of integers whose projection on the direction (SLOPE, 1) is nearest to
 * x. Such projections lie SLOPE times closer than the integers do. The pair is off that line by up
 * to SLOPE / 2, but an inner product has only the products of two such offsets, which mostly
 * cancel. A row's own would not, so its length leaves them out. */
SPECIALISED uint64_t round_to_pairs(const double *values, size_t count, double factor,
                                    int16_t *pairs)
{
    const double square = SLOPE * SLOPE + 1, length = sqrt(square);
    double norm = 0; /* a whole number below 2^53, and so the same in any order */
#pragma omp simd reduction(+ : norm)
    for (size_t p = 0; p < count; p++) {
        double along = nearest(values[p] * (factor * length));
        double first = nearest(along * (SLOPE / square));
        pairs[2 * p] = (int16_t)first;
        pairs[2 * p + 1] = (int16_t)(along - SLOPE * first);
        norm += along * along;
    }
    return (uint64_t)nearest(norm / square);
}

ALSO_WIDE static bool round_row(RoundedRows *rounded, size_t row)
{
    const AccelMatrix x = *rounded->x;
    Rows16Entry *entry = &rounded->entries[row];
    size_t count = ((size_t)entry->last_index + 1) * word_places(rounded);
    double values[FRAME_PLACES];
    centre_row(&x, rounded->frame, row, count, values);
    Step step = choose_step(rounded->frame, peak_of(values, count));
    if (!step.step)
        return false;
    double factor = rounded->frame->scale / step_size(step);
    int16_t *integers = rounded->matrix + (size_t)entry->first_word * ROWS16_LANES;
    uint64_t norm = rounded->chosen ? round_to_pairs(values, count, factor, integers)
                                    : round_to_integers(values, count, factor, integers);
    unsigned __int128 half_norm =
        (unsigned __int128)norm * step.step * step.step >> (2 * step.shift + 1);
    entry->step = step.step;
    entry->shift = step.shift;
    entry->half_norm = half_norm;
    return entry->half_norm == half_norm;
}

bool round_rows(RoundedRows *rounded, size_t first, size_t end, AccelError *error)
{
    bool fits = true;
#pragma omp parallel for num_threads(rounded->threads) reduction(&& : fits)
    for (size_t row = first; row < end; row++)
        if (is_chosen(rounded, row))
            fits = fits && round_row(rounded, row);
    return fits || too_far(error);
}

void rounded_clear(RoundedRows *rounded)
{
    if (rounded->matrix)
        munmap(rounded->matrix, rounded->bytes);
    free(rounded->entries);
    free(rounded->frame);
    *rounded = (RoundedRows){0};
}
