/* The earlier names of what core/model/formats does. */
#pragma once

#include "core/model/formats/export.h"
#include "core/model/formats/libsvm.h"

#define model_import_libsvm libsvm_import_text

static inline GBytes *model_export_libsvm(const Model *model, Fault *fault)
{
    return export_to_bytes(&LIBSVM_FORMAT, model, fault);
}
