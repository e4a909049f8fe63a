/* How fast a worker computes, and so how long a job's work would take it. */
#pragma once

#include "core/cost/work.h"

/* Seconds for one of each thing. The device's are in float32. */
typedef struct {
    double value_s;       /* a kernel value, apart from its inner product */
    double column_s;      /* a column of a dense inner product */
    double nonzero_s;     /* a non-zero of a sparse one */
    double linear_share;  /* of those times, that the linear kernel takes: sums can come first */
    double kept_share;    /* of the kernel values, that it reads back in place of computing them */
    double int16_value_s; /* as the first two, on a card's 16-bit unit; 0 without one */
    double int16_column_s;
    double call_s;        /* a call that has next to nothing to compute */
    double load_s;        /* a value that is put on the device */
    double serial_step_s; /* see JobWork */
    double parallel_step_s;
} DeviceRates;

/* For a device that keeps kernel values: training asks for each two or three times. */
#define USUAL_KEPT_SHARE 0.6

/* Of an ordinary processor: they stand in where nothing was measured. */
DeviceRates usual_rates(unsigned threads);

double rates_seconds(const DeviceRates *rates, const JobWork *work, bool linear, bool float64);
/* Moves the rates towards what a task has shown: they gave `expected_s` for the work that it did.
 */
void rates_correct(DeviceRates *rates, double expected_s, double actual_s);

json_t *rates_json(const DeviceRates *rates);
/* Returns false, and changes nothing, unless `json` is an object. */
bool rates_parse(const json_t *json, DeviceRates *rates);
