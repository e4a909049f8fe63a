/* Checks a dataset's file against its checksums. dataset.h has the calls for a whole file. */
#pragma once

#include "core/data/storage.h"

/* For those from `first` up to `end`, in a dataset that is mapped. */
MUST_CHECK bool verify_sections(const Dataset *dataset, Section first, Section end, Fault *fault);
