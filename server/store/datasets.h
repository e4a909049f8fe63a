#pragma once

#include "core/data/dataset.h"
#include "server/store/store.h"

/* Any of these may be NULL. */
typedef struct {
    const char *name;
    const char *from;        /* the id of the dataset whose table it reads again */
    const char *appended_to; /* the id of the one whose rows come before its own */
} DatasetOrigin;

/* The dataset was read into store->dataset_dir. */
json_t *store_add_dataset(Store *store, const Account *account, const Dataset *dataset,
                          DatasetOrigin origin, Fault *fault);

/* Of its file, for g_free(). A piece of a deleted dataset has one too. */
char *store_dataset_path(Store *store, const char *id, Fault *fault);
/* `memory` is for dataset_open_within(), and may be NULL. */
Dataset *store_open_dataset(Store *store, const char *id, const Allowance *memory, Fault *fault);

/* Up to WIRE_CHUNK_BYTES of what a remote worker keeps as the dataset's file: its own and those of
 * the earlier datasets, laid out as dataset_join() wants them. That has `total` bytes. */
GBytes *store_dataset_chunk(Store *store, const char *id, uint64_t offset, uint64_t *total,
                            Fault *fault);
