#pragma once

#include "core/data/dataset.h"
#include "server/work/work.h"

/* dataset_verify() as a request's work. A large file is shared among the pool's threads, and leaves
 * the request with a turn. */
MUST_CHECK bool verify_dataset(RequestWork *work, ThreadPool *pool, const Dataset *dataset,
                               Fault *fault);
