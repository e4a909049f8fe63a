/* Where the members of a batch meet: see accel/smo.h. The last to arrive makes the launches for
 * all. The device's lock is held in every call. */
#pragma once

#include "accel/gpu/problem.h"
#include "accel/smo.h"

enum {
    MOST_MEMBERS = 256, /* about the groups of `solve` that a large GPU runs at once */
};

/* Serves a list of requests, which are of one precision. */
typedef bool Service(Request *requests, AccelError *error);

/* The head of a larger structure, which the service knows. */
struct Request {
    Service *service;
    AccelProblem *problem;
    bool urgent; /* it is served before the others, which then wait for its member's next */

    Request *next;
    AccelError *error;
    bool served;
    bool succeeded;
};

void batch_join(AccelDevice *device);
void batch_leave(AccelDevice *device);
/* Returns when the request has been served, which outside a batch is at once. A failure is that of
 * all who were served together. */
MUST_CHECK bool batch_submit(Request *request, AccelError *error);

/* data_compute() for each request's data. */
MUST_CHECK bool batch_compute(const Request *requests, Buffer values, AccelError *error);
