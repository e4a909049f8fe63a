/* A job's "qr" object. docs/qr.md describes its members. */
#pragma once

#include "core/solver/qr/qr.h"

typedef enum {
    LANDMARKS_PIVOTS,
    LANDMARKS_KMEANS,
} Landmarks;

typedef struct {
    unsigned rank;
    QrMethod method;
    Landmarks landmarks;
    unsigned processes;
} QrOptions;
