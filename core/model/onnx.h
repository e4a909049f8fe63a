#pragma once

#include "core/model/model.h"

/* An ONNX graph that goes from raw rows to predictions: docs/models.md gives its inputs and
 * outputs. A model that it cannot hold well is FAULT_INVALID: "not_exportable". */
GBytes *model_export_onnx(const Model *model, Fault *fault);
