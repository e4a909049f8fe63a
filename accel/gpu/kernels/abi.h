/* What the host and the kernels agree on. C, OpenCL C and CUDA C++ must lay these out alike, so
 * every member has a fixed width and no structure has hidden padding.
 *
 * A kernel takes one of the Args structures by value, then buffers, and runs in groups of GROUP
 * threads. */
#ifndef __OPENCL_VERSION__
#pragma once

#include <stdint.h>
#endif

enum {
    GROUP = 256, /* the most that every make of GPU allows */
    TILE = 64,   /* a group computes TILE x TILE kernel values */
    DEPTH = 16,  /* dense rows are padded with zeros to a multiple of this */
    SET = 1024,  /* variables in a working set, and vectors in a batch */
};

enum {
    FUNCTION_LINEAR,
    FUNCTION_POLY,
    FUNCTION_RBF,
    FUNCTION_SIGMOID,
};

/* A row of the matrix, and where its results belong: a position, a cache slot or a variable. */
typedef struct {
    uint32_t row;
    uint32_t place;
} Entry;

/* A rectangle of kernel values: some of a list of vectors by some of a list of targets. In memory
 * its lines are `stride` apart. It starts at column 0 of `first_line` or, if `placed`, its lines
 * and columns are the entries' places. */
typedef struct {
    uint64_t stride;
    uint32_t first_vector;
    uint32_t vectors;
    uint32_t first_target;
    uint32_t targets;
    uint32_t first_line;
    uint32_t placed;
} Patch;

/* Some rows on their way into the matrix. Their entries are in buffers of their own. */
typedef struct {
    uint64_t pitch; /* of a dense row; 0 if the matrix is sparse */
    uint32_t first_row;
    uint32_t rows;
} UnpackArgs;

typedef struct {
    Patch patch;
    uint64_t pitch; /* of a dense row, or of a column in the panel */
    double gamma;
    double coef0;
    uint32_t function;
    uint32_t degree;
} RowsArgs;

typedef struct {
    uint64_t pitch;
    uint32_t first_vector;
    uint32_t erase;
} PanelArgs;

/* The arrays of an AccelDual, in the order in which one buffer holds them. */
enum {
    DUAL_BETA,
    DUAL_TARGET,
    DUAL_LOWER,
    DUAL_UPPER,
    DUAL_ARRAYS,
};

typedef struct {
    uint32_t rows;
    uint32_t variables;
    uint32_t sums;
    uint32_t active; /* rows */
} DualShape;

/* List 2 * s ranks the variables of sum s that can rise, by -g. The next ranks those that can
 * fall, by g. */
typedef struct {
    DualShape shape;
    uint32_t buckets;
    uint32_t length; /* of each shortlist; at most `buckets` */
} ChooseArgs;

typedef struct {
    double score; /* -INFINITY: nobody */
    Entry entry;  /* its place is the variable */
} Nominee;

typedef struct {
    DualShape shape;
    double middle[2]; /* of each sum's gap */
    double tolerance;
    uint32_t members;
    uint32_t max_iterations;
} SolveArgs;

/* Where a round left a member of the set. The earlier kinds are kept first for the next set. */
enum {
    STANDING_FREE,
    STANDING_ZERO,
    STANDING_LIMIT,
    STANDING_INACTIVE,
};

typedef struct {
    uint64_t iterations;
    double change[SET];
    uint32_t standing[SET];
} Solution;
