#include "core/program/sha256.h"

#include <glib.h>
#include <openssl/sha.h>

char *sha256_of_file(const char *path, Fault *fault)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!file || !SHA256((unsigned char *)g_mapped_file_get_contents(file),
                         g_mapped_file_get_length(file), digest)) {
        fault_set(fault, ERR_SYSTEM_ERROR, "%s", error ? error->message : "cannot compute SHA-256");
        return NULL;
    }
    GString *text = g_string_new(NULL);
    for (size_t b = 0; b < sizeof digest; b++)
        g_string_append_printf(text, "%02x", digest[b]);
    return g_string_free(text, false);
}
