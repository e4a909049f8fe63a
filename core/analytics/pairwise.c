#include "core/analytics/pairwise.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#define ROWS_BETWEEN_REPORTS (1 << 22) /* by each thread */

/* One column of the pair, with a value for each row. */
typedef struct {
    double *value;
    double *rank;
    double *by_level; /* a level is a whole number for each distinct value, in order */
} Side;

static void expand(const Transposed *transposed, size_t column, const double *entries, double zero,
                   double *by_row)
{
    for (size_t row = 0; row < transposed->rows; row++)
        by_row[row] = zero;
    for (uint64_t e = transposed->start[column]; e < transposed->start[column + 1]; e++)
        by_row[transposed->row[e]] = entries[e];
    for (uint64_t g = transposed->missing_start[column]; g < transposed->missing_start[column + 1];
         g++)
        by_row[transposed->missing_row[g]] = NAN;
}

/* Moves the rows that both sides have to the front, and returns how many. */
static size_t keep_shared(Side a, Side b, size_t rows)
{
    size_t kept = 0;
    for (size_t row = 0; row < rows; row++) {
        bool shared = !isnan(a.value[row]) && !isnan(b.value[row]);
        a.value[kept] = a.value[row];
        a.rank[kept] = a.rank[row];
        b.value[kept] = b.value[row];
        b.rank[kept] = b.rank[row];
        kept += shared;
    }
    return kept;
}

/* The ranks of distinct values are at least 1 apart, and within rows / 2 of 0. */
static int64_t level_of(double rank, size_t rows)
{
    return (int64_t)(rank + (double)rows / 2);
}

static void rank_again(Side side, size_t kept, size_t rows)
{
    memset(side.by_level, 0, rows * sizeof *side.by_level);
    for (size_t r = 0; r < kept; r++)
        side.by_level[level_of(side.rank[r], rows)]++;
    double below = 0;
    for (size_t level = 0; level < rows; level++) {
        double ties = side.by_level[level];
        side.by_level[level] = below + ties / 2;
        below += ties;
    }
    for (size_t r = 0; r < kept; r++)
        side.rank[r] = side.by_level[level_of(side.rank[r], rows)];
}

/* Sums are taken about the first values, so a constant side has no spread at all. */
static double pearson(const double *a, const double *b, size_t count)
{
    double mean_a = 0, mean_b = 0, aa = 0, bb = 0, ab = 0;
#pragma omp simd reduction(+ : mean_a, mean_b)
    for (size_t r = 0; r < count; r++) {
        mean_a += a[r] - a[0];
        mean_b += b[r] - b[0];
    }
    mean_a /= (double)count;
    mean_b /= (double)count;
#pragma omp simd reduction(+ : aa, bb, ab)
    for (size_t r = 0; r < count; r++) {
        double da = a[r] - a[0] - mean_a, db = b[r] - b[0] - mean_b;
        aa += da * da;
        bb += db * db;
        ab += da * db;
    }
    return isnormal(aa) && isnormal(bb) ? ab / sqrt(aa) / sqrt(bb) : NAN;
}

static void correlate_pair(const Transposed *transposed, const ColumnProfile *profiles,
                           double *room, ColumnPair *pair)
{
    size_t rows = transposed->rows;
    Side sides[2];
    for (size_t s = 0; s < 2; s++) {
        size_t column = pair->column[s];
        sides[s].value = room + s * rows;
        sides[s].rank = room + (2 + s) * rows;
        sides[s].by_level = room + 4 * rows;
        expand(transposed, column, transposed->value, 0, sides[s].value);
        expand(transposed, column, transposed->rank, profiles[column].zero_rank, sides[s].rank);
    }
    size_t kept = keep_shared(sides[0], sides[1], rows);
    rank_again(sides[0], kept, rows);
    rank_again(sides[1], kept, rows);
    pair->coefficient[PEARSON] = kept > 1 ? pearson(sides[0].value, sides[1].value, kept) : NAN;
    pair->coefficient[SPEARMAN] = kept > 1 ? pearson(sides[0].rank, sides[1].rank, kept) : NAN;
}

bool correlate_pairwise(const Transposed *transposed, const ColumnProfile *profiles,
                        ColumnPair *pairs, size_t count, unsigned threads,
                        const FitMonitor *monitor, Fault *fault)
{
    threads = count < threads ? count : threads;
    size_t room = 5 * transposed->rows;
    AUTO_FREE double *rooms = BIG_ARRAY(double, (size_t)threads *room);
    if (!rooms)
        return fault_no_memory(fault);
    size_t batch = threads * (1 + ROWS_BETWEEN_REPORTS / transposed->rows);
    for (size_t first = 0; first < count; first += batch) {
        size_t end = first + batch < count ? first + batch : count;
#pragma omp parallel for num_threads(threads)
        for (size_t p = first; p < end; p++)
            correlate_pair(transposed, profiles, rooms + omp_get_thread_num() * room, &pairs[p]);
        if (!analysis_proceed(monitor, (FitProgress){.finished = transposed->columns}, fault))
            return false;
    }
    return true;
}
