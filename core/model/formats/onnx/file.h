/* Writes an ONNX file. */
#pragma once

#include <glib.h>

#include "core/base/sink.h"
#include "core/model/formats/onnx.pb-c.h"
#include "core/model/formats/onnx/matrix.h"

/* A constant of the graph whose values are made as it is written. */
typedef struct {
    Onnx__TensorProto header; /* all but its data */
    size_t data_bytes;
    OnnxMatrix matrix;
    MatrixPart part;
} StreamedTensor;

typedef struct {
    Onnx__ModelProto model; /* all but its graph */
    Onnx__GraphProto graph; /* all but the streamed tensors */
    const GArray *streamed;
} OnnxFile;

MUST_CHECK bool onnx_file_write(const OnnxFile *file, const Sink *sink, Fault *fault);
