/* LIBSVM's model files. */
#pragma once

#include "core/model/model.h"

/* Returns bytes for model_open(). Anything missing, repeated, unknown or inconsistent is
 * FAULT_MALFORMED, with its line. */
GBytes *model_import_libsvm(const char *text, size_t size, Fault *fault);

/* Text that LIBSVM 3.24 reads, with every number exact. A model that the format cannot hold is
 * FAULT_INVALID: "not_exportable". */
GBytes *model_export_libsvm(const Model *model, Fault *fault);

/* As its files spell them: by AccelKernelType, and ending in NULL. */
extern const char *const LIBSVM_KERNEL_NAMES[];
