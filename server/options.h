#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *data_dir;
    char *listen;
    char *workers;
    char **worker_options; /* passed on to each local worker */
    unsigned threads;
    int64_t lease_timeout; /* microseconds */
    uint64_t max_dataset_bytes;
    uint64_t max_import_bytes;
    uint64_t model_cache_bytes;
    unsigned max_classes;
} ServerOptions;

/* Exits on a bad command line. */
ServerOptions server_options_parse(int argc, char **argv);
void server_options_clear(ServerOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerOptions, server_options_clear)
