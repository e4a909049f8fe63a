#include "core/solver/gilbert/unround.h"

#include <math.h>
#include <string.h>

#include "accel/matrix.h"
#include "core/base/memory.h"

/* The error that is left after so many corrections lies along directions in which the rows hardly
 * vary. */
enum {
    MOST_CORRECTIONS = 200
};
#define SETTLED 1e-16

/* A task's rows, in its own order. */
typedef struct {
    const AccelMatrix *x;
    const FitTask *task;
} Rows;

/* w = the sum of coef x; or, given a quantum, of coef times what rounding adds to x. */
static void combine(Rows rows, const double *coef, double quantum, double *w)
{
    memset(w, 0, rows.x->columns * sizeof *w);
    for (size_t i = 0; i < rows.task->count; i++) {
        RowEntry entry = row_entries(rows.x, rows.task->rows[i]);
        while (coef[i] != 0 && next_entry(&entry)) {
            double value = entry.value;
            w[entry.column] +=
                coef[i] * (quantum > 0 ? round(value / quantum) * quantum - value : value);
        }
    }
}

/* Changes the support vectors' coefficients as little as will add `missing` to w, by conjugate
 * gradients on that least-squares problem. */
static bool correct(Rows rows, double *coef, double *missing, Fault *fault)
{
    size_t count = rows.task->count, columns = rows.x->columns;
    AUTO_FREE double *gradient = NEW_ARRAY(double, count);
    AUTO_FREE double *direction = NEW_ARRAY(double, count);
    AUTO_FREE double *change = NEW_ARRAY(double, columns);
    if (!gradient || !direction || !change)
        return fault_no_memory(fault);

    double first = 0, previous = INFINITY;
    for (int correction = 0; correction < MOST_CORRECTIONS; correction++) {
        for (size_t i = 0; i < count; i++)
            gradient[i] = coef[i] != 0 ? row_dot(rows.x, rows.task->rows[i], missing) : 0;
        double size = dense_norm(gradient, count);
        first = correction == 0 ? size : first;
        if (size <= SETTLED * first)
            break;
        for (size_t i = 0; i < count; i++)
            direction[i] = gradient[i] + size / previous * direction[i];
        combine(rows, direction, 0, change);
        double length = size / dense_norm(change, columns);
        for (size_t i = 0; i < count; i++)
            coef[i] += length * direction[i];
        for (size_t column = 0; column < columns; column++)
            missing[column] -= length * change[column];
        previous = size;
    }
    return true;
}

/* 2 / ww for the hulls' a on the rows as given, where w is `scale` times theirs. */
static double dual_objective(const Hulls *hulls, double w_squared, double scale)
{
    double ww = w_squared / (scale * scale);
    for (size_t p = 0; p < hulls->count; p++)
        ww += hulls->a[p] * hulls->a[p] * hulls->ridge[p];
    return 2 / ww;
}

bool unround_fit(const Hulls *hulls, const AccelMatrix *x, Fit *fit, Fault *fault)
{
    Rows rows = {x, hulls->task};
    AUTO_FREE double *w = NEW_ARRAY(double, x->columns);
    if (!w)
        return fault_no_memory(fault);
    combine(rows, fit->coef, 0, w);
    fit->bound = dual_objective(hulls, dense_norm(w, x->columns), 2 / hulls->ww);

    combine(rows, fit->coef, fit->quantum, w);
    if (!correct(rows, fit->coef, w, fault))
        return false;

    combine(rows, fit->coef, 0, w);
    fit->objective = dense_norm(w, x->columns) / 2;
    for (size_t p = 0; p < hulls->count; p++) {
        double slack = 1 - hulls_y(hulls, p) * (row_dot(x, hulls->rows[p], w) - fit->rho);
        fit->objective += slack > 0 ? slack * slack / (2 * hulls->ridge[p]) : 0;
    }
    return isfinite(fit->objective) ||
           fault_set(fault, ERR_OVERFLOW_IN_FIT, "the model's coefficients overflow");
}
