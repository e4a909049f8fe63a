/* The one table of kernel functions. Code that computes them switches on AccelKernelType without a
 * default, so that the compiler points out every place that a new one needs. */
#pragma once

#include "accel/accel.h"

typedef enum {
    TAKES_GAMMA = 1,
    TAKES_DEGREE = 2,
    TAKES_COEF0 = 4,
} KernelParameter;

typedef struct {
    const char *name;
    const char *libsvm_name;
    unsigned parameters; /* KernelParameter bits */
    /* Its definition, from x.z and |x - z|^2. A precomputed kernel has none. */
    double (*value)(const AccelKernel *kernel, double dot, double distance);
    bool positive_definite; /* provided that coef0 is not negative */
    bool shift_invariant;   /* it depends only on x - z */
} KernelFunction;

/* By AccelKernelType. A row without a name follows the last. */
extern const KernelFunction KERNEL_FUNCTIONS[];
extern const unsigned KERNEL_FUNCTION_COUNT;

static inline bool kernel_takes(AccelKernelType type, KernelParameter parameter)
{
    return KERNEL_FUNCTIONS[type].parameters & parameter;
}

static inline bool kernel_equal(const AccelKernel *a, const AccelKernel *b)
{
    return a->type == b->type && a->degree == b->degree && a->gamma == b->gamma &&
           a->coef0 == b->coef0;
}

/* K(row i of x, row j of z) by its definition: slow, plain, and free of cancellation. For a
 * precomputed kernel, z's row holds the serial number. */
double reference_kernel(const AccelKernel *kernel, const AccelMatrix *x, size_t i,
                        const AccelMatrix *z, size_t j);
