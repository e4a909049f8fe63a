/* The earlier name of what core/model/formats does. */
#pragma once

#include "core/model/formats/export.h"

static inline GBytes *model_export_onnx(const Model *model, Fault *fault)
{
    return export_to_bytes(&ONNX_FORMAT, model, fault);
}
