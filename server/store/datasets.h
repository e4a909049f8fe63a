#pragma once

#include "core/data/dataset.h"
#include "server/store/store.h"

/* The dataset was read into store->dataset_dir. `name` may be NULL, and so may `from`, the id of
 * the dataset whose table it reads again. */
json_t *store_add_dataset(Store *store, const Account *account, const Dataset *dataset,
                          const char *name, const char *from, Fault *fault);
/* `memory` is for dataset_open_within(), and may be NULL. */
Dataset *store_open_dataset(Store *store, const char *id, const Allowance *memory, Fault *fault);
