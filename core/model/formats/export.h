/* The formats in which a model can leave. docs/exports.md describes them. */
#pragma once

#include "core/base/sink.h"
#include "core/model/model.h"

typedef struct {
    const char *name;
    const char *media_type;
    const char *extension; /* with its dot */
    /* Refuses a model that the format cannot hold, as FAULT_INVALID. */
    bool (*check)(const Model *model, Fault *fault);
    /* For a model that has passed the check. */
    bool (*write)(const Model *model, const Sink *sink, Fault *fault);
    /* The bytes that `write` needs beside the model. NULL if it needs only a small buffer. */
    uint64_t (*memory)(const Model *model);
} ExportFormat;

extern const ExportFormat LIBSVM_FORMAT, SCALED_LIBSVM_FORMAT, SVM_SCALE_FORMAT, LIBLINEAR_FORMAT,
    NATIVE_FORMAT, ONNX_FORMAT;

/* NULL past the last. */
const ExportFormat *export_format_at(size_t index);
/* In any case. A NULL name gives LIBSVM's format, and an unknown one gives NULL. */
const ExportFormat *export_format_named(const char *name);
/* The first format whose extension the path has, or else LIBSVM's. The path may be NULL. */
const ExportFormat *export_format_of_path(const char *path);
/* "libsvm, ... or onnx", for g_free(). */
char *export_format_names(void);

/* Checks the model, and returns the whole file. */
GBytes *export_to_bytes(const ExportFormat *format, const Model *model, Fault *fault);
