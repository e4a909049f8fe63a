#include "core/solver/meter.h"

#include <math.h>

#include "accel/sizes.h"
#include "core/gram/gram_device.h"

/* Multiply-adds in about a fifth of a second: on one core, in a card's 16-bit tiles, on a GPU,
 * and on a simulated device. */
static const double PIECE_WORK = 8e9, CARD_PIECE_WORK = 2e11, GPU_PIECE_WORK = 1e12,
                    SIMULATED_PIECE_WORK = 2e7;
static const double CURVE_WORK = 16;
/* Devices take vectors by such groups, and a part of one costs as much as a whole. */
enum {
    VECTOR_GROUP = 32,
    GPU_VECTOR_GROUP = 64,
};

static double piece_work(const Accel *accel, AccelPrecision precision)
{
    const AccelInfo *device = &accel->info;
    if (device->simulated)
        return SIMULATED_PIECE_WORK;
    if (accel->plugin->smo && !device->last_resort)
        return GPU_PIECE_WORK;
    bool card = precision == ACCEL_INT16 && !(device->abilities & ABILITY_HOST);
    return card ? CARD_PIECE_WORK : PIECE_WORK;
}

void meter_use(Meter *meter, const Gram *gram, const Accel *accel, AccelPrecision precision)
{
    double row_work = (double)gram->nonzeros / fmax(1, (double)gram->x.rows) + CURVE_WORK;
    meter->plugin = accel->plugin;
    meter->host_threads = accel->host_threads;
    meter->piece = piece_work(accel, precision) / row_work;
    meter->vector_group = accel->plugin->smo ? GPU_VECTOR_GROUP : VECTOR_GROUP;
}

Meter meter_for(const Gram *gram, const FitMonitor *monitor)
{
    Meter meter = {.monitor = monitor};
    meter_use(&meter, gram, gram->accel, ACCEL_FLOAT32);
    return meter;
}

bool meter_tick(const Meter *meter, Fault *fault)
{
    return monitor_proceed(meter->monitor, &meter->progress) ||
           fault_set(fault, ERR_CANCELLED, "training was cancelled");
}

size_t meter_piece_vectors(const Meter *meter, size_t active)
{
    size_t group = meter->vector_group;
    return (size_t)fmax(1, meter->piece / (double)(active + 1) / (double)group) * group;
}

bool meter_apply(Meter *meter, AccelProblem *problem, size_t active, const uint32_t *vectors,
                 const double *coef, size_t count, Fault *fault)
{
    size_t most = meter_piece_vectors(meter, active);
    while (count > 0) {
        size_t share = smaller(most, count);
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
