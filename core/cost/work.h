/* What a job has to compute, in terms that hold for any device. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    /* On the device. */
    double kernel_values;
    double columns;     /* of the rows that those compare */
    double nonzeros;    /* of an average row */
    double int16_share; /* of those values, that a device may compute from rows of 16 bits */
    double products;    /* multiply-adds in float64, outside any kernel function */
    double calls;       /* each of which the host waits for */
    double loaded;      /* values that it is given */

    /* On the host, whatever the device. A step takes as long as a multiply-add that needs the
     * result of the one before. */
    double serial_steps;
    double parallel_steps;
} JobWork;

/* The same job, with so many times as much computing to do on the rows that it has loaded. */
JobWork job_work_times(JobWork work, double factor);
/* One rough measure of all that it computes. */
double job_work_multiply_adds(const JobWork *work);

/* An object of the members that are not 0, and back. */
json_t *job_work_json(const JobWork *work);
JobWork job_work_parse(const json_t *json);
