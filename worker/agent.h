/* The worker's lasting process. It talks to the server, holds the lease, and replaces the executor
 * after a crash or a hang. It never touches the device. */
#pragma once

#include "core/base/fault.h"
#include "worker/options.h"

/* Serves until a signal or the server says to stop, and then hands its task back. Fails if the
 * device cannot be used or the server is not understood. */
MUST_CHECK bool agent_run(const WorkerOptions *options, Fault *fault);
