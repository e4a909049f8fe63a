/* What the steps of one qr_train() share. */
#pragma once

#include "accel/qr.h"
#include "core/solver/meter.h"
#include "core/solver/qr/qr.h"

typedef struct {
    Accel *accel;
    Group *group;
    const QrShard *shard;
    const QrSettings *settings;
    AccelPrecision precision;
    unsigned threads;
    Meter meter;
} Trainer;

/* Whether a device has declined a step, and not failed at it. */
static inline bool left_to_host(const AccelError *error)
{
    return error->status == ACCEL_UNSUPPORTED || error->status == ACCEL_TOO_LARGE;
}
