#include "core/model/formats/export.h"

/* The first is the default. */
static const ExportFormat *const FORMATS[] = {&LIBSVM_FORMAT,    &SCALED_LIBSVM_FORMAT,
                                              &SVM_SCALE_FORMAT, &LIBLINEAR_FORMAT,
                                              &NATIVE_FORMAT,    &ONNX_FORMAT};

const ExportFormat *export_format_at(size_t index)
{
    return index < G_N_ELEMENTS(FORMATS) ? FORMATS[index] : NULL;
}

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
