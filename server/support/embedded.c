#include "server/support/embedded.h"

#include "server/embedded-files.h"

GBytes *embedded_file(const char *path)
{
    return g_resource_lookup_data(embedded_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE,
                                  NULL);
}

const char *embedded_text(const char *path)
{
    /* The bytes lie in the program itself, with a NUL after them. */
    g_autoptr(GBytes) file = embedded_file(path);
    return g_bytes_get_data(file, NULL);
}
