#include "core/gram/winograd.h"

#include "accel/matrix.h"
#include "core/base/memory.h"

/* It costs up to two bits. */
static const double MOST_IMBALANCE = 8;

void winograd_prepare(WinogradTerms *prepared, const AccelKernel *rbf, const AccelMatrix *x,
                      const double *norm)
{
    prepared->first_column = x->columns;
    for (size_t v = 0; v < x->rows; v++) {
        if (!winograd_holds(norm[v]))
            return;
        prepared->first_column = smaller(prepared->first_column, row_first_column(x, v));
    }
    const Curve curve = curve_of(rbf, 1);
    prepared->scales_rows = fmax(curve.scale, 1 / curve.scale) <= MOST_IMBALANCE;
    double scale = prepared->scales_rows ? curve.scale : 1;
    size_t first = prepared->first_column, width = x->columns - first;
    AUTO_FREE double *values = NEW_ARRAY(double, width);
    prepared->terms = values ? NEW_ARRAY(double, x->rows) : NULL;
    for (size_t v = 0; prepared->terms && v < x->rows; v++) {
        row_to_doubles(x, v, first, width, values);
        prepared->terms[v] =
            scale * curve_term(&curve, norm[v]) - cross_of_doubles(values, 1, width);
    }
}
