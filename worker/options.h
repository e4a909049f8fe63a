#pragma once

#include "accel/accel.h"

typedef struct {
    const char *server;      /* a ZeroMQ endpoint */
    const char *key_file;    /* for TCP */
    const char *health_file; /* or NULL */
    const char *cache_dir;   /* for fetched datasets and large outputs */
    const char *dataset_dir; /* the server's own or, if cache_bytes is not 0, cache_dir */
    uint64_t cache_bytes;
    const char *device;
    AccelOptions accel;
    int64_t hang_timeout;     /* microseconds */
    int64_t checkpoint_every; /* likewise; 0 leaves it to the server */
    const char *local_id;     /* given by the server that started this worker, or NULL */
    char **command;           /* the program and its arguments, to start an executor with */
} WorkerOptions;
