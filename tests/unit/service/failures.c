#include "tests/unit/service/failures.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

void (*failures_on_sync)(int file);

static struct {
    bool armed, struck;
    Failure kind;
    long spared;
} plan;

void failures_start(Failure kind, long spared)
{
    plan.armed = true;
    plan.struck = false;
    plan.kind = kind;
    plan.spared = spared;
}

bool failures_stop(void)
{
    plan.armed = false;
    return plan.struck;
}

static bool strikes(void)
{
    bool lasts = plan.kind == DISK_FULL || plan.kind == DISK_GONE;
    bool now = plan.armed && (plan.spared-- == 0 || (lasts && plan.struck));
    plan.struck |= now;
    return now;
}

static bool io_fails(bool needs_space)
{
    if (plan.kind == ONE_MALLOC || (plan.kind == DISK_FULL && !needs_space) || !strikes())
        return false;
    errno = plan.kind == DISK_FULL ? ENOSPC : EIO;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    return io_fails(true) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return io_fails(true) ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int ftruncate64(int file, off64_t size)
{
    return io_fails(false) ? -1 : (int)syscall(SYS_ftruncate, file, size);
}

int unlink(const char *path)
{
    return io_fails(false) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

int sync_file_range(int file, off64_t offset, off64_t size, unsigned flags)
{
    (void)file, (void)offset, (void)size, (void)flags;
    return io_fails(false) ? -1 : 0;
}

int fsync(int file)
{
    if (io_fails(false))
        return -1;
    if (failures_on_sync)
        failures_on_sync(file);
    return 0;
}

int fdatasync(int file)
{
    return fsync(file);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static sqlite3_mem_methods usual;

static void *allocate(int size)
{
    return plan.kind == ONE_MALLOC && strikes() ? NULL : usual.xMalloc(size);
}

static void *reallocate(void *memory, int size)
{
    return plan.kind == ONE_MALLOC && strikes() ? NULL : usual.xRealloc(memory, size);
}

void failures_install(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual);
    sqlite3_mem_methods failing = usual;
    failing.xMalloc = allocate;
    failing.xRealloc = reallocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
}
