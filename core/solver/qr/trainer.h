/* What the steps of one qr_train() share. */
#pragma once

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
