/* Exports a model's own bytes, which libsvmpool opens. */
#include "core/model/formats/export.h"

static bool holds_any(const Model *model G_GNUC_UNUSED, Fault *fault G_GNUC_UNUSED)
{
    return true;
}

static bool write_bytes(const Model *model, const Sink *sink, Fault *fault)
{
    GBytes *bytes = model_bytes(model);
    return sink_write(sink, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), fault);
}

const ExportFormat NATIVE_FORMAT = {"svmpool", "application/octet-stream", ".svmpool", holds_any,
                                    .write = write_bytes};
