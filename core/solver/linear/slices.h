/* Sums over rows on many threads. The rows are cut into slices by their size alone, and the slices'
 * sums are added in order, so the result does not depend on the number of threads. */
#pragma once

#include "core/solver/linear/linear.h"

#define SLICE_WORK 32768 /* multiply-adds, below which a slice is not worth a thread */

typedef struct {
    unsigned threads;
    size_t capacity;
    double *partial; /* the sums of all slices but the first */
} Slices;

MUST_CHECK bool slices_init(Slices *slices, const LinearRows *rows, unsigned threads, Fault *fault);

/* Adds to `sums` what the items from `first` up to `end` contribute. */
typedef void SliceWork(const void *context, size_t first, size_t end, double *sums);

typedef struct {
    SliceWork *work;
    const void *context;
    size_t items;
    double item_cost; /* in multiply-adds */
} SlicedSum;

/* Adds to `size` sums. */
void slices_add(const Slices *slices, SlicedSum sum, double *sums, size_t size);
