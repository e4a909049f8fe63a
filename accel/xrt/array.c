/* Runs Gilbert's array. The rows go with every launch, which is small beside the thousands of
 * steps in one. */
#include <assert.h>
#include <string.h>

#include "accel/xrt/device.h"

static_assert(sizeof(AccelStep) == STEP_FIELDS * sizeof(uint32_t), "steps are copied as they are");

/* For the chain, the lambda unit and their pipelines, generously. */
enum {
    STEP_OVERHEAD_CYCLES = 1000
};

static bool launch(AccelDevice *device, const AccelHulls *hulls, size_t limit, AccelError *error)
{
    Unit *unit = device->card.units[KERNEL_GILBERT];
    const Buffer *buffers[ARRAY_BUFFERS];
    for (size_t b = 0; b < ARRAY_BUFFERS; b++)
        buffers[b] = &device->array[b];
    const uint32_t scalars[ARRAY_SCALARS] = {
        [ARRAY_ROWS] = hulls->rows,   [ARRAY_POSITIVES] = hulls->positives,
        [ARRAY_CELLS] = hulls->cells, [ARRAY_TOLERANCE] = hulls->tolerance,
        [ARRAY_LIMIT] = limit,
    };
    uint64_t step = divide_up(hulls->rows, ELEMENTS) * hulls->cells + STEP_OVERHEAD_CYCLES;
    return unit_start(&device->card, unit, buffers, scalars, limit * step, error) &&
           unit_wait(&device->card, unit, error);
}

static bool advance(AccelDevice *device, const AccelHulls *hulls, AccelStep *steps, size_t limit,
                    size_t *taken, AccelError *error)
{
    Card *card = &device->card;
    if (card->unit_count[KERNEL_GILBERT] == 0)
        return accel_fail(error, ACCEL_UNSUPPORTED, "the xclbin was built without Gilbert's array");
    if (hulls->rows > accel_gilbert_capacity(hulls->cells))
        return accel_fail(error, ACCEL_TOO_LARGE, "the rows do not fit in Gilbert's array");

    const void *const inputs[] = {[ARRAY_POINTS] = hulls->points,
                                  [ARRAY_DIAGONAL] = hulls->diagonal,
                                  [ARRAY_STATE] = hulls->state};
    const size_t sizes[ARRAY_BUFFERS] = {
        [ARRAY_POINTS] = hulls->rows * hulls->cells * CELL_FEATURES * sizeof *hulls->points,
        [ARRAY_DIAGONAL] = hulls->rows * sizeof *hulls->diagonal,
        [ARRAY_STATE] = (hulls->rows + 1) * sizeof *hulls->state,
        [ARRAY_STEPS] = sizeof(uint32_t) + limit * sizeof *steps,
    };
    if (!device_reserve(device, KERNEL_GILBERT, device->array, sizes, error))
        return false;
    for (size_t b = 0; b < sizeof inputs / sizeof *inputs; b++) {
        memcpy(device->array[b].host, inputs[b], sizes[b]);
        if (!buffer_send(card, &device->array[b], sizes[b], error))
            return false;
    }
    if (!launch(device, hulls, limit, error) ||
        !buffer_fetch(card, &device->array[ARRAY_STATE], sizes[ARRAY_STATE], error) ||
        !buffer_fetch(card, &device->array[ARRAY_STEPS], sizes[ARRAY_STEPS], error))
        return false;

    const uint32_t *record = device->array[ARRAY_STEPS].host;
    *taken = record[0];
    if (*taken > limit)
        return accel_fail(error, ACCEL_FAILED,
                          "Gilbert's array claims more steps than it was given");
    memcpy(steps, record + 1, *taken * sizeof *steps);
    memcpy(hulls->state, device->array[ARRAY_STATE].host, sizes[ARRAY_STATE]);
    return true;
}

const AccelGilbert ARRAY = {advance};
