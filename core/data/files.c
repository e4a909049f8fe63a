#include "core/data/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/program/address_space.h"

#define SYNC_BYTES (16 << 20)

/* A name even for a file that has none. For g_free(). */
static char *path_of(int fd)
{
    return g_strdup_printf("/proc/self/fd/%d", fd);
}

GBytes *map_file(int fd, Fault *fault)
{
    struct stat file;
    if (fstat(fd, &file) == 0 && !can_map((size_t)file.st_size + SPARE_ADDRESS_SPACE, PROT_NONE)) {
        fault_no_memory(fault);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(fd, false, &error);
    if (!mapping)
        fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
    return mapping ? g_mapped_file_get_bytes(mapping) : NULL;
}

bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    errno = ENODATA;
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(fd, (char *)bytes + done, size - done, offset + done));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

bool write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(fd, (const char *)bytes + done, size - done, offset + done));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

static void *sync_while_it_grows(void *descriptor)
{
    int fd = GPOINTER_TO_INT(descriptor);
    for (off_t synced = 0, size; (size = lseek(fd, 0, SEEK_END)) >= synced + SYNC_BYTES;
         synced = size)
        fdatasync(fd);
    close(fd);
    return NULL;
}

/* A lost write is reported once to each opening of a file. So the thread opens the file anew, and
 * leaves the report to the caller's fsync(). Its lock keeps a second thread from starting. */
static void start_syncing(int fd)
{
    g_autofree char *path = path_of(fd);
    int own = open(path, O_RDONLY | O_CLOEXEC);
    if (own < 0)
        return;
    g_autoptr(GThread) thread =
        flock(own, LOCK_EX | LOCK_NB) == 0
            ? g_thread_try_new("sync", sync_while_it_grows, GINT_TO_POINTER(own), NULL)
            : NULL;
    if (!thread)
        close(own);
}

/* A disk may keep all that it is sent in a cache, which only a sync empties. */
void send_to_disk(int fd, uint64_t offset, size_t size)
{
    sync_file_range(fd, offset, size, SYNC_FILE_RANGE_WRITE);
    if (offset / SYNC_BYTES != (offset + size) / SYNC_BYTES)
        start_syncing(fd);
}

bool sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool synced = fsync(fd) == 0;
    close(fd);
    return synced;
}

/* link() cannot replace a file, so one that exists is replaced by way of another name. */
bool give_name(int fd, const char *path)
{
    g_autofree char *source = path_of(fd);
    if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (errno != EEXIST)
        return false;

    g_autofree char *interim = g_strdup_printf("%s.%08x", path, g_random_int());
    if (linkat(AT_FDCWD, source, AT_FDCWD, interim, AT_SYMLINK_FOLLOW) != 0)
        return false;
    int cause = rename(interim, path) == 0 ? 0 : errno;
    unlink(interim); /* rename() leaves it if both names are already one file */
    errno = cause;
    return cause == 0;
}
