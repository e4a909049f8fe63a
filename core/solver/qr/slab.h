/* A few vectors and some rows, copied into one matrix for a device. A device knows only the rows
 * that it was given, and landmarks come from other processes. Going slab by slab also keeps what it
 * holds small, however many rows there are. */
#pragma once

#include "core/gram/gram_device.h"
#include "core/solver/qr/dense.h"
#include "core/solver/qr/trainer.h"

typedef struct {
    Matrix x; /* the vectors, then the rows */
    size_t vectors;
    uint32_t *numbers; /* 0, 1, 2 ... for each row of x */
    Gram *gram;
} Slab;

/* `rows` are row numbers in x, or NULL for its first `count`. */
MUST_CHECK bool slab_init(Slab *slab, const Trainer *trainer, const AccelMatrix *vectors,
                          const AccelMatrix *x, const uint32_t *rows, size_t count, Fault *fault);
void slab_clear(Slab *slab);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slab, slab_clear)

/* Fills `out` with kernel values: a column for each vector, and out->rows of the `rows`. */
MUST_CHECK bool slab_kernel(const Trainer *trainer, const AccelMatrix *vectors,
                            const AccelMatrix *x, const uint32_t *rows, const Dense *out,
                            Fault *fault);
