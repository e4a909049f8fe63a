/* A job's side of the solver "qr": its options and their checks. */
#pragma once

#include "core/job/spec.h"

/* Reads the "qr" object of a job whose other members have been read, settles the defaults, and
 * refuses what does not go together. */
MUST_CHECK bool qr_spec_read(JobSpec *spec, json_t *job, Fault *fault);
json_t *qr_spec_json(const JobSpec *spec);

/* Settles the rank, and refuses a model past the limit on its size. */
MUST_CHECK bool qr_settle(JobSpec *spec, size_t rows, size_t features, size_t classes,
                          Fault *fault);
/* For a job of any solver: qr_settle(), or a warning that qr would save hours. */
MUST_CHECK bool qr_resolve(JobSpec *spec, const Dataset *train, size_t classes, json_t *warnings,
                           Fault *fault);

/* Multiply-adds in one fit, roughly. */
double qr_work(const QrOptions *options, double rows, size_t classes, double kernel_cost);

QrSettings qr_settings(const JobSpec *spec);

/* By QrMethod, and ending in NULL. */
extern const char *const QR_METHOD_NAMES[];
