/* Rows travel to a device as sparse float64 rows, however the host has them. */
#pragma once

#include "accel/host_memory.h"
#include "accel/matrix.h"

/* Where each row's entries begin, and the last one's end. For free(). */
static inline uint64_t *shipment_starts(const AccelMatrix *x, AccelError *error)
{
    uint64_t *start = host_new(x->rows + 1, sizeof *start, error);
    for (size_t r = 0, end = 0; start && r <= x->rows; r++) {
        start[r] = end;
        end += r < x->rows ? row_nonzeros(x, r) : 0;
    }
    return start;
}

/* The entries of some rows. */
typedef struct {
    uint64_t entries;
    uint32_t *column;
    double *value;
} Shipment;

/* Clear it even after a failure. */
MUST_CHECK static inline bool shipment_init(Shipment *shipment, const AccelMatrix *x,
                                            const uint64_t *start, size_t first, size_t end,
                                            AccelError *error)
{
    uint64_t entries = start[end] - start[first];
    *shipment = (Shipment){entries, host_new(entries + 1, sizeof(uint32_t), error),
                           host_new(entries + 1, sizeof(double), error)};
    if (!shipment->column || !shipment->value)
        return false;
    for (size_t r = first, at = 0; r < end; r++)
        at += row_to_sparse(x, r, shipment->column + at, shipment->value + at);
    return true;
}

static inline void shipment_clear(Shipment *shipment)
{
    free(shipment->column);
    free(shipment->value);
}
