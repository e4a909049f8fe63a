#include "tests/unit/xrt/rig.h"

#include <math.h>
#include <stdlib.h>

#include "hls/design.h"
#include "tests/unit/solver/samples.h"

bool rig_open(Rig *rig, const Accel *accel, const AccelMatrix *x, AccelKernel kernel,
              AccelPrecision precision)
{
    *rig = (Rig){accel, .rows = x->rows, .numbers = sample_alloc(x->rows, sizeof *rig->numbers)};
    for (size_t r = 0; r < x->rows; r++)
        rig->numbers[r] = r;
    rig->data = accel->plugin->load(accel->device, x, &kernel, precision, &rig->error);
    if (rig->data)
        rig->problem = accel->plugin->problem(rig->data, rig->numbers, x->rows, &rig->error);
    return rig->problem &&
           accel->plugin->activate(rig->problem, rig->numbers, x->rows, &rig->error);
}

void rig_close(Rig *rig)
{
    if (rig->problem)
        rig->accel->plugin->release(rig->problem);
    if (rig->data)
        rig->accel->plugin->unload(rig->data);
    free(rig->numbers);
}

bool rig_apply(Rig *rig, size_t count)
{
    double *ones = sample_alloc(count, sizeof *ones);
    for (size_t v = 0; v < count; v++)
        ones[v] = 1;
    bool applied = rig->accel->plugin->apply(rig->problem, rig->numbers, ones, count, &rig->error);
    free(ones);
    return applied;
}

double modelled_row_cycles(const Accel *accel, size_t rows, size_t features, size_t vectors,
                           AccelPrecision precision)
{
    AccelMatrix x = sample_matrix(&(SampleShape){"", rows, features, 1, VALUES_REAL, false}, 1);
    uint64_t before = accel->plugin->modelled_cycles(accel->device);
    Rig rig;
    bool ran = rig_open(&rig, accel, &x, sample_kernel(ACCEL_RBF, &x), precision) &&
               rig_apply(&rig, vectors);
    rig_close(&rig);
    sample_free(&x);
    return ran ? (double)(accel->plugin->modelled_cycles(accel->device) - before) / vectors : 0;
}

/* As in the paper's own example, d leaves out the two values that it adds to each row. */
double paper_row_cycles(size_t rows, size_t features, AccelPrecision precision)
{
    double n = (double)rows / BANKS, d = ceil(features / (precision == ACCEL_FLOAT32 ? 16.0 : 8.0));
    return n * d + n / 16;
}
