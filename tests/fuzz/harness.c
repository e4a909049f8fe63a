#include "tests/fuzz/harness.h"

#include <glib.h>
#include <math.h>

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
        g_assert_true(x->start[r] <= x->start[r + 1]);
        for (uint64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            g_assert_true(e == x->start[r] || x->column[e] > x->column[e - 1]);
            g_assert_true(x->column[e] < x->columns && isfinite(x->value[e]));
        }
    }
}
