/* The formats in which a model can arrive. Their streams must be able to rewind. */
#pragma once

#include "core/base/pace.h"
#include "core/model/model.h"

typedef struct {
    const char *name;
    const char *start; /* of its files, after any byte order mark */
    /* The most memory that `read` may take. It leaves the stream rewound. */
    size_t (*memory)(FILE *in);
    /* Returns bytes for model_open(), which has the last word on them. */
    GBytes *(*read)(FILE *in, const Pace *pace, Fault *fault);
} ImportFormat;

#define IMPORT_FORMAT_NAMES "svmpool, libsvm or liblinear"

/* In any case. NULL if there is none of that name. */
const ImportFormat *import_format_named(const char *name);
/* The one that the stream's first bytes show, or else LIBSVM's. */
const ImportFormat *import_format_of(FILE *in);

/* Reads a file of any of the formats that is in memory. */
GBytes *import_bytes(const void *file, size_t size, Fault *fault);
