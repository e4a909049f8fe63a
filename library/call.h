/* What every call of the library needs: a device, a way to be watched, and a way to fail. */
#pragma once

#include "core/job/task.h"
#include "library/svmpool.h"

/* Starts as call_begin() returns it. */
typedef struct {
    SvmpoolOptions options;
    Accel *accel;
    Fault fault;
} Call;

/* `options` may be NULL. */
Call call_begin(const SvmpoolOptions *options);
void call_end(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_end)

/* Call it before anything that uses GLib: see library/headroom.h. */
MUST_CHECK bool check_headroom(Fault *fault);

/* Opens the processor, with as many threads as so many multiply-adds repay. */
MUST_CHECK bool call_open_device(Call *call, double work);

/* A JobMonitor's function, whose context is the Call. */
bool call_proceed(void *call, const JobProgress *progress);

/* `error` may be NULL. */
void error_from_fault(SvmpoolError *error, const Fault *fault);
/* Refuses an argument that is NULL. */
MUST_CHECK bool check_given(const void *argument, const char *name, Fault *fault);
