/* The executor's copies of the inputs that the agent has left in the model file, which the task's
 * own payload will overwrite. */
#pragma once

#include "core/job/spec.h"

/* Empty if the task has no input in this role. */
GBytes *task_input(const json_t *task, const char *role, Fault *fault);

/* Opens the task's models, and lends them to its job. Unreference the array once that has run. */
GPtrArray *task_lend_models(const json_t *task, JobSpec *spec, Fault *fault);
