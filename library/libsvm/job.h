/* LIBSVM's parameters as a job, and a job's result in LIBSVM's words. svm-train shares them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "library/libsvm/svm.h"

/* LIBSVM ignores what does not apply, and a job refuses it, so the job has only what applies.
 * Every such value is given, since the service's defaults differ. It has no dataset, and no class
 * weights. */
json_t *libsvm_job(const struct svm_parameter *param);

/* Multiplies a label's weight in a job's class_weight, as LIBSVM does if it is given twice. */
void libsvm_weigh_class(json_t *weights, const char *label, double weight);

/* The lines that scripts parse. `weighted` says whether any class was given a weight. */
void libsvm_print_result(const json_t *result, int svm_type, bool weighted,
                         void (*print)(const char *));
