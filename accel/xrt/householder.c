/* Runs the Householder kernel. A block crosses the bus once each way, for as many passes over it on
 * the card as it has columns. */
#include <string.h>

#include "accel/xrt/device.h"

/* For the pipelines and the sum of one column's pass, generously. */
enum {
    PASS_OVERHEAD_CYCLES = 1000
};

static bool launch(AccelDevice *device, size_t words, size_t columns, AccelError *error)
{
    Unit *unit = device->card.units[KERNEL_HOUSEHOLDER];
    const Buffer *buffers[] = {&device->qr[QR_BLOCK], &device->qr[QR_TAUS]};
    const uint32_t scalars[] = {[QR_WORDS] = words, [QR_COLUMNS] = columns};
    uint64_t cycles = columns * columns * (words + PASS_OVERHEAD_CYCLES);
    return unit_start(&device->card, unit, buffers, scalars, cycles, error) &&
           unit_wait(&device->card, unit, error);
}

bool householder(AccelDevice *device, double *block, size_t rows, size_t columns, size_t stride,
                 double *tau, AccelError *error)
{
    Card *card = &device->card;
    if (card->unit_count[KERNEL_HOUSEHOLDER] == 0)
        return accel_fail(error, ACCEL_UNSUPPORTED,
                          "the xclbin was built without the Householder kernel");
    if (rows > QR_MAX_ROWS)
        return accel_fail(error, ACCEL_TOO_LARGE, "a block has %zu rows, and the card takes %d",
                          rows, QR_MAX_ROWS);

    size_t words = divide_up(rows, DOUBLE_LANES), padded = words * DOUBLE_LANES;
    const size_t sizes[] = {
        [QR_BLOCK] = columns * words * WORD_BYTES, [QR_TAUS] = columns * sizeof *tau};
    if (!device_reserve(device, KERNEL_HOUSEHOLDER, device->qr, sizes, error))
        return false;
    double *packed = device->qr[QR_BLOCK].host;
    for (size_t j = 0; j < columns; j++) {
        memcpy(packed + j * padded, block + j * stride, rows * sizeof *block);
        memset(packed + j * padded + rows, 0, (padded - rows) * sizeof *block);
    }
    if (!buffer_send(card, &device->qr[QR_BLOCK], sizes[QR_BLOCK], error) ||
        !launch(device, words, columns, error) ||
        !buffer_fetch(card, &device->qr[QR_BLOCK], sizes[QR_BLOCK], error) ||
        !buffer_fetch(card, &device->qr[QR_TAUS], sizes[QR_TAUS], error))
        return false;
    for (size_t j = 0; j < columns; j++)
        memcpy(block + j * stride, packed + j * padded, rows * sizeof *block);
    memcpy(tau, device->qr[QR_TAUS].host, sizes[QR_TAUS]);
    return true;
}
