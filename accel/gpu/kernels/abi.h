/* What the host and the kernels agree on. C, OpenCL C and CUDA C++ must lay these out alike, so
 * every member has a fixed width and no structure has hidden padding.
 *
 * A kernel takes one of the Args structures by value, then buffers, and runs in groups of GROUP
 * threads. Most run a table of jobs, one for each line of the grid, so that one launch serves many
 * problems. OpenCL has no pointers between buffers, so a job holds offsets in bytes, into:
 *
 *     the mail    what the host has posted for this step, such as the table itself;
 *     the heap    the problems' arrays, and replies to the host;
 *     the values  kernel values. */
#ifndef __OPENCL_VERSION__
#pragma once

#include <stdint.h>
#endif

enum {
    GROUP = 256,  /* the most that every make of GPU allows */
    TILE = 64,    /* a group computes TILE x TILE kernel values */
    DEPTH = 16,   /* dense rows are padded with zeros to a multiple of this */
    SET = 1024,   /* variables in a working set, and vectors in a sweep's patch */
    WHOLE = 4096, /* a problem of up to so many variables is solved as one set */
};

enum {
    FUNCTION_LINEAR,
    FUNCTION_POLY,
    FUNCTION_RBF,
    FUNCTION_SIGMOID,
};

/* A row of the matrix, and where its results belong: a position, a line, a column or a variable. */
typedef struct {
    uint32_t row;
    uint32_t place;
} Entry;

/* Some rows on their way into the matrix. Their entries are in buffers of their own. */
typedef struct {
    uint64_t pitch; /* of a dense row; 0 if the matrix is sparse */
    uint32_t first_row;
    uint32_t rows;
} UnpackArgs;

typedef struct {
    uint64_t jobs; /* in the mail */
} JobArgs;

/* Lines of kernel values. */
typedef struct {
    uint64_t start;  /* in the values */
    uint64_t stride; /* values from one line to the next */
} Lines;

enum {
    TARGETS_POSTED = 1, /* they are in the mail, and not in the heap */
    TARGETS_PLACED = 2, /* their places are their columns, which otherwise count from 0 */
};

/* The job of computing a rectangle of kernel values. */
typedef struct {
    Lines out;
    uint64_t vectors; /* Entry, in the mail; their places are their lines */
    uint64_t targets; /* Entry */
    uint32_t vector_count;
    uint32_t target_count;
    uint32_t flags;
    uint32_t first_slot; /* of its vectors in a sparse matrix's panel */
} Patch;

typedef struct {
    uint64_t jobs;
    uint64_t pitch; /* of a dense row, or of a column in the panel */
    double gamma;
    double coef0;
    uint32_t function;
    uint32_t degree;
} RowsArgs;

typedef struct {
    uint64_t jobs;
    uint64_t pitch;
    uint64_t erase;
} PanelArgs;

typedef struct {
    double coef;
    uint64_t line;
} Term;

/* The job of adding weighted lines to some targets' sums. */
typedef struct {
    Lines lines;
    uint64_t terms;   /* in the mail */
    uint64_t targets; /* Entry, in the heap; their places are positions */
    uint64_t sums;    /* double by position, in the heap */
    uint64_t columns; /* uint32_t by position, in the heap; or 0, and the columns count from 0 */
    uint32_t term_count;
    uint32_t target_count;
} Sum;

/* The arrays of an AccelDual, in the order in which they follow each other. */
enum {
    DUAL_BETA,
    DUAL_TARGET,
    DUAL_LOWER,
    DUAL_UPPER,
    DUAL_ARRAYS,
};

/* A problem under SMO. Its arrays are in the heap. */
typedef struct {
    uint64_t arrays;
    uint64_t f;
    uint64_t active; /* Entry; their places are positions */
    uint32_t active_count;
    uint32_t rows;
    uint32_t variables;
    uint32_t sums;
} DeviceDual;

typedef struct {
    double score; /* -INFINITY: nobody */
    Entry entry;  /* its place is the variable */
} Nominee;

/* The job of finding a problem's worst violators. List 2 * s ranks the variables of sum s that can
 * rise, by -g. The next ranks those that can fall, by g. */
typedef struct {
    DeviceDual dual;
    uint64_t nominees;   /* lists of `buckets`, in the heap */
    uint64_t shortlists; /* lists of `length`, in the heap */
    uint32_t buckets;
    uint32_t length; /* at most `buckets` */
} Choice;

typedef struct {
    uint32_t variable;
    uint32_t place; /* its line and its column in the set's kernel values */
} Member;

typedef struct {
    double beta;
    double lower;
    double upper;
} Variable;

/* Where a round left a member of the set. The earlier kinds are kept first for the next set. */
enum {
    STANDING_FREE,
    STANDING_ZERO,
    STANDING_LIMIT,
    STANDING_INACTIVE,
};

typedef struct {
    double change;
    uint64_t standing;
} Move;

/* The job of solving a working set. */
typedef struct {
    DeviceDual dual;
    Lines block;
    uint64_t members;    /* in the mail */
    uint64_t variables;  /* room for a Variable for each member, in the heap */
    uint64_t moves;      /* one for each member, in the heap */
    uint64_t iterations; /* uint64_t, in the heap */
    double middle[2];    /* of each sum's gap */
    double tolerance;
    uint32_t member_count;
    uint32_t max_iterations;
} LocalProblem;
