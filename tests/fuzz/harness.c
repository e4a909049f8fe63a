#include "tests/fuzz/harness.h"

#include <glib.h>
#include <math.h>

#include "accel/matrix.h"

void check_refusal(const Fault *fault)
{
    g_assert_true(fault->kind == FAULT_MALFORMED || fault->kind == FAULT_INVALID ||
                  fault->kind == FAULT_LIMIT);
    g_assert_true(*fault->code && *fault->message);
    g_assert_true(g_utf8_validate(fault->message, -1, NULL));
}

void check_matrix(const AccelMatrix *x)
{
    for (size_t r = 0; r < x->rows; r++) {
        g_assert_true(row_start(x, r) <= row_start(x, r + 1));
        size_t lowest = 0;
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);
             lowest = entry.column + (size_t)1) {
            g_assert_true(entry.column >= lowest && entry.column < x->columns);
            g_assert_true(isfinite(entry.value));
        }
    }
}
