/* What the host and analytics.cl agree on, under the rules of abi.h. */
#ifndef __OPENCL_VERSION__
#pragma once

#include "abi.h"
#endif

enum {
    SORT_BLOCK = 2 * GROUP, /* items that a group sorts in its own memory */
    SQUARE = 16,            /* a group computes SQUARE x SQUARE products */
};

/* Some values of one list, and their moments once the kernel has run. */
typedef struct {
    uint64_t first;
    uint64_t count;
    double min;
    double max;
    double mean;
    double squares;
} Run;

typedef struct {
    uint64_t runs;
} MomentsArgs;

/* Items are ordered by list, then by value, then by place, so no two are equal. */
typedef struct {
    double value;
    uint32_t list;
    uint32_t place;
} SortItem;

/* One step of the network that merges sorted halves into spans: it compares items `reach` apart.
 * In sort_blocks, every step that stays within a block, of each span from `span` to `last_span`. */
typedef struct {
    uint64_t items;
    uint64_t span;
    uint64_t last_span;
    uint64_t reach;
} SortArgs;

/* Each slice of a panel's rows gets sums of its own. */
typedef struct {
    uint64_t height;
    uint64_t slice_height;
    uint32_t width;
    uint32_t squares; /* along a side */
} ProductsArgs;

typedef struct {
    uint64_t rows;
    uint64_t columns;
    uint64_t centres;
} NearestArgs;
