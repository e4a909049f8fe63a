#include "core/run/kernel_matrix.h"

#include <math.h>

#include "accel/matrix.h"
#include "core/base/warning.h"
#include "core/job/refusal.h"
#include "core/model/model.h"

static bool advise_layout(Fault *fault)
{
    return fault_advise(fault, "Write row i as \"LABEL 0:i 1:K(i,1) 2:K(i,2) ...\", or upload a "
                               "square matrix as dense JSON.");
}

/* Comparing each row with the next finds nearly any matrix that is no kernel, in linear time. */
static void warn_of_asymmetry(const Dataset *train, json_t *warnings)
{
    const AccelMatrix *x = &train->x;
    bool bare = lacks_serials(train);
    for (size_t row = 1; row < x->rows; row++) {
        size_t before = bare ? row : row_serial(x, row - 1);
        size_t own = bare ? row + 1 : row_serial(x, row);
        double there = row_value(x, row - 1, own), back = row_value(x, row, before);
        double size = fabs(row_value(x, row, own)) + fabs(there) + fabs(back);
        if (fabs(there - back) > 1e-3 * size) {
            warning_add(warnings, WARN_ASYMMETRIC_KERNEL,
                        "the kernel is not symmetric: K(%zu,%zu) is %g, and K(%zu,%zu) is %g",
                        before, own, there, own, before, back);
            return;
        }
    }
}

bool kernel_matrix_check(const Dataset *train, json_t *warnings, Fault *fault)
{
    if (train->table) {
        job_refuse(fault, ERR_NOT_A_KERNEL, "kernel", NULL, "a table is no precomputed kernel");
        return advise_layout(fault);
    }
    if (lacks_serials(train) && train->features != train->x.rows) {
        job_refuse(fault, ERR_NOT_A_KERNEL, "kernel", NULL,
                   "a precomputed kernel must be square, and the dataset is %zu by %zu",
                   train->x.rows, train->features);
        return advise_layout(fault);
    }
    for (size_t row = 0; !lacks_serials(train) && row < train->x.rows; row++) {
        if (!row_serial(&train->x, row)) {
            job_refuse(fault, ERR_NOT_A_KERNEL, "kernel", NULL,
                       "a precomputed kernel needs a serial number from 1 to %zu in column 0, and "
                       "row %zu has none",
                       train->x.columns - 1, row + 1);
            return advise_layout(fault);
        }
    }
    warn_of_asymmetry(train, warnings);
    return true;
}
