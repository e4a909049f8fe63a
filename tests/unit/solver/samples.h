/* Seeded matrices of the kinds that devices treat differently. */
#pragma once

#include "accel/accel.h"

typedef enum {
    VALUES_REAL,   /* from -1 to 1 */
    VALUES_BINARY, /* ones */
    VALUES_BYTES,  /* 1 to 255 */
    VALUES_PIXELS, /* the same over 255, to eight places */
    VALUES_KERNEL, /* a serial number, then the row of a kernel matrix */
} SampleValues;

typedef struct {
    const char *name;
    size_t rows;
    size_t columns;
    double density;
    SampleValues values;
    bool skewed; /* early columns are common and late ones rare, as words are */
} SampleShape;

/* Some rows of a sparse sample are empty. start[0] is not 0. */
AccelMatrix sample_matrix(const SampleShape *shape, uint64_t seed);
/* The same rows, dense from the first column in use. `floats` rounds the values. */
AccelMatrix sample_dense(const AccelMatrix *x, bool floats);
void sample_free(AccelMatrix *x);

/* A kernel of this type whose values on x are neither all alike nor huge. */
AccelKernel sample_kernel(AccelKernelType type, const AccelMatrix *x);

/* +1 or -1 for each row, by a curved boundary with some noise. For free(). */
double *sample_labels(const AccelMatrix *x, uint64_t seed);

/* Zeroed memory, or an abort. */
void *sample_alloc(size_t count, size_t size);
