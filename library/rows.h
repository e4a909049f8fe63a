/* A caller's matrix as the core reads it. */
#pragma once

#include "core/base/matrix.h"
#include "library/svmpool.h"

/* Starts as {0}. */
typedef struct {
    AccelMatrix x; /* it borrows the caller's values */
    uint64_t *start;
    uint32_t *column;
} Rows;

/* Checks the matrix's shape and indices, and numbers its columns from `base`. */
MUST_CHECK bool rows_borrow(Rows *rows, const SvmpoolMatrix *matrix, unsigned base, Fault *fault);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)
