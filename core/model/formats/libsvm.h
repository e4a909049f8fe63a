/* LIBSVM's model files. */
#pragma once

#include "core/base/pace.h"
#include "core/model/model.h"

/* Reads the stream to its end, a line at a time, and returns bytes for model_open(). Anything
 * missing, repeated, unknown or inconsistent is FAULT_MALFORMED, with its line. */
GBytes *libsvm_import(FILE *in, const Pace *pace, Fault *fault);
/* The most memory that an import of the stream may take. It reads the stream, and rewinds it. */
size_t libsvm_import_memory(FILE *in);

/* Reads as libsvm_import() does, and lends the model to `visit` without encoding it. It also takes
 * the classifier of one class that LIBSVM writes for rows with one label. */
typedef bool DraftVisitor(void *context, const Model *draft, Fault *fault);
MUST_CHECK bool libsvm_read(FILE *in, DraftVisitor *visit, void *context, Fault *fault);

/* Refuses what neither LIBSVM's files nor LIBLINEAR's can hold. `tool` is one of those names. */
MUST_CHECK bool libsvm_check_plain(const Model *model, const char *tool, Fault *fault);
