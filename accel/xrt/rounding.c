/* Each row gets a step of its own, so that one long row costs the others no precision. */
#include "accel/xrt/rounding.h"

#include <math.h>
#include <sys/mman.h>

#include "accel/host_memory.h"
#include "accel/matrix.h"
#include "accel/xrt/card.h"

enum {
    SAMPLE_ROWS = 101,
    VALUES_FOR_A_THREAD = 1 << 18,
};

/* The card's row is `scale` times the row less `centre`, which is by slot. */
typedef struct {
    double centre[1 + ROWS_MAX_FEATURES];
    double scale;
} Frame;

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* RBF does not depend on the centre, and rows near it round finely. A median ignores outliers. */
static void frame_rbf(Frame *frame, const RoundingTask *task)
{
    const AccelMatrix *x = task->x;
    size_t count = smaller(x->rows, SAMPLE_ROWS);
    for (size_t column = 0; column < x->columns; column++) {
        if (!task->slot[column])
            continue;
        double sample[SAMPLE_ROWS];
        for (size_t s = 0; s < count; s++)
            sample[s] = row_value(x, s * x->rows / count, column);
        qsort(sample, count, sizeof *sample, compare_doubles);
        frame->centre[task->slot[column]] = sample[count / 2];
    }
    frame->scale = sqrt(2 * task->kernel->gamma * M_LOG2E);
}

/* The longest row's product with itself becomes 4: half of what 32 bits hold. */
static void frame_linear(Frame *frame, const AccelMatrix *x)
{
    double longest = 0;
    for (size_t row = 0; row < x->rows; row++)
        longest = fmax(longest, row_norm(x, row));
    frame->scale = longest > 0 ? 2 / sqrt(longest) : 1;
}

/* Takes the finest step that reaches `peak`, and returns it; or 0 if none does. */
static double choose_step(Rows16Entry *entry, double peak)
{
    const int point = ROWS16_PRODUCT_BITS / 2;
    double least = ldexp(peak / INT16_MAX, point);
    if (!(least <= ROWS16_MAX_STEP))
        return 0;
    entry->shift = smaller(ilogb(ROWS16_MAX_STEP / least), ROWS16_MAX_SHIFT);
    entry->step = clamp((size_t)ceil(ldexp(least, entry->shift)), 1, ROWS16_MAX_STEP);
    return ldexp(entry->step, -point - entry->shift);
}

/* The centre less the row, by slot. */
static void subtract_row(const RoundingTask *task, const double *centre, size_t row, double *values)
{
    const AccelMatrix *x = task->x;
    if (matrix_is_dense(x) && dense_width(x) == task->features) {
        for (size_t s = 1, at = row_start(x, row); s <= task->features; s++)
            values[s] = centre[s] - stored_value(x, at++);
        return;
    }
    memcpy(values, centre, (1 + task->features) * sizeof *values);
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
        values[task->slot[entry.column]] -= entry.value;
}

static bool round_row(RoundedRows *rounded, const RoundingTask *task, const Frame *frame,
                      size_t row)
{
    double values[1 + ROWS_MAX_FEATURES], peak = 0, norm = 0;
    size_t features = task->features;
    subtract_row(task, frame->centre, row, values);
#pragma omp simd reduction(max : peak)
    for (size_t s = 1; s <= features; s++)
        peak = fabs(values[s]) > peak ? fabs(values[s]) : peak;

    Rows16Entry *entry = &rounded->entries[row];
    double step = choose_step(entry, peak * frame->scale);
    if (step == 0)
        return false;
    /* Adding this and taking it away rounds as rint() does, with any processor's vectors. */
    const double rounder = 0x1.8p52, factor = -frame->scale / step;
    int16_t *integers = rounded->matrix + row * rounded->words * ROWS16_LANES;
#pragma omp simd reduction(+ : norm)
    for (size_t s = 0; s < features; s++) {
        double whole = values[1 + s] * factor + rounder - rounder;
        integers[s] = (int16_t)whole;
        norm += whole * whole;
    }
    uint64_t half_norm = (uint64_t)norm * entry->step * entry->step >> (2 * entry->shift + 1);
    entry->first_word = row * rounded->words;
    entry->half_norm = half_norm;
    return entry->half_norm == half_norm;
}

static bool allocate(RoundedRows *rounded, size_t rows, AccelError *error)
{
    rounded->bytes = whole_pages(larger(rows, 1) * rounded->words * WORD_BYTES);
    void *matrix =
        mmap(NULL, rounded->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (matrix == MAP_FAILED)
        return accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    madvise(matrix, rounded->bytes, MADV_HUGEPAGE);
    rounded->matrix = matrix;
    rounded->entries = host_new(rows, sizeof *rounded->entries, error);
    return rounded->entries != NULL;
}

bool round_rows(RoundedRows *rounded, const RoundingTask *task, AccelError *error)
{
    size_t rows = task->x->rows;
    *rounded = (RoundedRows){.words = rounded_words(task->features)};
    if (!allocate(rounded, rows, error))
        return false;

    Frame frame = {0};
    if (task->kernel->type == ACCEL_RBF) {
        frame_rbf(&frame, task);
        rounded->value_unit = ldexp(1, -ROWS16_RBF_BITS);
    } else {
        frame_linear(&frame, task->x);
        rounded->value_unit = ldexp(1 / (frame.scale * frame.scale), -ROWS16_PRODUCT_BITS);
    }

    bool fits = isnormal(rounded->value_unit);
#pragma omp parallel for reduction(&& : fits)                                                      \
    num_threads(clamp(rows * task->features / VALUES_FOR_A_THREAD, 1, task->threads))
    for (size_t row = 0; row < rows; row++)
        fits = fits && round_row(rounded, task, &frame, row);
    return fits || accel_fail(error, ACCEL_UNSUPPORTED,
                              "a row is too far from the others for the card's 16-bit kernel");
}

void rounded_clear(RoundedRows *rounded)
{
    if (rounded->matrix)
        munmap(rounded->matrix, rounded->bytes);
    free(rounded->entries);
    *rounded = (RoundedRows){0};
}
