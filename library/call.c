#include "library/call.h"

#include "accel/host.h"
#include "core/program/device.h"
#include "library/headroom.h"
#include "library/team.h"

/* Multiply-adds that repay starting a thread, or reading the host's limits. */
static const double THREAD_WORK = 2e7;
/* More than a call of so little work can use. */
static const uint64_t SMALL_CALL_BYTES = 1 << 30;

Call call_begin(const SvmpoolOptions *options)
{
    return (Call){.options = options ? *options : (SvmpoolOptions){0}};
}

void call_end(Call *call)
{
    accel_close(call->accel);
    team_disband();
}

bool check_headroom(Fault *fault)
{
    return headroom_after(0) || fault_no_memory(fault);
}

bool call_open_device(Call *call, double work)
{
    AccelOptions options = {.threads = 1, .memory_bytes = SMALL_CALL_BYTES};
    if (work >= 2 * THREAD_WORK) {
        unsigned most = call->options.threads ? call->options.threads : host_threads();
        options = (AccelOptions){.threads = (unsigned)fmin(most, work / THREAD_WORK)};
    }
    call->accel = device_open(NULL, &options, &call->fault);
    return call->accel;
}

bool call_proceed(void *call, const JobProgress *progress)
{
    const SvmpoolOptions *options = &((const Call *)call)->options;
    if (options->cancel && __atomic_load_n(options->cancel, __ATOMIC_RELAXED))
        return false;
    SvmpoolProgress shown = {progress->stage, progress->finished, progress->total,
                             progress->iterations, progress->gap};
    return !options->progress || options->progress(options->context, &shown);
}

static SvmpoolStatus status_of(const Fault *fault)
{
    switch (fault->kind) {
    case FAULT_MALFORMED:
    case FAULT_INVALID:
    case FAULT_LIMIT:
        return SVMPOOL_INVALID;
    case FAULT_UNSOLVED:
        return SVMPOOL_UNSOLVED;
    case FAULT_CANCELLED:
        return SVMPOOL_CANCELLED;
    case FAULT_NO_MEMORY:
        return SVMPOOL_NO_MEMORY;
    default:
        return SVMPOOL_FAILED;
    }
}

void error_from_fault(SvmpoolError *error, const Fault *fault)
{
    Fault own = *fault;
    if (own.error == ERR_DEVICE_TOO_SMALL) /* there is no other device to try */
        fault_no_memory(&own);
    if (!error)
        return;
    error->status = status_of(&own);
    g_strlcpy(error->code, own.code, sizeof error->code);
    g_strlcpy(error->message, own.message, sizeof error->message);
    g_strlcpy(error->advice, own.advice, sizeof error->advice);
}

bool check_given(const void *argument, const char *name, Fault *fault)
{
    return argument || fault_set(fault, ERR_USAGE, "%s is NULL", name);
}

const char *svmpool_version(void)
{
    return SVMPOOL_VERSION;
}
