#include "server/backup/files.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

#include "core/data/files.h"
#include "server/store/files.h"

bool folder_claim(const char *folder, Fault *fault)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!g_str_equal(name, "lost+found"))
            return fault_set(fault, ERR_NOT_EMPTY, "%s is not empty", folder);
    return make_subfolders(folder, fault);
}

bool folder_sync(const char *folder, Fault *fault)
{
    return file_sync(folder, DATASET_FOLDER, fault) && file_sync(folder, CONTENT_FOLDER, fault);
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
    if (!g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS | G_FILE_COPY_OVERWRITE, NULL,
                     NULL, NULL, &error))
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
