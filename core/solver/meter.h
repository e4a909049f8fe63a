/* One fit's use of its device. It counts kernel values, and cuts long work into pieces so that
 * the monitor is called many times a second. */
#pragma once

#include "core/solver/fit.h"

typedef struct {
    const AccelPlugin *plugin;
    const FitMonitor *monitor;
    unsigned host_threads;
    FitProgress progress;
    uint64_t kernel_evaluations;
    double piece;        /* kernel values in one call */
    size_t vector_group; /* a call takes a multiple of so many vectors */
} Meter;

Meter meter_for(const Gram *gram, const FitMonitor *monitor);
/* Sizes the pieces for this device and precision from now on. */
void meter_use(Meter *meter, const Gram *gram, const Accel *accel, AccelPrecision precision);

/* Reports the progress. Fails if the fit is cancelled. */
MUST_CHECK bool meter_tick(const Meter *meter, Fault *fault);

/* How many vectors one piece adds to so many active rows. */
size_t meter_piece_vectors(const Meter *meter, size_t active);
/* The plug-in's `apply`, on a problem with so many active rows. */
MUST_CHECK bool meter_apply(Meter *meter, AccelProblem *problem, size_t active,
                            const uint32_t *vectors, const double *coef, size_t count,
                            Fault *fault);
