#pragma once

#include "core/model/model.h"

/* Writes LIBSVM's text. The model may be a draft. */
MUST_CHECK bool libsvm_save(const Model *model, const char *path, Fault *fault);
