#include "core/gram/winograd.h"

#include "accel/matrix.h"
#include "core/base/memory.h"

/* Below this squared norm, no sum of products overflows. */
static const double LARGEST_NORM = 1e300;

void winograd_prepare(WinogradTerms *prepared, const AccelKernel *rbf, const AccelMatrix *x,
                      const double *norm)
{
    prepared->first_column = x->columns;
    for (size_t v = 0; v < x->rows; v++) {
        if (!(norm[v] < LARGEST_NORM))
            return;
        prepared->first_column = smaller(prepared->first_column, row_first_column(x, v));
    }
    const Curve curve = curve_of(rbf, 1);
    size_t first = prepared->first_column, width = x->columns - first;
    AUTO_FREE double *values = NEW_ARRAY(double, width);
    prepared->terms = values ? NEW_ARRAY(double, x->rows) : NULL;
    for (size_t v = 0; prepared->terms && v < x->rows; v++) {
        row_to_doubles(x, v, first, width, values);
        double cross = 0;
        for (size_t c = 0; c + TRIPLE <= width; c += TRIPLE)
            cross += values[c] * values[c + 1];
        prepared->terms[v] = curve.scale * curve_term(&curve, norm[v]) - cross;
    }
}
