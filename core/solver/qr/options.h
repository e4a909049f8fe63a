/* A job's "qr" object. docs/qr.md describes its members. */
#pragma once

#include "core/solver/qr/qr.h"

typedef enum {
    LANDMARKS_PIVOTS,
    LANDMARKS_KMEANS,
} Landmarks;

typedef struct {
    unsigned rank; /* 0 until the job is resolved, unless it was given */
    QrMethod method;
    Landmarks landmarks;
    unsigned processes;
} QrOptions;
