#pragma once

#include "server/api/api.h"
#include "server/store/upkeep.h"

typedef struct {
    const char *data_dir;
    const char *listen;
    ApiRules rules;
    HttpOptions http; /* max_connections is 0 unless it was given */
    const char *worker_listen;
    const char *worker_key_file;
    const char *workers;
    char **worker_options; /* passed on to each local worker */
    unsigned threads;
    int64_t lease_timeout; /* microseconds */
    int64_t checkpoint_every;
    uint64_t request_memory_bytes;
    uint64_t model_cache_bytes;
    Retention retention;
} ServerOptions;

/* Exits on a bad command line. */
ServerOptions server_options_parse(int argc, char **argv);
void server_options_clear(ServerOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerOptions, server_options_clear)
