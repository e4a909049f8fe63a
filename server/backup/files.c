#include "server/backup/files.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <openssl/sha.h>
#include <sodium.h>
#include <unistd.h>

#include "core/data/files.h"
#include "server/store/files.h"

static const char *const SUBFOLDERS[] = {DATASET_FOLDER, CONTENT_FOLDER, NULL};

bool folder_claim(const char *folder, Fault *fault)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!g_str_equal(name, "lost+found"))
            return fault_set(fault, ERR_NOT_EMPTY, "%s is not empty", folder);
    for (const char *const *name = SUBFOLDERS; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_mkdir_with_parents(path, 0700) < 0)
            return fault_errno(fault, "cannot create %s", path);
    }
    return true;
}

bool folder_sync(const char *folder, Fault *fault)
{
    for (const char *const *name = SUBFOLDERS; *name; name++)
        if (!file_sync(folder, *name, fault))
            return false;
    return true;
}

bool file_sync(const char *folder, const char *name, Fault *fault)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return sync_path(path) || fault_errno(fault, "cannot sync %s", path);
}

bool file_copy(const char *from, const char *name, const char *to, const char *new_name,
               Fault *fault)
{
    g_autoptr(GFile) source = g_file_new_build_filename(from, name, NULL);
    g_autoptr(GFile) target = g_file_new_build_filename(to, new_name, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, &error))
        return fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
    return file_sync(to, new_name, fault);
}

bool file_is_readable(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char block[1 << 16];
    ssize_t size;
    while ((size = read(file, block, sizeof block)) > 0)
        continue;
    close(file);
    return size == 0;
}

char *file_sha256(const char *folder, const char *name, Fault *fault)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (!file) {
        fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
        return NULL;
    }
    unsigned char hash[SHA256_DIGEST_LENGTH];
    char hex[2 * sizeof hash + 1];
    SHA256((const unsigned char *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
           hash);
    return g_strdup(sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}
