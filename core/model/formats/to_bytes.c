#include "core/model/formats/export.h"

static bool append(void *text, const void *bytes, size_t size, G_GNUC_UNUSED Fault *fault)
{
    g_string_append_len(text, bytes, (gssize)size);
    return true;
}

GBytes *export_to_bytes(const ExportFormat *format, const Model *model, Fault *fault)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!format->check(model, fault) || !format->write(model, &(Sink){append, text}, fault))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&text));
}
