#include "core/analytics/clusters.h"

#include <string.h>

enum {
    ENTRIES_WORTH_THREADS = 20000
};

static Sum *sums_of(const Clusters *clusters, size_t cluster)
{
    return clusters->sums + cluster * (clusters->x->columns + 1);
}

bool clusters_init(Clusters *clusters, Fault *fault)
{
    clusters->of_row = BIG_ARRAY(uint32_t, clusters->x->rows);
    clusters->moving = BIG_ARRAY(uint32_t, clusters->x->rows);
    clusters->sizes = BIG_ARRAY(uint64_t, clusters->count);
    clusters->sums = BIG_ARRAY(Sum, clusters->count * (clusters->x->columns + 1));
    return (clusters->of_row && clusters->moving && clusters->sizes && clusters->sums) ||
           fault_no_memory(fault);
}

void clusters_clear(Clusters *clusters)
{
    free(clusters->of_row);
    free(clusters->moving);
    free(clusters->sizes);
    free(clusters->sums);
}

void clusters_empty(Clusters *clusters)
{
    for (size_t row = 0; row < clusters->x->rows; row++)
        clusters->of_row[row] = NO_CLUSTER;
    memset(clusters->sizes, 0, clusters->count * sizeof *clusters->sizes);
    memset(clusters->sums, 0, clusters->count * (clusters->x->columns + 1) * sizeof(Sum));
}

/* Knuth's two-sum. */
static void sum_add(Sum *sum, double value)
{
    double high = sum->high + value, taken = high - sum->high;
    sum->low += (sum->high - (high - taken)) + (value - taken);
    sum->high = high;
}

static void add_row(Clusters *clusters, size_t cluster, size_t row, int sign)
{
    const AccelMatrix *x = clusters->x;
    Sum *sums = sums_of(clusters, cluster);
    double weight = sign * weight_or_one(clusters->weight, row);
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
        sum_add(&sums[entry.column], weight * entry.value);
    sum_add(&sums[x->columns], weight);
    clusters->sizes[cluster] += sign;
}

/* One thread makes all of a cluster's changes, in the order of the rows. */
static void apply_moves(Clusters *clusters, const uint32_t *wanted, size_t moved)
{
    const AccelMatrix *x = clusters->x;
    double entries = (double)moved * mean_entries(x);
    size_t shares = entries > ENTRIES_WORTH_THREADS ? clusters->threads : 1;
#pragma omp parallel for num_threads(shares)
    for (size_t share = 0; share < shares; share++) {
        size_t first = clusters->count * share / shares;
        size_t end = clusters->count * (share + 1) / shares;
        for (size_t m = 0; m < moved; m++) {
            size_t row = clusters->moving[m], from = clusters->of_row[row], to = wanted[row];
            if (from >= first && from < end)
                add_row(clusters, from, row, -1);
            if (to >= first && to < end)
                add_row(clusters, to, row, 1);
        }
    }
}

size_t clusters_move(Clusters *clusters, const uint32_t *wanted)
{
    size_t moved = 0;
    for (size_t row = 0; row < clusters->x->rows; row++)
        if (wanted[row] != clusters->of_row[row] && weight_or_one(clusters->weight, row) > 0)
            clusters->moving[moved++] = row;
    apply_moves(clusters, wanted, moved);
    for (size_t m = 0; m < moved; m++)
        clusters->of_row[clusters->moving[m]] = wanted[clusters->moving[m]];
    return moved;
}

/* Among rows that their clusters can spare. There is one, as rows are no fewer than clusters. */
static size_t farthest_row(const Clusters *clusters, const double *distance)
{
    size_t farthest = 0;
    double most = -1;
    for (size_t row = 0; row < clusters->x->rows; row++) {
        uint32_t cluster = clusters->of_row[row];
        if (distance[row] > most && cluster != NO_CLUSTER && clusters->sizes[cluster] > 1) {
            most = distance[row];
            farthest = row;
        }
    }
    return farthest;
}

bool clusters_refill(Clusters *clusters, const double *distance)
{
    bool refilled = false;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        if (clusters->sizes[cluster] > 0)
            continue;
        size_t row = farthest_row(clusters, distance);
        add_row(clusters, clusters->of_row[row], row, -1);
        add_row(clusters, cluster, row, 1);
        clusters->of_row[row] = cluster;
        refilled = true;
    }
    return refilled;
}

void clusters_means(const Clusters *clusters, double *centres)
{
    size_t columns = clusters->x->columns;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        const Sum *sums = sums_of(clusters, cluster);
        double weight = sums[columns].high + sums[columns].low;
        for (size_t c = 0; c < columns; c++)
            centres[cluster * columns + c] = (sums[c].high + sums[c].low) / weight;
    }
}
