#include "core/model/formats/export.h"

/* The first is the default. */
static const ExportFormat *const FORMATS[] = {&LIBSVM_FORMAT, &SCALED_LIBSVM_FORMAT,
                                              &SVM_SCALE_FORMAT, &ONNX_FORMAT};

const ExportFormat *export_format_named(const char *name)
{
    for (size_t f = 0; f < G_N_ELEMENTS(FORMATS); f++)
        if (!name || g_ascii_strcasecmp(name, FORMATS[f]->name) == 0)
            return FORMATS[f];
    return NULL;
}

const ExportFormat *export_format_of_path(const char *path)
{
    for (size_t f = 0; path && f < G_N_ELEMENTS(FORMATS); f++)
        if (g_str_has_suffix(path, FORMATS[f]->extension))
            return FORMATS[f];
    return FORMATS[0];
}

char *export_format_names(void)
{
    GString *names = g_string_new(FORMATS[0]->name);
    for (size_t f = 1; f < G_N_ELEMENTS(FORMATS); f++)
        g_string_append_printf(names, "%s%s", f + 1 < G_N_ELEMENTS(FORMATS) ? ", " : " or ",
                               FORMATS[f]->name);
    return g_string_free(names, false);
}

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
