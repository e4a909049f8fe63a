#include "core/solver/meter.h"

#include <math.h>

#include "accel/sizes.h"
#include "core/gram/gram_device.h"

/* Multiply-adds in about a fifth of a second on one core, and on a simulated device. */
static const double PIECE_WORK = 3e9, SIMULATED_PIECE_WORK = 2e7;
static const double CURVE_WORK = 16;
static const double LEAST_VECTORS = 16;

Meter meter_for(const Gram *gram, const FitMonitor *monitor)
{

    const Accel *accel = gram->accel;

    double work = accel->info.simulated ? SIMULATED_PIECE_WORK : PIECE_WORK;
    double row_work = (double)gram->nonzeros / fmax(1, (double)gram->x.rows) + CURVE_WORK;
    return (Meter){accel->plugin, monitor, .piece = work / row_work};
}

bool meter_tick(const Meter *meter, Fault *fault)
{
    return monitor_proceed(meter->monitor, &meter->progress) ||
           fault_set(fault, ERR_CANCELLED, "training was cancelled");
}

bool meter_apply(Meter *meter, AccelProblem *problem, size_t active, const uint32_t *vectors,
                 const double *coef, size_t count, Fault *fault)
{
    size_t most = (size_t)fmax(LEAST_VECTORS, meter->piece / (double)(active + 1));
    for (size_t pieces = divide_up(count, most); pieces > 0; pieces--) {
        size_t share = count / pieces;
        AccelError error;
        if (!meter->plugin->apply(problem, vectors, coef, share, &error))
            return fault_from_accel(fault, &error);
        meter->kernel_evaluations += share * active;
        if (!meter_tick(meter, fault))
            return false;
        vectors += share;
        coef += share;
        count -= share;
    }
    return true;
}
